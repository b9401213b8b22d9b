"""Rankings of features, and how far they agree between methods and between folds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import pandas as pd

from airproof.runtime.errors import NotRunError


def ranked(table: pd.DataFrame, by: str = "importance") -> pd.DataFrame:
    """The largest first, with a `rank`. Ties all take the worse rank, so an unused feature is never "top"."""
    table = table.sort_values(by, ascending=False, kind="stable", ignore_index=True)
    return table.assign(rank=table[by].rank(ascending=False, method="max").astype(int))


@dataclass(frozen=True)
class Agreement:
    """`ranks` is features x rankings; 1 is the most important, and ties share their mean rank."""

    ranks: pd.DataFrame
    threshold: float

    def to_frame(self) -> pd.DataFrame:
        """Each feature's rank in each ranking, their mean, and the combined rank by that mean."""
        table = self.ranks.assign(mean_rank=self.ranks.mean(axis=1))
        table = ranked(table.assign(order=-table["mean_rank"]).reset_index(names="feature"), by="order")
        return table.drop(columns="order")

    def pairs(self) -> pd.DataFrame:
        """Spearman's rho between each two rankings. One under the threshold, or undefined, is flagged."""
        rho = self.ranks.corr()
        rows = [(first, second, rho.loc[first, second]) for first, second in combinations(self.ranks, 2)]
        pairs = pd.DataFrame(rows, columns=["first", "second", "rho"])
        return pairs.assign(flagged=~(pairs["rho"] >= self.threshold))


def by_feature(table: pd.DataFrame) -> pd.Series:
    return table.set_index("feature")["importance"]


def consensus(importances: Mapping[str, pd.Series], *, threshold: float = 0.7) -> Agreement:
    """Compare named rankings, each a series of importance by feature. An absent feature counts as zero."""
    table = pd.concat(importances, axis=1, sort=False).fillna(0) if importances else pd.DataFrame()
    if table.shape[1] < 2 or len(table) < 3:
        raise NotRunError("Comparing rankings needs two of them, and three features.")
    return Agreement(table.rank(ascending=False), threshold)


def stability(importances: Sequence[pd.Series], *, threshold: float = 0.7) -> Agreement:
    """Compare the rankings of several folds, which are named `fold_1`, `fold_2` and so on."""
    named = {f"fold_{number}": fold for number, fold in enumerate(importances, start=1)}
    return consensus(named, threshold=threshold)
