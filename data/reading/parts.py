"""From a grid to parts: rows keyed by site and time, in one unit for each variable."""

from dataclasses import replace

import numpy as np
import pandas as pd

from airproof.data.reading import vocabulary
from airproof.data.reading.grid import INSTRUMENT, Column, Grid, Job, Part
from airproof.data.reading.numbers import NumberReader
from airproof.data.reading.rows import drop_blank_rows, drop_footer, hours_as_rows
from airproof.data.reading.sites import find_site, names_sites, read_positions, read_sites
from airproof.data.reading.time_columns import TimeColumns, end_columns, find_time
from airproof.data.reading.times import read_times
from airproof.data.reading.variables import VariableReader
from airproof.data.table import SITE, TIME
from airproof.runtime.errors import InputError


def parts_of(grid: Grid, job: Job) -> list[Part]:
    drop_blank_rows(grid, job)
    _require_rows(grid)
    grid = grid if job.options.time is False else hours_as_rows(grid, job)
    site, time = find_site(grid, job), find_time(grid, job)
    if time and _is_station_list(grid, site, time, job):
        time = None
    if not time:
        drop_footer(grid, job)
    base = keyed(grid, site, time, job)
    rest = grid.without([*site, *(time.columns + end_columns(grid) if time else ())])
    base.aliases = [column.text() for column in rest.columns if site and not time and names_sites(column)]
    numbers = NumberReader(rest, job)
    positions = read_positions(rest, numbers)
    base.frame = base.frame.assign(**{values.name: values.array for values in positions.values()})
    if time and (instrument := grid.find(vocabulary.INSTRUMENT)) and len(instrument.words) > 1:
        base.frame[INSTRUMENT] = instrument.spread(instrument.words.astype("category")).array
    asked = {grid.named(name) for name in job.wanted or ()}
    kept = [c for c in grid.columns if c in asked or (c in rest.columns and c not in positions and _is_data(c))]
    clashes = [key for key in (SITE, TIME) if rest.named(key)]
    return VariableReader(replace(grid, columns=kept), base, numbers, job, clashes).parts()


def keyed(grid: Grid, site: list[Column], time: TimeColumns | None, job: Job) -> Part:
    """The site and time of each row. Rows without them leave the grid."""
    part = Part(grid.name, pd.DataFrame(index=grid.rows))
    if time:
        times, part.offset = read_times(grid, time, job)
        part.frame = times.to_frame(TIME)
    if site:
        absent = ~np.all([column.filled() for column in site], axis=0)
        job.drop_from(grid, absent, "no site")
        part.frame = part.frame[~absent] if absent.any() else part.frame
    _require_rows(grid, job)
    if (sites := read_sites(grid, site, job)) is not None:
        part.frame.insert(0, SITE, sites.array)
    return part


def _require_rows(grid: Grid, job: Job | None = None) -> None:
    if not len(grid.rows):
        why = f"The last were dropped as: {job.dropped[-1]['reason'][0]}." if job and job.dropped else ""
        raise InputError(f"{grid.name} has no rows of data. {why or 'If it is a download, it came back empty.'}")


def _is_station_list(grid: Grid, site: list[Column], time: TimeColumns, job: Job) -> bool:
    """Its dates say when each station opened."""
    once_each = len(site) == 1 and len(site[0].words) == len(grid.rows) > 1
    plain_date = time.parts or vocabulary.stem(time.columns[0].name) in vocabulary.DATE
    return bool(once_each and not plain_date and not job.options.time and grid.find(vocabulary.LATITUDE))


def _is_data(column: Column) -> bool:
    """Not an empty margin, nor row numbers."""
    if column.name not in ("", "No", "Nr", "index", "Unnamed: 0", "...1"):
        return True
    if not column.filled().any():
        return bool(column.name)
    first = Column("", column.values.head(100)).words
    return not (first.str.fullmatch(r"\d+").all() and len(first) == min(len(column.values), 100))
