"""Stacking: non-negative weights, learnt from the members' predictions of rows that they never saw."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeFloat

from airproof.models.base import Ensemble, InnerFolds, Weights


class Stack(Ensemble):
    """Several ridge `penalties`, on the standardised predictions, are searched as a grid."""

    kind: Literal["stack"] = "stack"
    inner_folds: int = Field(3, ge=2)
    penalties: tuple[NonNegativeFloat, ...] = Field((0.0,), min_length=1)

    title = "scikit-learn stack"

    def meta_learner(self, penalty: float) -> Any:
        from airproof.models.non_negative import NonNegativeRidge

        return NonNegativeRidge(penalty)

    def weigh(self, members: Mapping[str, Any], X: pd.DataFrame, y: pd.Series, folds: InnerFolds) -> Weights:
        from airproof.models.grid_search import folds_within, out_of_fold

        held_out = pd.DataFrame({name: out_of_fold(members[name], X, y, folds) for name in self.members})
        known = held_out.notna().all(axis=1).to_numpy()  # forward folds never hold out the first period
        meta = self._fit_meta_learner(held_out[known], np.asarray(y, float)[known], folds_within(folds, known))
        return Weights(float(meta.intercept_), dict(zip(self.members, meta.coef_.tolist(), strict=True)))

    def _fit_meta_learner(self, held_out: pd.DataFrame, y: Any, folds: InnerFolds) -> Any:
        from airproof.models.grid_search import GridSearch

        candidates = [self.meta_learner(penalty) for penalty in self.penalties]
        if len(candidates) == 1:
            return candidates[0].fit(held_out, y)
        settings = [{"penalty": penalty} for penalty in self.penalties]
        return GridSearch(candidates, settings).fit(held_out, y, folds).best_estimator_
