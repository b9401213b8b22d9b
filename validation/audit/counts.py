"""Counts add up, and fit in their period."""

import math
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Literal

from pydantic import Field

from airproof.runtime.errors import InputError
from airproof.validation.audit.printed import Interval, Reader, exactly
from airproof.validation.audit.rule import Finding, Rule

STEPS = {"hour": timedelta(hours=1), "day": timedelta(days=1)}


class Total(Rule):
    kind: Literal["sum", "product"]
    what: str = "The parts give their total"
    parts: list[str] = Field(min_length=1)
    total: str

    def test(self, read: Reader) -> Finding:
        parts, total = read.each(self.parts), read(self.total)
        ours, face = self._combined(parts), self._combined(replace(read, face_value=True).each(self.parts))
        terms = (f"({part})" if " " in part.text else part.text for part in parts)
        formula = (" + " if self.kind == "sum" else " × ").join(terms)
        rounding = f" ({ours} with the rounding)" * (ours != face)
        arithmetic = f"{formula} = {face}{rounding}, beside a total of {total}."
        return Finding(ours.meets(total), arithmetic, total.text, min(max(total.middle, face.low), face.high))

    def _combined(self, parts: list[Interval]) -> Interval:
        return sum(parts, exactly(0)) if self.kind == "sum" else math.prod(parts, start=exactly(1))


class Period(Rule):
    """Both ends count. A `last` without a time of day counts with all its hours."""

    kind: Literal["period"] = "period"
    what: str = "The count fits in its period"
    counts: bool = True
    parts: list[str] = Field(min_length=1)
    first: date | datetime
    last: date | datetime
    step: Literal["hour", "day"]
    series: int = Field(1, ge=1)  # such as sites
    complete: bool = False  # the count should also fill the period

    def test(self, read: Reader) -> Finding:
        first, last = _moment(self.first, time.min), _moment(self.last, time.max)
        if last < first:
            raise InputError("`last` is before `first`. Swap them.")
        steps = (last - first) // STEPS[self.step] + 1
        parts, room = read.each(self.parts), exactly(steps * self.series)
        count = sum(parts, exactly(0))
        holds = f"{steps:,} {self.step}s" + f", and {self.series} × {steps:,} = {room}" * (self.series > 1)
        printed = " + ".join(map(str, parts)) + f" = {count}" * (len(parts) > 1)
        arithmetic = f"From {_written(self.first)} to {_written(self.last)} there are {holds}; printed: {printed}."
        if self.complete and not count.may_reach(room):
            return Finding(False, arithmetic, str(count), room.low, "Rows may have been left out without a mention.")
        return Finding(room.may_reach(count), arithmetic, str(count), room.low)


def _moment(when: date, clock: time) -> datetime:
    return when.replace(tzinfo=None) if isinstance(when, datetime) else datetime.combine(when, clock)


def _written(when: date) -> str:
    return f"{when.day} {when:%B %Y}" + (f" at {when:%H:%M}" if isinstance(when, datetime) else "")
