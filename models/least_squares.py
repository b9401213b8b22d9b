"""statsmodels' ordinary least squares behind scikit-learn's interface."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin


class LeastSquares(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    def fit(self, X: Any, y: Any) -> Self:
        from statsmodels.regression.linear_model import OLS

        values, target = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
        # Standardised, so that a column that is constant or redundant in training gets no stray weight.
        means, spreads = values.mean(axis=0), values.std(axis=0)
        varies = np.ptp(values, axis=0) > 0
        standard = (values - means)[:, varies] / spreads[varies]
        _, sizes, axes = np.linalg.svd(standard, full_matrices=False)
        axes = axes[sizes > 1e-8 * sizes.max(initial=0)]
        self.coef_ = np.zeros(values.shape[1])
        if len(axes):
            self.coef_[varies] = OLS(target - target.mean(), standard @ axes.T).fit().params @ axes / spreads[varies]
        self.intercept_ = float(target.mean() - means @ self.coef_)
        return self

    def predict(self, X: Any) -> Any:
        return np.asarray(X, dtype=float) @ self.coef_ + self.intercept_
