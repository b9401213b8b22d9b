"""Grid search on the inner folds that the harness hands over."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, RegressorMixin, clone

from airproof.models.base import InnerFolds

Array = NDArray[np.float64]


def out_of_fold(estimator: Any, X: pd.DataFrame, y: Any, folds: InnerFolds) -> Array:
    """Each row's prediction by a copy that never saw it; NaN for a row that no fold holds out."""
    if isinstance(estimator, GridSearch) and _same_folds(estimator.folds_, folds):
        return estimator.out_of_fold_
    estimator = getattr(estimator, "best_estimator_", estimator)
    target, predicted = np.asarray(y, float), np.full(len(X), np.nan)
    for train, test in folds:
        predicted[test] = np.ravel(_fitted_copy(estimator, X.iloc[train], target[train]).predict(X.iloc[test]))
    return predicted


def _fitted_copy(estimator: Any, X: pd.DataFrame, y: Any) -> Any:
    copy = clone(estimator, safe=False)
    copy.fit(X, y)
    return copy


def _same_folds(first: InnerFolds, second: InnerFolds) -> bool:
    return len(first) == len(second) and all(
        np.array_equal(ours, theirs)
        for one, other in zip(first, second, strict=True)
        for ours, theirs in zip(one, other, strict=True)
    )


def folds_within(folds: InnerFolds, kept: Any) -> InnerFolds:
    """The folds as positions among the kept rows, less any that is left without training rows."""
    position = np.cumsum(kept) - 1
    parts = [(position[train[kept[train]]], position[test[kept[test]]]) for train, test in folds]
    return [(train, test) for train, test in parts if len(train)]


class Search(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Once fitted, it stands for the estimator that it chose."""

    best_estimator_: Any
    best_params_: dict[str, Any]

    def predict(self, X: pd.DataFrame) -> Array:
        return np.asarray(self.best_estimator_.predict(X), float)

    @property
    def feature_importances_(self) -> Any:
        best = self.best_estimator_
        return (best[-1] if hasattr(best, "steps") else best).feature_importances_


class Settled(Search):
    """A search with one candidate, which needs no folds."""

    def __init__(self, candidate: Any, settings: dict[str, Any]) -> None:
        self.candidate, self.settings = candidate, settings

    def fit(self, X: pd.DataFrame, y: Any) -> Self:
        self.best_params_, self.best_estimator_ = self.settings, _fitted_copy(self.candidate, X, y)
        return self


class GridSearch(Search):
    """Refits the candidate with the least squared error on the inner folds; the first wins a tie.

    `settings` describes each candidate. The winner's out-of-fold predictions are kept for a stack to reuse.
    """

    def __init__(self, candidates: Sequence[Any], settings: Sequence[dict[str, Any]]) -> None:
        self.candidates = candidates
        self.settings = settings

    def fit(self, X: pd.DataFrame, y: Any, folds: InnerFolds) -> Self:
        held_out = [out_of_fold(candidate, X, y, folds) for candidate in self.candidates]
        scored = np.concatenate([test for _, test in folds])
        self.rmse_ = np.sqrt(np.mean((np.array(held_out) - np.asarray(y))[:, scored] ** 2, axis=1))
        best = int(np.argmin(np.nan_to_num(self.rmse_, nan=np.inf)))
        self.best_params_, self.folds_, self.out_of_fold_ = self.settings[best], folds, held_out[best]
        self.best_estimator_ = _fitted_copy(self.candidates[best], X, y)
        return self
