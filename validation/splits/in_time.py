"""Schemes that hold out later times. They split on timestamps, so one time is never on both sides at a site."""

import datetime
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field, model_validator

from airproof.data.table import SITE, TIME
from airproof.models.features.fold import Fold
from airproof.runtime.errors import InputError
from airproof.validation.splits.base import MEASURED, Scheme, fold_from


def _duration(value: Any) -> datetime.timedelta:
    if not isinstance(value, datetime.timedelta) and not any(map(str.isalpha, str(value))):
        raise ValueError(f'{value!r} has no unit; write a duration such as "7 days" or "12h"')
    text = value[:-1] + "D" if isinstance(value, str) and value.endswith("d") else value
    length: datetime.timedelta = pd.Timedelta(text).to_pytimedelta()
    return length


Duration = Annotated[datetime.timedelta, BeforeValidator(_duration), Field(ge=datetime.timedelta(0))]
Share = Annotated[float, Field(gt=0, lt=1)]


def _in_words(length: datetime.timedelta) -> str:
    hours = length.total_seconds() / 3600
    return f"{hours:g} h" if hours % 24 else f"{length.days} d"


class InTime(Scheme):
    needs: ClassVar[tuple[str, ...]] = (TIME,)

    def inner(self, folds: int) -> Scheme:
        return Forward(folds=folds)


class Forward(InTime):
    """The distinct times are cut into `folds` + 1 periods, and each but the first is predicted from the past."""

    kind: Literal["forward"] = "forward"
    folds: int = Field(5, ge=1)
    window: Duration | None = None  # train on so much of the past only; None expands
    gap: Duration = datetime.timedelta(0)

    title = "Forward folds"
    question = "Prediction: how well does a model trained on the past do in a later period at known sites?"

    def describe(self) -> str:
        past = f"a sliding window of {_in_words(self.window)}" if self.window else "all earlier times"
        gap = f", after a gap of {_in_words(self.gap)}" if self.gap else ""
        return f"{self.folds} periods, each predicted from {past}{gap}"

    def divide(self, rows: pd.DataFrame, random: np.random.Generator) -> Iterator[Fold]:
        time = rows[TIME]
        times = time.drop_duplicates().sort_values()
        self.require(len(times), self.folds + 1, "distinct dates or times")
        size = len(times) // (self.folds + 1)
        for k in range(self.folds):
            period = times.iloc[len(times) - (self.folds - k) * size :][:size]
            end_of_training = period.iloc[0] - self.gap
            train = time < end_of_training
            if self.window:
                train &= time >= end_of_training - self.window
            yield fold_from(k + 1, train, time.between(period.iloc[0], period.iloc[-1]), forward=True)


def rank_and_count(rows: pd.DataFrame, *, per_site: bool) -> tuple[Any, Any]:
    """For each row: how many distinct times come before it, and how many there are, at its site or in all."""
    sites = rows[SITE].to_numpy() if per_site and SITE in rows else np.zeros(len(rows))
    by_site = rows[TIME].groupby(sites)
    return by_site.rank(method="dense").to_numpy() - 1, by_site.transform("nunique").to_numpy()


def share_of(count: Any, share: float) -> Any:
    return np.floor(count * share + 1e-9)  # 0.7 * 730 is a hair under 511


class Holdout(InTime):
    """Each site's record in order: training, then validation, then test. Both later parts share one fit."""

    kind: Literal["holdout"] = "holdout"
    train: Share = 0.7
    validation: float = Field(0.2, ge=0, lt=1)
    part: Literal["validation", "test"] = "test"

    title = "Hold-out"
    question = "Prediction: how well does one model do in a later part of each site's record?"

    @model_validator(mode="after")
    def _leaves_a_test_part(self) -> Self:
        if self.train + self.validation >= 1:
            raise ValueError("train and validation must add up to less than 1")
        return self

    def describe(self) -> str:
        shares = [share for share in (self.train, self.validation, 1 - self.train - self.validation) if share]
        return f"the {self.part} part of a {'/'.join(f'{100 * s:.0f}' for s in shares)} split in time at each site"

    def divide(self, rows: pd.DataFrame, random: np.random.Generator) -> Iterator[Fold]:
        rank, count = rank_and_count(rows, per_site=True)
        train = rank < share_of(count, self.train)
        test = rank >= share_of(count, self.train) + share_of(count, self.validation)
        yield fold_from(1, train, test if self.part == "test" else ~train & ~test, forward=True)


class ByDate(InTime):
    """One cut for all sites: at `date`, or else after the share `train` of the distinct times."""

    kind: Literal["by_date"] = "by_date"
    date: datetime.date | None = None
    train: Share = 0.8

    title = "Hold-out by date"
    question = "Prediction: how well does one model do after the date where its training ends?"

    def describe(self) -> str:
        return f"held out from {self.date}" if self.date else f"the last {1 - self.train:.0%} of times held out"

    def divide(self, rows: pd.DataFrame, random: np.random.Generator) -> Iterator[Fold]:
        if self.date:
            train = rows[TIME] < pd.Timestamp(self.date)
        else:
            rank, count = rank_and_count(rows, per_site=False)
            train = rank < share_of(count, self.train)
        yield fold_from(1, train, ~train, forward=True)


class Windows(InTime):
    """Consecutive windows of whole years from the first time on, each with its own split in time and model."""

    kind: Literal["windows"] = "windows"
    years: int = Field(2, ge=1)
    train: Share = 0.7

    title = "Windows of years"
    question = "Stability: does the score change from one window of years to the next?"

    def describe(self) -> str:
        return f"{self.years}-year windows, each trained on its first {self.train:.0%} at each site"

    def divide(self, rows: pd.DataFrame, random: np.random.Generator) -> Iterator[Fold]:
        time = rows[TIME]
        first = time.min()
        window = (12 * (time.dt.year - first.year) + time.dt.month - first.month).to_numpy() // (12 * self.years)
        for k in np.unique(window):
            inside = np.flatnonzero(window == k)
            times = time.iloc[inside]
            if k and times.max() - times.min() < pd.Timedelta(days=365 * self.years / 4):
                continue  # a stub at the end of the record is not a window
            rank, count = rank_and_count(rows.iloc[inside], per_site=True)
            train = rank < share_of(count, self.train)
            yield Fold(f"{times.min():%Y-%m} to {times.max():%Y-%m}", inside[train], inside[~train], forward=True)


class PerSite(InTime):
    """A model for each site, trained on the first part of its own record. One that measures nothing has none."""

    kind: Literal["per_site"] = "per_site"
    train: Share = 0.7

    title = "One model per site"
    question = "Local prediction: how well does each site's own model do later at that site?"
    needs = (SITE, TIME)

    def describe(self) -> str:
        return f"each site trained on its own first {self.train:.0%}"

    def divide(self, rows: pd.DataFrame, random: np.random.Generator) -> Iterator[Fold]:
        rank, count = rank_and_count(rows, per_site=True)
        if count.min() < 2:
            lone = rows[SITE].iloc[count.argmin()]
            raise InputError(f"Site {lone!r} has one time only, too few for a model of its own. Leave it out.")
        train = rank < share_of(count, self.train)
        site, names = pd.factorize(rows[SITE], sort=True)
        unmeasured = set(rows[SITE]) - set(rows[SITE][rows[MEASURED]]) if MEASURED in rows else set()
        for k, name in enumerate(names):
            if name in unmeasured:
                continue
            yield fold_from(name, train & (site == k), ~train & (site == k), forward=True)
