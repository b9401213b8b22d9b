"""The two nulls. Neither writes its surrogates out: each is a way of reading one short table."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from airproof.validation.causal.grid import Array

GOLDEN_SECTION = (math.sqrt(5) - 1) / 2
WIDEST_BATCH = 640  # so that the sums of a batch fit the processor's fastest cache


@dataclass(frozen=True)
class Batch:
    """Surrogate m of target t has, in a row, the value tables[t, starts[row] + m]."""

    tables: Array
    starts: Array
    count: int


def _batch(targets: Array, rows: Array, starts: Array, count: int) -> Batch:
    centred = targets - targets.mean(axis=1, keepdims=True)
    return Batch(np.ascontiguousarray(centred[:, rows], np.float32), starts.astype(np.uint64), count)


def shifts(targets: Array, sites: Array, place: Array, count: int) -> list[Batch]:
    """The targets turned around the circle of the record's times, by distinct shifts spread all over it.

    `place` is each row's place on that circle. All sites turn together, which keeps what they share.
    """
    length = int(place.max()) + 1
    count = min(count, length - 1)
    stride = _even_stride(length, count)
    # Written down `stride` places at a time, the circle has each row's surrogates side by side.
    circle = _rows_by_place(sites, place)[:, np.arange(length + count) * stride % length]
    starts = sites * (length + count) + place * pow(stride, -1, length) % length + 1
    tables = _batch(targets, circle.ravel(), starts, count)
    return [
        Batch(tables.tables, tables.starts + np.uint64(first), min(WIDEST_BATCH, count - first))
        for first in range(0, count, WIDEST_BATCH)
    ]


def _rows_by_place(sites: Array, place: Array) -> Array:
    """Sites × places. Where a site has no row, another site lends the one that it has at that time."""
    rows = np.full((sites.max() + 1, place.max() + 1), np.nan)
    rows[sites, place] = np.arange(len(sites))
    if np.isnan(rows).any():
        rows = pd.DataFrame(rows).ffill().bfill().to_numpy()
    return rows.astype(int)


@lru_cache
def _even_stride(length: int, count: int) -> int:
    """The stride whose first `count` multiples are distinct and lie most evenly around the circle."""
    near = round(length * GOLDEN_SECTION)
    strides = [s for s in range(max(1, near - 100), near + 100) if math.gcd(s, length) == 1]
    return max(strides, key=lambda stride: _sizes(length, count, stride).min())


def shift_sizes(length: int, count: int) -> Array:
    """How far each of the shifts moves the series, whichever way."""
    return _sizes(length, count, _even_stride(length, count))


def _sizes(length: int, count: int, stride: int) -> Array:
    turns = np.arange(1, count + 1) * stride % length
    return np.asarray(np.minimum(turns, length - turns))


def shuffles(targets: Array, seasons: Array, count: int, seed: int) -> list[Batch]:
    """The targets shuffled among the rows of each season.

    A batch deals each season's values into a ring and seats its rows at random around it. Every turn of
    the rings is then a uniformly random shuffle, and no two turns give a row the same value.
    """
    by_season = np.argsort(seasons, kind="stable")
    groups = np.split(by_season, np.flatnonzero(np.diff(seasons[by_season])) + 1)
    width = min(WIDEST_BATCH, int(np.median([len(group) for group in groups])))
    batches, rng = [], np.random.default_rng(seed)
    for first in range(0, count, width):
        rings, starts, filled = [], np.empty(len(seasons), int), 0
        for group in groups:
            rings.append(np.resize(rng.permutation(group), len(group) + width))
            starts[group] = filled + rng.permutation(len(group))
            filled += len(group) + width
        batches.append(_batch(targets, np.concatenate(rings), starts, min(width, count - first)))
    return batches
