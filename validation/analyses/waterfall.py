"""From the published protocol's score down to the strict one, closing one leak at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import accumulate
from typing import Literal

import pandas as pd

from airproof.models.features import Safeguards
from airproof.validation.analyses.base import Analysis, Context
from airproof.validation.baselines import PERSISTENCE
from airproof.validation.harness import CrossValidation, Request
from airproof.validation.scores import pooled

LEAKS = [field.name for field in fields(Safeguards)]
STAGES = ["published", *LEAKS]


@dataclass(frozen=True)
class Stages:
    model: str
    scheme: str
    scores: pd.DataFrame  # stage, r2, rmse, change (of R²), persistence_r2, n

    def to_frame(self) -> pd.DataFrame:
        return self.scores.assign(model=self.model, scheme=self.scheme)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"waterfall": self.to_frame()}


class Waterfall(Analysis):
    kind: Literal["waterfall"] = "waterfall"
    model: str | None = None
    scheme: str | None = None

    title = "the waterfall of leaks"

    def requests(self, context: Context) -> list[Request]:
        closed = accumulate(LEAKS, lambda guards, leak: replace(guards, **{leak: True}), initial=Safeguards())
        scheme, model = context.scheme(self.scheme), context.model_named(self.model)
        return [Request(scheme, stage, guards, [model]) for stage, guards in zip(STAGES, closed, strict=True)]

    def analyse(self, context: Context, validations: Sequence[CrossValidation]) -> Stages:
        model, rows = context.model_named(self.model), []
        for held_out in (validation.held_out for validation in validations):
            scores = {name: pooled(held_out.observed, one.to_numpy()) for name, one in held_out.predicted.items()}
            persistence = scores.get(PERSISTENCE, {}).get("r2", float("nan"))
            rows.append(
                (
                    held_out.protocol,
                    scores[model]["r2"],
                    scores[model]["rmse"],
                    persistence,
                    len(held_out.rows),
                )
            )
        table = pd.DataFrame(rows, columns=["stage", "r2", "rmse", "persistence_r2", "n"])
        return Stages(model, context.scheme(self.scheme).id, table.assign(change=table["r2"].diff()))
