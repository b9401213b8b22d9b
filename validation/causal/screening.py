"""Set aside, by name, the series that cannot be tested, and scale the others."""

from dataclasses import dataclass

import numpy as np

from airproof.validation.causal.cycles import anomalies
from airproof.validation.causal.grid import Array, Grid
from airproof.validation.causal.result import LeftOut

FEWEST_AT_A_SITE = 30


@dataclass(frozen=True)
class Screened:
    """Both versions of a series have a standard deviation of 1, and the same gaps."""

    measured: dict[str, Array]
    anomalies: dict[str, Array]
    left_out: list[LeftOut]


def screen(grid: Grid) -> Screened:
    screened = Screened({}, {}, [])
    for name, series in grid.series.items():
        left = np.full(series.shape, np.nan)
        faults: dict[str, list[str]] = {}
        for index, values in enumerate(series):
            if not (fault := _fault(values[~np.isnan(values)])):
                left[index] = anomalies(values, grid)
                fault = "holds nothing but cycles and trend" if np.isnan(left[index]).all() else ""
            if fault:
                faults.setdefault(fault, []).append(grid.sites[index])
        for fault, sites in faults.items():
            where = f" at {', '.join(sites)}" if len(grid.sites) > 1 else ""
            screened.left_out.append(LeftOut((name,), fault + where))
        if not np.isnan(left).all():
            kept = np.where(np.isnan(left), np.nan, series)
            screened.measured[name] = (kept - np.nanmean(kept)) / np.nanstd(kept)
            screened.anomalies[name] = left
    return screened


def _fault(values: Array) -> str:
    if len(values) < FEWEST_AT_A_SITE:
        return f"is too short (under {FEWEST_AT_A_SITE} values)"
    return "is constant" if np.ptp(values) <= 1e-12 * np.abs(values).max() else ""
