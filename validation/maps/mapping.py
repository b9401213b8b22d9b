"""From a fitted model and a grid to the maps."""

from collections.abc import Callable, Sequence
from typing import TypeVar, cast

import numpy as np
import pandas as pd

from airproof.data.distance import site_positions
from airproof.data.grid import Grid
from airproof.models.features import PROTOCOLS, FoldData, Pipeline
from airproof.runtime.errors import NotRunError
from airproof.validation.analyses.importance import shares_of
from airproof.validation.bootstrap import Floats
from airproof.validation.harness import CrossValidation, FoldRun
from airproof.validation.limits import limits_of
from airproof.validation.maps.applicability import Applicability
from airproof.validation.maps.intervals import prediction_intervals
from airproof.validation.maps.raster import rasterise
from airproof.validation.maps.result import Maps
from airproof.validation.maps.summaries import summarise
from airproof.validation.maps.surface import predict_surface

Found = TypeVar("Found")


def make_maps(
    pipeline: Pipeline,
    grid: Grid,
    days: pd.DatetimeIndex,
    final: CrossValidation,
    at_sites: CrossValidation | None,
    *,
    level: float,
    count_above: Sequence[float],
    seed: int,
) -> Maps:
    """`final` holds one model, fitted on all rows. `at_sites` is its cross-validation by whole sites."""
    (model,), (fit,) = final.held_out.models, final.folds
    not_run: list[tuple[str, str]] = []

    def validated(what: str, find: Callable[[CrossValidation], Found]) -> Found | None:
        try:
            if at_sites is None:
                raise NotRunError("The study has no scheme that holds out whole sites.")
            return find(at_sites)
        except NotRunError as reason:
            not_run.append((what, str(reason)))
            return None

    raster, estimator = rasterise(grid.cells[grid.coordinates]), fit.estimator(model)
    area = validated("the area of applicability", lambda run: _applicability(fit, model, run, seed))
    intervals = validated(
        "prediction intervals", lambda run: prediction_intervals(run.held_out, model, level=level, seed=seed)
    )

    def predict(rows: pd.DataFrame) -> tuple[Floats, Floats]:
        X = pipeline.build_unmonitored(rows, PROTOCOLS[final.request.protocol]).X_test
        return np.ravel(estimator.predict(X)), area.dissimilarity(X) if area else np.full(len(X), np.nan)

    surface, threshold = predict_surface(grid, days, predict), area.threshold if area else np.nan
    unit = pipeline.units.get(pipeline.target, "")
    limits = limits_of(pipeline.target, unit)
    summaries = summarise(surface, threshold, [*(limit.daily for limit in limits if limit.daily), *count_above])
    monitors = site_positions(pipeline.rows[pipeline.usable])
    under = (at_sites.held_out.protocol, at_sites.held_out.scheme) if at_sites else None
    return Maps(
        pipeline.target,
        unit,
        model,
        surface,
        raster,
        summaries,
        limits,
        threshold,
        intervals,
        monitors,
        under,
        grid.outlines,
        not_run,
        [*grid.sources, *(field.source() for field in grid.fields)],
    )


def _applicability(fit: FoldRun, model: str, at_sites: CrossValidation, seed: int) -> Applicability:
    X = cast(FoldData, fit.data).X_train
    parts = ((run.fold.train, run.fold.test) for run in at_sites.folds)
    folds = [(np.flatnonzero(X.index.isin(train)), np.flatnonzero(X.index.isin(test))) for train, test in parts]
    importance = shares_of(fit, model)
    return Applicability(X, pd.Series(1.0, X.columns) if importance is None else importance, folds, seed)
