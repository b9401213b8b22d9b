"""The statistics of the target that a ready-made column might be, on a sample of rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from airproof.data.table import TIME
from airproof.models.features.fold import Rows
from airproof.models.features.timeline import Numbers, Timeline, row_medians
from airproof.validation.leaks.result import LATER, WINDOW

REACH = 365
WIDTHS = (*range(2, 32), 36, 45, 48, 49, 60, 72, 90, 96, 120, 168, 169, 180, 336, 365)
MEDIAN_WIDTHS = (*range(3, 16), 21, 24, 25, 28, 30, 31, 48)
SMOOTHING = (*(2 / (span + 1) for span in WIDTHS if span <= 48), 0.3, 0.6, 0.7, 0.8, 0.9)
MIN_ROWS = 30
STEPS = np.arange(REACH)
# Offsets in the order in which a window of growing width takes them in.
SHAPES = {
    "ending at the row": -STEPS,
    "centred on the row": (STEPS + 1) // 2 * (-1) ** STEPS,
    "starting at the row": STEPS,
}


@dataclass(frozen=True)
class Candidate:
    """`innocent` is the same statistic without the row's own target and later ones."""

    name: str
    values: Numbers
    innocent: Numbers | float = np.nan
    kind: str = WINDOW


def surroundings(timeline: Timeline, target: Numbers, sample: Rows) -> list[Numbers]:
    """The site's targets from REACH before each sampled row to REACH after: by rows, and by the calendar."""
    clocks = [np.arange(len(target), dtype=float), *([timeline.elapsed] if TIME in timeline.frame else [])]
    found = []
    for clock in clocks:
        keys = timeline.site * np.ceil(clock.max() + 2 * REACH) + clock
        wanted = keys[sample, None] + np.arange(-REACH, REACH + 1)
        rows = np.searchsorted(keys, wanted - 1e-6).clip(max=len(keys) - 1)
        found.append(np.where(np.abs(keys[rows] - wanted) < 1e-6, target[rows], np.nan))
    return found[:1] if np.array_equal(found[0], found[-1], equal_nan=True) else found


def leaking(near: Numbers) -> Iterator[Candidate]:
    own, past = near[:, REACH], np.where(np.arange(near.shape[1]) < REACH, near, np.nan)
    for shape, offsets in SHAPES.items():
        whole, innocent = (
            dict(_windows(table[:, REACH + offsets], mask)) for table, mask in ((near, True), (past, False))
        )
        yield from (Candidate(f"the {name} {shape}", values, innocent[name]) for name, values in whole.items())
    for steps in (1, *WIDTHS):
        earlier, apart = near[:, REACH - steps], f"{steps} step{'s' * (steps > 1)}"
        yield Candidate(f"the target {apart} later", near[:, REACH + steps], kind=LATER)
        yield Candidate(f"the target's change over {apart}", own - earlier)
        yield Candidate(f"the target's ratio to its value {apart} earlier", own / np.where(earlier, earlier, np.nan))
    for values in _smoothed(near[:, REACH - STEPS]).T:
        yield Candidate("an exponentially weighted mean of the targets ending at the row", values)


def honest(near: Numbers) -> Iterator[Candidate]:
    past = near[:, REACH - 1 - STEPS]
    yield from (Candidate("a lag", values) for values in past.T)
    yield from (Candidate(name, values) for name, values in _windows(past, True))


def group_means(timeline: Timeline, target: Numbers, sample: Rows) -> Iterator[Candidate]:
    groups = {"the site": timeline.site}
    if TIME in timeline.frame:
        times, groups["all sites at that time"] = timeline.times, timeline.moment
        for name, period in (
            ("day", times.normalize()),
            ("month", times.year * 12 + times.month),
            ("year", times.year),
        ):
            codes = pd.factorize(period)[0][timeline.moment]
            groups[f"the site's {name}"] = pd.factorize(timeline.site * (codes.max() + 1) + codes)[0]
    known, values = ~np.isnan(target), np.nan_to_num(target)
    for name, group in groups.items():
        total, count = (np.bincount(group, weights)[group[sample]] for weights in (values, known))
        yield Candidate(f"the mean target of {name}", total / count, _divided(total - target[sample], count - 1))


def _windows(ordered: Numbers, prefer_whole: bool) -> Iterator[tuple[str, Numbers]]:
    """Tools differ on windows with gaps, so those count only where whole ones are too few."""
    known, level = ~np.isnan(ordered), np.nan_to_num(ordered[:, :1])
    centred, widths = np.nan_to_num(ordered - level), np.array(WIDTHS)
    count, total, squares = (table.cumsum(axis=1)[:, widths - 1] for table in (known, centred, centred**2))
    variance = _divided(squares - _divided(total**2, count), count - 1).clip(0)
    statistics = {
        "mean": _divided(total, count) + level,
        "sum": total + count * level,
        "standard deviation": np.sqrt(variance),
        "variance": variance,
        "maximum": np.fmax.accumulate(ordered, axis=1)[:, widths - 1],
        "minimum": np.fmin.accumulate(ordered, axis=1)[:, widths - 1],
    }
    statistics["range"] = statistics["maximum"] - statistics["minimum"]
    for column, width in enumerate(WIDTHS):
        whole = count[:, column] == width
        used = whole | (not prefer_whole or whole.sum() < MIN_ROWS)
        found = {name: values[:, column] for name, values in statistics.items()}
        found |= {"median": row_medians(ordered[:, :width])} if width in MEDIAN_WIDTHS else {}
        yield from (
            (f"{name} of the {width} targets", np.where(used, values, np.nan)) for name, values in found.items()
        )


def _smoothed(ordered: Numbers) -> Numbers:
    weights = (1 - np.array(SMOOTHING)) ** STEPS[:, None]
    return _divided(np.nan_to_num(ordered) @ weights, ~np.isnan(ordered) @ weights)


def _divided(top: Numbers, bottom: np.ndarray) -> Numbers:
    return top / np.where(bottom > 0, bottom, np.nan)
