import numpy as np
import pytest
from scipy.signal import lfilter

from airproof.runtime.errors import NotRunError
from airproof.validation import calibration_curves
from airproof.validation.calibration import fit_spline

AT = [10, 15, 20, 25, 30]


def along(spline, column, x):
    return np.interp(x, spline.curve["x"], spline.curve[column])


@pytest.mark.parametrize(
    ("name", "direction"), [("forward", "predicted_on_observed"), ("reverse", "observed_on_predicted")]
)
def test_the_curve_equals_mgcvs_gam(from_r, name, direction):
    spline = calibration_curves(from_r.rows["observed"], from_r.rows["predicted"]).splines[direction]
    assert along(spline, "fit", AT) == pytest.approx([from_r.values[f"{name}_{x}"] for x in AT], abs=0.01)
    assert spline.edf == pytest.approx(from_r.values[f"{name}_edf"], abs=0.01)


def test_on_independent_rows_the_band_is_near_mgcvs_own(from_r):
    spline = calibration_curves(from_r.rows["observed"], from_r.rows["predicted"]).splines["predicted_on_observed"]
    own = np.array([2 * 1.96 * from_r.values[f"forward_se_{x}"] for x in AT])
    assert np.mean((along(spline, "high", AT) - along(spline, "low", AT)) / own) == pytest.approx(1, abs=0.2)
    assert spline.nonlinearity_p < 0.01


def test_band_and_test_keep_their_level_on_autocorrelated_rows():
    random, covered, rejected = np.random.default_rng(3), [], []
    for _ in range(300):
        x, noise = lfilter([1], [1, -0.8], random.normal(size=(2, 1000)))
        spline = fit_spline(x, x + noise, np.arange(1000))
        covered.append(spline.curve.eval("low <= x <= high").mean())
        rejected.append(spline.nonlinearity_p <= 0.05)
    assert 0.90 <= np.mean(covered) <= 0.99
    assert np.mean(rejected) <= 0.1


def test_the_stretch_near_identity_ends_where_a_model_saturates():
    random = np.random.default_rng(4)
    observed = random.uniform(0, 100, 5000)
    spline = fit_spline(observed, np.minimum(observed, 60) + random.normal(size=5000), np.arange(5000))
    assert (spline.near_low, spline.near_high) == pytest.approx((0, 60 / 0.9), abs=1.5)


def test_a_sample_for_mgcv_gives_the_curve_of_all_rows(monkeypatch):
    random = np.random.default_rng(5)
    x = random.gamma(4, 5, 40_000)
    rows = x, 40 * np.tanh(x / 40) + random.normal(0, 3, len(x)), np.arange(len(x))
    whole = fit_spline(*rows)
    monkeypatch.setattr("airproof.validation.calibration.MOST_ROWS_FOR_MGCV", 4000)
    assert fit_spline(*rows).curve["fit"].between(whole.curve["low"], whole.curve["high"]).all()


def test_too_few_rows_are_not_calibrated():
    with pytest.raises(NotRunError, match="at least 30 rows"):
        calibration_curves(np.arange(10), np.arange(10) ** 2)
