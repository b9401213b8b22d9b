"""The learners' own feature importances, as shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from airproof.runtime.errors import NotRunError
from airproof.validation.analyses.base import Analysis, Context
from airproof.validation.harness import CrossValidation, FoldRun, Request


@dataclass(frozen=True)
class Importances:
    shares: pd.DataFrame  # model, feature, group, value, rank

    def to_frame(self) -> pd.DataFrame:
        return self.shares

    @property
    def groups(self) -> pd.DataFrame:
        return _ranked(self.shares.groupby(["model", "group"], sort=False, as_index=False)["value"].sum())

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"importance": self.shares, "importance_groups": self.groups}


class Importance(Analysis):
    """Averaged over the folds of the leading scheme. An ensemble's is the weighted mean of its members'."""

    kind: Literal["importance"] = "importance"

    title = "feature importance"

    def requests(self, context: Context) -> list[Request]:
        return [context.leading]

    def analyse(self, context: Context, validations: Sequence[CrossValidation]) -> Importances:
        folds, shares = validations[0].folds, {}
        for model in validations[0].held_out.models:
            by_fold = [shares_of(fold, model) for fold in folds]
            if all(one is not None for one in by_fold):
                shares[model] = pd.concat(by_fold, axis=1).fillna(0).mean(axis=1)
        if not shares:
            raise NotRunError("No model has `feature_importances_`.")
        table = pd.concat(shares, names=["model", "feature"]).rename("value").reset_index()
        table.insert(2, "group", table["feature"].map(context.harness.pipeline.groups))
        return Importances(_ranked(table))


def shares_of(fold: FoldRun, model: str) -> pd.Series | None:
    if (blend := fold.fits[model].weights) is None:
        return fold.fits[model].importance
    members = [fold.fits[member].importance for member in blend.weights]
    known = [one * weight for one, weight in zip(members, blend.weights.values(), strict=True) if one is not None]
    return sum(known) / sum(blend.weights.values()) if len(known) == len(members) else None


def _ranked(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(rank=table.groupby("model")["value"].rank(method="min", ascending=False))
