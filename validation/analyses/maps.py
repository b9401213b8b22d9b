"""A model fitted on all the monitors, and predicted over the data set's grid."""

import datetime
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import pandas as pd
from pydantic import Field

from airproof.data.grid import Grid
from airproof.data.table import SITE, TIME, coordinate_columns
from airproof.runtime.errors import InputError, NotRunError
from airproof.validation.analyses.base import Analysis, Context
from airproof.validation.harness import CrossValidation, Request
from airproof.validation.result import Tabular
from airproof.validation.splits import NewSites, SpatialBlocks
from airproof.validation.splits.all_rows import AllRows


def at_new_sites(context: Context) -> Request | None:
    """The study's cross-validation that is most like mapping: whole sites held out, strict if it can be."""
    spatial = [one for one in context.requests if isinstance(one.scheme, NewSites | SpatialBlocks)]
    return min(spatial, key=lambda one: (one.protocol != "strict", one.scheme.kind != "site"), default=None)


def final_fit(context: Context, models: Sequence[str]) -> Request:
    like = at_new_sites(context) or context.leading
    return Request(AllRows(within=like.scheme), like.protocol, models=models, keep=models)


class Mapping(Analysis):
    """`period` is by default the days of the grid or, where it has none, those of the data."""

    kind: Literal["maps"] = "maps"
    model: str | None = None
    period: tuple[datetime.date, datetime.date] | None = None
    level: float = Field(0.9, gt=0, lt=1)
    count_above: tuple[float, ...] = ()  # concentrations, beside the daily limits

    title = "maps"

    def requests(self, context: Context) -> list[Request]:
        self._days(context, _grid(context))  # a bad grid is refused before any fit
        models, validation = [context.model_named(self.model)], at_new_sites(context)
        return [final_fit(context, models), *([replace(validation, models=models)] if validation else [])]

    def analyse(self, context: Context, validations: Sequence[CrossValidation]) -> Tabular:
        from airproof.validation.maps.mapping import make_maps

        grid, (final, *validation) = _grid(context), validations
        days, seed = self._days(context, grid), context.harness.seed
        pipeline, at_sites = context.harness.pipeline, next(iter(validation), None)
        return make_maps(
            pipeline, grid, days, final, at_sites, level=self.level, count_above=self.count_above, seed=seed
        )

    def _days(self, context: Context, grid: Grid) -> pd.DatetimeIndex:
        pipeline = context.harness.pipeline
        times = grid.frame[TIME] if TIME in grid.frame else pipeline.rows[TIME][pipeline.usable]
        if (times != times.dt.normalize()).any():
            raise InputError("The times of the grid are not whole days. Give it one row for each cell and day.")
        days = pd.date_range(*(self.period or (times.min(), times.max())))
        if not len(days := days[days.isin(times)] if TIME in grid.frame else days):
            raise InputError("The grid has no day in the `period` of the maps. Change one of them.")
        return days


def _grid(context: Context) -> Grid:
    pipeline = context.harness.pipeline
    if context.table.grid is None:
        raise NotRunError("The data set has no grid. Name a file of cells with its key `grid`.")
    if SITE not in pipeline.rows or pipeline.step != pd.Timedelta(days=1):
        raise NotRunError("They need daily data from named sites.")
    if SITE in pipeline.groups:
        raise NotRunError("The model uses the site's name, which a cell does not have.")
    grid = context.table.grid()
    if tuple(grid.coordinates) != coordinate_columns(pipeline.rows):
        raise InputError(f"The grid has {' and '.join(grid.coordinates)}. Give the monitors the same coordinates.")
    return grid
