"""Learners whose settings a study can leave to a grid search, or to Optuna's TPE."""

from collections.abc import Mapping
from functools import partial
from itertools import product
from typing import Any, Self

import pandas as pd
from pydantic import Field, PositiveInt, model_validator

from airproof.data.table import TIME
from airproof.models.base import Learner, Splitter
from airproof.runtime.errors import NotRunError, suggest
from airproof.runtime.settings import Settings


class Span(Settings):
    """The range of one setting. Between two whole numbers, only whole numbers are tried."""

    low: int | float
    high: int | float
    log: bool = False

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.low > self.high:
            raise ValueError("`low` is above `high`")
        if self.log and self.low <= 0:
            raise ValueError("on a `log` scale, `low` must be above 0")
        return self


class Tunable(Learner):
    """`grid` lists the values to try for some settings, or `search` their ranges.

    Each fit chooses anew, on inner folds. With `tune_on`, fits share the choice made on that share of the times.
    """

    grid: dict[str, tuple[Any, ...]] = Field(default_factory=dict)
    search: dict[str, Span] = Field(default_factory=dict)
    trials: PositiveInt = 50
    inner_folds: int = Field(3, ge=2)
    tune_on: float | None = Field(None, gt=0, lt=1)

    @model_validator(mode="after")
    def _each_candidate_is_valid(self) -> Self:
        if self.grid and self.search:
            raise ValueError("give either `grid` or `search`")
        tunable = [name for name in type(self).model_fields if name not in Tunable.model_fields]
        for name in (*self.grid, *self.search):
            if name not in tunable:
                key = "grid" if self.grid else "search"
                raise ValueError(f"the {key} names {name!r}, which is no setting. {suggest(name, tunable)}")
        for name, values in self.grid.items():
            if not values:
                raise ValueError(f"the grid lists no value for {name!r}")
        for name, span in self.search.items():
            if isinstance(getattr(self._with({name: span.low}), name), int) and float in map(
                type, (span.low, span.high)
            ):
                raise ValueError(f"{name!r} is a whole number, so write its range without decimal points")
            self._with({name: span.high})
        for choice in self._choices() if self.grid else ():
            self._with(choice)
        return self

    @property
    def shares_tuning(self) -> bool:
        return self.tune_on is not None and bool(self.grid or self.search)

    def for_rows(self, rows: pd.DataFrame) -> Self:
        if self.shares_tuning and TIME not in rows:
            raise NotRunError("`tune_on` needs a time column.")
        return self

    def settled(self, chosen: Mapping[str, Any]) -> Self:
        """With the chosen settings in place of a search. Those that it fixes itself stay as they are."""
        if not set(searched := [*self.grid, *self.search]) <= set(chosen):
            return self
        grid = {name: (chosen[name],) for name in searched}
        return self.model_copy(update={"grid": grid, "search": {}, "tune_on": None})

    def fit(self, X: pd.DataFrame, y: pd.Series, splitter: Splitter, seed: int) -> Any:
        if self.search:
            from airproof.models.tpe_search import TpeSearch

            search = TpeSearch(partial(self._built, seed), self._spans(), self.trials, seed)
            return search.fit(X, y, splitter(self.inner_folds))
        if not self.grid:
            return super().fit(X, y, splitter, seed)
        from airproof.models.grid_search import GridSearch, Settled

        if len(choices := self._choices()) == 1:
            return Settled(self._built(seed, choices[0]), choices[0]).fit(X, y)
        estimators = [self._built(seed, choice) for choice in choices]
        return GridSearch(estimators, choices).fit(X, y, splitter(self.inner_folds))

    def _spans(self) -> dict[str, Span]:
        """With ends of the setting's own type, so that a penalty from 0 to 10 is not tried in whole steps."""
        return {
            name: span.model_copy(
                update={end: getattr(self._with({name: getattr(span, end)}), name) for end in ("low", "high")}
            )
            for name, span in self.search.items()
        }

    def _choices(self) -> list[dict[str, Any]]:
        return [dict(zip(self.grid, values, strict=True)) for values in product(*self.grid.values())]

    def _with(self, choice: dict[str, Any]) -> Self:
        return self.model_validate(dict(self) | choice | {"grid": {}, "search": {}})

    def _built(self, seed: int, choice: dict[str, Any]) -> Any:
        return self._with(choice).build(seed)
