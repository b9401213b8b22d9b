"""The columns that steps read and write, and the limits that a fold sets on them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from airproof.models.features.memo import Memo
from airproof.models.features.timeline import Mask, Numbers, Timeline
from airproof.runtime.errors import NotRunError

TARGET = "target"


@dataclass(frozen=True)
class Change:
    """How many values of a column one step changed."""

    step: str
    column: str
    filled: int = 0
    replaced: int = 0
    removed: int = 0


@dataclass
class Sheet:
    timeline: Timeline
    target: str
    predictors: Mapping[str, Sequence[str]]
    training: Mask  # the rows that steps may learn from
    donors: Mask  # the rows that may inform other sites
    past_targets: bool
    past_predictors: bool
    seed: int
    remember: Memo
    written: dict[str, Any] = field(default_factory=dict)
    made: dict[str, str] = field(default_factory=dict)  # feature -> group
    from_target: set[str] = field(default_factory=set)  # features made from the target
    carried: dict[str, Mask] = field(default_factory=dict)
    changes: list[Change] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)

    def __contains__(self, name: str) -> bool:
        return name in self.written or name in self.timeline.frame

    def column(self, name: str) -> pd.Series:
        if name in self.written:
            return pd.Series(self.written[name], name=name, copy=False)
        return self.timeline.frame[name]

    def numbers(self, name: str) -> Numbers:
        return np.asarray(self.column(name).to_numpy(dtype=float, na_value=np.nan))

    def frame(self, names: Iterable[str] | None = None) -> pd.DataFrame:
        names = [*self.timeline.frame, *self.written] if names is None else names
        return pd.DataFrame({name: self.column(name) for name in names}, index=self.timeline.frame.index)

    @property
    def groups(self) -> dict[str, str]:
        """Every feature so far, with its group."""
        listed = {name: group for group, names in self.predictors.items() for name in names if name in self}
        made = {name: group for name, group in self.made.items() if name not in listed}
        return {name: group for name, group in (listed | made).items() if name != self.target}

    def role(self, name: str) -> str:
        return self.target if name == TARGET else name

    def expand(self, names: Iterable[str]) -> list[str]:
        """Columns for the names of columns, of predictor groups and of the target."""
        columns = (self.role(column) for name in names for column in self.predictors.get(name, [name]))
        return list(dict.fromkeys(columns))

    def lack(self, name: str, *, text: bool = False) -> str | None:
        """Why a column cannot be used, if it cannot."""
        if name not in self:
            return f"The data has no column {name!r}."
        if not text and not pd.api.types.is_numeric_dtype(self.column(name)):
            return f"The column {name!r} does not hold numbers."
        return None

    def require(self, *keys: str) -> None:
        if absent := [key for key in keys if key not in self]:
            raise NotRunError(f"The data has no {absent[0]} column.")

    def present(self, names: Iterable[str], what: str, *, text: bool = False) -> list[str]:
        """Those of the named columns that can be used. The others are listed as skipped."""
        lacks = {name: self.lack(name, text=text) for name in self.expand(names)}
        if all(lacks.values()):
            many = len(lacks) > 2 and not any(name in self for name in lacks)
            reason = "The data has none of its columns." if many else " ".join(filter(None, lacks.values()))
            raise NotRunError(reason or "Its group has no columns.")
        absent = [name for name in self.expand(self.predictors) if name not in self]  # the pipeline lists these once
        self.skipped += [(f"{what}, for {name}", lack) for name, lack in lacks.items() if lack and name not in absent]
        return [name for name, lack in lacks.items() if not lack]

    def holds_target(self, name: str) -> bool:
        return name == self.target or name in self.from_target

    def guarded(self, name: str) -> bool:
        """Nothing fitted may read or write this column: a fit has seen later targets."""
        return self.past_targets and self.holds_target(name)

    def backward(self, name: str) -> bool:
        """Must each value of this column be made without later ones?"""
        return self.past_targets if self.holds_target(name) else self.past_predictors

    def missing_share(self, name: str) -> float:
        """Among the training rows, before any step."""
        measured = self.timeline.frame[name] if name in self.timeline.frame else self.column(name)
        return float(measured[self.training].isna().mean())

    def add(self, name: str, values: Any, group: str, sources: Iterable[str] = ()) -> None:
        """A new feature, made from the columns `sources`."""
        if name == self.target or name in self.groups:
            self.skipped.append((f"the feature {name}", "The model has a column of that name already."))
            return
        self.written[name], self.made[name] = values, group
        if any(map(self.holds_target, sources)):
            self.from_target.add(name)

    def change(self, name: str, values: Numbers, step: str) -> None:
        before = self.numbers(name)
        had, has = ~np.isnan(before), ~np.isnan(values)
        counts = [int(rows.sum()) for rows in (~had & has, had & has & (before != values), had & ~has)]
        self.changes.append(Change(step, name, *counts))
        if any(counts):
            self.written[name] = values

    def flags(self) -> pd.DataFrame:
        """For each column that a step changed: is this value filled, replaced or removed?"""
        measured, flags = self.timeline.frame, dict(self.carried)
        for name in self.written:
            if name in measured and name not in self.made:
                now = self.column(name)
                flags[name] = (now != measured[name]).fillna(True) & (now.notna() | measured[name].notna())
        return pd.DataFrame(flags, index=measured.index, dtype=bool)
