"""Files as people and portals save them, read into one checked table.

files, delimited, workbooks, r_files, header   bytes to grids of named cells
parts, times, sites, variables, flags          grids to parts, keyed by site and time
alignment, joining, repeats                    parts to one frame
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from airproof.data.reading.alignment import align_clocks, align_names, align_sites, align_steps, align_units
from airproof.data.reading.files import grids_of, source_of
from airproof.data.reading.frames import frame_part
from airproof.data.reading.grid import Grid, Job, Part
from airproof.data.reading.joining import join
from airproof.data.reading.options import ReadOptions
from airproof.data.reading.parts import parts_of
from airproof.data.table import TIME, Table
from airproof.runtime.errors import InputError, suggest

__all__ = ["ReadOptions", "Reading", "from_frame", "read"]


@dataclass(frozen=True)
class Reading:
    """`dropped` has the `file`, `row` and `reason` of each row, or value, that is not in the table."""

    table: Table
    dropped: pd.DataFrame


def read(
    paths: str | Path | Iterable[str | Path],
    options: ReadOptions | None = None,
    *,
    columns: Sequence[str] | None = None,
    numeric: Sequence[str] = (),
) -> Reading:
    """Read files, and join them by site and time.

    `columns` names the variables to read (all, if None); they come back under those names. The ones in
    `numeric` must hold finite numbers or nothing.
    """
    wanted = None if columns is None else list(dict.fromkeys([*columns, *numeric]))
    job = Job(options or ReadOptions(), wanted, numeric)
    files = _named(paths)
    sources = tuple(source_of(path, name) for path, name in files.items())
    grids = [grid for path, name in files.items() for grid in grids_of(path, name, job)]
    _check_options(grids, job.options)
    parts = []
    while grids:  # so that each grid's memory is freed in turn
        parts += parts_of(grids.pop(0), job)
    parts = _needed(parts, job, sources[0].name if len(sources) == 1 else "the files")
    align_names(parts, job)
    align_sites(parts, job)
    units = align_units(parts, job)
    align_clocks(parts, job)
    frame = join(align_steps(parts, job), job)
    dropped = _dropped(job)
    return Reading(Table(frame, units, sources, _notes(job, dropped)), dropped)


def from_frame(
    frame: pd.DataFrame,
    *,
    site: str | None = None,
    time: str | None = None,
    numeric: Sequence[str] = (),
    options: ReadOptions | None = None,
) -> Table:
    """Check a caller's frame, which stays unchanged. `site` and `time` name columns or levels of the index.

    Other columns keep their dtypes. Messages count rows from 0, as `iloc` does.
    """
    keys = {"site": False if site is None else site, "time": False if time is None else time}
    job = Job((options or ReadOptions()).model_copy(update=keys), numeric=numeric)
    parts = [frame_part(frame, site, time, job)]
    align_clocks(parts, job)
    return Table(join(parts, job), notes=_notes(job, _dropped(job)))


def _named(paths: str | Path | Iterable[str | Path]) -> dict[Path, str]:
    """Each file under its name or, where two share one, its path."""
    files = list(dict.fromkeys(map(Path, [paths] if isinstance(paths, str | Path) else paths)))
    if not files:
        raise InputError("Name at least one file to read.")
    distinct = len({path.name for path in files}) == len(files)
    return {path: path.name if distinct else str(path) for path in files}


def _check_options(grids: list[Grid], options: ReadOptions) -> None:
    """A column that an option names must be in some file. In the other files it is recognised."""
    times = options.time if isinstance(options.time, list) else [options.time]
    for name in (options.site, *times, *(options.long or ())):
        if isinstance(name, str) and not any(grid.named(name) for grid in grids):
            known = dict.fromkeys(column.name for grid in grids for column in grid.columns)
            raise InputError(f"There is no column {name!r} in {grids[0].name}. {suggest(name, known)}")


def _needed(parts: list[Part], job: Job, where: str) -> list[Part]:
    """Every wanted column must be there. A series that has none of them adds no rows."""
    for name in job.wanted or job.numeric:
        if not any(name in part.frame for part in parts):
            raise InputError(f"There is no column {name!r} in {where}. {suggest(name, dict.fromkeys(job.seen))}")
    if not parts:
        raise InputError(f"No row in {where} names its variable.")
    return [p for p in parts if not job.wanted or TIME not in p.frame or any(n in p.frame for n in job.wanted)]


def _dropped(job: Job) -> pd.DataFrame:
    if not job.dropped:
        return pd.DataFrame({"file": "", "row": 0, "reason": ""}, index=[])
    return pd.concat(job.dropped).drop_duplicates().sort_values(["file", "row"], ignore_index=True)


def _notes(job: Job, dropped: pd.DataFrame) -> tuple[str, ...]:
    counts = dropped["reason"].value_counts(sort=False).drop(["blank", "part of the header"], errors="ignore")
    return (
        *job.notes,
        *(f"Left out, in {n:,} row{'s' * (n > 1)}: {reason}." for reason, n in counts.items()),
    )
