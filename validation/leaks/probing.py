"""The leak probe, for a pipeline and for a user's own feature function."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from airproof.data.table import SITE
from airproof.models.features import Fold, Pipeline, Safeguards
from airproof.models.features.custom import FeatureFunction, aligned_result
from airproof.models.features.fold import Rows
from airproof.models.features.pipeline import check_target
from airproof.models.features.rows import standard
from airproof.models.features.timeline import Numbers
from airproof.runtime.errors import NotRunError
from airproof.validation.leaks.experiment import Experiment
from airproof.validation.leaks.result import HELD_OUT, HELD_OUT_SITE, OTHER_SITE, Leaks

FUNCTION_ROUNDS = 3


def probe_pipeline(pipeline: Pipeline, folds: Iterable[Fold], safeguards: Safeguards, *, seed: int = 0) -> Leaks:
    """Probe the features as a fit sees them, in the largest random, forward and spatial fold."""
    kinds = {(fold.forward, fold.spatial): fold for fold in sorted(folds, key=lambda fold: len(fold.train))}
    if not kinds:
        raise NotRunError("The leak probe needs at least one fold.")
    fold = kinds[max(kinds)]

    def build(values: Numbers) -> pd.DataFrame:
        return pipeline.with_target(values).features(fold, safeguards)

    experiment = Experiment(build, pipeline.rows, pipeline.target, seed)
    _change_times(experiment, fold.test, fold.train)
    return sum((_held_out(pipeline, each, safeguards, seed) for each in kinds.values()), experiment.result())


def probe(
    feature_function: FeatureFunction,
    frame: pd.DataFrame,
    *,
    target: str,
    time: str | None = None,
    site: str | None = None,
    new_sites: bool = False,
    seed: int = 0,
) -> Leaks:
    """Probe a function that takes `frame` and returns features.

    A feature that reads other sites' targets is honest for forecasts at monitors, so it is a warning,
    unless `new_sites` says that the features will be validated on held-out sites.
    """
    check_target(frame, target)
    frame = frame if frame.index.is_unique else frame.reset_index(drop=True)
    keys = [key for key in (site, time) if key]
    rows = standard(frame, time, site, only=[target])
    position = np.argsort(rows.index)

    def build(values: Numbers) -> pd.DataFrame:
        result = aligned_result(feature_function, frame.assign(**{target: values[position]}), keys if time else [])
        features = result.drop(columns=[target, *keys], errors="ignore")
        return features.set_axis(position[frame.index.get_indexer(result.index)])

    experiment, everything = Experiment(build, rows, target, seed), np.arange(len(rows))
    for _ in range(FUNCTION_ROUNDS):
        _change_times(experiment, everything, everything)
    if site and rows[SITE].nunique() > 1:
        for name in rows.groupby(SITE, observed=True)[target].count().nlargest(FUNCTION_ROUNDS).index:
            kind, own = HELD_OUT_SITE if new_sites else OTHER_SITE, (rows[SITE] == name).to_numpy()
            experiment.change(own, kind, f"the targets at {name}", "changing one site's targets", proves=new_sites)
    return experiment.result()


def _change_times(experiment: Experiment, test: Rows, train: Rows) -> None:
    """Fillers leak only beside a gap, so one of the changed rows follows one."""
    tested = experiment.anchor(test)
    beside_gap = experiment.anchor(test, after_gap=True) or experiment.anchor(train, after_gap=True)
    for row, upward in ((tested, True), (beside_gap, True), (experiment.anchor(train), False)):
        if row is not None:
            experiment.change_one(row, upward=upward)
    if tested is not None:
        experiment.change_later(tested)


def _held_out(pipeline: Pipeline, fold: Fold, safeguards: Safeguards, seed: int) -> Leaks:
    training_part = replace(fold, test=fold.test[:0])

    def build(values: Numbers) -> pd.DataFrame:
        changed = pipeline.with_target(values)
        labels = {f"{pipeline.target} (training values)": changed.labels(fold, safeguards, training=True)}
        return changed.features(training_part, safeguards).assign(**labels)

    experiment = Experiment(build, pipeline.rows, pipeline.target, seed)
    held_out = ~np.isin(np.arange(len(pipeline.rows)), fold.train)
    kind, what = (HELD_OUT_SITE, "the held-out sites' targets") if fold.spatial else (HELD_OUT, "the held-out targets")
    experiment.change(held_out, kind, what, f"changing {what}")
    return replace(experiment.result(), features=())
