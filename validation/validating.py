"""`validate`: the user's own estimators on the user's own frame."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from airproof.data.reading import from_frame
from airproof.data.table import SITE, TIME, Table
from airproof.models.base import Model
from airproof.models.features import Pipeline
from airproof.models.features.step import BaseStep
from airproof.models.own import Own
from airproof.runtime.errors import InputError, suggest
from airproof.runtime.parallel import workers
from airproof.validation.analyses.base import Analysis
from airproof.validation.baselines import LABELS
from airproof.validation.experiment import Experiment, leak_failures, scheme_texts
from airproof.validation.harness import Harness
from airproof.validation.provenance import record_provenance
from airproof.validation.result import About, Result
from airproof.validation.splits import Forward, NewSites, Random, Scheme

PLAIN_SCHEMES = {"random": Random, "forward": Forward, "site": NewSites}
FOLDS = 5


def validate(
    estimator: Any,
    frame: pd.DataFrame,
    *,
    target: str,
    time: str | None = None,
    site: str | None = None,
    features: Sequence[str] | None = None,
    steps: Sequence[BaseStep] = (),
    schemes: Sequence[Scheme | str] | None = None,
    analyses: Sequence[Analysis] = (),
    unit: str | None = None,
    bands: Sequence[float] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Cross-validate an estimator, or a dict of them, under the strict protocol.

    Copies are fitted, so neither the estimator nor the frame changes. `features` defaults to every column but
    the target, site and time. `steps` (see `airproof.models.features`) run inside each fold. `schemes` defaults
    to five random, forward and new-site folds, as far as the data has times and sites.
    """
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"frame is a {type(frame).__name__}. Give a pandas DataFrame.")
    models = _models(estimator)
    table = from_frame(frame, site=site, time=time, numeric=[target])
    table = replace(table, units={target: unit} if unit else {})
    table, columns = _with_features(table, target, features, {site: SITE, time: TIME})
    pipeline = Pipeline(table, target=target, predictors={"given": columns}, steps=steps, seed=seed)
    chosen, left_out = _default_schemes(table) if schemes is None else (_schemes(schemes), [])
    with workers(jobs, scheduler):
        experiment = Experiment(chosen, analyses=analyses, bands=bands)
        found = experiment.run(table, Harness(pipeline, models, seed=seed))
    about = About(
        title=f"Validation of {'a model' if len(models) == 1 else 'models'} of {target}",
        data="the given table",
        labels=LABELS,
        units=table.units,
        schemes=scheme_texts(chosen),
        data_notes=table.notes,
    )
    settings = {
        "models": {model.name: repr(getattr(model, "estimator", model)) for model in models},
        "features": columns,
        **{
            name: [one.model_dump(mode="json") for one in parts]
            for name, parts in (("steps", steps), ("schemes", chosen), ("analyses", analyses))
        },
    }
    provenance = record_provenance(seed=seed, settings=settings, used_r=bool(found.calibrations))
    found = replace(found, not_run=[*left_out, *found.not_run])
    failures = [failure for one in found.analyses.values() for failure in getattr(one, "failures", ())]
    return Result(about, [found], provenance, failures=[*leak_failures(found), *failures])


def _models(estimator: Any) -> list[Model]:
    if not isinstance(estimator, Mapping):
        last = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
        estimator = {type(last).__name__: estimator}
    if not estimator:
        raise InputError("The dict of estimators is empty. Give at least one.")
    return [
        one.model_copy(update={"name": str(name)}) if isinstance(one, Model) else Own(name=str(name), estimator=one)
        for name, one in estimator.items()
    ]


def _with_features(
    table: Table, target: str, features: Sequence[str] | None, keys: Mapping[str | None, str]
) -> tuple[Table, list[str]]:
    """The feature columns. A site or time column that is named as one goes to the model under its own name."""
    frame = table.frame
    if features is None:
        others = frame.drop(columns=[target, SITE, TIME], errors="ignore")
        return table, list(others.select_dtypes(exclude=["datetime", "datetimetz", "timedelta"]))
    names = [features] if isinstance(features, str) else list(features)
    frame = frame.assign(**{name: frame[keys[name]] for name in names if name in keys})
    for name in names:
        if name == target:
            raise InputError(f"The target {target!r} is among the features. Leave it out.")
        if name not in frame:
            raise InputError(f"The frame has no column {name!r}. {suggest(name, frame.columns)}")
    return replace(table, frame=frame), names


def _default_schemes(table: Table) -> tuple[list[Scheme], list[tuple[str, str]]]:
    """And those left out, with the reason. Without a site or time column, the experiment gives that itself."""
    schemes: list[Scheme] = [Random(folds=FOLDS), Forward(folds=FOLDS)]
    sites = table.frame[SITE].nunique() if SITE in table.frame else FOLDS
    if sites < 2:
        return schemes, [(f"the scheme “{NewSites.title}”", "The data has one site only.")]
    return [*schemes, NewSites(folds=min(sites, FOLDS))], []


def _schemes(schemes: Sequence[Scheme | str]) -> list[Scheme]:
    chosen: list[Scheme] = []
    for one in [schemes] if isinstance(schemes, str | Scheme) else schemes:
        if not isinstance(one, Scheme) and one not in PLAIN_SCHEMES:
            raise InputError(f"There is no scheme {one!r}. {suggest(one, PLAIN_SCHEMES)}")
        chosen.append(one if isinstance(one, Scheme) else PLAIN_SCHEMES[one]())
    if len({scheme.id for scheme in chosen}) < len(chosen):
        raise InputError("Two schemes have one name. Give each its own `name`.")
    return chosen
