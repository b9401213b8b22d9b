"""Seeded estimates of SHAP values and interactions, for a model that offers only `predict`.

An unknown feature takes its value from a background row.
"""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from airproof.validation.explain.rows import (
    Array,
    batches,
    predict,
    recombine,
    require_rows_alone,
    sample,
    stacked,
)

BACKGROUND_ROWS = 32


def sampled_values(model: Any, X: pd.DataFrame, background: pd.DataFrame, seed: int) -> tuple[Array, float]:
    """From each background row, reveal the features in a random order and in its reverse.

    The pair of orders is exact for interactions of two features, and each order adds up exactly.
    """
    typical = _typical_rows(model, X, background, seed)
    pool, width, random = stacked(X, typical), X.shape[1], np.random.default_rng(seed)
    values = np.zeros(X.shape)
    for other in range(len(X), len(pool)):
        order = random.permutation(width)
        for turns in (order, width - 1 - order):
            known = turns < np.arange(width + 1)[:, None]
            values += np.diff(_outputs(model, pool, len(X), other, known))[:, turns]
    return values / (2 * len(typical)), float(predict(model, typical).mean())


def sampled_interactions(model: Any, X: pd.DataFrame, background: pd.DataFrame, columns: Array, seed: int) -> Array:
    """Rows x columns x columns: half the mean second difference, over random sets of known features."""
    typical = _typical_rows(model, X, background, seed)
    pool, random = stacked(X, typical), np.random.default_rng(seed)
    flips = np.eye(X.shape[1], dtype=bool)[columns]
    first, second = np.array(list(combinations(range(len(columns)), 2))).T
    changes = np.vstack([np.zeros_like(flips[:1]), flips, flips[first] | flips[second]])
    values = np.zeros((len(X), len(columns), len(columns)))
    for other, chance in enumerate((random.permutation(len(typical)) + 0.5) / len(typical), start=len(X)):
        known = random.random(X.shape[1]) < chance
        outputs = _outputs(model, pool, len(X), other, known ^ changes)
        none, one, both = np.split(outputs, [1, 1 + len(columns)], axis=1)
        sign = np.where(known[columns[first]] == known[columns[second]], 1, -1)
        values[:, first, second] += sign * (both - one[:, first] - one[:, second] + none)
    return (values + values.transpose(0, 2, 1)) / (2 * len(typical))


def _typical_rows(model: Any, X: pd.DataFrame, background: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Background rows at evenly spaced quantiles of the prediction."""
    require_rows_alone(model, X)
    candidates = background.iloc[sample(len(background), 2000, seed)]
    count = min(BACKGROUND_ROWS, len(candidates))
    ranks = ((np.arange(count) + 0.5) * len(candidates) / count).astype(int)
    return candidates.iloc[np.argsort(predict(model, candidates), kind="stable")[ranks]]


def _outputs(model: Any, pool: pd.DataFrame, count: int, other: int, known: Array) -> Array:
    """The first `count` rows x the sets of `known` features, with the rest from the row `other`."""
    picks = (np.where(known, rows[:, None, None], other) for rows in batches(count, known.size))
    outputs = [predict(model, recombine(pool, some.reshape(-1, pool.shape[1]))) for some in picks]
    return np.concatenate(outputs).reshape(count, len(known))
