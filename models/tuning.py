"""Learners whose settings a study can leave to a grid search."""

from itertools import product
from typing import Any, Self

import pandas as pd
from pydantic import Field, model_validator

from airproof.models.base import Learner, Splitter
from airproof.runtime.errors import suggest


class Tunable(Learner):
    """`grid` lists the values to try for some settings. Each fit chooses anew, on inner folds."""

    grid: dict[str, tuple[Any, ...]] = Field(default_factory=dict)
    inner_folds: int = Field(3, ge=2)

    @model_validator(mode="after")
    def _each_candidate_is_valid(self) -> Self:
        tunable = [name for name in type(self).model_fields if name not in Tunable.model_fields]
        for name, values in self.grid.items():
            if name not in tunable:
                raise ValueError(f"the grid names {name!r}, which is no setting. {suggest(name, tunable)}")
            if not values:
                raise ValueError(f"the grid lists no value for {name!r}")
        if self.grid:
            self._candidates()
        return self

    def fit(self, X: pd.DataFrame, y: pd.Series, splitter: Splitter, seed: int) -> Any:
        if not self.grid:
            return super().fit(X, y, splitter, seed)
        from airproof.models.grid_search import GridSearch

        estimators = [candidate.build(seed) for candidate in self._candidates()]
        return GridSearch(estimators, self._choices()).fit(X, y, splitter(self.inner_folds))

    def _choices(self) -> list[dict[str, Any]]:
        return [dict(zip(self.grid, values, strict=True)) for values in product(*self.grid.values())]

    def _candidates(self) -> list[Self]:
        return [self.model_validate(dict(self) | choice | {"grid": {}}) for choice in self._choices()]
