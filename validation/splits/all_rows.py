"""The fit that analyses explain and map. It is scored nowhere, so a study file cannot name it."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
import pandas as pd

from airproof.models.features.fold import Fold
from airproof.validation.splits.base import Scheme


class AllRows(Scheme):
    """One fold that trains on every row, and is tuned and stacked as it would be `within` another scheme."""

    kind: Literal["all_rows"] = "all_rows"
    within: Scheme

    def describe(self) -> str:
        return "all the rows"

    def inner(self, folds: int) -> Scheme:
        return self.within.inner(folds)

    def divide(self, rows: pd.DataFrame, random: np.random.Generator) -> Iterator[Fold]:
        yield Fold("all", np.arange(len(rows)), np.arange(len(rows)))
