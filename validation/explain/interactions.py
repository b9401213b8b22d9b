"""SHAP interaction values: the part of a prediction that two features make only together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from airproof.runtime.errors import NotRunError
from airproof.validation.explain.direct import LINEAR, Values, direct_values, read_forest
from airproof.validation.explain.parts import Part, take_apart
from airproof.validation.explain.ranking import ranked
from airproof.validation.explain.rows import Array, as_frame, column_of, predict, with_columns_of
from airproof.validation.explain.sampling import sampled_interactions


@dataclass(frozen=True)
class Interactions:
    """`values` is rows x features x features. Each of a pair's two cells holds half; the diagonal is zero."""

    features: list[str]
    values: Array
    exact: bool

    def to_frame(self) -> pd.DataFrame:
        """Pairs by strength: the mean absolute value of their two halves together."""
        first, second = np.triu_indices(len(self.features), 1)
        names = np.array(self.features, dtype=object)
        strength = 2 * np.abs(self.values[:, first, second]).mean(axis=0)
        pairs = pd.DataFrame({"first": names[first], "second": names[second], "strength": strength})
        return ranked(pairs, by="strength")


def shap_interactions(
    model: Any, X: Any, features: Sequence[str] | None = None, *, background: Any = None, seed: int = 0
) -> Interactions:
    """The interactions among `features` (all by default): exact for trees and linear models, else sampled."""
    X = as_frame(X)
    features = list(X.columns if features is None else features)
    if len(features) < 2:
        raise NotRunError("An interaction needs two features.")
    wanted = np.array([X.columns.get_loc(column_of(X, feature).name) for feature in features])
    values, exact = np.zeros((len(X), len(wanted), len(wanted))), True
    parts, _ = take_apart(model, X, X if background is None else with_columns_of(X, background))
    for part in parts:
        columns = np.flatnonzero(np.isin(part.sources, wanted))
        if len(columns) < 2:
            continue
        inner = _exact_interactions(part, columns)
        if inner is None:
            inner, exact = (
                sampled_interactions(part.model, part.X, part.rows_to_compare(), columns, seed),
                False,
            )
        belongs = (part.sources[columns, None] == wanted).astype(float)
        values += part.weight * (belongs.T @ inner @ belongs)
    values[:, np.arange(len(wanted)), np.arange(len(wanted))] = 0
    values[np.abs(values) < 1e-9 * np.abs(predict(model, X)).max()] = 0  # rounding is no interaction
    return Interactions(features, values, exact)


def _exact_interactions(part: Part, columns: Array) -> Array | None:
    """Half the change in one feature's SHAP value between the other being known and unknown."""
    if hasattr(part.model, "shap_contributions"):
        return None
    predicted = predict(part.model, part.X)
    found = direct_values(part, predicted)
    if found and found.method == LINEAR:
        return np.zeros((len(part.X), len(columns), len(columns)))
    forest = read_forest(part.model)
    if not (found and forest and Values(forest.shap(part.X), found.base, found.method).adds_up(predicted)):
        return None
    changes = [
        forest.shap(part.X, held=column, known=True) - forest.shap(part.X, held=column, known=False)
        for column in columns
    ]
    return np.stack([change[:, columns] / 2 for change in changes], axis=1)
