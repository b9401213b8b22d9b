"""Response-based distillation: a teacher's prediction is one more input of the network."""

from typing import Any, Self

import numpy as np
import pandas as pd

from airproof.models.base import InnerFolds
from airproof.models.grid_search import Array, folds_within, out_of_fold
from airproof.models.sequence.regressor import SequenceRegressor

HINT = "the teacher's prediction"


class Student:
    """`hints_` holds each training row's prediction by a teacher that never saw it.

    Forward folds give none for the first period, so the network does not train on it.
    """

    def __init__(self, network: SequenceRegressor, teacher: Any) -> None:
        self.network, self.teacher, self.inner_folds = network, teacher, network.inner_folds

    def fit(self, X: pd.DataFrame, y: Any, folds: InnerFolds) -> Self:
        self.hints_ = out_of_fold(self.teacher, X, y, folds)
        known = ~np.isnan(self.hints_)
        self.network.fit(X.assign(**{HINT: self.hints_})[known], np.asarray(y)[known], folds_within(folds, known))
        self.teacher.fit(X, y)
        self.best_params_ = self.network.best_params_
        return self

    def predict(self, X: pd.DataFrame) -> Array:
        return self.network.predict(self._with_hints(X))

    def shap_contributions(self, X: pd.DataFrame) -> tuple[Array, Array]:
        """The hint's value goes to the features behind it, by the teacher's own SHAP values (the chain rule)."""
        hinted, values, base = self._with_hints(X), [], []
        departure = hinted[HINT].to_numpy() - np.nanmean(self.hints_)
        shares = self._teacher_values(X) / np.where(departure == 0, 1, departure)[:, None]
        for positions, by_step in self.network.contributions_by_step(hinted):
            passed_on = np.einsum("rs,rsf->rf", by_step[..., -1], shares[positions])
            values.append(by_step[..., :-1].sum(axis=1) + passed_on)
            base.append(self.network.base + by_step[..., -1].sum(axis=1) - passed_on.sum(axis=1))
        return np.vstack(values), np.concatenate(base)

    def _with_hints(self, X: pd.DataFrame) -> pd.DataFrame:
        return X.assign(**{HINT: self.teacher.predict(X)})

    def _teacher_values(self, X: pd.DataFrame) -> Array:
        from catboost import Pool

        rows = Pool(self.teacher[:-1].transform(X))
        return np.asarray(self.teacher[-1].get_feature_importance(rows, type="ShapValues"))[:, :-1]
