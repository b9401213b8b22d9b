import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from airproof import validation
from airproof.runtime.errors import NotRunError
from airproof.validation.checks import autocorrelation
from airproof.validation.checks.fairmode import UNCERTAINTIES

PM10 = {"pollutant": "PM10", "unit": "µg/m³"}


def times(count, step="D"):
    return pd.date_range("2021-01-01", periods=count, freq=step)


def uncertainty(observed, relative, reference, alpha, n_proportional=1, n_other=1):
    return relative * np.sqrt((1 - alpha**2) * observed**2 / n_proportional + alpha**2 * reference**2 / n_other)


@pytest.fixture
def random():
    return np.random.default_rng(3)


def test_taylors_statistics_close_their_triangle(random):
    observed = random.gamma(3, 7, 200)
    predicted = 0.6 * observed + random.normal(9, 4, 200)
    found = validation.taylor_statistics(observed, {"a": predicted, "flat": np.full(200, 0.1)})
    r, ratio, centred, _ = found.loc["a"]
    assert r == pytest.approx(pd.Series(observed).corr(pd.Series(predicted)))
    assert centred**2 == pytest.approx(1 + ratio**2 - 2 * ratio * r)
    assert found.loc["flat", ["sd_ratio", "centred_rmse"]].tolist() == pytest.approx([0, 1])


def test_conditional_quantiles_find_a_planted_spread_despite_a_wild_prediction(random):
    predicted = random.uniform(10, 50, 30_000)
    observed = 2 * predicted + random.normal(0, 10, len(predicted))
    predicted[0] = 1e6
    bins = validation.conditional_quantiles(observed, predicted)
    np.testing.assert_allclose(bins["median"], 2 * bins["predicted"], atol=1.5)
    assert (bins["q90"] - bins["q10"]).mean() == pytest.approx(2 * 12.816, rel=0.02)


def test_fairmodes_reference_values():
    assert UNCERTAINTIES["pm25"].of(10) == pytest.approx(5.474486)
    sites = pd.DataFrame({"mqi": [0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.92, 0.95, 0.98, 1.4]})
    assert validation.fairmode_objective(sites).iloc[0].tolist() == [10, 9, pytest.approx(0.98), True]


@pytest.mark.parametrize(
    ("pollutant", "step", "count", "constants"),
    [
        ("PM10", "D", 365, (0.28, 50, 0.25, 20, 1.5)),
        ("PM₂.₅", "D", 365, (0.36, 25, 0.5, 20, 1.5)),
        ("no2", "h", 8760, (0.24, 200, 0.2, 5.2, 5.5)),
    ],
)
def test_the_mqi_follows_its_definition(random, pollutant, step, count, constants):
    observed = random.gamma(3, 7, count)
    error = random.normal(3, 8, count)
    arguments = {"time": times(count, step), "pollutant": pollutant, "unit": "ug/m3"}
    site = validation.fairmode_mqi(observed, observed + error, **arguments).iloc[0]
    scale = 2 * np.sqrt(np.mean(uncertainty(observed, *constants[:3]) ** 2))
    assert site["mqi"] == pytest.approx(np.sqrt(np.mean(error**2)) / scale)
    assert [site["x"], site["y"]] == pytest.approx([-error.std() / scale, error.mean() / scale])
    assert validation.fairmode_mqi(observed, 2 * observed, **arguments)["x"].item() > 0  # a wrong spread
    yearly = validation.fairmode_mqi(observed, observed + error, yearly=True, **arguments)
    assert yearly["mqi"].item() == pytest.approx(abs(error.mean()) / (2 * uncertainty(observed.mean(), *constants)))


def test_ozone_is_judged_on_its_daily_eight_hour_maxima(random):
    hours = pd.DataFrame(random.gamma(6, 10, (24 * 30, 2)), times(24 * 30, "h"))
    hours[random.random(len(hours)) < 0.1] = np.nan
    running = hours.rolling(8, min_periods=6).mean().resample("D")
    days = running.max().where(running.count() >= 18).dropna()
    expected = np.sqrt(np.mean((days[1] - days[0]) ** 2) / np.mean(uncertainty(days[0], 0.18, 120, 0.79) ** 2)) / 2
    found = validation.fairmode_mqi(hours[0], hours[1], time=hours.index, pollutant="O3", unit="µg/m³")
    assert found[["mqi", "n"]].iloc[0].tolist() == pytest.approx([expected, len(days)])


def test_a_site_under_75_percent_is_left_out(random):
    time, site = np.concatenate([times(100)[:n] for n in (100, 75, 74)]), np.repeat(list("abc"), [100, 75, 74])
    observed, predicted = random.gamma(3, 7, (2, len(time)))
    assert validation.fairmode_mqi(observed, predicted, time=time, site=site, **PM10)["site"].tolist() == ["a", "b"]


def test_yearly_means_get_the_yearly_mqi_only():
    arguments = {"time": times(3, "YS"), **PM10}
    found = validation.fairmode_mqi([20, 21, 22], [25, 21, 22], yearly=True, **arguments)
    assert found["mqi"].tolist() == pytest.approx([5 / (2 * uncertainty(20, 0.28, 50, 0.25, 20, 1.5)), 0, 0])
    with pytest.raises(NotRunError, match="365 days apart"):
        validation.fairmode_mqi([20, 21, 22], [25, 21, 22], **arguments)


@pytest.mark.parametrize(
    ("pollutant", "unit", "step", "reason"),
    [
        ("NOx", "µg/m³", "h", "only"),
        ("NO2", "ppb", "h", "in ppb"),
        ("PM10", "", "D", "no unit"),
        ("NO2", "µg/m³", "D", "hourly"),
        ("O3", "µg/m³", "D", "hourly"),
        ("PM10", "µg/m³", "MS", "days apart"),
        ("PM10", "µg/m³", "3D", "75%"),
    ],
)
def test_the_mqi_is_not_run_where_it_is_not_defined(random, pollutant, unit, step, reason):
    with pytest.raises(NotRunError, match=reason):
        validation.fairmode_mqi(*random.gamma(3, 7, (2, 50)), time=times(50, step), pollutant=pollutant, unit=unit)


def test_exceedances_count_days_with_enough_hours():
    # A hit, a miss, a false alarm, one at the limit itself, and hits with 18 and with 17 hours.
    observed, predicted = np.repeat([[60.0, 60, 10, 50, 60, 60], [60, 10, 60, 50, 60, 60]], 24, axis=1)
    observed[96:102] = observed[120:127] = np.nan
    found = validation.exceedances(observed, predicted, time=times(144, "h"), **PM10)
    counts = found[["days", "hits", "misses", "false_alarms", "correct_negatives"]]
    assert counts.loc["EU until 2030"].tolist() == [5, 2, 1, 1, 1]
    assert counts.loc["WHO 2021"].tolist() == [5, 3, 1, 1, 0]
    assert found.loc["WHO 2021", ["hit_rate", "false_alarm_ratio"]].tolist() == [0.75, 0.25]


def test_autocorrelation_in_time_keeps_to_the_calendar_and_the_site(random, monkeypatch):
    rows = pd.MultiIndex.from_product([list("abcd"), times(3000, "h")], names=["site", "time"]).to_frame(index=False)
    rows["error"] = (
        lfilter([1], [1, -0.7], random.normal(size=(4, 3000))) + [[0], [9], [-9], [30]] * np.ones(1)
    ).ravel()
    rows = rows.assign(observed=random.gamma(3, 7, len(rows))).sample(frac=0.6, random_state=0)
    arguments = (rows["observed"], rows["observed"] + rows["error"])
    found = validation.temporal_autocorrelation(*arguments, time=rows["time"], site=rows["site"])
    np.testing.assert_allclose(found["r"][:4], 0.7 ** np.arange(1, 5), atol=0.04)
    pairs = rows.merge(rows.assign(time=rows["time"] + pd.Timedelta(hours=48)), on=["site", "time"])
    assert found.loc[48, "pairs"] == len(pairs)
    monkeypatch.setattr(autocorrelation, "ROWS_AT_ONCE", 333)
    in_pieces = validation.temporal_autocorrelation(*arguments, time=rows["time"], site=rows["site"])
    pd.testing.assert_frame_equal(found, in_pieces)


def test_a_constant_error_has_no_autocorrelation(random):
    observed = random.gamma(3, 7, 200)
    with pytest.raises(NotRunError, match="vary"):
        validation.temporal_autocorrelation(observed, observed + 0.1, time=times(200))


def test_correlation_in_space_follows_a_planted_decay(random):
    x = np.arange(20) * 10.0
    errors = np.linalg.cholesky(np.exp(-np.abs(x[:, None] - x) / 50)) @ random.normal(size=(20, 1500))
    observed = random.gamma(3, 7, errors.size)
    keys = {"site": np.repeat(np.arange(20), 1500), "time": np.tile(times(1500), 20)}
    positions = pd.DataFrame({"x_km": x, "y_km": 0})
    found = validation.spatial_autocorrelation(observed, observed + errors.ravel(), positions=positions, **keys)
    np.testing.assert_allclose(found["r"], np.exp(-found["km"] / 50), atol=0.06)
    assert found["pairs"].sum() == 190
    assert len(validation.spatial_autocorrelation(observed, observed + errors.ravel(), **keys)) == 1


def test_morans_i_finds_a_trend_and_keeps_its_level_on_noise(random):
    places, observed = random.uniform(0, 100, (25, 2)), random.gamma(3, 7, 25)
    keys = {"site": np.arange(25), "positions": pd.DataFrame(places, columns=["x_km", "y_km"])}
    trend = validation.morans_i(observed, observed + places[:, 0], **keys)
    weights = 1 / (np.linalg.norm(places[:, None] - places, axis=2) + np.diag(np.full(25, np.inf)))
    z = places[:, 0] - places[:, 0].mean()
    neighbours = weights @ z / weights.sum(axis=1)
    assert trend["i"] == pytest.approx(np.polyfit(z, neighbours, 1)[0])  # the slope of Moran's scatter plot
    assert trend["p"] == 0.001
    p = np.array([validation.morans_i(observed, observed + random.normal(size=25), **keys)["p"] for _ in range(30)])
    assert (p <= 0.05).sum() <= 4
