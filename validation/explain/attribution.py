"""SHAP values of any fitted regression model, by the best method that it allows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from airproof.runtime.errors import AirproofError, InputError
from airproof.validation.explain.boosters import BOOSTERS
from airproof.validation.explain.parts import Part, take_apart
from airproof.validation.explain.ranking import ranked
from airproof.validation.explain.rows import (
    Array,
    as_frame,
    as_numbers,
    library_of,
    predict,
    reads_rows_alone,
    sample,
    with_columns_of,
)
from airproof.validation.explain.sampling import sampled_values
from airproof.validation.explain.trees import sklearn_forest

SAMPLED = "a sampled estimate"
# The largest gap allowed between a prediction and its base plus values, as a share of the largest prediction.
ROUNDING = 1e-4  # boosters add in single precision
INTEGRATION = 0.02  # a model's own method may integrate gradients numerically
NO_GROUP = "other"


@dataclass(frozen=True)
class Attribution:
    """Each prediction is its `base` plus its row of `values`, to within `additivity_error`."""

    values: Array
    base: Array
    X: pd.DataFrame
    predicted: Array
    method: str

    @property
    def additivity_error(self) -> float:
        return float(np.abs(self.base + self.values.sum(axis=1) - self.predicted).max())

    def take(self, positions: Array) -> "Attribution":
        rows = (
            self.values[positions],
            self.base[positions],
            self.X.iloc[positions],
            self.predicted[positions],
        )
        return Attribution(*rows, self.method)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.values, index=self.X.index, columns=self.X.columns)

    def importance(self, groups: Mapping[str, str] | None = None) -> pd.DataFrame:
        """Features by mean absolute value. `direction` is the rank correlation of feature and value."""
        values, quantities = self.to_frame(), self.X.select_dtypes(["number", "bool"]).astype(float)
        with np.errstate(invalid="ignore", divide="ignore"):
            direction = quantities.rank().corrwith(
                values[quantities.columns].where(quantities.notna()).rank()
            )
        size = values.abs().mean()
        group = [(groups or {}).get(feature, NO_GROUP) for feature in size.index]
        columns = {"group": group, "importance": size, "share": size / size.sum(), "direction": direction}
        return ranked(pd.DataFrame(columns, index=size.index).reset_index(names="feature"))


def group_shares(importance: pd.DataFrame) -> pd.DataFrame:
    """Each group's part of the summed importance, the largest first."""
    shares = importance.groupby("group").agg(features=("feature", "size"), share=("share", "sum"))
    return ranked(shares.reset_index(), by="share")


def shap_values(model: Any, X: Any, *, background: Any = None, seed: int = 0) -> Array:
    """Rows x features: what each feature adds to each prediction. See `shap_attribution`."""
    return shap_attribution(model, X, background=background, seed=seed).values


def shap_attribution(model: Any, X: Any, *, background: Any = None, seed: int = 0) -> Attribution:
    """SHAP values with their base and method, checked to add up to the model's predictions.

    Trees are compared with the rows that they were grown on. Linear models and sampled estimates are
    compared with `background`, or else with X itself.
    """
    X = as_frame(X)
    predicted = predict(model, X)
    parts, constant = take_apart(model, X, X if background is None else with_columns_of(X, background))
    values, base, methods = np.zeros(X.shape), np.full(len(X), float(constant)), set()
    for part in parts:
        inner = _attribute(part, predicted if part.model is model else predict(part.model, part.X), seed)
        np.add.at(values.T, part.sources, part.weight * inner.values.T)
        base += part.weight * inner.base
        methods.add(inner.method)
    attribution = Attribution(values, base, X, predicted, " and ".join(sorted(methods)))
    _check_additivity(attribution, [part.model for part in parts])
    return attribution


def shap_rows(model: Any, X: pd.DataFrame, most: int | None, most_sampled: int, seed: int) -> Array:
    """The positions of the rows to explain: fewer for the slow estimate, and all for a sequence model."""
    if not reads_rows_alone(model, X):
        return np.arange(len(X))
    is_slow = any(_direct_method(part) is None for part in take_apart(model, X, X)[0])
    return sample(len(X), min(most or len(X), most_sampled) if is_slow else most, seed)


def is_linear(model: Any) -> bool:
    return type(model).__module__.startswith("sklearn.linear_model") and hasattr(model, "coef_")


def _has_log_link(total: Array, predicted: Array) -> bool:
    """A Poisson, gamma or Tweedie model adds up on the log scale, and we explain the prediction itself."""
    return bool((predicted > 0).all()) and np.allclose(total, np.log(predicted), rtol=0, atol=1e-3)


def _attribute(part: Part, predicted: Array, seed: int) -> Attribution:
    if direct := _direct_method(part):
        method, compute = direct
        values, base = (np.asarray(result, float) for result in compute())
        if values.shape != part.X.shape:
            raise InputError(f"{method} gave values of shape {values.shape}, and X has {part.X.shape}.")
        if not _has_log_link(base + values.sum(axis=1), predicted):
            return Attribution(values, base, part.X, predicted, method)
    values, mean = sampled_values(part.model, part.X, _background(part), seed)
    return Attribution(values, np.asarray(mean), part.X, predicted, SAMPLED)


def _direct_method(part: Part) -> tuple[str, Callable[[], tuple[Any, Any]]] | None:
    """The name of a method that needs no sampling, and the call that gives its values and base."""
    model, X, library = part.model, part.X, library_of(part.model)
    if hasattr(model, "shap_contributions"):
        return "the model's own method", lambda: model.shap_contributions(X)
    if booster := BOOSTERS.get(library):
        return f"{booster.name}'s exact TreeSHAP", lambda: _split_base(booster.contributions(model, X))
    if library == "sklearn" and (forest := sklearn_forest(model)):
        return "exact TreeSHAP", lambda: (forest.shap(X), forest.base)
    if is_linear(model):
        return "the exact formula for a linear model", lambda: _linear_values(part)
    return None


def _split_base(contributions: Array) -> tuple[Array, Array]:
    return contributions[:, :-1], contributions[:, -1]


def _linear_values(part: Part) -> tuple[Array, float]:
    slopes, centre = np.ravel(part.model.coef_), as_numbers(_background(part)).mean(axis=0)
    return (as_numbers(part.X) - centre) * slopes, centre @ slopes + np.ravel(part.model.intercept_)[0]


def _background(part: Part) -> pd.DataFrame:
    if len(part.background) < 2:
        raise InputError("One row cannot be compared with itself. Pass the training rows as `background`.")
    return part.background


def _check_additivity(attribution: Attribution, models: list[Any]) -> None:
    tolerance = INTEGRATION if any(hasattr(model, "shap_contributions") for model in models) else ROUNDING
    scale = max(np.abs(attribution.predicted).max(), np.abs(attribution.base).max())
    if not attribution.additivity_error <= tolerance * scale:
        raise AirproofError(
            f"The SHAP values from {attribution.method} do not add up to the model's predictions: "
            f"the largest gap is {attribution.additivity_error:.3g}."
        )
