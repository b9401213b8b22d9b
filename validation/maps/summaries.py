"""Means of the predicted surface by year, day, month and region. Cells count by their area."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from airproof.data.grid import REGION
from airproof.r_scripts import call
from airproof.validation.bootstrap import Floats
from airproof.validation.maps.surface import Surface

FEWEST_DAYS_FOR_A_TREND = 14
SHARE_OF_A_WHOLE_YEAR = 0.9


@dataclass(frozen=True)
class Summaries:
    mean: float
    outside: float  # the share of cell-days outside the area of applicability
    above: dict[float, float]  # a daily limit -> the share of cell-days above it
    cell_means: pd.DataFrame  # cells x years
    cell_outside: pd.DataFrame  # cells x years
    daily: pd.DataFrame  # time, mean, trend
    monthly: pd.DataFrame  # year, month, mean, days
    yearly: pd.DataFrame  # year, mean, first, last, days, whole
    regional: pd.DataFrame  # region, year, mean, cells; empty where the grid has no regions


def summarise(surface: Surface, threshold: float, daily_limits: Sequence[float] = ()) -> Summaries:
    cells, years = surface.cells, surface.days.year.unique()
    area = np.cos(np.radians(cells["latitude"].to_numpy())) if "latitude" in cells else np.ones(len(cells))
    sums = np.zeros((3 + len(daily_limits), len(cells), len(years)))
    by_day = np.zeros((2, len(surface.days)))
    for days in surface.slabs(len(cells) * len(sums)):
        predicted = np.asarray(surface.predicted[days], float)
        exceeding = [surface.dissimilarity[days] > threshold, *(predicted > limit for limit in daily_limits)]
        terms = np.array([~np.isnan(predicted), np.nan_to_num(predicted), *exceeding])
        sums[:, :, years.get_loc(surface.days[days.start].year)] += terms.sum(axis=1)
        by_day[:, days] = terms[:2] @ area
    counts, totals, outside = (pd.DataFrame(layer, cells.index, years) for layer in sums[:3])
    overall = sums.sum(axis=2) @ area
    mean, share_outside, *above = (overall[1:] / overall[0]).tolist()
    daily = pd.DataFrame({"weight": by_day[0], "total": by_day[1], "time": surface.days})[by_day[0] > 0]
    return Summaries(
        mean,
        share_outside,
        dict(zip(daily_limits, above, strict=True)),
        totals / counts,
        outside / counts,
        _with_trend(daily["time"], daily["total"] / daily["weight"]),
        _means(daily, year=daily["time"].dt.year, month=daily["time"].dt.month).drop(columns=["first", "last"]),
        _means(daily, year=daily["time"].dt.year).assign(whole=lambda y: y["days"] >= SHARE_OF_A_WHOLE_YEAR * 365),
        _by_region(cells, totals.mul(area, axis=0), counts.mul(area, axis=0)),
    )


def trend(days: Floats, values: Floats) -> Floats:
    """mgcv's spline, with about one knot a year, so that it follows the years and not the seasons."""
    if len(days) < FEWEST_DAYS_FOR_A_TREND or np.ptp(values) == 0:
        return np.full(len(days), np.nan)
    knots = max(3, round(np.ptp(days) / 365.25) + 1)
    return np.asarray(call("trend", "trend", x=days, y=values, k=knots))


def _with_trend(time: pd.Series, mean: pd.Series) -> pd.DataFrame:
    days = (time - time.min()).dt.days.to_numpy(float)
    return pd.DataFrame({"time": time, "mean": mean, "trend": trend(days, mean.to_numpy())}).reset_index(drop=True)


def _means(daily: pd.DataFrame, **keys: pd.Series) -> pd.DataFrame:
    groups = daily.assign(**keys).groupby(list(keys))
    periods = groups["time"].agg(first="min", last="max", days="size")
    return periods.assign(mean=groups["total"].sum() / groups["weight"].sum()).reset_index()


def _by_region(cells: pd.DataFrame, totals: pd.DataFrame, weights: pd.DataFrame) -> pd.DataFrame:
    if REGION not in cells:
        return pd.DataFrame(columns=[REGION, "year", "mean", "cells"])
    means = totals.groupby(cells[REGION]).sum() / weights.groupby(cells[REGION]).sum()
    long = means.rename_axis(columns="year").stack().dropna().reset_index(name="mean")
    return long.assign(cells=long[REGION].map(cells[REGION].value_counts()))
