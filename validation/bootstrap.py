"""The block bootstrap. Rows close in time are not independent, so whole blocks of time are resampled.

Statistics are functions of sums, so a resample is a weighted sum of the blocks' sums: no row is copied.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, stdtrit

Floats = NDArray[np.float64]
RESAMPLES = 1000
FEWEST_BLOCKS = 5


def time_blocks(moments: NDArray[np.intp], count: int | None = None) -> NDArray[np.intp]:
    """The block of each row. T distinct times make about sqrt(T) blocks of consecutive times, and at least 10."""
    offsets = moments - moments.min()
    rank = np.cumsum(np.bincount(offsets) > 0) - 1
    times = int(rank[-1]) + 1
    count = min(times, count or int(np.clip(round(times**0.5), 10, 200)))
    return np.asarray((rank * count // times)[offsets])


@lru_cache(maxsize=64)
def resample_counts(blocks: int, seed: int) -> Floats:
    """Resamples x blocks: how often each block is drawn."""
    shares = np.full(blocks, 1 / blocks)
    return np.random.default_rng(seed).multinomial(blocks, shares, size=RESAMPLES).astype(float)


def widened_normal_quantile(blocks: int) -> float:
    """What replaces 1.96: few blocks understate the spread, and leave it uncertain (Hesterberg 2015)."""
    return float(np.sqrt(blocks / (blocks - 1)) * stdtrit(blocks - 1, 0.975))


def estimate(sums: Floats, statistic: Callable[[Floats], Floats], seed: int) -> tuple[Floats, Floats, Floats]:
    """A statistic and its 95% percentile interval, from sums whose first axis is the block.

    `statistic` gets the sums with resamples on the first axis, and keeps that axis.
    """
    blocks = len(sums)
    with np.errstate(divide="ignore", invalid="ignore"):
        value = statistic(sums.sum(axis=0, keepdims=True))[0]
        if blocks < FEWEST_BLOCKS:
            return value, np.full_like(value, np.nan), np.full_like(value, np.nan)
        # Resamples vary fastest in memory, since that is the axis that the formulas and the sort run along.
        drawn = np.moveaxis(np.tensordot(sums, resample_counts(blocks, seed), axes=(0, 1)), -1, 0)
        resampled = np.sort(statistic(drawn), axis=0)
    last = np.maximum(np.isfinite(resampled).sum(axis=0, keepdims=True) - 1, 0)  # NaN sorts to the end
    tail = (last * ndtr(-widened_normal_quantile(blocks))).astype(int)
    low, high = (np.take_along_axis(resampled, position, axis=0)[0] for position in (tail, last - tail))
    return value, low, high
