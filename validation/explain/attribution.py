"""SHAP values of any fitted regression model, by the best method that it allows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from airproof.runtime.errors import AirproofError
from airproof.validation.explain.direct import OWN, ROUNDING, Values, direct_values
from airproof.validation.explain.parts import Part, take_apart
from airproof.validation.explain.ranking import ranked
from airproof.validation.explain.rows import (
    Array,
    as_frame,
    predict,
    reads_rows_alone,
    sample,
    with_columns_of,
)
from airproof.validation.explain.sampling import sampled_values

SAMPLED = "a sampled estimate"
INTEGRATION = 0.02  # the gap allowed to a model's own method, which may integrate gradients numerically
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
        return Values(self.values, self.base, self.method).gap(self.predicted)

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
            direction = quantities.rank().corrwith(values[quantities.columns].where(quantities.notna()).rank())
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
        inner = _part_values(part, predicted if part.model is model else predict(part.model, part.X), seed)
        np.add.at(values.T, part.sources, part.weight * inner.values.T)
        base += part.weight * inner.base
        methods.add(inner.method)
    whole = Values(values, base, " and ".join(sorted(methods)))
    if not whole.adds_up(predicted, INTEGRATION if OWN in methods else ROUNDING):
        raise AirproofError(
            f"The SHAP values from {whole.method} do not add up to the model's predictions: "
            f"the largest gap is {whole.gap(predicted):.3g}."
        )
    return Attribution(values, base, X, predicted, whole.method)


def shap_rows(model: Any, X: pd.DataFrame, most: int | None, most_sampled: int, seed: int) -> Array:
    """The positions of the rows to explain: fewer for the slow estimate, and all for a sequence model."""
    if not reads_rows_alone(model, X):
        return np.arange(len(X))
    parts, _ = take_apart(model, X.iloc[:2], X)
    is_quick = all(direct_values(part, predict(part.model, part.X)) for part in parts)
    return sample(len(X), most if is_quick else min(most or len(X), most_sampled), seed)


def _part_values(part: Part, predicted: Array, seed: int) -> Values:
    if found := direct_values(part, predicted):
        return found
    return Values(*sampled_values(part.model, part.X, part.rows_to_compare(), seed), SAMPLED)
