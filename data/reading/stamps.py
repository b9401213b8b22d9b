"""From text and numbers to dates, clock times and offsets. Each distinct stamp is parsed once."""

import re
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from airproof.data.reading.grid import Column, Grid, Job
from airproof.data.reading.options import option

MONTHS = {name: at for at, name in enumerate("jan feb mar apr may jun jul aug sep oct nov dec".split(), 1)}  # noqa: SIM905
ZONES = {"z": 0, "utc": 0, "gmt": 0, "wet": 0, "bst": 1, "cet": 1, "mez": 1, "cest": 2, "mesz": 2, "eet": 2}
ZONES |= {"eest": 3, "edt": -4, "est": -5, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8}
_MONTH = f"(?:{'|'.join(MONTHS)})[a-z]*"
_CLOCK = (
    r"(?P<hour>\d{1,2})(?:[:.h](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:\.\d+)?))?)?\s*(?P<half>[ap]m)?"
    r"(?:\s+[-–]\s+\d{1,2}:\d\d)?"  # the end of "01:00 - 02:00"
)
_ZONE = rf"\s*(?P<zone>{'|'.join(ZONES)})?\s*(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?"
STAMP = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?P<a>\d{{4}}|\d\d?|{_MONTH})[-/. ]+(?P<b>\d\d?|{_MONTH})[-/., ]+(?P<c>\d{{4}}|\d\d?)\.?"
    rf"(?:[t ,_:]+{_CLOCK}{_ZONE})?$"
)
_REWRITES = (
    (r"^((?:19|20)\d\d)(\d\d)(\d\d)[t _]?(\d\d)(\d\d)(\d\d)", r"\1-\2-\3 \4:\5:\6"),
    (r"^((?:19|20)\d\d)(\d\d)(\d\d)[t _]?(\d\d)(\d\d)", r"\1-\2-\3 \4:\5"),
    (r"^((?:19|20)\d\d)(\d\d)(\d\d)(\d\d)$", r"\1-\2-\3 \4"),
    (r"^(\d{4})(\d\d)(\d\d)\b", r"\1-\2-\3"),
    (r"^(\d{4})[-/](\d\d)$", r"\1-\2-01"),
    (r"^((?:19|20)\d\d)$", r"\1-01-01"),
    (rf"^(\d\d?)({_MONTH})(\d{{4}})", r"\1 \2 \3"),
)
ORDERS = {"day-first": "cba", "month-first": "cab", "year-first": "abc"}  # where year, month and day stand


@lru_cache(maxsize=65536)
def looks_like_date(cell: str) -> bool:
    return bool(re.match(STAMP, cell.lower().strip("'")) or re.fullmatch(r"\d{4}[-/]\d\d|\d{8}[tT _]\d{4}.*", cell))


def holds_dates(column: Column) -> bool:
    """Whether most cells are dates that are written as such, not as bare numbers."""
    if column.values.dtype.kind == "M" or column.is_numeric:
        return not column.is_numeric
    words = list(filter(None, column.words.array[:50]))
    dates = list(filter(looks_like_date, words))
    if not dates or (len(dates) <= len(words) / 2 and dates[0] != words[0]):
        return False
    fields = _fields(pd.Series(dates), STAMP)
    return any(_days(fields, order).notna().mean() > 0.5 for order in ORDERS.values())


def read_stamps(column: Column, grid: Grid, job: Job) -> pd.DataFrame:
    """By row: the `day`, the `clock` since its midnight, and the `offset` from UTC where it is stated."""
    if column.values.dtype.kind == "M":
        return _split(column.values)
    stamps = _counted(column, job)
    if stamps is None:
        fields = _fields(column.words, STAMP)
        clock = _clock(fields).where(fields["hour"].notna(), pd.Timedelta(0))
        day = _ordered_days(fields, column, grid, job).where(clock.notna())
        stamps = pd.DataFrame({"day": day, "clock": clock, "offset": _offset(fields)})
    return pd.DataFrame({name: column.spread(values) for name, values in stamps.items()}, copy=False)


def read_clock(column: Column) -> pd.Series:
    """Times of day: 7, 07:00, 7.00.00, 7 PM, 0700, or a spreadsheet's fraction of a day."""
    words = column.words.str.strip("'").str.replace(r"^(\d+)[.,]0$", r"\1", regex=True)
    numbers = pd.to_numeric(words.str.replace(",", "."), errors="coerce")
    if numbers.max() <= 1 and (numbers % 1 > 0).any() and words.str.len().max() > 4:
        return column.spread(pd.to_timedelta(numbers, unit="D").dt.round("s"))
    if numbers.median() >= 100 or words.str.fullmatch(r"0\d{3}").any():
        words = words.mask(numbers.notna(), words.str.zfill(4).str.replace(r"(\d\d)$", r":\1", regex=True))
    # A spreadsheet keeps 24:00 as the first day of its calendar.
    words = words.str.replace(r"^1900-01-01( 00:00:00)?$", "24:00", regex=True)
    words = words.str.replace(r"^(\d\d?:\d\d)[-–]\d\d?:\d\d$", r"\1", regex=True)
    return column.spread(_clock(_fields(words, f"^{_CLOCK}$")))


def days_from(year: pd.Series, month: pd.Series, day: pd.Series) -> pd.Series:
    """NaT where there is no such date."""
    valid = year.between(1, 9999) & month.between(1, 12) & day.between(1, 31) & ((year + month + day) % 1 == 0)
    months = ((year - 1970) * 12 + month - 1).where(valid, 0).to_numpy(dtype=int).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day.where(valid, 1).to_numpy(dtype=int) - 1).astype("m8[D]")
    return pd.Series(days.astype("datetime64[us]"), index=year.index).where(
        valid & (days < months + np.timedelta64(1, "M"))
    )


def month_numbers(words: pd.Series) -> pd.Series:
    named = words.str.lower().str.slice(0, 3).map(MONTHS).astype(float)
    return _numbers(words.where(words.str.fullmatch(r"[0-9]+(\.0)?"))).fillna(named)


def _numbers(words: pd.Series) -> pd.Series:
    return words.astype("float64[pyarrow]").astype(float)


def _split(times: pd.Series) -> pd.DataFrame:
    wall = times.dt.tz_localize(None).dt.as_unit("us")
    offset = wall - (times.dt.tz_convert(None) if times.dt.tz else pd.Series(pd.NaT, wall.index, wall.dtype))
    return pd.DataFrame({"day": wall.dt.floor("D"), "clock": wall - wall.dt.floor("D"), "offset": offset})


def _counted(column: Column, job: Job) -> pd.DataFrame | None:
    """Times that are counts since an epoch. The ranges of the four kinds do not overlap."""
    words = column.words.str.replace(",", ".", regex=False)
    counts = _numbers(words.where(words.str.fullmatch(r"[0-9]+(\.[0-9]*)?([eE]\+?[0-9]+)?")))
    if counts.notna().sum() <= (words != "").sum() / 2:
        return None
    for low, high, seconds, origin, name in (
        (3_650, 25_569, 86_400, "1970-01-01", "days since 1970"),
        (25_569, 73_051, 86_400, "1899-12-30", "a spreadsheet's day numbers"),
        (3e8, 1.95e9, 1, "1970-01-01 00:00Z", "seconds since 1970"),
        (3e11, 1.95e12, 1e-3, "1970-01-01 00:00Z", "milliseconds since 1970"),
    ):
        if low <= counts.median() < high:
            job.note(f"The numbers in {column.name!r} were read as {name}.")
            elapsed = (counts.where(counts.between(low / 2, high * 2)) * seconds).round()
            return _split(pd.Timestamp(origin) + pd.to_timedelta(elapsed, unit="s"))
    return None


def _fields(words: pd.Series, pattern: str) -> pd.DataFrame:
    lower = words.str.lower().str.strip("'")  # some portals quote stamps, to keep spreadsheets off them
    if pattern is STAMP and (other := ~lower.str.match(r"\d{4}-\d\d-\d\d")).any():
        rewritten = lower[other]
        for old, new in _REWRITES:
            rewritten = rewritten.str.replace(old, new, regex=True)
        lower = lower.mask(other, rewritten)
    found = pa.Table.from_struct_array(pc.extract_regex(pa.array(lower), pattern))
    fields = found.to_pandas().set_axis(words.index).astype("str")
    return fields.mask(fields == "")


def _clock(fields: pd.DataFrame) -> pd.Series:
    hour = _numbers(fields["hour"])
    minute, second = (_numbers(fields[name]).fillna(0) for name in ("minute", "second"))
    hour = hour.mask(fields["half"].notna() & (hour <= 12), hour % 12 + 12 * (fields["half"] == "pm"))
    seconds = hour * 3600 + minute * 60 + second
    return pd.to_timedelta(seconds.where((seconds <= 86_400) & (minute < 60) & (second < 61)), unit="s")


def _offset(fields: pd.DataFrame) -> pd.Series:
    stated = _numbers(fields["hours"]) * 60 + _numbers(fields["minutes"]).fillna(0)
    minutes = stated.mask(fields["sign"] == "-", -stated).fillna(fields["zone"].map(ZONES).astype(float) * 60)
    return pd.to_timedelta(minutes, unit="min")


def _days(fields: pd.DataFrame, order: str) -> pd.Series:
    """The dates under one order. A four-digit year in front, or the name of a month, overrules it."""
    year_in_front = fields["a"].str.fullmatch(r"\d{4}")
    numbers = {name: month_numbers(fields[name]) for name in "abc"}
    year, month, day = (numbers[name] for name in order)
    for rows, fixed in (
        (fields["b"].str.match("[a-z]"), "abc" if order == "abc" else "cba"),
        (fields["a"].str.match("[a-z]"), "cab"),
        (year_in_front, "abc"),
    ):
        year, month, day = (old.mask(rows, numbers[new]) for old, new in zip((year, month, day), fixed, strict=True))
    short = (year < 100) & ~year_in_front & ~fields["c"].str.fullmatch(r"\d{4}")
    return days_from(year.mask(short, year + np.where(year < 70, 2000, 1900)), month, day)


def _ordered_days(fields: pd.DataFrame, column: Column, grid: Grid, job: Job) -> pd.Series:
    if job.options.dates or (fields["a"].dropna().str.len() == 4).all():
        return _days(fields, ORDERS[job.options.dates or "year-first"])
    readings = {name: _days(fields, order) for name, order in ORDERS.items()}
    best = max(readings, key=lambda name: readings[name].count())
    span = readings[best].max() - readings[best].min()
    for name, days in readings.items():
        differs = (days != readings[best]) & readings[best].notna()
        # Most days of a month also make a two-digit year, but scatter the rows over decades.
        scattered = name == "year-first" and days.max() - days.min() >= span
        if days.count() == readings[best].count() and differs.any() and not scattered:
            remedy = f"Say which with {option('dates', f'{best}|{name}')}."
            grid.refuse(
                column,
                column.where(differs),
                f"is ambiguous: every date fits both {best} and {name}. {remedy}",
            )
    return readings[best]
