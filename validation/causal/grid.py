"""The series on a regular calendar, so that no state reaches across a gap or a site."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from airproof.data.table import SITE, TIME, time_step
from airproof.runtime.errors import InputError, NotRunError, suggest

Array = NDArray[Any]
DAY = pd.Timedelta(days=1)
MOST_CELLS = 5_000_000
NO_TIME = pd.Timedelta(0)


@dataclass(frozen=True)
class Grid:
    """Each of `series` is sites × times, with NaN in the gaps."""

    times: pd.DatetimeIndex
    step: pd.Timedelta
    sites: Sequence[str]
    series: dict[str, Array]

    @property
    def per_day(self) -> int:
        return max(1, int(DAY // self.step))

    @property
    def time_of_day(self) -> Array:
        return np.arange(len(self.times)) % self.per_day


def on_grid(frame: pd.DataFrame, names: Sequence[str]) -> Grid:
    """Lay out the named columns of a checked table."""
    _check_columns(frame, names)
    frame = _one_row_each(frame, names)
    step = _regular_step(frame[TIME])
    first, last = frame[TIME].min(), frame[TIME].max()
    site_of_row, sites = pd.factorize(frame[SITE] if SITE in frame else np.full(len(frame), ""), sort=True)
    if (cells := len(sites) * ((last - first) // step + 1)) > MOST_CELLS:
        raise NotRunError(
            f"From {first} to {last}, the calendar has {cells:,} site-times, and cross mapping takes at most "
            f"{MOST_CELLS:,}. Remove any stray timestamp, or use fewer sites or a longer time step."
        )
    times = pd.date_range(first, last, freq=step)
    values = np.full((len(names), len(sites), len(times)), np.nan)
    values[:, site_of_row, (frame[TIME] - first) // step] = frame[list(names)].to_numpy(float, na_value=np.nan).T
    values[np.isinf(values)] = np.nan
    return Grid(times, step, list(sites), dict(zip(names, values, strict=True)))


def _check_columns(frame: pd.DataFrame, names: Sequence[str]) -> None:
    if TIME not in frame:
        raise NotRunError("Cross mapping needs timestamps. Name the column that holds them.")
    for name in names:
        if name not in frame:
            raise InputError(f"There is no column {name!r}. {suggest(name, frame.columns)}")
        if not pd.api.types.is_numeric_dtype(frame[name]):
            raise InputError(f"Column {name!r} does not hold numbers, so it cannot be a cause or an effect.")


def _one_row_each(frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    keys = [key for key in (SITE, TIME) if key in frame]
    frame = frame[[*keys, *names]].dropna(subset=names, how="all").drop_duplicates()
    if len(repeated := frame.loc[frame.duplicated(keys), TIME]):
        raise InputError(
            f"Several rows have the time {repeated.iloc[0]}, with different values. "
            "If they are from different sites, name the site column; if not, keep one or average them."
        )
    return frame


def _regular_step(times: pd.Series) -> pd.Timedelta:
    step = time_step(times)
    if step is None:
        raise NotRunError("The record is too short for cross mapping: it has values at fewer than two times.")
    if step > 7 * DAY or NO_TIME not in (DAY % step, step % DAY):
        raise NotRunError(f"The time step is {step}. Cross mapping needs one that divides a day, or 1 to 7 whole days.")
    phase = (times - times.min()) % step
    if len(stray := times[phase != phase.mode().iloc[0]]):
        raise NotRunError(
            f"Cross mapping needs a regular calendar, but {stray.iloc[0]} is off the usual step of {step} "
            f"({len(stray):,} of {len(times):,} rows are). Round the times, or average them to one step."
        )
    return step
