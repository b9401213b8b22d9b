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
    batches,
    predict,
    recombine,
    require_rows_alone,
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
    rows, errors = np.tile(np.arange(len(X)), repeats), []
    for columns in batches(X.shape[1], repeats * X.size):
        is_shuffled = columns[:, None, None] == np.arange(X.shape[1])
        picks = np.where(is_shuffled, shuffles[:, None], rows[:, None]).reshape(-1, X.shape[1])
        errors += _rmse(predict(model, recombine(X, picks)).reshape(-1, repeats, len(X)), observed).tolist()
    intact = _rmse(predict(model, X), observed)
    rises = pd.DataFrame(errors, X.columns).T - intact
    rises = rises.mask(rises.abs() < 1e-9 * intact, 0)  # threads add a forest's trees in any order
    return ranked(pd.DataFrame({"importance": rises.mean(), "sd": rises.std()}).reset_index(names="feature"))


def _rmse(predicted: Array, observed: Array) -> Array:
    return np.asarray(np.sqrt(((predicted - observed) ** 2).mean(axis=-1)))
