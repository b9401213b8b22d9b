"""A printed number stands for every value that rounds to it."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fnmatch import fnmatchcase

from airproof.runtime.errors import InputError, suggest
from airproof.validation.claims import is_printed

RANGE = re.compile(r"\s+to\s+")


@dataclass(frozen=True)
class Interval:
    low: float
    high: float
    text: str = ""  # as printed

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    def __add__(self, other: "Interval") -> "Interval":
        return Interval(self.low + other.low, self.high + other.high)

    def __mul__(self, other: "Interval") -> "Interval":
        corners = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        return Interval(min(corners), max(corners))

    def __abs__(self) -> "Interval":
        text = self.text if RANGE.search(self.text) else self.text.lstrip("-−")
        return Interval(max(self.low, -self.high, 0), max(-self.low, self.high), text)

    def squared(self) -> "Interval":
        return abs(self) * abs(self)

    def may_reach(self, other: "Interval") -> bool:
        """Whether it can be at least the other. Floating-point error decides nothing."""
        return self.high >= other.low or math.isclose(self.high, other.low, rel_tol=1e-12)

    def meets(self, other: "Interval") -> bool:
        return self.may_reach(other) and other.may_reach(self)

    def __str__(self) -> str:
        if self.text:
            return self.text
        if self.low == self.high:
            return shown(self.low, 12)
        digits = next((n for n in range(4, 12) if shown(self.low, n) != shown(self.high, n)), 12)
        return f"{shown(self.low, digits)} to {shown(self.high, digits)}"


def exactly(value: float) -> Interval:
    return Interval(value, value)


def shown(value: float, digits: int = 4) -> str:
    if math.isinf(value):
        return "infinity"
    return (f"{value:,.0f}" if abs(value) >= 10**digits else f"{value:,.{digits}g}").replace("-", "−")


@dataclass(frozen=True)
class Reader:
    """Reads a printed number, a printed range such as "2.8 to 5.2", or the id of a claim."""

    claims: Mapping[str, str]  # id -> as printed
    counts: bool = False  # whole numbers are exact
    truncated: bool = False  # digits may have been cut off
    face_value: bool = False  # every number is exact

    def __call__(self, reference: str) -> Interval:
        text = self.claims.get(reference, reference)
        ends = RANGE.split(text)
        if len(ends) > 2 or not all(map(is_printed, ends)):
            raise InputError(
                f'{reference!r} is neither a number as printed, such as "0.75", nor the id of a claim that has one. '
                + (suggest(reference, self.claims) if self.claims else "Correct it.")
            )
        bounds = [bound for end in ends for bound in self._bounds(end)]
        return Interval(min(bounds), max(bounds), text)

    def names(self, references: Iterable[str]) -> list[str]:
        """A pattern with `*` gives the claims that match it, in their order."""
        return [
            name
            for one in references
            for name in ("*" in one and [name for name in self.claims if fnmatchcase(name, one)]) or [one]
        ]

    def each(self, references: Iterable[str]) -> list[Interval]:
        return [self(name) for name in self.names(references)]

    def _bounds(self, text: str) -> tuple[float, float]:
        value = Decimal(text.replace(",", "").replace("−", "-").removesuffix("%"))
        unit = Decimal(1).scaleb(int(value.as_tuple().exponent))
        if self.face_value or (self.counts and unit == 1):
            return float(value), float(value)
        outwards = unit if self.truncated else unit / 2
        below, above = (outwards, unit / 2) if value.is_signed() else (unit / 2, outwards)
        return float(value - below), float(value + above)
