"""Text and missing values, for learners that take neither. All is learnt from the training rows."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin
from sklearn.pipeline import Pipeline

MOST_ONE_HOT_COLUMNS = 100  # for each text column; rarer values share the all-zero row


class Encode(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Text becomes codes or one-hot columns, or stays; with `impute`, a missing value becomes the typical one."""

    def __init__(self, text: Literal["codes", "one_hot", "keep"] = "codes", impute: bool = False) -> None:
        self.text, self.impute = text, impute

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        numeric = X.select_dtypes(["number", "bool"]).astype(float)
        counts = {name: _as_text(X[name]).value_counts().sort_index() for name in X if name not in numeric}
        most = MOST_ONE_HOT_COLUMNS if self.text == "one_hot" else None
        self.categories_ = {name: n.nlargest(most or len(n)).index.sort_values() for name, n in counts.items()}
        self.typical_ = {name: column.dropna().median() for name, column in numeric.items()} if self.impute else {}
        self.commonest_ = {name: X[name].mode().iloc[0] for name, n in counts.items() if len(n)}
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        numeric = X.drop(columns=list(self.categories_), errors="ignore")
        values = numeric.to_numpy(float, na_value=np.nan)  # at once: column by column takes longer than a small fit
        if self.impute:
            values = np.where(np.isnan(values), np.nan_to_num([self.typical_[name] for name in numeric]), values)
        by_name, columns = dict(zip(numeric, values.T, strict=True)), dict[str, Any]()
        for name in X:
            columns |= {name: by_name[name]} if name in by_name else self._encoded(name, X[name])
        if self.text == "keep" or not columns:
            return pd.DataFrame(columns, index=X.index)
        return pd.DataFrame(np.array(list(columns.values())).T, X.index, list(columns), copy=False)

    def _encoded(self, name: str, column: pd.Series) -> dict[str, Any]:
        if self.text == "keep":
            return {name: column.fillna(self.commonest_.get(name, "")) if self.impute else column}
        categories = self.categories_[name]
        codes = categories.get_indexer(_as_text(column))
        if self.text == "codes":
            return {name: codes.astype(float)}
        return {f"{name}={category}": (codes == k).astype(float) for k, category in enumerate(categories)}


def _as_text(column: pd.Series) -> pd.Series:
    return column.astype("str")


class Unnamed(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Drops the column names, since the boosting libraries refuse brackets and the like in them."""

    def __init__(self, bare: bool = False) -> None:
        self.bare = bare  # gives an array, which XGBoost reads much faster

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fitted_ = True
        return self

    def transform(self, X: pd.DataFrame) -> Any:
        if self.bare:
            return X.to_numpy()
        return X.set_axis([f"x{position}" for position in range(X.shape[1])], axis=1)


class Tagged(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Gives an object with only `fit` and `predict` the tags that a pipeline asks of its last step."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any) -> Self:
        self.estimator.fit(X, y)
        self.fitted_ = True
        return self

    def predict(self, X: Any) -> Any:
        return self.estimator.predict(X)


def encoded(estimator: Any, text: Literal["codes", "one_hot"] = "codes", *, impute: bool = False) -> Pipeline:
    return Pipeline([("encode", Encode(text, impute)), ("unname", Unnamed()), ("model", estimator)])
