"""Free a series of its daily, weekly and yearly cycles and its trend, in level and in spread.

Seasons are followed by a smoother and not by harmonics of the year, so a record of any length will do.
A cycle is removed only where it stands out from chance: fitting an absent one would add noise.
"""

from collections.abc import Callable

import numpy as np
from scipy.ndimage import correlate1d
from scipy.special import ndtri
from scipy.stats import rankdata

from airproof.validation.causal.grid import DAY, Array, Grid

SEASON_WIDTH = 15 * DAY  # the standard deviation of the smoother's Gaussian weights
PASSES = 3
LEAST_SPREAD = 0.3  # of the mean spread, so that still nights are not blown up into signal
ONLY_CYCLES = 0.01  # a series that keeps less of its standard deviation has nothing else in it

Cycle = tuple[Callable[[Array], Array], float]  # what fits it, and its degrees of freedom


def anomalies(values: Array, grid: Grid) -> Array:
    """What is left of one site's series; all NaN if that is nothing."""
    at = np.flatnonzero(~np.isnan(values))
    cycles = _cycles(at, grid)
    left = _without(cycles, values[at])
    result = np.full(len(values), np.nan)
    if left.std() > ONLY_CYCLES * values[at].std():
        # Cycles that multiply, as a pollutant's do, add up on the scale of normal scores, and leave less skew there.
        scores = ndtri(rankdata(values[at]) / (len(at) + 1))
        left = min(left, _without(cycles, scores), key=lambda rest: abs(np.mean(rest**3)) / rest.std() ** 3)
        size = np.abs(left)
        left /= np.maximum(size - _without(cycles, size), LEAST_SPREAD * size.mean())
        result[at] = (left - left.mean()) / left.std()
    return result


def _without(cycles: list[Cycle], values: Array) -> Array:
    left: Array = values - values.mean()
    present: set[int] = set()
    for _ in range(PASSES):
        for index, (fit, freedom) in enumerate(cycles):
            rest = left - fit(left)
            if index in present or _beyond_chance(left, rest, freedom):
                present.add(index)
                left = rest
    return left


def _beyond_chance(before: Array, after: Array, freedom: float) -> bool:
    unexplained = np.square(after).sum()
    by_chance = 1.5 * freedom + 3 * np.sqrt(2 * freedom)
    return bool((np.square(before).sum() - unexplained) * (len(after) - freedom) > by_chance * unexplained)


def _cycles(at: Array, grid: Grid) -> list[Cycle]:
    day, slot, weekday = at // grid.per_day, grid.time_of_day[at], grid.times.day_of_week.to_numpy()[at]
    width = max(SEASON_WIDTH / max(grid.step, DAY), 3)
    cycles = [_seasons(day, np.zeros_like(slot), width), _profile(weekday)]
    if grid.per_day > 1:
        kind_of_day = np.maximum(weekday - 4, 0)  # working day, Saturday, Sunday
        cycles += [_profile(days * grid.per_day + slot) for days in (0, kind_of_day, weekday)]
        cycles.append(_seasons(day, slot, width))
    return cycles


def _profile(group: Array) -> Cycle:
    """One mean for each group."""
    sizes = np.bincount(group)
    return lambda values: np.bincount(group, values)[group] / sizes[group], float(np.count_nonzero(sizes))


def _seasons(day: Array, slot: Array, width: float) -> Cycle:
    """For each slot of the day, a local straight line through the days around."""
    offsets = np.arange(-round(4 * width), round(4 * width) + 1)
    weights = np.exp(-0.5 * (offsets / width) ** 2)
    shape = (slot.max() + 1, day.max() + 1)
    cell = np.ravel_multi_index((slot, day), shape)

    def moment(power: int, values: Array | None = None) -> Array:
        totals = np.bincount(cell, values, shape[0] * shape[1]).reshape(shape).astype(float)
        return np.asarray(correlate1d(totals, weights * offsets**power, mode="constant").ravel()[cell])

    s0, s1 = moment(0), moment(1)
    s2 = moment(2) + s0  # a slight ridge, for a value that has no neighbours
    level, slope = np.array([s2, -s1]) / (s0 * s2 - s1**2)
    return lambda values: level * moment(0, values) + slope * moment(1, values), float(level.sum())
