"""The area of applicability (Meyer and Pebesma 2021, Methods in Ecology and Evolution 12, 1620-1633).

A row's dissimilarity is its distance to the nearest training row, over the mean distance between training
rows, in standardised predictors that are weighted by importance.
"""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist

from airproof.models.base import InnerFolds
from airproof.runtime.errors import NotRunError
from airproof.validation.bootstrap import Floats

MOST_ROWS_FOR_MEAN_DISTANCE = 3000  # a sample changes only the unit: the threshold is in the same one


class Applicability:
    """The cross-validated error is known up to `threshold`: the largest dissimilarity, outliers aside, that
    a held-out row had from the training rows of its fold."""

    def __init__(self, X: pd.DataFrame, importance: pd.Series, folds: InnerFolds, seed: int = 0) -> None:
        texts = X.select_dtypes(exclude=["number", "bool"])
        self.levels = {name: texts[name].dropna().unique() for name in texts}
        numbers = self._numbers(X)
        self.centre, spread = numbers.mean(), numbers.std()
        weights = importance.clip(lower=0).reindex(numbers.columns.get_level_values(0)).to_numpy()
        self.factor = (weights / spread)[(spread > 0) & (weights > 0)]
        if self.factor.empty:
            raise NotRunError("No predictor both varies and matters to the model.")
        points = self._points(X)
        sample = np.random.default_rng(seed).permutation(points)[:MOST_ROWS_FOR_MEAN_DISTANCE]
        self.unit, self.tree = float(pdist(sample).mean()), KDTree(points)
        nearest = [KDTree(points[train]).query(points[test])[0] for train, test in folds]
        self.threshold = _upper_whisker(np.concatenate(nearest) / self.unit)

    def dissimilarity(self, X: pd.DataFrame) -> Floats:
        return np.asarray(self.tree.query(self._points(X), workers=-1)[0] / self.unit)

    def _numbers(self, X: pd.DataFrame) -> pd.DataFrame:
        columns = {(name, ""): X[name] for name in X if name not in self.levels}
        for name, levels in self.levels.items():
            columns |= {(name, str(level)): X[name] == level for level in levels}
        return pd.DataFrame(columns).astype(float)

    def _points(self, X: pd.DataFrame) -> Floats:
        """A gap counts as the training mean."""
        centred = (self._numbers(X) - self.centre)[self.factor.index]
        return np.asarray(np.nan_to_num(centred * self.factor, posinf=0, neginf=0))


def _upper_whisker(values: Floats) -> float:
    lower, upper = np.quantile(values, [0.25, 0.75])
    return float(values[values <= upper + 1.5 * (upper - lower)].max())
