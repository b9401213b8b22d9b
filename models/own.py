"""The user's own estimator: anything with scikit-learn's `fit` and `predict`."""

from collections.abc import Iterator
from pathlib import Path
from pickle import PicklingError
from typing import Any, Literal
from uuid import uuid4

import numpy as np
import pandas as pd
from pydantic import Field

from airproof.models.base import Learner, Splitter
from airproof.runtime.errors import InputError
from airproof.runtime.fingerprint import digest, user_code_digest
from airproof.runtime.imports import load_callable
from airproof.runtime.parallel import threads

THREAD_SAFE_LIBRARIES = ("sklearn", "xgboost", "lightgbm", "catboost")


class Own(Learner):
    """`estimator` is an estimator, or `module:callable` for a class or function that gives one."""

    kind: Literal["own"] = "own"
    estimator: Any
    settings: dict[str, Any] = Field(default_factory=dict)  # keyword arguments for the callable
    folder: Path | None = None  # where the module is; the study file's folder

    portable = False

    @property
    def concurrent(self) -> bool:  # type: ignore[override]
        parts = [self.build(0)]
        parts += [part for part in _parameters(parts[0]).values() if hasattr(part, "fit") or callable(part)]
        return all(type(part).__module__.split(".")[0] in THREAD_SAFE_LIBRARIES for part in parts)

    def fingerprint(self) -> str:
        import cloudpickle

        try:
            return digest(cloudpickle.dumps(self.build(0)), user_code_digest())
        except (TypeError, PicklingError):
            return str(uuid4())  # what cannot be read is never taken for unchanged

    def build(self, seed: int) -> Any:
        from sklearn.base import clone

        given = self.estimator
        if isinstance(given, str):
            given = self._call(given)
        if isinstance(given, type) or not all(callable(getattr(given, name, None)) for name in ("fit", "predict")):
            raise InputError(
                f"The model {self.name!r} is {given!r}, which is not an estimator. "
                "Give an object with `fit` and `predict`, such as `Ridge()`."
            )
        estimator = clone(given, safe=False)
        for name, value in _parameters(estimator).items():
            if name.split("__")[-1] == "random_state" and value is None:
                estimator.set_params(**{name: seed})
            elif name.split("__")[-1] == "n_jobs" and value is not None:
                estimator.set_params(**{name: threads()})
        return estimator

    def fit(self, X: pd.DataFrame, y: pd.Series, splitter: Splitter, seed: int) -> Any:
        """Nothing tells what a pipeline accepts. It gets the columns as they are, and help if it refuses."""
        errors: list[Exception] = []
        for estimator in self._with_more_and_more_help(X, seed):
            try:
                estimator.fit(X.copy(), y.copy())
                if np.isfinite(estimator.predict(_awkward_rows(X))).all():
                    return estimator
                raise ValueError("it predicts missing or infinite values")
            except Exception as error:
                errors.append(error)
        if str(errors[0]) == str(errors[-1]):
            raise errors[0]
        raise ValueError(f"{errors[0]} With text encoded and gaps filled: {errors[-1]}") from errors[0]

    def readable(self, X_train: pd.DataFrame, X_test: pd.DataFrame) -> pd.DataFrame:
        """A gap in a column that had none in training is filled: the fit never had to cope with one."""
        surprising = X_train.columns[X_test.isna().any() & X_train.notna().all()]
        return X_test.fillna({name: _typical(X_train[name]) for name in surprising}).copy()

    def _with_more_and_more_help(self, X: pd.DataFrame, seed: int) -> Iterator[Any]:
        from sklearn.pipeline import Pipeline

        from airproof.models.encoding import Encode, Tagged, encoded

        def last_step() -> Any:
            estimator = self.build(seed)
            return estimator if hasattr(estimator, "__sklearn_tags__") else Tagged(estimator)

        has_gaps = bool(X.isna().any(axis=None))
        has_text = X.select_dtypes(["number", "bool"]).shape[1] < X.shape[1]
        helps = [
            (has_gaps, Encode("keep", impute=True)),
            (has_text, Encode("one_hot")),
            (has_text and has_gaps, Encode("one_hot", impute=True)),
        ]
        yield self.build(seed)
        for encode in (encode for needed, encode in helps if needed):
            yield Pipeline([("encode", encode), ("model", last_step())])
        if has_text or any(set(str(name)) & set('[]{}<>:,"') for name in X):
            yield encoded(last_step(), "one_hot", impute=True)

    def _call(self, reference: str) -> Any:
        factory = load_callable(reference, self.folder)
        try:
            return factory(**self.settings)
        except Exception as error:
            raise InputError(f"Calling {reference} failed: {error}. Check it and its `settings`.") from error


def _parameters(estimator: Any) -> dict[str, Any]:
    return dict(estimator.get_params()) if hasattr(estimator, "get_params") else {}


def _awkward_rows(X: pd.DataFrame) -> pd.DataFrame:
    """A few rows, those with the most missing values among them."""
    return X.iloc[np.argsort(-X.isna().sum(axis=1).to_numpy(), kind="stable")[:20]]


def _typical(column: pd.Series) -> Any:
    return column.quantile(interpolation="lower") if column.dtype.kind in "iuf" else column.mode().iloc[0]
