"""Which model is better: Friedman's test across blocks, and paired tests on the held-out errors."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.fft import dct
from scipy.special import stdtr

from airproof.models.features.fold import Rows
from airproof.runtime.errors import NotRunError
from airproof.validation.bootstrap import Floats, time_blocks
from airproof.validation.friedman import Friedman, friedman_test
from airproof.validation.held_out import FOLD, HeldOut
from airproof.validation.scores import paired_difference

COLUMNS = ["target", "protocol", "scheme", "test", "statistic", "p"]
DETAILS = ["first", "second", "p_unadjusted", "difference", "low", "high", "n"]
FEWEST_FOLDS_AS_BLOCKS = 3
TIME_BLOCKS = 10
FEWEST_TIMES = 10


@dataclass(frozen=True)
class Comparison:
    key: dict[str, str]
    friedman: Friedman | None
    blocks_are_folds: bool
    pairs: pd.DataFrame  # Diebold-Mariano, Holm-adjusted; `difference` is RMSE of first minus second
    why_no_friedman: str = ""

    def to_frame(self) -> pd.DataFrame:
        parts = [self.pairs.assign(test="diebold_mariano")]
        if test := self.friedman:
            nemenyi = [
                ("nemenyi", a, b, test.mean_ranks[a] - test.mean_ranks[b], test.nemenyi_p(a, b), test.blocks)
                for a, b in combinations(test.mean_ranks, 2)
            ]
            names = ["test", "first", "second", "statistic", "p", "n"]
            parts = [test.to_frame(), pd.DataFrame(nemenyi, columns=names), *parts]
        return pd.concat(parts, ignore_index=True).assign(**self.key).reindex(columns=COLUMNS + DETAILS)


def compare(held_out: HeldOut, *, ranked: list[str] | None = None, seed: int = 0) -> Comparison:
    """Baselines join the paired tests only: in the ranking they would make any set of models look different."""
    by_fold = held_out.rows[FOLD].nunique() >= FEWEST_FOLDS_AS_BLOCKS
    pairs = _paired_tests(held_out, seed)
    try:
        test = friedman_test(_losses(held_out, ranked or held_out.models, by_fold), seed=seed)
    except NotRunError as reason:
        return Comparison(held_out.key, None, by_fold, pairs, str(reason))
    return Comparison(held_out.key, test, by_fold, pairs)


def diebold_mariano(differences: Floats) -> tuple[float, float]:
    """The statistic and two-sided p for a series of loss differences in time order.

    The HAC variance is the equal-weighted cosine estimator of Lazarus, Lewis, Stock and Watson (2018): the mean
    square of the 0.4 T^(2/3) slowest cosine components, which are also the degrees of freedom of Student's t.
    """
    components = max(3, int(0.4 * len(differences) ** (2 / 3)))
    total, *slowest = dct(differences, norm="ortho")[: components + 1]
    if (variance := np.mean(np.square(slowest))) == 0:
        return (0.0, 1.0) if total == 0 else (float(np.sign(total) * np.inf), 0.0)
    statistic = total / np.sqrt(variance)
    return float(statistic), float(2 * stdtr(components, -abs(statistic)))


def holm(p: Floats) -> Floats:
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    return adjusted


def _losses(held_out: HeldOut, models: list[str], by_fold: bool) -> pd.DataFrame:
    """Blocks x models: the mean squared error on the rows that every model predicts."""
    squared = held_out.predicted[models].sub(held_out.observed, axis=0) ** 2
    shared = squared.notna().all(axis=1).to_numpy()
    if not shared.any():
        raise NotRunError("No row has a prediction from every model.")
    blocks = held_out.rows[FOLD][shared] if by_fold else time_blocks(held_out.moments[shared], TIME_BLOCKS)
    return squared[shared].groupby(blocks, observed=True).mean()


def _paired_tests(held_out: HeldOut, seed: int) -> pd.DataFrame:
    observed, moments = held_out.observed, held_out.moments
    tests = []
    for names in combinations(held_out.predicted, 2):
        if set(names) <= set(held_out.baselines):
            continue
        first, second = (held_out.predicted[name].to_numpy(float) for name in names)
        differences = _mean_by_time((first - observed) ** 2 - (second - observed) ** 2, moments)
        if len(differences) >= FEWEST_TIMES:
            change = paired_difference(observed, first, second, moments, metric="rmse", seed=seed)
            tests.append((*names, *diebold_mariano(differences), *change, len(differences)))
    pairs = pd.DataFrame(tests, columns=[*DETAILS[:2], "statistic", *DETAILS[2:]])
    return pairs.assign(p=holm(pairs["p_unadjusted"].to_numpy(float)))


def _mean_by_time(values: Floats, moments: Rows) -> Floats:
    known = ~np.isnan(values)
    counts = np.bincount(moments[known])
    return np.bincount(moments[known], values[known])[counts > 0] / counts[counts > 0]
