"""H2O's algorithms behind scikit-learn's `fit` and `predict`."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, RegressorMixin

from airproof.runtime.errors import InputError
from airproof.runtime.h2o_cluster import Cluster, connect

Array = NDArray[np.float64]
TARGET = "y"
# By default H2O scores, and so stops or keeps its best model, by the clock. These make a fit repeat.
REPEATABLE: dict[str, dict[str, Any]] = {
    "drf": {"score_tree_interval": 10**6},
    "gbm": {"score_tree_interval": 10**6},
    "deeplearning": {
        "reproducible": True,
        "train_samples_per_iteration": 0,
        "overwrite_with_best_model": False,
        "stopping_rounds": 0,
        "score_training_samples": 100,
    },
    "glm": {},
}


class H2ORegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """`algorithm` is drf, gbm, deeplearning or glm. X may hold gaps and text.

    `parameters` are H2O's own, but `mtries` may also be a share of the columns, as a float.
    """

    def __init__(
        self,
        algorithm: str = "gbm",
        parameters: Mapping[str, Any] | None = None,
        seed: int = 0,
        cluster: Cluster | None = None,
    ) -> None:
        self.algorithm = algorithm
        self.parameters = parameters
        self.seed = seed
        self.cluster = cluster

    def fit(self, X: Any, y: Any) -> Self:
        X, target = pd.DataFrame(X), np.asarray(y, float)
        if not np.isfinite(target).all():
            raise InputError("The target has missing or infinite values. Leave those rows out of the fit.")
        self.feature_names_in_ = np.asarray(X.columns, object)
        texts = X.select_dtypes(exclude=["number", "bool"])
        self.levels_ = {name: pd.Index(sorted(texts[name].dropna().astype(str).unique())) for name in texts}
        fixed = {"response_column": TARGET, "seed": self.seed}
        parameters = {**REPEATABLE[self.algorithm], **(self.parameters or {}), **fixed}
        rows = self._encoded(X)
        if isinstance(share := parameters.get("mtries"), float):
            parameters["mtries"] = max(1, round(share * int((rows.nunique() > 1).sum())))
        self.model_ = connect(self.cluster).train(self.algorithm, rows.assign(**{TARGET: target}), parameters)
        return self

    def predict(self, X: Any) -> Array:
        return np.array(self._ask(X)["predict"])

    @property
    def feature_importances_(self) -> Array:
        """Shares: of the squared error removed for trees, and by Gedeon's method for the network."""
        reported = pd.Series(self.model_.importances, dtype=float)
        # The network reports each level of a text column on its own, as column.level.
        by_column = self._in_order(reported.groupby(lambda name: name.partition(".")[0]).sum())
        return by_column / (by_column.sum() or 1)

    @property
    def coef_(self) -> Array:
        return self._in_order(pd.Series(self.model_.coefficients))

    @property
    def intercept_(self) -> float:
        return self.model_.coefficients["Intercept"]

    def _in_order(self, values: pd.Series) -> Array:
        return np.array(values.reindex(self._codes, fill_value=0.0))  # H2O drops constant columns

    @property
    def _codes(self) -> list[str]:
        return [f"x{position}" for position in range(len(self.feature_names_in_))]

    def _ask(self, X: Any, **options: Any) -> pd.DataFrame:
        return connect(self.cluster).predict(self.model_, self._encoded(pd.DataFrame(X)), **options)

    def _encoded(self, X: pd.DataFrame) -> pd.DataFrame:
        """Under names and levels of our own, so that no text of the user's meets H2O's parser."""
        if absent := [name for name in self.feature_names_in_ if name not in X]:
            raise InputError(f"X lacks the column {absent[0]!r}, which the model was fitted with.")
        columns = (self._column(X[name]) for name in self.feature_names_in_)
        return pd.DataFrame(dict(zip(self._codes, columns, strict=True)))

    def _column(self, column: pd.Series) -> Any:
        if (levels := self.levels_.get(column.name)) is None:
            numbers = column.to_numpy(float, na_value=np.nan)
            return np.where(np.isfinite(numbers), numbers, np.nan)
        names = [f"level{code}" for code in range(len(levels))]
        return pd.Categorical.from_codes(levels.get_indexer(column.astype(str)), names)


class H2OTrees(H2ORegressor):
    """The forest and boosting, which H2O can also explain."""

    def shap_contributions(self, X: Any) -> tuple[Array, Array]:
        """Rows x features of H2O's TreeSHAP, and each row's base."""
        contributions = self._ask(X, predict_contributions=True)
        values = contributions.reindex(columns=self._codes, fill_value=0.0)
        return np.array(values), np.array(contributions["BiasTerm"])
