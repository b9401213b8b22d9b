"""What all schemes share, and the plainest of them."""

from collections.abc import Iterator
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from airproof.data.table import SITE, TIME
from airproof.models.features.fold import Fold, Rows
from airproof.runtime.errors import InputError, NotRunError
from airproof.runtime.settings import Settings

Protocol = Literal["published", "strict"]
MEASURED = "is_measured"  # a column that the harness adds to the rows: False where the target is only filled in


class Scheme(Settings):
    """A scheme is also a scikit-learn splitter: pass it, or `scheme.on(frame, ...)`, as `cv`."""

    kind: str
    name: str | None = None
    label: str | None = None
    protocols: tuple[Protocol, ...] | None = None  # of the study's protocols, those that it runs under
    seed: int | None = None  # the study's, unless set

    title: ClassVar[str]
    question: ClassVar[str]  # what a score under this scheme tells
    needs: ClassVar[tuple[str, ...]] = ()

    @property
    def id(self) -> str:
        return self.name or self.kind

    @property
    def shown(self) -> str:
        return self.label or self.title

    def describe(self) -> str:
        raise NotImplementedError

    def divide(self, rows: pd.DataFrame, random: np.random.Generator) -> Iterator[Fold]:
        raise NotImplementedError

    def inner(self, folds: int) -> "Scheme":
        """The scheme for tuning or stacking inside one fold's training rows."""
        return Random(folds=folds)

    def folds_of(self, rows: pd.DataFrame, seed: int = 0) -> list[Fold]:
        """The folds of rows that have the columns `site` and `time` and coordinates, as the scheme needs."""
        for column in self.needs:
            if column not in rows:
                raise NotRunError(f"The scheme {self.id!r} needs a {column} column. Name it with `{column}`.")
        folds = list(self.divide(rows, np.random.default_rng(seed if self.seed is None else self.seed)))
        for fold in folds:
            if not (len(fold.train) and len(fold.test)):
                part = "held-out" if len(fold.train) else "training"
                raise InputError(
                    f"The scheme {self.id!r} ({self.describe()}) leaves no {part} rows in fold {fold.name}. "
                    "Change its settings, or give it more data."
                )
        return folds

    def on(self, frame: pd.DataFrame, *, site: str | None = None, time: str | None = None) -> list[tuple[Rows, Rows]]:
        """Training and test positions for a frame whose site and time columns have other names."""
        keys = {role: frame[column] for role, column in ((SITE, site), (TIME, time)) if column is not None}
        return list(self.split(frame.assign(**keys)))

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Rows, Rows]]:
        """Sites and times come from `groups` if that is a frame, and otherwise from `X`."""
        rows = pd.DataFrame(groups if isinstance(groups, pd.DataFrame) else X)
        if TIME in rows:
            rows = rows.assign(**{TIME: pd.to_datetime(rows[TIME], format="ISO8601")})
        return ((fold.train, fold.test) for fold in self.folds_of(rows))

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(list(self.split(X, y, groups)))

    def require(self, found: int, needed: int, things: str) -> None:
        if found < needed:
            raise InputError(
                f"The scheme {self.id!r} ({self.describe()}) needs at least {needed} {things}, and the data "
                f"has {found}. Lower its `folds`, leave the scheme out, or add data."
            )


def fold_from(name: object, train: Any, test: Any, **kind: bool) -> Fold:
    """From two masks."""
    return Fold(str(name), np.flatnonzero(train), np.flatnonzero(test), **kind)


def dealt(count: int, folds: int, random: np.random.Generator) -> Rows:
    """A fold for each of `count` things, at random and in equal shares."""
    return random.permutation(count) % folds


class Random(Scheme):
    kind: Literal["random"] = "random"
    folds: int = Field(5, ge=2)

    title = "Random folds"
    question = "Interpolation: how well are gaps filled at known sites, with earlier and later rows to learn from?"

    def describe(self) -> str:
        return f"{self.folds} folds of rows drawn at random"

    def divide(self, rows: pd.DataFrame, random: np.random.Generator) -> Iterator[Fold]:
        self.require(len(rows), self.folds, "rows")
        keys = [pd.factorize(rows[column], sort=True)[0] for column in (TIME, SITE) if column in rows]
        fold = np.empty(len(rows), np.intp)
        fold[np.lexsort(keys) if keys else slice(None)] = dealt(len(rows), self.folds, random)
        return (fold_from(k + 1, fold != k, fold == k) for k in range(self.folds))
