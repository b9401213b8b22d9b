"""Permutation importance (Breiman 2001): how far the error rises when one feature is shuffled."""

from typing import Any

import numpy as np
import pandas as pd

from airproof.runtime.errors import InputError, NotRunError
from airproof.validation.explain.ranking import ranked
from airproof.validation.explain.rows import (
    Array,
    as_frame,
    as_numbers,
    predict,
    require_rows_alone,
    with_values,
)


def as_target(y: Any, X: pd.DataFrame) -> Array:
    observed = as_numbers(pd.Series(np.ravel(y)))
    if len(observed) != len(X):
        raise InputError(f"There are {len(observed):,} observed values for {len(X):,} rows of features.")
    return observed


def permutation_importance(model: Any, X: Any, y: Any, *, repeats: int = 5, seed: int = 0) -> pd.DataFrame:
    """Features by the mean rise in RMSE, with its standard deviation over the shuffles.

    Rows without an observed value are left out.
    """
    X = as_frame(X)
    observed = as_target(y, X)
    X, observed = X[~np.isnan(observed)], observed[~np.isnan(observed)]
    if len(X) < 2:
        raise NotRunError("Permutation importance needs two rows with an observed value.")
    require_rows_alone(model, X)
    random = np.random.default_rng(seed)
    shuffles = np.concatenate([random.permutation(len(X)) for _ in range(repeats)])
    copies = pd.concat([X] * repeats, ignore_index=True)

    def rmse(rows: pd.DataFrame) -> Array:
        return np.asarray(np.sqrt(((predict(model, rows).reshape(repeats, -1) - observed) ** 2).mean(axis=1)))

    intact = rmse(copies)
    rises = pd.DataFrame({name: rmse(with_values(copies, name, X[name], shuffles)) - intact for name in X})
    rises = rises.mask(rises.abs() < 1e-12 * intact[0], 0)  # threads add a forest's trees in any order
    return ranked(pd.DataFrame({"importance": rises.mean(), "sd": rises.std()}).reset_index(names="feature"))
