"""The meta-learner of the scikit-learn stack."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import LinearRegression


class NonNegativeRidge(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Least mean squared error plus `penalty` times the squared standardised slopes, as in H2O's GLM."""

    def __init__(self, penalty: float = 0.0) -> None:
        self.penalty = penalty

    def fit(self, X: Any, y: Any) -> Self:
        X, y = np.asarray(X, float), np.asarray(y, float)
        shrinking = np.diag(np.sqrt(len(X) * self.penalty) * X.std(axis=0, ddof=1))
        rows, targets = np.vstack([X - X.mean(axis=0), shrinking]), np.pad(y - y.mean(), (0, X.shape[1]))
        self.coef_ = LinearRegression(fit_intercept=False, positive=True).fit(rows, targets).coef_
        self.intercept_ = y.mean() - X.mean(axis=0) @ self.coef_
        return self

    def predict(self, X: Any) -> Any:
        return self.intercept_ + np.asarray(X, float) @ self.coef_
