"""SHAP values of learners that are fitted on all the rows, side by side."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from airproof.validation.explain import Attribution, shap_attribution
from airproof.validation.explain.rows import sample


@dataclass(frozen=True)
class Contributions:
    by_model: Mapping[str, Attribution]
    groups: Mapping[str, str]

    def to_frame(self) -> pd.DataFrame:
        tables = [found.importance(self.groups).assign(model=name) for name, found in self.by_model.items()]
        return pd.concat(tables, ignore_index=True)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"contributions": self.to_frame()}


def contributions(
    estimators: Mapping[str, Any], X: pd.DataFrame, groups: Mapping[str, str], *, rows: int, seed: int = 0
) -> Contributions:
    """On the same sample of the training rows X for each."""
    shown = X.iloc[sample(len(X), rows, seed=seed)]
    tuned = {name: getattr(one, "best_estimator_", one) for name, one in estimators.items()}
    return Contributions(
        {name: shap_attribution(one, shown, background=X, seed=seed) for name, one in tuned.items()}, groups
    )
