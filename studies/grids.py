"""The grid that a data set names, with the data set's roles."""

from collections.abc import Callable
from functools import cache

from airproof.data.catalogue import CATALOGUE
from airproof.data.grid import Grid
from airproof.data.reading import ReadOptions, read
from airproof.data.table import SITE, coordinate_columns
from airproof.studies.loading import Plan


def grid_loader(plan: Plan) -> Callable[[], Grid] | None:
    """Nothing is read until an analysis asks, and then once."""
    entry = CATALOGUE.get(plan.data.catalogue or "")
    if plan.data.grid:
        return cache(lambda: _read_grid(plan))
    return cache(entry.grid) if entry and entry.grid else None


def _read_grid(plan: Plan) -> Grid:
    data, folder = plan.data, plan.data_folder
    table = read(folder / str(data.grid), ReadOptions()).table
    frame = table.frame.rename(columns={column: role for role, column in data.roles.items()})
    if SITE not in frame and (coordinates := coordinate_columns(frame)):
        frame[SITE] = frame.groupby(list(coordinates), dropna=False).ngroup().astype(str)
    fields = tuple(field.model_copy(update={"file": folder / field.file}) for field in data.fields)
    return Grid(frame, fields=fields, sources=table.sources)
