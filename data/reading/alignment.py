"""Before parts are joined: the same names, units, clock and time step."""

from collections.abc import Callable, Iterable
from datetime import datetime
from zoneinfo import ZoneInfo

import pandas as pd

from airproof.data.aggregate import DAY, HOUR, daily_means
from airproof.data.reading.grid import INSTRUMENT, Job, Part
from airproof.data.reading.options import option
from airproof.data.reading.repeats import Merger
from airproof.data.reading.times import clock_name
from airproof.data.reading.units import split_unit
from airproof.data.reading.variables import choose_unit
from airproof.data.reading.vocabulary import fold, loose
from airproof.data.table import SITE, TIME, time_step
from airproof.runtime.errors import InputError

DIRECTIONS = ("wd", "wdir", "winddir", "winddirection", "windrichtung")


def align_names(parts: list[Part], job: Job) -> None:
    """`PM10 (ug/m3)` in one file is `pm10` in the next."""
    spelled: dict[str, str] = {}
    for part in parts if job.wanted is None else ():
        if names := _respelled(part.variables, lambda name: loose(split_unit(name)[0]), spelled):
            part.frame = part.frame.rename(columns=names)
            part.units = {names.get(name, name): unit for name, unit in part.units.items()}


def align_sites(parts: list[Part], job: Job) -> None:
    """`KAUNAS` in one file is `Kaunas` in the next. Within one file they stay apart."""
    spelled: dict[str, str] = {}
    for part in (part for part in parts if SITE in part.frame):
        if job.options.rename_sites:
            part.frame[SITE] = part.frame[SITE].replace(job.options.rename_sites)
        sites = pd.Series(part.frame[SITE].unique())
        if len(twins := sites[sites.str.lower().duplicated(keep=False)]):
            listed = ", ".join(map(repr, sorted(twins, key=str.lower)[:2]))
            job.note(f"{listed} were read as two sites. To join them, use {option('rename_sites', 'OLD=NEW')}.")
        if names := _respelled(sites, str.lower, spelled):
            part.frame[SITE] = part.frame[SITE].replace(names)


def _respelled(names: Iterable[str], key: Callable[[str], str], spelled: dict[str, str]) -> dict[str, str]:
    """The names that an earlier file spelled in another way."""
    keys = pd.Series({name: key(name) for name in names}, dtype=object).drop_duplicates(keep=False)
    return {name: first for name, own in keys.items() if (first := spelled.setdefault(own, name)) != name}


def align_units(parts: list[Part], job: Job) -> dict[str, str]:
    places: dict[str, dict[str, str]] = {}
    for part in parts:
        for name, unit in part.units.items():
            places.setdefault(name, {}).setdefault(unit, part.file)
    units = {n: choose_unit(n, used, job) if len(used) > 1 else next(iter(used)) for n, used in places.items()}
    for part in parts:
        for name in (name for name, unit in part.units.items() if unit != units[name]):
            job.drop(part.file, part.frame[name].dropna().index, f"{name} is not in {units[name]}")
            part.frame[name] = float("nan")
    return units


def align_clocks(parts: list[Part], job: Job) -> None:
    """Put hourly parts on the standard time of `timezone` or, without one, on the smallest stated offset."""
    zone = job.options.timezone
    if not zone and all(part.offset is None for part in parts):
        return
    hourly = [part for part in parts if TIME in part.frame and (part.offset is not None or _has_hours(part))]
    stated = {part.offset: part.file for part in hourly if part.offset is not None}
    target = _standard_offset(zone, hourly) if zone else min(stated)
    for part in hourly:
        if part.offset is not None:
            part.frame[TIME] += target - part.offset
        elif zone:
            part.frame[TIME] = _in_utc(part, zone) + target
        else:
            raise InputError(
                f"The times in {stated[target]} are in {clock_name(target)}, but {part.file} states no zone. "
                f"Give its zone, such as Europe/Athens or UTC, with {option('timezone', 'ZONE')}."
            )
    if hourly:
        job.note(f"Times are in {clock_name(target)}.")


def _has_hours(part: Part) -> bool:
    return bool((part.frame[TIME] != part.frame[TIME].dt.floor("D")).any())


def _standard_offset(zone: str, parts: list[Part]) -> pd.Timedelta:
    year = max((part.frame[TIME].max().year for part in parts), default=2000)
    try:
        return min(pd.Timedelta(ZoneInfo(zone).utcoffset(datetime(year, month, 1))) for month in (1, 7))
    except (KeyError, ValueError, OSError):
        raise InputError(f"There is no time zone {zone!r}. Use a name such as Europe/Athens or UTC.") from None


def _in_utc(part: Part, zone: str) -> pd.Series:
    times = part.frame[TIME]
    keys = [key for key in (SITE, INSTRUMENT, TIME) if key in part.frame]
    # Of an hour that comes twice, the earlier is summer time.
    summer = ~part.frame.duplicated(keys, keep="first" if times.iloc[0] <= times.iloc[-1] else "last")
    zoned = times.dt.tz_localize(ZoneInfo(zone), ambiguous=summer.to_numpy(), nonexistent="NaT")
    if len(skipped := times[zoned.isna()]):
        raise InputError(
            f"{part.file}, row {skipped.index[0]}: clocks in {zone} skipped {skipped.iloc[0]}. "
            "If the file has no summer time, give a fixed zone: Etc/GMT-1 is UTC+01:00."
        )
    return zoned.dt.tz_convert(None)


def align_steps(parts: list[Part], job: Job) -> list[Part]:
    """Joined as they are, a day's mean would pass for the value of its first hour."""
    timed = [part for part in parts if TIME in part.frame]
    steps = [time_step(part.frame[TIME]) for part in timed] if len(timed) > 1 else []
    daily = [p for p, step in zip(timed, steps, strict=False) if step and step >= DAY and not _has_hours(p)]
    hourly = [p for p, step in zip(timed, steps, strict=False) if step and step < DAY]
    if len(finer := {step for step in steps if step and step <= HOUR}) > 1:
        minutes = " and ".join(f"{step.total_seconds() / 60:g}" for step in sorted(finer))
        job.note(f"Series with steps of {minutes} minutes were joined on their start times, not averaged.")
    if not (daily and hourly):
        return parts
    if job.options.mixed_steps is None:
        raise InputError(
            f"{_label(daily[0])} is daily, but {_label(hourly[0])} is finer. Average the hours, "
            f"or repeat each day's value over them, with {option('mixed_steps', 'average|repeat')}."
        )
    if job.options.mixed_steps == "average":
        job.note("Values finer than a day became daily means, which need 75% of the day's hours.")
        return [part for part in parts if part not in hourly] + _averaged(hourly, job)
    job.note("Each daily value was repeated over the hours of its day.")
    times = pd.concat([part.frame[TIME] for part in hourly]).drop_duplicates()
    by_day = pd.DataFrame({TIME: times.array}, index=times.dt.floor("D"))
    for part in daily:
        part.frame = (
            part.frame.rename(columns={TIME: "\0day"}).join(by_day, on="\0day", how="inner").drop(columns="\0day")
        )
    return parts


def _averaged(parts: list[Part], job: Job) -> list[Part]:
    alike: dict[tuple[str, ...], list[Part]] = {}
    for part in parts:
        alike.setdefault((*part.keys, *part.variables), []).append(part)
    averaged = []
    for members in alike.values():
        frame = Merger(members, job).frame()
        directions = [n for n in frame.select_dtypes("number") if fold(split_unit(n)[0]) in DIRECTIONS]
        averaged.append(Part(f"the daily means of {members[0].file}", daily_means(frame, directions=directions)))
    return averaged


def _label(part: Part) -> str:
    return f"{part.variables[-1]!r} in {part.file}" if part.variables else part.file
