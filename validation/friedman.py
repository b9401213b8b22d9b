"""Friedman's test: do the models rank differently across blocks?"""

from dataclasses import dataclass
from itertools import permutations
from math import factorial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from airproof.runtime.errors import InputError, NotRunError
from airproof.validation.bootstrap import Floats

LARGEST_EXACT_STEP = 1_500_000
RANDOM_PERMUTATIONS = 20_000


@dataclass(frozen=True)
class Friedman:
    statistic: float
    p: float  # from the chi-square approximation
    permutation_p: float
    exact: bool  # whether all permutations were counted, or a sample of them
    smallest_p: float  # what a perfect order in every block would give
    kendall_w: float
    blocks: int
    mean_ranks: dict[str, float]  # 1 is best
    critical_difference: float  # Nemenyi's, at 5%

    def nemenyi_p(self, first: str, second: str) -> float:
        from scipy.stats import studentized_range

        models = len(self.mean_ranks)
        distance = abs(self.mean_ranks[first] - self.mean_ranks[second]) / _rank_error(models, self.blocks)
        return float(studentized_range.sf(distance, models, np.inf))

    def to_frame(self) -> pd.DataFrame:
        tests = [
            ("friedman", self.statistic, self.p),
            ("friedman_exact" if self.exact else "friedman_permutation", self.statistic, self.permutation_p),
            ("friedman_smallest_p", np.nan, self.smallest_p),
            ("kendall_w", self.kendall_w, np.nan),
            ("nemenyi_critical_difference", self.critical_difference, np.nan),
        ]
        return pd.DataFrame(tests, columns=["test", "statistic", "p"]).assign(n=self.blocks)


def friedman_test(losses: pd.DataFrame, *, seed: int = 0) -> Friedman:
    """Test a table of losses with a row for each block (such as a fold) and a column for each model."""
    import pingouin
    from scipy.stats import studentized_range

    _check(losses)
    blocks, models = losses.shape
    ranks = losses.rank(axis=1)
    long = pd.DataFrame(ranks.to_numpy()).melt(var_name="model", ignore_index=False).reset_index()
    test = pingouin.friedman(long, dv="value", within="model", subject="index").iloc[0]
    exact_p = _exact_p(ranks.to_numpy())
    return Friedman(
        statistic=float(test["Q"]),
        p=float(test["p_unc"]),
        permutation_p=_sampled_p(ranks.to_numpy(), seed) if exact_p is None else exact_p,
        exact=exact_p is not None,
        smallest_p=float(1 / factorial(models)) ** (blocks - 1),
        kendall_w=float(test["W"]),
        blocks=blocks,
        mean_ranks=ranks.mean().to_dict(),
        critical_difference=float(studentized_range.ppf(0.95, models, np.inf)) * _rank_error(models, blocks),
    )


def _check(losses: pd.DataFrame) -> None:
    # pingouin would average repeated cells and drop incomplete blocks without a word.
    if losses.columns.has_duplicates or losses.index.has_duplicates:
        raise InputError("A model or a block appears twice in the table of losses. Give each its own name.")
    if len(incomplete := losses.index[losses.isna().any(axis=1)]):
        raise InputError(f"Block {incomplete[0]!r} lacks a loss for some model. Fill it or drop the block.")
    if min(losses.shape) < 2:
        raise NotRunError("Friedman's test needs at least two models and two blocks.")
    if (losses.nunique(axis=1) == 1).all():
        raise NotRunError("The models tie in every block, so there is nothing to rank.")


def _rank_error(models: int, blocks: int) -> float:
    return float(np.sqrt(models * (models + 1) / (12 * blocks)))


def _exact_p(ranks: Floats) -> float | None:
    """The distribution of the sorted rank sums, built block by block. None where it grows too large."""
    doubled = np.rint(2 * ranks).astype(np.int64)  # tied ranks end in a half
    models, base = doubled.shape[1], int(doubled.max(axis=1).sum()) + 1
    if models > 8 or base**models > 2**62:
        return None
    sums = np.sort(doubled[:1])
    chances: NDArray[Any] = np.ones(1)
    for block in doubled[1:]:
        orders = np.array(list(set(permutations(block))))
        if len(sums) * len(orders) > LARGEST_EXACT_STEP:
            return None
        reached = np.sort((sums[:, None] + orders).reshape(-1, models))
        _, first, state = np.unique(reached @ base ** np.arange(models), return_index=True, return_inverse=True)
        sums, chances = reached[first], np.bincount(state, np.repeat(chances / len(orders), len(orders)))
    return min(1.0, float(chances[(sums**2).sum(axis=1) >= (doubled.sum(axis=0) ** 2).sum()].sum()))


def _sampled_p(ranks: Floats, seed: int) -> float:
    random = np.random.default_rng(seed)
    sums = sum(random.permuted(np.tile(block, (RANDOM_PERMUTATIONS, 1)), axis=1) for block in ranks)
    as_extreme = np.sum(np.square(sums).sum(axis=1) >= (ranks.sum(axis=0) ** 2).sum())
    return float((1 + as_extreme) / (1 + RANDOM_PERMUTATIONS))
