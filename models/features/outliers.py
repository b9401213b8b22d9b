"""Outlier filters. Both leave directions alone, since a circle has no extremes."""

from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field, PositiveFloat

from airproof.data.table import TIME
from airproof.models.features.interpolation import interpolate
from airproof.models.features.sheet import Sheet
from airproof.models.features.step import Cleaner, phrase
from airproof.models.features.timeline import Numbers, Timeline, row_medians

MAD_TO_DEVIATION = 1.4826


class IqrFilter(Cleaner):
    """Removes values more than `factor` interquartile ranges outside the quartiles.

    With `skewed_factor`, a column whose skewness exceeds `skewness` takes that factor instead. `replace`
    interpolates over the outliers. Sites have their own limits unless `per_site` is off; one with no training
    rows takes the network's. Where the quartiles coincide, as for hourly rain, nothing is an outlier.
    """

    kind: Literal["iqr"] = "iqr"
    factor: PositiveFloat = 1.5
    skewed_factor: PositiveFloat | None = None
    skewness: float = 1
    replace: bool = False
    per_site: bool = True
    needs: ClassVar[tuple[str, ...]] = ()
    learns: ClassVar[bool] = True

    def describe(self) -> str:
        skewed = f" ({self.skewed_factor:g} if skewed)" if self.skewed_factor else ""
        action = "replacement by interpolation" if self.replace else "removal"
        limit = f"{self.factor:g} interquartile ranges{skewed}"
        return f"{action} of outliers in {phrase(self.columns)} beyond {limit}"

    def check(self, sheet: Sheet) -> None:
        if self.replace:
            sheet.require(TIME)

    def clean(self, sheet: Sheet, name: str) -> Numbers:
        values, timeline = sheet.numbers(name), sheet.timeline
        if name in self.directions:
            return values
        limits = sheet.remember(self._site_limits, timeline, np.where(sheet.training, values, np.nan))
        outlying = (values < limits[0][timeline.site]) | (values > limits[1][timeline.site])
        kept = np.where(outlying, np.nan, values)
        if not self.replace:
            return kept
        earlier = timeline.neighbours(kept)[0]
        last = np.where(earlier >= 0, kept[earlier], np.nan)
        between = last if sheet.backward(name) else interpolate(timeline, kept)
        return np.where(outlying, np.where(np.isnan(between), last, between), values)

    def _site_limits(self, timeline: Timeline, values: Numbers) -> Numbers:
        known = [values[rows][~np.isnan(values[rows])] for rows in timeline.sites]
        pooled = not self.per_site or not all(map(len, known))
        network = self._limits(np.concatenate(known)) if pooled else None
        return np.array([self._limits(own) if self.per_site and len(own) else network for own in known]).T

    def _limits(self, values: Numbers) -> tuple[float, float]:
        low, high = np.quantile(values, [0.25, 0.75]) if len(values) else (0, 0)
        if low == high:
            return -np.inf, np.inf
        factor = self.factor
        if self.skewed_factor and np.mean((values - values.mean()) ** 3) > self.skewness * values.std() ** 3:
            factor = self.skewed_factor
        return low - factor * (high - low), high + factor * (high - low)


class Hampel(Cleaner):
    """Removes values more than `threshold` scaled median absolute deviations from their window's median.

    The window is centred, or ends at the value where only the past may be used. It needs three values.
    """

    kind: Literal["hampel"] = "hampel"
    window: Annotated[int, Field(ge=3, le=199)] = 7
    threshold: PositiveFloat = 3

    def describe(self) -> str:
        return f"Hampel filter on {phrase(self.columns)} ({self.window} time steps, {self.threshold:g} MAD)"

    def clean(self, sheet: Sheet, name: str) -> Numbers:
        values = sheet.numbers(name)
        if name in self.directions:
            return values
        return sheet.remember(self._filtered, sheet.timeline, values, sheet.backward(name))

    def _filtered(self, timeline: Timeline, values: Numbers, backward: bool) -> Numbers:
        first = 1 - self.window if backward else -(self.window // 2)
        near = timeline.around(values, range(first, first + self.window))
        centre = row_medians(near)
        spread = MAD_TO_DEVIATION * row_medians(np.abs(near - centre[:, None]))
        judged = ((~np.isnan(near)).sum(axis=1) >= 3) & (spread > 0)
        return np.where(judged & (np.abs(values - centre) > self.threshold * spread), np.nan, values)
