"""A caller's DataFrame, through the same checks as a file."""

import pandas as pd

from airproof.data.reading.codes import without_codes
from airproof.data.reading.grid import Column, Grid, Job, Part
from airproof.data.reading.names import free_name
from airproof.data.reading.numbers import NumberReader
from airproof.data.reading.parts import keyed
from airproof.data.reading.time_columns import TimeColumns
from airproof.data.table import DEGREES, KILOMETRES, SITE, TIME
from airproof.runtime.errors import InputError, suggest

NAME = "The frame"


def frame_part(frame: pd.DataFrame, site: str | None, time: str | None, job: Job) -> Part:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"The data must be a pandas DataFrame, not a {type(frame).__name__}.")
    if frame.columns.has_duplicates:
        raise InputError(f"{NAME} has two columns called {frame.columns[frame.columns.duplicated()][0]!r}. Rename one.")
    columns = {name: Column(str(name), values) for name, values in frame.reset_index(drop=True).items()}
    for name in (site, time, *job.numeric):
        if name is not None and name not in columns:
            columns[name] = Column(name, _from_index(frame, name, is_time=name == time))
    if time is not None and isinstance(columns[time].values.dtype, pd.PeriodDtype):
        columns[time].values = columns[time].values.dt.start_time
    grid = Grid(NAME, list(columns.values()))
    sites, times = (
        [] if site is None else [columns[site]],
        None if time is None else TimeColumns(columns[time]),
    )
    part = keyed(grid, sites, times, job)
    variables = {
        free_name(name, columns, job) if name in (SITE, TIME) else name: _checked(name, column, grid, job)
        for name, column in columns.items()
        if name not in (site, time)
    }
    part.frame = pd.concat([part.frame, pd.DataFrame(variables, index=part.frame.index)], axis=1)
    return part


def _from_index(frame: pd.DataFrame, name: str, *, is_time: bool) -> pd.Series:
    if name in frame.index.names:
        return pd.Series(frame.index.get_level_values(name))
    if is_time and frame.index.name is None and isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex):
        return pd.Series(frame.index)
    raise InputError(f"{NAME} has no column {name!r}. {suggest(name, [*frame, *filter(None, frame.index.names)])}")


def _checked(name: str, column: Column, grid: Grid, job: Job) -> pd.Series:
    values, demanded = column.values, name in job.numeric
    if demanded and not column.is_numeric:
        values = NumberReader(grid, job).read(column, demanded=True)
    if values.dtype.kind not in "fiu" or name in DEGREES + KILOMETRES:
        return values
    return without_codes(values.rename(name), NAME, job, demanded=demanded)
