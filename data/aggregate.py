"""Daily values from hourly (or finer) ones."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from airproof.data.table import DEGREES, KILOMETRES, SITE, TIME, Table, time_step
from airproof.runtime.errors import InputError, NotRunError, suggest

DAY, HOUR = pd.Timedelta(days=1), pd.Timedelta(hours=1)
COVERAGE = 0.75


def daily_means(
    frame: pd.DataFrame,
    *,
    directions: Collection[str] = (),
    sums: Collection[str] = (),
    coverage: float = COVERAGE,
) -> pd.DataFrame:
    """One row per site and day. A value is missing unless `coverage` of the day's hours have one.

    `directions` (degrees) take the circular mean, `sums` (rain) the total of the values present, and text
    its commonest value. Data that is already daily comes back as it is.
    """
    if TIME not in frame:
        raise NotRunError("Daily means need a time column.")
    for name in (*directions, *sums):
        if name not in frame or not pd.api.types.is_numeric_dtype(frame[name]):
            known = frame.select_dtypes("number").columns
            raise InputError(f"There is no numeric column {name!r} to make daily. {suggest(name, known)}")
    keys = [key for key in (SITE, TIME) if key in frame]
    days = frame[keys].assign(**{TIME: frame[TIME].dt.floor("D")}).groupby(keys, observed=True, dropna=False)
    day, daily = days.ngroup().to_numpy(), days.size().index.to_frame(index=False)
    period, periods = _periods(frame)
    columns = {}
    for name, values in frame.drop(columns=keys).items():
        if name in DEGREES + KILOMETRES:
            columns[name] = values.groupby(day).first()
            continue
        summary = _direction if name in directions else _total if name in sums else _typical
        covered = _periods_present(values, day, period) >= coverage * periods
        columns[name] = summary(values, day).reindex(daily.index).where(covered)
    return pd.concat([daily, pd.DataFrame(columns)], axis=1)


def daily_table(table: Table, **options: Any) -> Table:
    """`daily_means` of a table, with a note that says so."""
    if table.step is not None and table.step >= DAY:
        return table
    note = f"Daily values need {options.get('coverage', COVERAGE):.0%} of the day's hours."
    return replace(table, frame=daily_means(table.frame, **options), notes=(*table.notes, note))


def _periods(frame: pd.DataFrame) -> tuple[np.ndarray, float]:
    """Which period of its day each row falls in, and how many a day has. No period is under an hour."""
    step = min(max(time_step(frame[TIME]) or HOUR, HOUR), DAY)
    since_midnight = frame[TIME] - frame[TIME].dt.floor("D")
    return (since_midnight // step).fillna(0).to_numpy(dtype=int), DAY / step


def _periods_present(values: pd.Series, day: np.ndarray, period: np.ndarray) -> np.ndarray:
    present = values.notna().to_numpy()
    seen = np.zeros((day.max(initial=-1) + 1, 24), dtype=bool)
    seen[day[present], period[present]] = True
    return np.asarray(seen.sum(axis=1))


def _typical(values: pd.Series, day: np.ndarray) -> pd.Series:
    if pd.api.types.is_numeric_dtype(values):
        return values.groupby(day).mean()
    counts = values.groupby([day, values], observed=True).size().sort_values(ascending=False, kind="stable")
    commonest = counts.index[~counts.index.get_level_values(0).duplicated()]
    return pd.Series(commonest.get_level_values(1), index=commonest.get_level_values(0))


def _total(values: pd.Series, day: np.ndarray) -> pd.Series:
    return values.groupby(day).sum()


def _direction(degrees: pd.Series, day: np.ndarray) -> pd.Series:
    east, north = (part(np.radians(degrees)).groupby(day).mean() for part in (np.sin, np.cos))
    mean = np.degrees(np.arctan2(east, north)).round(9) % 360
    return mean.where(np.hypot(east, north) > 1e-9)  # opposite winds have no mean direction
