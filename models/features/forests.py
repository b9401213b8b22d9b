"""Random-forest imputation: one forest for each column, or MissForest's rounds of them."""

from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from airproof.models.features.sheet import Sheet
from airproof.models.features.step import Filler, Names
from airproof.models.features.timeline import Mask, Numbers
from airproof.runtime.errors import NotRunError


class ForestFill(Filler):
    """Predicts each column's gaps from the other `columns` and from `using` (by default, all features).

    Each forest has `trees` trees and learns from at most `max_rows` training rows.
    """

    kind: Literal["forest"] = "forest"
    title: ClassVar[str] = "random forest"
    using: Names | None = None
    trees: PositiveInt = 100
    max_rows: PositiveInt = 10_000
    min_leaf: PositiveInt = 5
    needs: ClassVar[tuple[str, ...]] = ()
    learns: ClassVar[bool] = True

    def describe(self) -> str:
        return f"random-forest imputation of {self.subject()}"

    def apply(self, sheet: Sheet) -> None:
        names = self.chosen(sheet)
        helpers = sheet.expand([*self.columns, *(sheet.groups if self.using is None else self.using)])
        helpers = [name for name in helpers if name in sheet]
        if len(helpers) < 2:
            raise NotRunError("The data has no other column to predict it from.")
        absent = [name for name in sheet.expand(self.using or ()) if name not in sheet]
        sheet.skipped += [(f"{self.describe()}, from {name}", str(sheet.lack(name))) for name in absent]
        helpers = [name for name in helpers if not sheet.guarded(name)]
        if not names or len(helpers) < 2:
            return
        parts = [self._encoded(sheet, name) for name in helpers]
        owner = np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])
        wanted = tuple(helpers.index(name) for name in names)
        table = sheet.remember(self._impute, np.hstack(parts), owner, wanted, sheet.training, sheet.seed)
        for name, index in zip(names, wanted, strict=True):
            values, estimate = sheet.numbers(name), table[:, owner == index].T
            estimate = self.degrees(*estimate) if name in self.directions else estimate[0]
            sheet.change(name, np.where(np.isnan(values), estimate, values), self.describe())

    def _encoded(self, sheet: Sheet, name: str) -> Numbers:
        if sheet.lack(name):
            column = sheet.column(name)
            known = pd.Index(column[sheet.training].dropna().unique()).sort_values()
            return np.asarray(known.get_indexer(column), dtype=float)[:, None]
        values = sheet.numbers(name)
        return np.column_stack(self.components(values) if name in self.directions else [values])

    def _impute(self, table: Numbers, owner: Any, wanted: tuple[int, ...], training: Mask, seed: int) -> Numbers:
        filled, start = table.copy(), _mean_filled(table, training)
        for index in wanted:
            self._refill(filled, start, np.isnan(table), owner == index, training, seed)
        return filled

    def _refill(self, out: Numbers, table: Numbers, gaps: Mask, own: Mask, training: Mask, seed: int) -> None:
        """Write to `out` the forest's values for the gaps of the columns `own`."""
        from airproof.models.forest import Forest

        missing = gaps[:, own].any(axis=1)
        known = table[training & ~missing]
        if not missing.any() or not len(known):
            return
        # Ordered by content, so that neither the sample nor the trees depend on the order of the rows.
        order = np.argsort(pd.util.hash_pandas_object(pd.DataFrame(known), index=False).to_numpy())
        known = known[order[: self.max_rows]]
        forest = Forest(self.trees, max_features=1 / 3, min_samples_leaf=self.min_leaf, random_state=seed)
        for column in np.flatnonzero(own):
            out[missing, column] = forest.fit(known[:, ~own], known[:, column]).predict(table[missing][:, ~own])


class MissForest(ForestFill):
    """Stekhoven and Bühlmann (2012): each round refits on the latest estimates, fullest column first.

    It stops after `rounds`, or keeps the round before the one in which the training rows' change grows.
    """

    kind: Literal["missforest"] = "missforest"  # type: ignore[assignment]
    title: ClassVar[str] = "MissForest"
    rounds: PositiveInt = 5

    def describe(self) -> str:
        return f"MissForest imputation of {self.subject()}"

    def _impute(self, table: Numbers, owner: Any, wanted: tuple[int, ...], training: Mask, seed: int) -> Numbers:
        gaps, filled, last = np.isnan(table), _mean_filled(table, training), np.inf
        spread = filled[training].std(axis=0)
        order = sorted(wanted, key=lambda index: gaps[training][:, owner == index].mean())
        incomplete = sum(gaps[:, owner == index].any() for index in wanted)
        for _ in range(self.rounds if incomplete > 1 else 1):
            previous = filled.copy()
            for index in order:
                self._refill(filled, filled, gaps, owner == index, training, seed)
            change = (((filled - previous)[training] / np.where(spread > 0, spread, 1)) ** 2).sum()
            if change >= last:
                filled = previous
                break
            last = change
        return np.where(gaps[training].all(axis=0), table, filled)


def _mean_filled(table: Numbers, training: Mask) -> Numbers:
    means = pd.DataFrame(np.sort(table[training], axis=0)).mean().fillna(0).to_numpy()
    return np.where(np.isnan(table), means, table)
