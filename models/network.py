"""scikit-learn's feed-forward network, on standardised values."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from airproof.models.encoding import Encode

ROWS_A_STEP = 32


class StandardisedNetwork(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Trains for a fixed number of epochs. X may hold gaps and text."""

    def __init__(self, layers: tuple[int, ...], epochs: int, l2: float, seed: int) -> None:
        self.layers, self.epochs, self.l2, self.seed = layers, epochs, l2, seed

    def fit(self, X: Any, y: Any) -> Self:
        target = np.asarray(y, float)[:, None]
        self.features_ = make_pipeline(Encode("one_hot", impute=True), StandardScaler()).fit(X)
        self.target_, categories = StandardScaler().fit(target), self.features_[0].categories_
        widths = [len(categories[name]) if name in categories else 1 for name in X]
        self.column_of_input_ = np.repeat(np.eye(X.shape[1]), widths, axis=0)
        rows, target = self.features_.transform(X), self.target_.transform(target).ravel()
        random, step = np.random.RandomState(self.seed), min(ROWS_A_STEP, len(rows))
        self.network_ = MLPRegressor(
            hidden_layer_sizes=self.layers, alpha=self.l2, batch_size=step, random_state=random
        )
        for _ in range(self.epochs):
            self.network_.partial_fit(rows, target)
        return self

    def predict(self, X: Any) -> Any:
        standardised = self.network_.predict(self.features_.transform(X))
        return self.target_.inverse_transform(standardised[:, None]).ravel()

    @property
    def feature_importances_(self) -> Any:
        """Gedeon's (1997) shares, through the first two layers of weights."""
        first, second = (np.abs(weights) / np.abs(weights).sum(axis=0) for weights in self.network_.coefs_[:2])
        reach = (first @ second).sum(axis=1) * (self.features_[1].var_ > 0)
        return reach @ self.column_of_input_ / reach.sum()
