"""The grid that a data set names, with the data set's roles."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from airproof.data.catalogue import CATALOGUE
from airproof.data.grid import Grid
from airproof.data.reading import ReadOptions, read
from airproof.data.table import SITE, TIME
from airproof.runtime.errors import InputError
from airproof.studies.loading import Plan


def grid_loader(plan: Plan) -> Callable[[], Grid] | None:
    """Nothing is read until an analysis asks, and then once."""
    data, entry = plan.data, CATALOGUE.get(plan.data.catalogue or "")
    load = (lambda: _read_grid(plan)) if data.grid else entry.grid if entry else None
    fields = tuple(field.model_copy(update={"file": plan.data_folder / field.file}) for field in data.fields)
    return cache(lambda: replace(load(), fields=fields)) if load else None


def _read_grid(plan: Plan) -> Grid:
    """A cell is known by its coordinates."""
    data = plan.data
    options = ReadOptions(site=False, dates=data.dates, decimal=data.decimal, missing=data.missing, real=data.real)
    table = read(plan.data_folder / str(data.grid), options).table
    frame = table.frame.assign(**{role: table.frame[name] for role, name in data.roles.items() if name in table.frame})
    frame[SITE] = frame.groupby(Grid(frame).coordinates).ngroup().astype(str)
    if repeats := frame.duplicated([SITE, TIME] if TIME in frame else SITE).sum():
        raise InputError(
            f"In {data.grid}, {repeats:,} rows repeat the place and the day of another. "
            "Give one row for each cell or, with a column named time, for each cell and day."
        )
    return Grid(frame, sources=table.sources)
