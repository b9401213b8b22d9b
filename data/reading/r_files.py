"""R's rds and rda files, through the R worker."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from airproof.data.reading.options import option
from airproof.runtime.errors import InputError, suggest


def read_frame(path: Path, name: str | None = None, chosen: str | None = None) -> pd.DataFrame:
    """The data frame in a file, as R holds it. `chosen` picks one among the objects of an rda file."""
    from airproof.r_scripts import call

    name = name or path.name
    reply = call("frames", "read_frames", path=path.resolve(), chosen=chosen or "")
    if "problem" in reply:
        raise InputError(f"R cannot read {name} ({reply['problem'][0]}). Save it again.")
    if "columns" in reply:
        return to_frame(reply["columns"])
    known = list(reply["frames"])
    if not known:
        raise InputError(f"{name} holds no data frame. Save one with saveRDS().")
    if chosen:
        raise InputError(f"{name} has no data frame {chosen!r}. {suggest(chosen, known)}")
    listed = ", ".join(map(repr, known))
    raise InputError(f"{name} holds several data frames: {listed}. Choose with {option('sheet', 'NAME')}.")


def to_frame(columns: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """A data frame from what `describe_columns` of frames.R returns."""
    series = [_series(column).rename(column["name"][0]) for column in columns]
    return pd.concat(series, axis=1) if series else pd.DataFrame()


def _series(column: Mapping[str, Any]) -> pd.Series:
    kind, values = column["kind"][0], column["values"]
    if kind == "date":
        return pd.Series(pd.to_datetime(values, unit="D"))
    if kind == "instant":
        instants = pd.Series(pd.to_datetime(values, unit="s", utc=True)).dt.round("ms")
        return instants.dt.tz_convert(column["zone"][0])
    return pd.Series(values, dtype="str" if kind == "text" else float)
