import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from sklearn import metrics as reference

from airproof.models.least_squares import LeastSquares
from airproof.runtime.errors import InputError
from airproof.validation import compute_scores
from airproof.validation.bootstrap import estimate, time_blocks


def pooled(*arrays, **options):
    return compute_scores(*arrays, **options).loc["all", "value"]


def site_days(sites=8, years=3):
    days = pd.date_range("2018-01-01", f"{2017 + years}-12-31")
    return pd.MultiIndex.from_product([[f"s{k}" for k in range(sites)], days], names=["site", "time"]).to_frame(
        index=False
    )


def test_scores_equal_scikit_learns_and_rs(from_r):
    observed, predicted = from_r.rows["observed"], from_r.rows["predicted"]
    expected = {
        "r2": reference.r2_score(observed, predicted),
        "rmse": reference.root_mean_squared_error(observed, predicted),
        "mae": reference.mean_absolute_error(observed, predicted),
        "mape": 100 * reference.mean_absolute_percentage_error(observed, predicted),
        "bias": (predicted - observed).mean(),
        **{name: from_r.values[name] for name in ("slope", "intercept", "r2_regression")},
    }
    assert pooled(observed, predicted)[list(expected)].to_dict() == pytest.approx(expected, rel=1e-10)


def test_linear_regression_equals_rs_lm(from_r):
    X = from_r.rows[["predicted", "wind"]].assign(constant=2019.0)
    fitted = LeastSquares().fit(X, from_r.rows["observed"])
    expected = [from_r.values[f"lm_{name}"] for name in ("intercept", "predicted", "wind")]
    assert [fitted.intercept_, *fitted.coef_] == pytest.approx([*expected, 0])


def test_only_the_regression_r2_forgives_a_wrong_line():
    observed = np.arange(1.0, 50)
    scores = pooled(observed, 2 * observed + 10)
    assert scores[["r2_regression", "slope", "intercept"]].tolist() == pytest.approx([1, 2, 10])
    assert scores["r2"] < 0


def test_mape_counts_only_the_rows_where_it_is_defined():
    mape = compute_scores([0, 0, 10, 20], [1, 1, 11, 26]).loc[("all", "mape")]
    assert (mape["value"], mape["n"]) == (pytest.approx(20), 2)


def test_a_large_offset_costs_no_precision():
    random = np.random.default_rng(0)
    observed = random.normal(size=500)
    predicted = observed + random.normal(size=500)
    assert pooled(observed + 1e8, predicted + 1e8)["r2"] == pytest.approx(pooled(observed, predicted)["r2"], abs=1e-7)


def test_change_between_years_is_no_spatial_skill():
    rows = site_days()
    by_year = 10.1 * (rows["time"].dt.year - 2017)
    observed = by_year + rows["site"].str[1].astype(int) + np.random.default_rng(0).normal(size=len(rows))
    assert pooled(observed, by_year, **rows)["spatial_r2"] == 0


def test_spatial_and_temporal_r2_equal_their_definitions():
    random = np.random.default_rng(1)
    rows = site_days().sample(frac=1 / 6, random_state=1)
    level, weather = rows["site"].str[1].astype(int), random.normal(0, 4, len(rows))
    frame = rows.assign(o=20 + level + weather, p=18 + level**1.3 / 2 + 0.7 * weather + random.normal(0, 3, len(rows)))
    site_years = frame.groupby([frame["time"].dt.year, "site"])[["o", "p"]]
    by_year = site_years.mean().groupby("time")
    anomalies = frame[["o", "p"]] - site_years.transform("mean")
    yearly = by_year.apply(lambda means: means["o"].corr(means["p"]) ** 2)

    scores = compute_scores(frame["o"], frame["p"], **rows)["value"]

    assert scores["all", "spatial_r2"] == pytest.approx(yearly.mean())
    assert scores["year=2019", "spatial_r2"] == pytest.approx(yearly[2019])
    assert scores["all", "spatial_r2_sse"] == pytest.approx(
        by_year.apply(lambda m: reference.r2_score(m.o, m.p)).mean()
    )
    assert scores["all", "temporal_r2"] == pytest.approx(anomalies["o"].corr(anomalies["p"]) ** 2)
    assert scores["all", "temporal_r2_sse"] == pytest.approx(reference.r2_score(anomalies["o"], anomalies["p"]))


def test_two_sites_have_no_spatial_r2():
    rows = site_days(sites=2, years=1)
    scores = pooled(np.arange(len(rows)), np.arange(len(rows)) + 1, **rows)
    assert "temporal_r2" in scores
    assert "spatial_r2" not in scores


def test_subsets_hold_the_right_rows():
    rows = site_days(sites=2, years=2)
    observed = np.resize([10, 15, 40, 41], len(rows))
    counts = compute_scores(observed, observed + 1, **rows, bands=[15, 40]).xs("rmse", level="metric")["n"]
    expected = {
        "site=s1": 730,
        "year=2019": 730,
        "season=DJF": 360,
        "band=<15": 365,
        "band=15–40": 730,
        "band=>40": 365,
    }
    assert counts[list(expected)].to_dict() == expected


def test_intervals_cover_the_truth_when_errors_are_autocorrelated():
    errors = lfilter([1], [1, -0.7], np.random.default_rng(2).normal(size=(400, 730)))
    blocks = time_blocks(np.arange(730))
    sums = np.stack([[np.bincount(blocks, series), np.bincount(blocks)] for series in errors]).transpose(2, 0, 1)
    _, low, high = estimate(sums, lambda total: total[..., 0] / total[..., 1], seed=0)
    assert 0.90 <= np.mean((low < 0) & (high > 0)) <= 0.98


@pytest.mark.parametrize(
    ("observed", "predicted", "message"),
    [([1, 2, 3], [1, 2], "differ in length"), ([5, 5, 5], [1, 2, 3], "constant"), ([1, 2, 3], [1, np.inf, 3], "inf")],
)
def test_bad_arrays_are_refused(observed, predicted, message):
    with pytest.raises(InputError, match=message):
        compute_scores(observed, predicted)
