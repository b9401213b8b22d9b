"""LIME for tables (Ribeiro et al. 2016): a weighted ridge regression around each row.

The model is asked about made-up rows. The regression's inputs say, for each feature, whether the made-up
value is in the same quartile or category as the row's own.
"""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from airproof.runtime.errors import InputError
from airproof.validation.explain.ranking import ranked
from airproof.validation.explain.rows import (
    Array,
    as_frame,
    as_numbers,
    is_quantity,
    predict,
    recombine,
    require_rows_alone,
    stacked,
    with_columns_of,
)

KERNEL_WIDTH = 0.75  # times the square root of the number of features
RIDGE = 1.0
Z_95 = 1.959964
# The made-up rows do not depend on the row explained, so several rows can share them and their predictions.
# Fresh draws now and then let the sampling noise average out of the overall ranking.
ROWS_PER_DRAW = 5
RAREST_SHARE = 0.02
MISSING = "is missing"


@dataclass(frozen=True)
class Lime:
    """Rows x features: the condition that the row meets, its weight, and the weight's standard error."""

    conditions: pd.DataFrame
    weights: pd.DataFrame
    errors: pd.DataFrame
    fit: Array  # each surrogate's weighted R² against the model

    def to_frame(self) -> pd.DataFrame:
        """Features by mean absolute weight. `noise` is what sampling alone gives a feature with no effect."""
        columns = {"importance": self.weights.abs().mean(), "noise": self.errors.mean() * np.sqrt(2 / np.pi)}
        return ranked(pd.DataFrame(columns).reset_index(names="feature"))

    def rules(self) -> pd.DataFrame:
        """Each condition's mean weight, by weight times rows, with a 95% range for one row's weight."""
        cells = {"weight": self.weights.melt()["value"], "error": self.errors.melt()["value"]}
        long = self.conditions.melt(var_name="feature", value_name="condition").assign(**cells)
        met = long.groupby(["feature", "condition"], sort=False)
        weight, rows = met["weight"].mean(), met.size()
        spread = np.fmax(met["weight"].std(), met["error"].mean())  # a few rows can agree by chance
        rules = _with_interval(weight, spread).assign(rows=rows)
        return rules.loc[(weight.abs() * rows).sort_values(ascending=False, kind="stable").index].reset_index()

    def local(self, position: int) -> pd.DataFrame:
        """One row's conditions and weights, with 95% intervals for the noise of the sampling."""
        table = _with_interval(self.weights.iloc[position], self.errors.iloc[position])
        table.insert(0, "condition", self.conditions.iloc[position])
        return table.sort_values("weight", key=abs, ascending=False, kind="stable").reset_index(names="feature")


def lime(model: Any, X_train: Any, X: Any, *, samples: int = 5000, seed: int = 0) -> Lime:
    """Explain each row of X. Each cell of a made-up row is drawn from its column of `X_train`."""
    X = as_frame(X)
    train, random = with_columns_of(X, X_train), np.random.default_rng(seed)
    if samples < 2 * X.shape[1]:
        raise InputError(f"LIME needs at least {2 * X.shape[1]} samples for {X.shape[1]} features.")
    require_rows_alone(model, X)
    pool, predicted = stacked(X, train), predict(model, X)
    binned = [_conditions(column, len(X)) for _, column in pool.items()]
    pool_bins, fits = np.column_stack([column.codes for column in binned]), []
    for first in range(0, len(X), ROWS_PER_DRAW):
        rows = range(len(X))[first : first + ROWS_PER_DRAW]
        picks = random.integers(len(X), len(pool), size=(samples, X.shape[1]))
        _include_rare_conditions(picks, pool_bins, rows, random)
        bins, outputs = np.take_along_axis(pool_bins, picks, 0), predict(model, recombine(pool, picks))
        for row in rows:
            bins[0], outputs[0] = pool_bins[row], predicted[row]
            fits.append(_surrogate(bins == bins[0], outputs))
    weights, errors, fit = map(np.array, zip(*fits, strict=True))
    conditions = np.column_stack([column[: len(X)].astype(object) for column in binned])
    table = partial(pd.DataFrame, index=X.index, columns=X.columns)
    return Lime(table(conditions), table(weights), table(errors), fit)


def _include_rare_conditions(picks: Array, pool_bins: Array, rows: range, random: np.random.Generator) -> None:
    """Give a rare condition of the rows, such as a missing value, enough samples to be weighed."""
    least, bins = int(RAREST_SHARE * len(picks)), np.take_along_axis(pool_bins, picks, 0)
    for row in rows:
        counts = (bins == pool_bins[row]).sum(axis=0)
        for column in np.flatnonzero(counts < least):
            places = random.choice(len(picks), least - counts[column], replace=False)
            picks[places, column], bins[places, column] = row, pool_bins[row, column]


def _conditions(column: pd.Series, first_training_row: int) -> pd.Categorical:
    """The words for each value's quartile of the training rows or, with few values, for the value itself."""
    seen = column.iloc[first_training_row:].dropna()
    if is_quantity(column) and seen.nunique() > 4:
        edges = np.unique(np.quantile(as_numbers(seen), [0.25, 0.5, 0.75], method="inverted_cdf"))
        edges = edges[np.append(np.diff(edges) > 1e-12 * np.abs(edges[1:]), True)]  # apart only by rounding
        edges = edges[edges < seen.max()] if edges[0] < seen.max() else np.array([seen[seen < edges[0]].max()])
        is_zero = np.abs(edges) < 1e-15 * seen.abs().max()  # such as cos(π/2)
        texts = _distinct_texts(np.where(is_zero & (is_zero.sum() == 1), 0, edges))
        between = [f"is above {low}, up to {high}" for low, high in pairwise(texts)]
        words = [f"is at most {texts[0]}", *between, f"is above {texts[-1]}"]
        codes = np.searchsorted(edges, as_numbers(column))
    else:
        codes, values = pd.factorize(column)
        words = [f"is {text}" for text in (_distinct_texts(values) if is_quantity(column) else values)]
    return pd.Categorical([*words, MISSING])[np.where(column.isna(), -1, codes)]


def _distinct_texts(values: Any) -> list[str]:
    """The numbers with three significant figures, or as many more as tell them apart."""
    for digits in range(3, 18):
        texts = [f"{float(f'{value:.{digits}g}'):z,.{max(digits, 12)}g}" for value in values]
        if len(set(texts)) == len(texts):
            break
    return [text.replace("-", "−") for text in texts]


def _surrogate(same: Array, outputs: Array) -> tuple[Array, Array, float]:
    """The weights, their sandwich standard errors, and the R²."""
    width = same.shape[1]
    closeness = np.exp((same.sum(axis=1) - width) / (2 * KERNEL_WIDTH**2 * width))
    root, share = np.sqrt(closeness).astype(np.float32), (closeness / closeness.sum()).astype(np.float32)
    design = same.astype(np.float32)
    design -= share @ design
    design *= root[:, None]
    response = (root * (outputs - np.average(outputs, weights=closeness))).astype(np.float32)
    inverse = np.linalg.inv(design.T @ design + RIDGE * np.eye(width))
    weights = inverse @ (response @ design)
    residuals = response - design @ weights.astype(np.float32)
    design *= residuals[:, None]
    variance = ((inverse @ (design.T @ design)) * inverse).sum(axis=1) * len(same) / (len(same) - width)
    spread = float(response @ response)
    return weights, np.sqrt(variance.clip(0)), 1 - float(residuals @ residuals) / spread if spread else np.nan


def _with_interval(weight: pd.Series, spread: pd.Series) -> pd.DataFrame:
    return pd.DataFrame({"weight": weight, "low": weight - Z_95 * spread, "high": weight + Z_95 * spread})
