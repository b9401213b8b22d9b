"""Finds rows by the calendar, so that a missing day is a gap and never a shorter lag."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Literal
from uuid import uuid4

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from airproof.data.table import SITE, TIME
from airproof.models.features.fold import Rows

Numbers = NDArray[np.float64]
Mask = NDArray[np.bool_]
DAY = pd.Timedelta(days=1)


class Timeline:
    """The sites and times of a frame in which each site's rows lie together, in order of time."""

    def __init__(self, frame: pd.DataFrame, step: pd.Timedelta | None) -> None:
        self.frame = frame
        self.step = step or DAY
        self.site: Rows = pd.factorize(frame[SITE])[0] if SITE in frame else np.zeros(len(frame), np.intp)
        self._found: dict[tuple[int, str], Rows] = {}
        self._layout = uuid4()

    def __eq__(self, other: object) -> bool:
        """A copy with other values has the same sites and times, and shares remembered work."""
        return isinstance(other, Timeline) and self._layout == other._layout

    def __hash__(self) -> int:
        return hash(self._layout)

    @cached_property
    def sites(self) -> list[slice]:
        edges = np.searchsorted(self.site, np.arange(self.site[-1] + 2))
        return list(map(slice, edges[:-1], edges[1:]))

    @cached_property
    def times(self) -> pd.DatetimeIndex:
        """Each time once, in order."""
        return pd.DatetimeIndex(self.frame[TIME].unique()).sort_values()

    @cached_property
    def moment(self) -> Rows:
        """Each row's position in `times`."""
        return np.asarray(self.times.searchsorted(self.frame[TIME]))

    @cached_property
    def unit(self) -> Any:
        """The step as something to add to a time: months differ in length."""
        if self.step >= 28 * DAY and (self.times.day == 1).all():
            return pd.DateOffset(months=round(self.step / DAY / 30.44))
        return self.step

    @cached_property
    def elapsed(self) -> Numbers:
        """Steps from the first time to each row."""
        if isinstance(self.unit, pd.Timedelta):
            steps = (self.times - self.times[0]) / self.step
        else:
            months = self.times.year * 12 + self.times.month
            steps = (months - months[0]) / self.unit.months
        return np.asarray(steps, dtype=float)[self.moment]

    def locate(self, steps: int, side: Literal["left", "right"]) -> Rows:
        """For each row, where the time `steps` later would go among its site's rows."""
        if (steps, side) not in self._found:
            moments = self.times.searchsorted(self.times + steps * self.unit, side)[self.moment]
            start = self.site * (len(self.times) + 1)
            self._found[steps, side] = np.searchsorted(start + self.moment, start + moments)
        return self._found[steps, side]

    def shifted(self, values: Numbers, steps: int) -> Numbers:
        """The site's value `steps` later (earlier, if negative); missing where there is no such row."""
        row = self.locate(steps, "left")
        return np.where(row < self.locate(steps, "right"), values.take(row, mode="clip"), np.nan)

    def around(self, values: Numbers, offsets: Iterable[int]) -> Numbers:
        """Rows x offsets."""
        return np.column_stack([self.shifted(values, steps) for steps in offsets])

    def neighbours(self, values: Numbers) -> tuple[Rows, Rows]:
        """The site's nearest rows with a value, at or before and at or after each row; -1 for none."""
        rows, known, count = np.arange(len(values)), ~np.isnan(values), len(values)
        before = np.maximum.accumulate(np.where(known, rows, -1))
        after = np.minimum.accumulate(np.where(known, rows, count)[::-1])[::-1]
        after = np.where(after == count, -1, after)
        before, after = (np.where(self.site[near] == self.site, near, -1) for near in (before, after))
        return before, after

    def latest(self, values: Numbers, steps: int, limit: int) -> Numbers:
        """The value `steps` later, or else the last one of the `limit` steps before that."""
        end, start = self.locate(steps, "right"), self.locate(steps - limit, "left")
        row = self.neighbours(values)[0][end - 1]
        return np.where((end > start) & (row >= start), values[row], np.nan)

    def window(self, values: Numbers, first: int, last: int, min_values: int) -> Any:
        """A pandas rolling window over the site's values from `first` to `last` steps later, inclusive."""
        bounds = _Bounds(start=self.locate(first, "left"), end=self.locate(last, "right"))
        return pd.Series(values).rolling(bounds, min_periods=min_values)


def row_medians(table: Numbers) -> Numbers:
    """As `nanmedian`, but quick on many short rows and silent on empty ones."""
    ordered, counts, rows = np.sort(table, axis=1), (~np.isnan(table)).sum(axis=1), np.arange(len(table))
    return np.asarray((ordered[rows, (counts - 1) // 2] + ordered[rows, counts // 2]) / 2)


class _Bounds(pd.api.indexers.BaseIndexer):  # type: ignore[misc]
    def get_window_bounds(
        self, num_values: int, min_periods: Any, center: Any, closed: Any, step: Any
    ) -> tuple[Rows, Rows]:
        return self.start.astype(np.int64), self.end.astype(np.int64)
