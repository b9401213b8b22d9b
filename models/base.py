"""What the harness asks of a model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, Self

import numpy as np
import pandas as pd

from airproof.models.features.fold import Rows
from airproof.runtime.settings import Settings

InnerFolds = list[tuple[Rows, Rows]]
Splitter = Callable[[int], InnerFolds]  # so many folds of the training rows, of the outer scheme's kind


class Estimator(Protocol):
    def fit(self, X: Any, y: Any, /) -> Any: ...

    def predict(self, X: Any, /) -> Any: ...


class Model(Settings):
    kind: str
    name: str = ""  # in a study file, the key of its table
    label: str | None = None
    schemes: tuple[str, ...] | None = None  # it runs under these only

    title: ClassVar[str] = ""
    concurrent: ClassVar[bool] = True  # whether two of its fits may run in one process at once
    portable: ClassVar[bool] = True  # whether a fitted one can be pickled, to be stored or sent

    @property
    def shown(self) -> str:
        return self.label or self.title or self.name

    def for_rows(self, rows: pd.DataFrame) -> Self:
        """Ready for a table with these sites and times. It raises `NotRunError` if it cannot run there."""
        return self

    def fingerprint(self) -> str:
        """All that decides a fit, beside the data and the seed."""
        return self.model_dump_json(exclude={"name", "label", "schemes"})


class Learner(Model):
    def build(self, seed: int) -> Any:
        """An unfitted estimator. One with an `inner_folds` count above 0 is fitted with `folds=`."""
        raise NotImplementedError

    def fit(self, X: pd.DataFrame, y: pd.Series, splitter: Splitter, seed: int) -> Any:
        estimator = self.build(seed)
        inner = getattr(estimator, "inner_folds", 0)
        estimator.fit(X, y, **({"folds": splitter(inner)} if inner else {}))
        return estimator

    def readable(self, X_train: pd.DataFrame, X_test: pd.DataFrame) -> pd.DataFrame:
        """The held-out features, as the fitted estimator can take them."""
        return X_test


@dataclass(frozen=True)
class Weights:
    intercept: float
    weights: Mapping[str, float]

    def apply(self, predictions: Mapping[str, Any]) -> Any:
        return self.intercept + sum(weight * predictions[name] for name, weight in self.weights.items())


class Ensemble(Model):
    """A weighted sum of other models of the study, whose fits it shares."""

    members: tuple[str, ...]
    inner_folds: int = 0  # with none, `weigh` gets no fitted members either

    def weigh(self, members: Mapping[str, Any], X: pd.DataFrame, y: pd.Series, folds: InnerFolds) -> Weights:
        raise NotImplementedError


@dataclass(frozen=True)
class FittedEnsemble:
    members_: Mapping[str, Any]
    weights_: Mapping[str, float]
    intercept_: float

    def predict(self, X: pd.DataFrame) -> Any:
        predictions = {name: np.ravel(member.predict(X)) for name, member in self.members_.items()}
        return Weights(self.intercept_, self.weights_).apply(predictions)
