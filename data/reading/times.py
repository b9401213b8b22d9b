"""The start of each row's period, on a clock without summer time."""

import re

import numpy as np
import pandas as pd

from airproof.data.reading import vocabulary
from airproof.data.reading.grid import Column, Grid, Job
from airproof.data.reading.options import option
from airproof.data.reading.stamps import days_from, month_numbers, read_clock, read_stamps
from airproof.data.reading.time_columns import TimeColumns
from airproof.data.table import time_step

ZERO, HOUR, DAY = pd.Timedelta(0), pd.Timedelta(hours=1), pd.Timedelta(days=1)
SAYS_ENDING = r"(?i)hour[- ]ending|end of (the )?(hour|period|interval)|time ending"


def read_times(grid: Grid, found: TimeColumns, job: Job) -> tuple[pd.Series, pd.Timedelta | None]:
    """The times, and their clock's offset from UTC if the file states it. Drops rows that have no time."""
    stamps = _stamps(grid, found, job)
    if (absent := stamps["day"].isna().to_numpy()).any():
        _drop_timeless(grid, found, absent, job)
        stamps = stamps[~absent]
    if stamps.empty:
        return stamps["day"], None
    times, offset = _on_one_clock(stamps, grid, found, job)
    if _marks_the_end(stamps["clock"], grid, found, job):
        times = times - _period_length(times)
        job.note(f"{grid.name}: times mark the end of each period, and were moved to its start.")
    elif not job.options.stamps and (times.min().hour, times.max().hour, times.max().minute) == (1, 0, 0):
        hint = f"If they mark the end of each hour, use {option('stamps', 'end')}."
        job.note(f"{grid.name}: times run from 01:00 to 00:00, and were read as starts. {hint}")
    if period := job.options.period:
        outside = ~times.dt.floor("D").between(*map(pd.Timestamp, period)).to_numpy()
        job.drop_from(grid, outside, "outside the period")
        return times[~outside], offset
    _check_years(times, grid, found.columns[0])
    return times, offset


def _stamps(grid: Grid, found: TimeColumns, job: Job) -> pd.DataFrame:
    parts = {part: column.spread(month_numbers(column.words)) for part, column in found.parts.items()}
    if found.date:
        stamps = read_stamps(found.date, grid, job)
    else:
        year = parts["year"].mask(parts["year"] < 70, parts["year"] + 2000)
        day = days_from(year, parts["month"], parts.get("day", year * 0 + 1))
        stamps = pd.DataFrame({"day": day, "clock": ZERO, "offset": pd.NaT})
    blank = found.clock is None or found.clock.words.str.lower().isin(vocabulary.NO_NUMBER).all()
    if found.clock is None or blank or (stamps["clock"] > ZERO).any():
        found.clock = None  # the date has its own, so this is a variable
        found.parts.pop("minute", None)
        return stamps
    clock = read_clock(found.clock)
    if "minute" in parts and not (clock % HOUR > ZERO).any():
        clock += pd.to_timedelta(parts["minute"], unit="min")
    if (unread := clock.isna() & stamps["day"].notna() & found.clock.filled()).any():
        grid.refuse(found.clock, unread.to_numpy(), "is not a time of day. Correct it, or delete the row.")
    return stamps.assign(clock=clock, day=stamps["day"].where(clock.notna()))


def _drop_timeless(grid: Grid, found: TimeColumns, absent: np.ndarray, job: Job) -> None:
    """A footer or a row without a time goes. A date that is merely wrong stops the read."""
    column = found.columns[0]
    blank = np.any([c.where(c.words.str.lower().isin(vocabulary.NO_NUMBER)) for c in found.columns], axis=0)
    alone = np.zeros_like(absent)
    if not absent.all():
        alone[absent] = np.sum([other.filled()[absent] for other in grid.columns], axis=0) == 1
    dated = column.where(column.words.str.contains(r"^\W*\d|\d[-/.:]\d"))
    before_footer = ~np.logical_and.accumulate(absent[::-1])[::-1]
    dated |= before_footer & column.where(column.words.str.contains(r"\d"))
    wrong = absent & ~blank & ~alone & (dated | absent.all())
    if wrong.any():
        remedy = f"Write it like 2024-01-31 13:00, or name other columns with {option('time', 'COLUMN')}."
        grid.refuse(column, wrong, f"{'does not make' if found.parts else 'is not'} a date. {remedy}")
    remark = absent & (alone | ~blank) & column.filled()
    job.drop(grid.name, grid.rows[absent & ~remark], "no time")
    job.drop(grid.name, grid.rows[remark], "text in place of a time")
    grid.keep(~absent)


def _on_one_clock(
    stamps: pd.DataFrame, grid: Grid, found: TimeColumns, job: Job
) -> tuple[pd.Series, pd.Timedelta | None]:
    wall, offsets = (stamps["day"] + stamps["clock"]).dt.as_unit("us"), stamps["offset"]
    if (stamps["clock"] == ZERO).all():  # calendar days, in any zone
        return wall, None
    if offsets.isna().all():
        return wall, _stated_offset(" ".join([*(column.name for column in found.columns), grid.title]))
    if offsets.isna().any():
        grid.refuse(found.columns[0], offsets.isna().to_numpy(), "has no UTC offset, unlike other rows. Add it.")
    standard = offsets.min()
    if standard != offsets.max():
        job.note(f"{grid.name}: times with several offsets were put on {clock_name(standard)}.")
    return (wall - offsets + standard).dt.as_unit("us"), standard


def _stated_offset(text: str) -> pd.Timedelta | None:
    found = re.search(r"(?i)(?:(?<![a-z])|(?<=time))(?:utc|gmt)(?![a-z])\s?([-+]\d\d?)?(?::?(\d\d))?", text)
    if found is None or "local" in text.lower():
        return None
    hours = found[1] or "+0"
    return pd.Timedelta(hours=int(hours), minutes=int(hours[0] + (found[2] or "0")) if found[1] else 0)


def clock_name(offset: pd.Timedelta) -> str:
    minutes = int(abs(offset).total_seconds() // 60)
    return f"UTC{'-' if offset < ZERO else '+'}{minutes // 60:02}:{minutes % 60:02}" if minutes else "UTC"


def _marks_the_end(clock: pd.Series, grid: Grid, found: TimeColumns, job: Job) -> bool:
    if job.options.stamps:
        return job.options.stamps == "end"
    runs_to_24 = clock.max() == DAY and clock.min() > ZERO
    stated = found.named_as_end or re.search(SAYS_ENDING, grid.title)
    return bool(runs_to_24 or (stated and clock.max() > ZERO))


def _period_length(times: pd.Series) -> pd.Timedelta:
    """Among sparse rows the commonest distance is too long, so take what divides all distances."""
    step = time_step(times) or HOUR
    if step <= HOUR:
        return step
    seconds = np.diff(np.unique(times.to_numpy("datetime64[s]"))).astype(int)
    return min(pd.Timedelta(seconds=np.gcd.reduce(seconds)), DAY)


def _check_years(times: pd.Series, grid: Grid, column: Column) -> None:
    """Refuse a day or two that lie far outside the period of all the others."""
    days = np.unique(pd.unique(times.to_numpy()).astype("datetime64[D]"))
    gaps = np.diff(days).astype(int)
    if len(days) < 2 or gaps.max() <= 30:
        return
    usual = np.sort(gaps)[(len(gaps) - 1) // 2] if len(gaps) > 1 else 1
    spells = np.split(days, np.flatnonzero(gaps > max(30 * usual, 30)) + 1)
    own = times.to_numpy().astype("datetime64[D]")
    main = [spell for spell in spells if len(spell) > 3]
    main = main or [spell for spell in spells if np.sort(own)[len(own) // 2] in spell]
    first, last = main[0][0], main[-1][-1]
    away = np.maximum(first - own, own - last).astype(int)
    jumps = np.abs(np.diff(own).astype(int)) > 360  # a year off its neighbours in the file, yet near the period
    stray = (away > 330) | ((away > 30) & np.append(jumps, True) & np.append(True, jumps))
    if stray.any() and (away > 0).mean() <= 1 / 3:
        remedy = f"Correct it, or give the days to keep with {option('period', 'FIRST LAST')}."
        grid.refuse(column, stray, f"is far from the other rows ({first} to {last}): a mistyped year? {remedy}")
