"""Fillers that read a site's own series."""

from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt, PositiveInt

from airproof.models.features.sheet import Sheet
from airproof.models.features.step import Filler
from airproof.models.features.timeline import Numbers, Timeline, row_medians
from airproof.runtime.errors import NotRunError

WEEK = pd.Timedelta(weeks=1)


class Interpolate(Filler):
    """Fills whole gaps of at most `max_gap` time steps between two values.

    Where only the past may be used, it carries the last value forward for `carry` steps instead.
    """

    kind: Literal["interpolate"] = "interpolate"
    method: Literal["linear", "spline"] = "linear"
    max_gap: PositiveInt | None = None
    carry: NonNegativeInt = 0

    def method_name(self) -> str:
        return "cubic-spline interpolation" if self.method == "spline" else "linear interpolation"

    def describe(self) -> str:
        gaps = f" over gaps of up to {self.max_gap} time steps" if self.max_gap else ""
        carried = f"; from the past alone, the last value for up to {self.carry}" if self.carry else ""
        return f"{self.method_name()} of {self.subject()}{gaps}{carried}"

    def estimate(self, sheet: Sheet, name: str, values: Numbers) -> Numbers:
        if sheet.backward(name):
            return sheet.timeline.latest(values, 0, self.carry)
        return sheet.remember(interpolate, sheet.timeline, values, self.method, self.max_gap)


def interpolate(timeline: Timeline, values: Numbers, method: str = "linear", max_gap: int | None = None) -> Numbers:
    before, after = timeline.neighbours(values)
    length = timeline.elapsed[after] - timeline.elapsed[before] - 1
    gaps = np.isnan(values) & (before >= 0) & (after >= 0) & (length <= (max_gap or np.inf))
    filled, curve = values.copy(), _spline if method == "spline" else np.interp
    for rows in timeline.sites:
        times, known, wanted = timeline.elapsed[rows], ~np.isnan(values[rows]), gaps[rows]
        if wanted.any():
            filled[rows][wanted] = curve(times[wanted], times[known], values[rows][known])
    return filled


def _spline(wanted: Numbers, times: Numbers, values: Numbers) -> Numbers:
    from scipy.interpolate import CubicSpline

    # A spline overshoots beside a peak: a quantity that is never negative must not become so.
    return np.asarray(CubicSpline(times, values)(wanted).clip(0 if values.min() >= 0 else -np.inf))


class WeeklyMedian(Filler):
    """The median of the same weekday and hour within `weeks` on either side, or on the past side alone."""

    kind: Literal["weekly_median"] = "weekly_median"
    title: ClassVar[str] = "weekly median"
    weeks: PositiveInt = 4

    def describe(self) -> str:
        median = f"the median of the same weekday and hour within {self.weeks} weeks"
        return f"filling of {self.subject()} by {median}"

    def apply(self, sheet: Sheet) -> None:
        if WEEK % sheet.timeline.step:
            raise NotRunError("A week is not a whole number of the data's time steps.")
        super().apply(sheet)

    def estimate(self, sheet: Sheet, name: str, values: Numbers) -> Numbers:
        weeks = np.arange(-self.weeks, 0 if sheet.backward(name) else self.weeks + 1)
        return row_medians(sheet.timeline.around(values, (weeks * (WEEK // sheet.timeline.step)).tolist()))
