"""SHAP values of one plain model without sampling.

A method counts only if its values add up to the predictions. Those of a Poisson or gamma model, for one, add
up on the log scale, and it is the prediction itself that we explain.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from airproof.runtime.errors import InputError
from airproof.validation.explain.boosters import BOOSTERS
from airproof.validation.explain.parts import Part
from airproof.validation.explain.rows import Array, as_numbers, library_of
from airproof.validation.explain.trees import Forest, sklearn_forest

ROUNDING = 1e-4  # of the largest prediction: boosters add in single precision
LEAST_ROWS_TO_READ_TREES = 100  # for fewer, a booster's own method is done sooner
TREES, LINEAR, OWN = "exact TreeSHAP", "the exact formula for a linear model", "the model's own method"


class Values(NamedTuple):
    values: Array
    base: Any  # one number, or one for each row
    method: str

    def gap(self, predicted: Array) -> float:
        return float(np.abs(self.base + self.values.sum(axis=1) - predicted).max())

    def adds_up(self, predicted: Array, tolerance: float = ROUNDING) -> bool:
        return bool(self.gap(predicted) <= tolerance * max(np.abs(predicted).max(), np.abs(self.base).max()))


def direct_values(part: Part, predicted: Array) -> Values | None:
    if not hasattr(part.model, "shap_contributions"):
        return next((found for found in _candidates(part, predicted) if found.adds_up(predicted)), None)
    values, base = (np.asarray(result, float) for result in part.model.shap_contributions(part.X))
    if values.shape != part.X.shape:
        raise InputError(f"shap_contributions gave the shape {values.shape}, and X has {part.X.shape}.")
    return Values(values, base, OWN)


def read_forest(model: Any) -> Forest | None:
    library = library_of(model)
    if library in BOOSTERS:
        return BOOSTERS[library].forest(model)
    return sklearn_forest(model) if library == "sklearn" else None


def _candidates(part: Part, predicted: Array) -> Iterator[Values]:
    model, X, booster = part.model, part.X, BOOSTERS.get(library_of(part.model))
    if (not booster or len(X) >= LEAST_ROWS_TO_READ_TREES) and (forest := read_forest(model)):
        values = forest.shap(X)
        # A booster's base is found from the rows. It must then fit every one of them.
        yield Values(values, np.mean(predicted - values.sum(axis=1)) if booster else forest.base, TREES)
    if booster:
        contributions = np.asarray(booster.contributions(model, X), float)
        yield Values(contributions[:, :-1], contributions[:, -1], TREES)
    elif np.size(getattr(model, "coef_", ())) == X.shape[1] == X.select_dtypes(["number", "bool"]).shape[1]:
        slopes, centre = np.ravel(model.coef_), as_numbers(part.rows_to_compare()).mean(axis=0)
        base = centre @ slopes + np.sum(getattr(model, "intercept_", 0))
        yield Values((as_numbers(X) - centre) * slopes, base, LINEAR)
