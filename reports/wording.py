"""Numbers and lists as a reader wants them."""

import math
from collections.abc import Iterable

import pandas as pd

NO_VALUE = "–"


def number(value: float | None, digits: int | None = None) -> str:
    """With `digits` decimals, or else about three significant figures."""
    if value is None or not math.isfinite(value):
        return NO_VALUE
    if digits is None:
        magnitude = math.floor(math.log10(abs(value))) if value else 0
        if not -5 < magnitude < 9:
            return f"{value:.2e}".replace("-", "−")
        digits = max(0, 2 - magnitude)
    return f"{value:z,.{digits}f}".replace("-", "−")


def interval(value: float, low: float, high: float, digits: int | None = None) -> str:
    if not all(map(math.isfinite, (value, low, high))):
        return number(value, digits)
    return f"{number(value, digits)} ({number(low, digits)} to {number(high, digits)})"


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else number(p, 3)


def p_clause(p: float) -> str:
    return f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[str]) -> str:
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


def with_unit(text: str, unit: str) -> str:
    """An axis or column title."""
    return f"{text} ({unit})" if unit else text


def day(time: pd.Timestamp) -> str:
    return f"{time.day} {time.month_name()} {time.year}"


def duration(length: pd.Timedelta) -> str:
    for unit, size in (("day", "1D"), ("hour", "1h"), ("minute", "1min")):
        if length % pd.Timedelta(size) == pd.Timedelta(0):
            return counted(length // pd.Timedelta(size), unit)
    return f"{length.total_seconds():g} seconds"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
