"""What a sensitivity analysis can change: training rows, features, settings and the seed."""

import datetime
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import Field, ValidationError, model_validator

from airproof.data.table import TIME
from airproof.models.base import Learner, Model
from airproof.models.features import Fold, FoldData, Pipeline, Safeguards
from airproof.models.features.timeline import Mask
from airproof.models.kinds import AnyModel
from airproof.runtime.errors import InputError, NotRunError, suggest
from airproof.runtime.settings import Settings

Bound = float | datetime.date | None


class Selection(Settings):
    """The rows whose `column` is among `values`, or from `low` to `high`; with `exclude`, all the others."""

    column: str
    values: tuple[str | float, ...] = ()
    low: Bound = None
    high: Bound = None
    exclude: bool = False

    @model_validator(mode="after")
    def _has_one_rule(self) -> Self:
        bounds = [bound for bound in (self.low, self.high) if bound is not None]
        if bool(self.values) == bool(bounds):
            raise ValueError("give either `values`, or `low` and/or `high`")
        if any(isinstance(bound, datetime.date) != (self.column == TIME) for bound in bounds):
            raise ValueError("`low` and `high` are dates for the column time, and numbers for any other")
        return self

    def describe(self) -> str:
        texts = [f"{one:g}" if isinstance(one, float) else str(one) for one in (*self.values, self.low, self.high)]
        *values, low, high = texts
        ends = [
            f"{word} {text}"
            for word, text, end in (("from", low, self.low), ("up to", high, self.high))
            if end is not None
        ]
        rule = ", ".join(values) or " ".join(ends)
        return f"{'without' if self.exclude else 'only on'} rows with {self.column} {rule}"

    def mask(self, rows: pd.DataFrame) -> Mask:
        if self.column not in rows:
            raise NotRunError(f"The data has no column {self.column!r}.")
        column = rows[TIME].dt.date if self.column == TIME else rows[self.column]
        if self.values:
            if absent := [value for value in self.values if not column.eq(value).any()]:
                raise NotRunError(f"No row has {self.column} {absent[0]!r}. {suggest(str(absent[0]), column.unique())}")
            return np.asarray(column.isin(self.values) != self.exclude)
        if self.column != TIME and not pd.api.types.is_numeric_dtype(column):
            raise InputError(f"The column {self.column!r} holds text. Select its rows with `values`.")
        above = True if self.low is None else column >= self.low
        below = True if self.high is None else column <= self.high
        return np.asarray((above & below) != self.exclude)


class Variant(Settings):
    name: str
    label: str | None = None
    against: str | None = None  # another variant to compare with, in place of the study as written
    rows: Selection | None = None
    measured_only: bool = False  # no filled or supplemented target trains
    withhold: float = Field(0, ge=0, lt=1)  # this share of the targets is taken to be missing
    supplement: AnyModel | None = None  # learns from the other training rows, and fills the withheld ones
    drop: tuple[str, ...] = ()  # groups or single features
    raw_features: bool = False  # without any feature that a step makes
    settings: dict[str, dict[str, Any]] = Field(default_factory=dict)  # by model
    seed: int | None = None

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not self.describe():
            raise ValueError("a variant must set rows, measured_only, withhold, drop, raw_features, settings or seed")
        if self.supplement and not (self.withhold and isinstance(self.supplement, Learner)):
            raise ValueError("`supplement` is a single learner, and needs a share to `withhold`")
        return self

    def describe(self) -> str:
        fate = f"replaced by estimates ({self.supplement.shown})" if self.supplement else "withheld"
        settings = [f"{model}: {key} = {value}" for model, own in self.settings.items() for key, value in own.items()]
        changes = [
            f"trained {self.rows.describe()}" if self.rows else "",
            "trained only on measured values" if self.measured_only else "",
            f"{self.withhold:.0%} of the training targets {fate}" if self.withhold else "",
            f"without {', '.join(self.drop)}" if self.drop else "",
            "without the features that steps make" if self.raw_features else "",
            *settings,
            f"seed {self.seed}" if self.seed is not None else "",
        ]
        return "; ".join(filter(None, changes))

    def models(self, models: Mapping[str, Model]) -> list[Model]:
        if unknown := [name for name in self.settings if name not in models]:
            raise InputError(
                f"The variant {self.name!r} names no model with {unknown[0]!r}. {suggest(unknown[0], models)}"
            )
        return [self._changed(model, self.settings.get(name, {})) for name, model in models.items()]

    def _changed(self, model: Model, changes: dict[str, Any]) -> Model:
        # A setting that the variant fixes must leave the search, which would undo the change.
        searched = {
            key: {name: values for name, values in getattr(model, key).items() if name not in changes}
            for key in ("grid", "search")
            if hasattr(model, key)
        }
        try:
            return model.model_validate(dict(model) | searched | changes)
        except ValidationError as error:
            problem = error.errors()[0]
            where = ".".join(map(str, (model.name, *problem["loc"])))
            raise InputError(f"The variant {self.name!r} cannot set {where}: {problem['msg']}.") from None


class VariedPipeline(Pipeline):
    """A pipeline with a variant's training rows and features. The held-out rows stay as they are."""

    def __init__(self, pipeline: Pipeline, variant: Variant, seed: int) -> None:
        vars(self).update(vars(copy(pipeline)))
        self.variant, self.seed = variant, seed
        measured = self.rows[self.target].notna().to_numpy()
        if variant.measured_only and not (self.usable & ~measured).any():
            raise NotRunError("The data has no filled or supplemented target values to leave out.")
        self.withheld: Mask = measured & (np.random.default_rng(seed).random(len(measured)) < variant.withhold)
        self.trains: Mask = variant.rows.mask(self.rows) if variant.rows else np.ones(len(measured), bool)
        self.trains = self.trains & (measured if variant.measured_only else True)
        made = [name for name in self.groups if variant.raw_features and name not in self.rows]
        self.dropped = _features_named((*variant.drop, *made), self.groups)

    def build(self, fold: Fold, safeguards: Safeguards) -> FoldData:
        if not len(train := fold.train[self.trains[fold.train]]):
            raise NotRunError(f"It leaves no training rows in fold {fold.name}.")
        data = super().build(replace(fold, train=train), safeguards)
        X, y = self._without_withheld(data.X_train.drop(columns=self.dropped), data.y_train)
        return replace(data, X_train=X, y_train=y, X_test=data.X_test.drop(columns=self.dropped))

    def _without_withheld(self, X: pd.DataFrame, y: pd.Series) -> tuple[pd.DataFrame, pd.Series]:
        withheld = self.withheld[y.index]
        if not isinstance(self.variant.supplement, Learner) or not withheld.any():
            return X[~withheld], y[~withheld]
        estimator = self.variant.supplement.build(self.seed)
        estimator.fit(X[~withheld], y[~withheld])
        supplemented = y.copy()
        supplemented[withheld] = estimator.predict(X[withheld])
        return X, supplemented


def _features_named(names: tuple[str, ...], groups: Mapping[str, str]) -> list[str]:
    known = dict.fromkeys([*groups.values(), *groups])
    if absent := [name for name in names if name not in known]:
        raise NotRunError(f"There is no feature or group {absent[0]!r} on this data. {suggest(absent[0], known)}")
    features = [feature for feature, group in groups.items() if feature in names or group in names]
    if len(features) == len(groups):
        raise NotRunError("It would drop every feature.")
    return features
