"""Seasonal-trend decomposition by LOESS (Cleveland et al. 1990), for a series with gaps."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from airproof.data.table import time_step
from airproof.runtime.errors import InputError, NotRunError
from airproof.validation.explain.ranking import ranked
from airproof.validation.explain.settings import DecompositionSettings

COMPONENTS = ("trend", "seasonal", "residual")
LEAST_COVERAGE = 0.5
POINTS_PER_WINDOW = 10  # each LOESS is evaluated this often and joined by lines, as in Cleveland's and R's


@dataclass(frozen=True)
class Components:
    """`series` has `observed` and the three components on a regular calendar; all are missing in a gap."""

    series: pd.DataFrame
    step: pd.Timedelta

    def to_frame(self) -> pd.DataFrame:
        return variance_shares(self.series)


def variance_shares(series: pd.DataFrame) -> pd.DataFrame:
    """Each component's variance over that of the observed values. Covariances keep the sum from being 1."""
    shares = series[list(COMPONENTS)].var() / series["observed"].var()
    return ranked(shares.rename("share").rename_axis("component").reset_index(), by="share")


def stl(series: pd.Series, **options: Any) -> Components:
    """Decompose a series indexed by time. The options are those of `DecompositionSettings`."""
    from statsmodels.tsa.seasonal import STL

    settings = DecompositionSettings(**options)
    if settings.trend_window <= settings.period:
        raise InputError(f"STL's trend window must be longer than its period, {settings.period}.")
    observed, step = _on_calendar(series, settings)
    low_pass = settings.period + 1 + settings.period % 2
    fit = STL(
        _filled(observed, settings).to_numpy(),
        period=settings.period,
        seasonal=settings.seasonal_window,
        trend=settings.trend_window,
        low_pass=low_pass,
        robust=settings.robust,
        trend_jump=-(-settings.trend_window // POINTS_PER_WINDOW),
        low_pass_jump=-(-low_pass // POINTS_PER_WINDOW),
    ).fit()
    parts = dict(zip(COMPONENTS, (fit.trend, fit.seasonal, fit.resid), strict=True))
    return Components(pd.DataFrame({"observed": observed, **parts}).where(observed.notna(), axis=0), step)


def _on_calendar(series: pd.Series, settings: DecompositionSettings) -> tuple[pd.Series, pd.Timedelta]:
    if not isinstance(series.index, pd.DatetimeIndex) or series.index.hasnans:
        raise InputError("STL needs a series with a time for every value. Set the times as its index.")
    if series.index.has_duplicates:
        repeated = series.index[series.index.duplicated()][0]
        raise InputError(f"The series has two values at {repeated}. Decompose one site at a time.")
    measured = series[np.isfinite(series.astype(float))].astype(float).sort_index()
    needed = max(settings.trend_window, 2 * settings.period)
    step = time_step(measured.index.to_series())
    if step is None or len(measured) < needed:
        raise NotRunError(f"STL with these windows needs {needed:,} values, and there are {len(measured):,}.")
    if ((measured.index - measured.index[0]) % step).any():
        raise NotRunError("STL needs evenly spaced times. Average the values to a regular step first.")
    coverage = len(measured) / ((measured.index[-1] - measured.index[0]) // step + 1)
    if coverage < LEAST_COVERAGE:
        raise NotRunError(f"STL needs values at {LEAST_COVERAGE:.0%} of the times, and has {coverage:.0%}.")
    if measured.nunique() == 1:
        raise NotRunError("The series is constant, so it has no variance to share out.")
    return measured.asfreq(step), step


def _filled(observed: pd.Series, settings: DecompositionSettings) -> pd.Series:
    """Gaps take the mean cycle, the local level and a departure from the two.

    Without it the filled values would fit too well, and the robust weights would reject real ones.
    """
    phase = np.arange(len(observed)) % settings.period
    cycle = observed.groupby(phase).transform("mean").fillna(observed.mean())
    level = (observed - cycle).rolling(settings.trend_window, center=True, min_periods=1).mean()
    expected = cycle + level.interpolate()
    return observed.fillna(expected + _departures(observed - expected, settings.period))


def _departures(known: pd.Series, period: int) -> pd.Series:
    """Interpolated across a gap of up to a quarter period. A longer one borrows a stretch from elsewhere."""
    gap_length = known.isna().groupby(known.notna().cumsum()).transform("sum")
    filled = known.interpolate().where(known.notna() | (gap_length <= period / 4))
    periods = len(known) // period
    for shift in np.random.default_rng(0).permutation(periods)[:30]:
        filled = filled.fillna(pd.Series(np.roll(filled, shift * period), filled.index))
    return filled.fillna(0)
