"""Held-out rows as each site's record in time, and its daily values."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from airproof.data.aggregate import COVERAGE, DAY, HOUR, daily_means
from airproof.data.table import SITE, TIME
from airproof.runtime.errors import NotRunError
from airproof.validation.bootstrap import Floats
from airproof.validation.held_out import HeldOut, why_no_series

LONGEST_SAMPLING_STEP = 6 * DAY  # filters are exposed for one day in three or six; longer steps are longer means
WINDOW_HOURS = 8
Times = NDArray[np.datetime64]


@dataclass(frozen=True)
class Records:
    """Rows in order of site and time."""

    names: pd.Index  # of the sites
    site: NDArray[np.int32]
    stamps: Times | None
    observed: Floats
    predicted: dict[str, Floats]  # without the baselines
    no_series: str = ""  # why the rows are no records in time

    @classmethod
    def of(cls, held_out: HeldOut) -> "Records":
        rows = held_out.rows
        codes, names = pd.factorize(rows[SITE], sort=True) if SITE in rows else (np.zeros(len(rows)), ["all"])
        site, stamps = codes.astype(np.int32), rows[TIME].to_numpy() if TIME in rows else None
        order: NDArray[np.intp] | slice = slice(None)
        if stamps is not None and ((np.diff(site) < 0) | (np.diff(site) == 0) & (stamps[1:] < stamps[:-1])).any():
            order = np.lexsort((stamps, site))
            stamps = stamps[order]
        predicted = {model: held_out.predicted[model].to_numpy(float)[order] for model in held_out.models}
        return cls(pd.Index(list(names)), site[order], stamps, held_out.observed[order], predicted, why_no_series(rows))

    @property
    def times(self) -> Times:
        if self.stamps is None or self.no_series:
            raise NotRunError(self.no_series)
        return self.stamps

    @cached_property
    def step(self) -> pd.Timedelta:
        """The commonest distance between a site's successive rows."""
        distances = np.diff(self.times)[(np.diff(self.site) == 0) & (self.times[1:] > self.times[:-1])]
        if not len(distances):
            raise NotRunError("No site has two times, so the averaging time is unknown.")
        return pd.Series(distances).mode().iloc[0]

    def residuals(self, model: str) -> Floats:
        return self.predicted[model] - self.observed

    def site_means(self, values: Floats) -> Floats:
        known = ~np.isnan(values)
        counts = np.bincount(self.site, known, len(self.names))
        totals = np.bincount(self.site, np.where(known, values, 0), len(self.names))
        return np.asarray(totals / np.where(counts, counts, np.nan))

    @cached_property
    def daily(self) -> "Records":
        """Daily means, each of at least 75% of its hours."""
        if self.step > LONGEST_SAMPLING_STEP:
            raise NotRunError(f"It needs daily or finer values, and these are {self.step.days} days apart.")
        if self.step >= DAY:
            return self
        series = {str(at): values for at, values in enumerate([self.observed, *self.predicted.values()])}
        days = daily_means(pd.DataFrame({SITE: self.site, TIME: self.times, **series}, copy=False))
        return self._with(days[SITE].to_numpy(), days[TIME].to_numpy(), days[list(series)].to_numpy().T)

    @cached_property
    def hourly(self) -> "Records":
        if self.step != HOUR:
            raise NotRunError("For this pollutant it is defined on hourly values, and these are not hourly.")
        return self

    @cached_property
    def eight_hour_maxima(self) -> "Records":
        """Each day's highest running 8-hour mean. A mean belongs to the day on which it ends."""
        hours = self.hourly.times.astype("datetime64[h]").astype(np.int64)
        edges = np.flatnonzero(np.diff(self.site, prepend=-1, append=-1))
        sites, days, maxima = [], [], []
        for rows in map(slice, edges[:-1], edges[1:]):
            first, last = hours[rows][[0, -1]] // 24
            series = np.full((1 + len(self.predicted), (last - first + 1) * 24 + WINDOW_HOURS - 1), np.nan)
            at = hours[rows] - first * 24 + WINDOW_HOURS - 1
            series[:, at] = [values[rows] for values in (self.observed, *self.predicted.values())]
            maxima.append(_daily_maxima(series))
            days.append(np.arange(first, last + 1).astype("datetime64[D]"))
            sites.append(np.full(last - first + 1, self.site[rows.start]))
        return self._with(np.concatenate(sites), np.concatenate(days).astype("datetime64[s]"), np.hstack(maxima))

    def _with(self, site: NDArray[np.int32], stamps: Times, series: Floats) -> "Records":
        predicted = dict(zip(self.predicted, series[1:], strict=True))
        return replace(self, site=site, stamps=stamps, observed=series[0], predicted=predicted)


def _daily_maxima(series: Floats) -> Floats:
    """A running mean needs 6 of its 8 hours, and a day 18 of its 24 running means."""
    totals, counts = (
        sliding_window_view(part, WINDOW_HOURS, axis=1).sum(axis=2)
        for part in (np.nan_to_num(series), ~np.isnan(series))
    )
    means = (totals / np.where(counts >= COVERAGE * WINDOW_HOURS, counts, np.nan)).reshape(len(series), -1, 24)
    return np.where((~np.isnan(means)).mean(axis=2) >= COVERAGE, np.fmax.reduce(means, axis=2), np.nan)
