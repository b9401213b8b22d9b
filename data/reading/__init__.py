"""Files as people and portals save them, read into one checked table."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from airproof.data.reading.options import ReadOptions
from airproof.data.table import SITE, TIME, Source, Table
from airproof.runtime.errors import InputError, suggest

__all__ = ["ReadOptions", "Reading", "from_frame", "read"]


@dataclass(frozen=True)
class Reading:
    table: Table
    dropped: pd.DataFrame


def read(
    paths: Sequence[str | Path],
    options: ReadOptions | None = None,
    *,
    columns: Sequence[str] | None = None,
    numeric: Sequence[str] = (),
) -> Reading:
    """Clean CSV and Parquet files only."""
    options, files = options or ReadOptions(), [Path(path) for path in paths]
    frame = pd.concat(pd.read_parquet(p) if p.suffix == ".parquet" else pd.read_csv(p) for p in files)
    site = (
        next((n for n in ("site", "station") if n in frame), None) if options.site is None else options.site
    )
    time = next((n for n in ("time", "date") if n in frame), None) if options.time is None else options.time
    for name in columns or ():
        if name not in frame:
            raise InputError(f"There is no column {name!r}. {suggest(name, frame.columns)}")
    table = from_frame(frame, site=site or None, time=str(time) if time else None)
    sources = tuple(Source(p.name, hashlib.sha256(p.read_bytes()).hexdigest()) for p in files)
    return Reading(Table(table.frame, sources=sources), pd.DataFrame(columns=["file", "row", "reason"]))


def from_frame(
    frame: pd.DataFrame, *, site: str | None = None, time: str | None = None, numeric: Sequence[str] = ()
) -> Table:
    keys = {SITE: frame[site].astype(str)} if site else {}
    keys |= {TIME: pd.to_datetime(frame[time])} if time else {}
    frame = frame.drop(columns=[name for name in (site, time) if name]).assign(**keys)
    return Table(frame.sort_values(list(keys)).reset_index(drop=True))
