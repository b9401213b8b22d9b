from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from airproof.validation import compute_scores

REFERENCE = Path(__file__).with_name("reference")


@pytest.mark.parametrize("model", ["good", "poor", "patchy"])
def test_the_statistics_equal_openairs(model):
    pairs = pd.read_csv(REFERENCE / "pairs.csv")
    expected = pd.read_csv(REFERENCE / "openair.csv", comment="#", index_col="model").loc[model]
    expected = expected.rename({"MB": "bias", "MGE": "mae"}).rename(str.lower)
    ours = compute_scores(pairs["obs"], pairs[model]).loc["all", "value"]
    np.testing.assert_allclose(ours[expected.index], expected, rtol=1e-12)


def test_fac2_does_not_count_zero_over_zero():
    scores = compute_scores([0, 0, 1, 2], [0, 1, 1, 2]).loc["all"]
    assert scores.loc["fac2", ["value", "n"]].tolist() == [2 / 3, 3]


def test_a_constant_prediction_has_no_correlation_and_no_efficiency():
    scores = compute_scores([1, 2, 6], [3, 3, 3]).loc["all", "value"]
    assert "r" not in scores
    assert scores["coe"] == pytest.approx(0)
