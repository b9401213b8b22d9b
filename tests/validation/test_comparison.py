from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.signal import lfilter
from statsmodels.stats.multitest import multipletests

from airproof.runtime.errors import InputError
from airproof.validation import compare_models, friedman, friedman_test
from airproof.validation.comparison import diebold_mariano, holm


def test_friedman_equals_rs(from_r):
    test = friedman_test(from_r.losses)
    assert (test.statistic, test.p) == pytest.approx((from_r.values["friedman"], from_r.values["friedman_p"]))
    assert test.kendall_w == pytest.approx(from_r.values["friedman"] / (6 * 3))
    assert test.critical_difference == pytest.approx(from_r.values["tukey"] / np.sqrt(2) * np.sqrt(4 * 5 / (6 * 6)))


def test_three_models_in_perfect_order_over_three_blocks():
    test = friedman_test(pd.DataFrame([[1, 2, 3]] * 3))
    assert (test.p, test.permutation_p, test.smallest_p) == pytest.approx((0.0498, 1 / 36, 1 / 36), abs=1e-4)


def test_the_exact_p_counts_every_permutation_with_ties():
    losses = pd.DataFrame([[1, 2, 3], [1, 1, 2], [2, 1, 3], [1, 3, 3], [1, 2, 4]])
    ranks = losses.rank(axis=1).to_numpy()
    spreads = [np.sum(np.sum(orders, axis=0) ** 2) for orders in product(*map(permutations, ranks))]
    assert friedman_test(losses).permutation_p == pytest.approx(np.mean(spreads >= np.sum(ranks.sum(axis=0) ** 2)))


def test_a_design_too_large_to_count_is_sampled_and_says_so(from_r, monkeypatch):
    exact = friedman_test(from_r.losses)
    monkeypatch.setattr(friedman, "LARGEST_EXACT_STEP", 1)
    sampled = friedman_test(from_r.losses)
    assert sampled.permutation_p == pytest.approx(exact.permutation_p, abs=0.01)
    assert "friedman_exact" not in set(sampled.to_frame()["test"])


def test_incomplete_and_repeated_blocks_are_refused(from_r):
    with pytest.raises(InputError, match="lacks a loss"):
        friedman_test(from_r.losses.mask(from_r.losses > 1))
    with pytest.raises(InputError, match="twice"):
        friedman_test(pd.concat([from_r.losses] * 2))


def test_the_paired_test_is_statsmodels_t_test_on_the_slow_part_of_the_series():
    differences = 0.2 + lfilter([1], [1, -0.6], np.random.default_rng(0).normal(size=400))
    cosines = np.cos(np.pi * np.outer(np.arange(400) + 0.5, np.arange(22)) / 400)
    cosines /= np.linalg.norm(cosines, axis=0)
    fit = sm.OLS(cosines.T @ differences, cosines.sum(axis=0)).fit()
    assert diebold_mariano(differences) == pytest.approx((fit.tvalues[0], fit.pvalues[0]))


def test_the_paired_test_keeps_its_level_under_autocorrelation():
    series = lfilter([1], [1, -0.7], np.random.default_rng(1).normal(size=(1000, 365)))
    assert 0.03 <= np.mean([diebold_mariano(one)[1] <= 0.05 for one in series]) <= 0.08


def test_holm_equals_statsmodels():
    p = np.array([0.01, 0.04, 0.03, 0.005, 0.7])
    assert holm(p) == pytest.approx(multipletests(p, method="holm")[1])


def test_a_planted_difference_is_found_with_its_size():
    random = np.random.default_rng(2)
    observed = random.gamma(4, 5, 2000)
    predicted = {name: observed + random.normal(0, spread, 2000) for name, spread in {"good": 2, "bad": 5}.items()}
    comparison = compare_models(observed, predicted)
    (pair,) = comparison.pairs.itertuples()
    assert pair.low < -3 < pair.high < 0
    assert pair.p < 1e-6
    assert comparison.friedman.mean_ranks == {"good": 1, "bad": 2}
