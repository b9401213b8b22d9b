"""Tables of features: checking them, recombining their cells, and asking a model about them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from airproof.runtime.errors import InputError, NotRunError, suggest

Array = NDArray[Any]
CELLS_PER_CALL = 4_000_000


def as_frame(X: Any) -> pd.DataFrame:
    frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X)
    if frame.empty:
        raise NotRunError("There are no rows or no features to explain.")
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"X has two columns called {repeated!r}. Give each feature its own name.")
    return frame


def with_columns_of(X: pd.DataFrame, other: Any) -> pd.DataFrame:
    """The `other` rows under the columns of X, in their order."""
    frame = as_frame(other)
    for name in X.columns.difference(frame.columns):
        raise InputError(f"The training rows have no column {name!r}. Give both tables the same features.")
    return frame[X.columns]


def column_of(X: pd.DataFrame, feature: str) -> pd.Series:
    if feature not in X:
        raise InputError(f"There is no feature {feature!r}. {suggest(feature, X.columns)}")
    return X[feature]


def is_quantity(column: pd.Series) -> bool:
    return bool(pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column))


def as_numbers(X: pd.DataFrame | pd.Series, dtype: type = float) -> Array:
    return np.asarray(X.to_numpy(dtype=dtype, na_value=np.nan))


def library_of(model: Any) -> str:
    """The package that defines the model's `predict`, so that a subclass with its own is not mistaken."""
    return str(getattr(model.predict, "__module__", "")).partition(".")[0]


def as_fitted(model: Any, X: pd.DataFrame) -> Any:
    """X as it was given to us: with names, or as a bare array."""
    names = list(getattr(model, "feature_names_in_", ()))
    if names != list(X.columns) and set(names) == set(X.columns):
        raise InputError(f"The columns are not in the order that the model was fitted on. Use: {names}.")
    return X.to_numpy() if isinstance(X.columns, pd.RangeIndex) else X


def predict(model: Any, X: pd.DataFrame) -> Array:
    predicted = np.asarray(model.predict(as_fitted(model, X)))
    if predicted.size != len(X) or (hasattr(model, "classes_") and hasattr(model, "predict_proba")):
        raise InputError("Only a regression model with one target can be explained.")
    return predicted.astype(float).ravel()


class RowByRow:
    """A model already known to read rows alone, which saves each method the check."""

    def __init__(self, model: Any) -> None:
        self.predict = model.predict


def reads_rows_alone(model: Any, X: pd.DataFrame) -> bool:
    """Whether a row's prediction is the same whatever rows surround it. A sequence model's is not."""
    head = X.iloc[:200]
    together, apart = predict(model, head), predict(model, head.iloc[::-3])
    return np.allclose(together[::-3], apart, rtol=1e-4, atol=1e-5 * np.abs(together).max())


def require_rows_alone(model: Any, X: pd.DataFrame) -> None:
    if not (isinstance(model, RowByRow) or reads_rows_alone(model, X)):
        raise NotRunError("The model reads neighbouring rows, so one row cannot be altered on its own.")


def sample(count: int, most: int | None, seed: int) -> Array:
    """The positions of at most `most` of `count` rows, in order."""
    return np.sort(np.random.default_rng(seed).permutation(count)[:most])


def recombine(pool: pd.DataFrame, picks: Array) -> pd.DataFrame:
    """New rows whose cell (i, j) comes from row `picks[i, j]` of the pool. Column types are kept."""
    if (pool.dtypes == np.float64).all():
        cells = np.take_along_axis(pool.to_numpy(), picks, axis=0)
        return pd.DataFrame(cells, columns=pool.columns, copy=False)
    columns = {name: pool[name].array.take(picks[:, j]) for j, name in enumerate(pool.columns)}
    return pd.DataFrame(columns).set_axis(pool.columns, axis=1)


def stacked(X: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """A pool of the rows of X and then the other's, in which categories stay categories."""
    pool = pd.concat([X, other], ignore_index=True)
    return pool.astype(dict.fromkeys(X.select_dtypes("category").columns, "category"))


def batches(count: int, cells_each: int) -> Iterator[Array]:
    """Runs of positions, each small enough for one call of `predict`."""
    size = max(1, CELLS_PER_CALL // cells_each)
    return (np.arange(start, min(start + size, count)) for start in range(0, count, size))
