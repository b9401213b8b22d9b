"""The score of a two-model blend at each weight."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from airproof.validation.analyses.base import Analysis, Context
from airproof.validation.harness import CrossValidation, Request
from airproof.validation.held_out import HeldOut
from airproof.validation.scores import pooled


@dataclass(frozen=True)
class BlendScores:
    key: dict[str, str]
    members: tuple[str, str]
    scores: pd.DataFrame  # `weight` is the first member's

    @property
    def best(self) -> pd.Series:
        return self.scores.loc[self.scores["rmse"].idxmin()]

    def to_frame(self) -> pd.DataFrame:
        return self.scores.assign(**self.key)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"weight_grid": self.to_frame()}


def weight_grid(held_out: HeldOut, first: str, second: str, *, steps: int = 10) -> BlendScores:
    one, other = (held_out.predicted[name].to_numpy(float) for name in (first, second))
    weights = np.arange(steps + 1) / steps
    scores = [{"weight": w, **pooled(held_out.observed, w * one + (1 - w) * other)} for w in weights]
    return BlendScores(held_out.key, (first, second), pd.DataFrame(scores)[["weight", "mae", "rmse", "r2"]])


class WeightGrid(Analysis):
    kind: Literal["weight_grid"] = "weight_grid"
    members: tuple[str, str]
    scheme: str | None = None
    steps: int = Field(10, ge=1, le=100)

    title = "the grid of blend weights"

    def requests(self, context: Context) -> list[Request]:
        members = [context.model_named(name) for name in self.members]
        return [Request(context.scheme(self.scheme), context.leading.protocol, models=members)]

    def analyse(self, context: Context, validations: Sequence[CrossValidation]) -> BlendScores:
        return weight_grid(validations[0].held_out, *self.members, steps=self.steps)
