"""A weighted mean of other models, with the weights given beforehand."""

from collections.abc import Mapping
from math import isclose
from typing import Any, Literal, Self

import pandas as pd
from pydantic import model_validator

from airproof.models.base import Ensemble, InnerFolds, Weights


class Blend(Ensemble):
    kind: Literal["blend"] = "blend"
    weights: tuple[float, ...]

    title = "Blend"

    @model_validator(mode="after")
    def _one_weight_for_each_member(self) -> Self:
        if len(self.weights) != len(self.members) or not isclose(sum(self.weights), 1, abs_tol=1e-6):
            raise ValueError("give one weight for each member, and make them add up to 1")
        return self

    def weigh(self, members: Mapping[str, Any], X: pd.DataFrame, y: pd.Series, folds: InnerFolds) -> Weights:
        return Weights(0.0, dict(zip(self.members, self.weights, strict=True)))
