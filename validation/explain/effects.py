"""How the prediction changes along a feature: PDP with ICE, ALE, and PDP for two features."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from airproof.runtime.errors import NotRunError
from airproof.validation.explain.rows import (
    Array,
    as_frame,
    as_numbers,
    batches,
    column_of,
    is_quantity,
    predict,
    require_rows_alone,
)


@dataclass(frozen=True)
class PartialDependence:
    """`individual` is rows x grid: each row's prediction with the feature set to each value (ICE)."""

    grid: pd.Series
    individual: Array

    @property
    def average(self) -> Array:
        return np.asarray(self.individual.mean(axis=0))

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"feature": self.grid.name, "value": self.grid, "prediction": self.average})


@dataclass(frozen=True)
class LocalEffects:
    """The accumulated effect at each edge, centred to average zero over the rows."""

    edges: pd.Series
    effect: Array

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"feature": self.edges.name, "value": self.edges, "effect": self.effect})


@dataclass(frozen=True)
class Surface:
    """`average` is the first grid x the second."""

    first: pd.Series
    second: pd.Series
    average: Array

    def to_frame(self) -> pd.DataFrame:
        cells = pd.MultiIndex.from_product([self.first, self.second], names=["first_value", "second_value"])
        columns = {"first": self.first.name, "second": self.second.name, "prediction": self.average.ravel()}
        return pd.DataFrame(columns, index=cells).reset_index()


def partial_dependence(model: Any, X: Any, feature: str, *, points: int = 20) -> PartialDependence:
    """Friedman's (2001) mean curve, and Goldstein's (2015) curve for each row."""
    X = as_frame(X)
    grid = _grid(column_of(X, feature), points)
    return PartialDependence(grid, _predictions_at(model, X, grid.to_frame()).T)


def two_way_dependence(model: Any, X: Any, first: str, second: str, *, points: int = 10) -> Surface:
    X = as_frame(X)
    across, up = _grid(column_of(X, first), points), _grid(column_of(X, second), points)
    average = _predictions_at(model, X, across.to_frame().merge(up.to_frame(), how="cross")).mean(axis=1)
    return Surface(across, up, average.reshape(len(across), len(up)))


def accumulated_local_effects(model: Any, X: Any, feature: str, *, bins: int = 20) -> LocalEffects:
    """Apley and Zhu (2020): move each row only across its own quantile bin, and add up the mean changes."""
    X = as_frame(X)
    X = X[column_of(X, feature).notna()]
    if not is_quantity(X[feature]) or X[feature].nunique() < 2:
        raise NotRunError(f"ALE needs a number that varies, and {feature!r} is not one.")
    require_rows_alone(model, X)
    edges = _quantiles(X[feature], np.linspace(0, 1, bins + 1))
    upper = np.searchsorted(as_numbers(edges), as_numbers(X[feature])).clip(1)
    above, below = (predict(model, _with_values(X, feature, edges, edge)) for edge in (upper, upper - 1))
    counts = np.bincount(upper)[1:]
    effect = np.append(0, np.cumsum(np.bincount(upper, above - below)[1:] / counts))
    return LocalEffects(edges, effect - np.interp(as_numbers(X[feature]), as_numbers(edges), effect).mean())


def _grid(column: pd.Series, points: int) -> pd.Series:
    """Values that occur: all of them if few, else quantiles from 5% to 95%, or the commonest categories."""
    seen = column.dropna()
    if seen.empty:
        raise NotRunError(f"{column.name!r} has no values in these rows.")
    if is_quantity(seen) and seen.nunique() > points:
        levels = np.linspace(0.05, 0.95, points)
        grid = _quantiles(seen, levels)
        return grid if len(grid) > 2 else _quantiles(seen.drop_duplicates(), levels)  # rain is mostly zero
    commonest = seen[seen.isin(seen.value_counts().index[:points])]
    return commonest.drop_duplicates().sort_values(ignore_index=True)


def _quantiles(seen: pd.Series, levels: Array) -> pd.Series:
    ranks = np.quantile(np.arange(len(seen)), levels, method="inverted_cdf")
    return seen.sort_values().iloc[ranks].drop_duplicates().reset_index(drop=True)


def _predictions_at(model: Any, X: pd.DataFrame, points: pd.DataFrame) -> Array:
    """Points x rows: the predictions with the points' columns in place of the rows' own."""
    require_rows_alone(model, X)
    outputs = []
    for some in batches(len(points), X.size):
        copies = X.iloc[np.tile(np.arange(len(X)), len(some))].reset_index(drop=True)
        for feature, values in points.items():
            copies = _with_values(copies, feature, values, np.repeat(some, len(X)))
        outputs.append(predict(model, copies))
    return np.concatenate(outputs).reshape(len(points), len(X))


def _with_values(X: pd.DataFrame, feature: str, values: pd.Series, picks: Array) -> pd.DataFrame:
    """X with the picked values in place of one feature. The column's type is kept."""
    changed = X.copy(deep=False)
    changed[feature] = values.iloc[picks].set_axis(X.index)
    return changed
