"""Filters and fillers against other libraries and planted truths."""

import numpy as np
import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.neighbors import KNeighborsRegressor

from airproof.data.table import Table
from airproof.models import features as f
from airproof.runtime.errors import InputError


def from_the_past(frame, step, column="x"):
    """A predictor as a forward fold sees it."""
    pipeline = f.Pipeline(Table(frame.assign(y=1.0)), target="y", predictors={"all": [column]}, steps=[step])
    rows = np.arange(len(frame))
    fold = f.Fold("forward", rows[:-1], rows[-1:], forward=True)
    return pipeline.features(fold, f.PROTOCOLS["strict"])[column].to_numpy()


def test_validity_removes_and_flags(one_series):
    frame = one_series(x=[1, 2, 3, 4, 99], x_ok=[1, -1, 2, nan, 1])
    result = f.prepare(frame, [f.Validity(columns="x", flag="{column}_ok", high=50)], time="time")
    assert_array_equal(result.x, [1, nan, 3, nan, nan])
    assert result.x_flag.tolist() == [False, True, False, True, True]


def test_flags_of_the_wrong_kind_do_not_empty_a_column(one_series):
    with pytest.raises(InputError, match="leaves no value"):
        f.prepare(one_series(x=[1, 2]).assign(ok="V"), [f.Validity(columns="x", flag="ok")])


def test_iqr_limits_are_tukeys_within_each_site(network):
    frame = network()
    result = f.prepare(frame, [f.IqrFilter(columns="no2")], time="time", site="site")
    low, high = (frame.groupby("site").no2.transform("quantile", share) for share in (0.25, 0.75))
    expected = frame.no2.where(frame.no2.between(low - 1.5 * (high - low), high + 1.5 * (high - low)))
    assert_array_equal(result.no2, expected)
    assert result.no2_flag.sum() == frame.no2.count() - expected.count() > 0


@pytest.mark.parametrize(("draw", "factor"), [("lognormal", 3), ("normal", 1.5)])
def test_skewness_picks_the_limit_and_outliers_are_interpolated(one_series, draw, factor):
    x = pd.Series(getattr(np.random.default_rng(0), draw)(size=800))
    assert (stats.skew(x) > 1) == (factor == 3)
    step = f.IqrFilter(columns="x", skewed_factor=3, replace=True)
    kept = x.where(x.between(x.quantile(0.25) - factor * stats.iqr(x), x.quantile(0.75) + factor * stats.iqr(x)))
    assert kept.isna().any()
    assert_allclose(f.prepare(one_series(x=x), [step], time="time").x, kept.interpolate())


def test_rain_survives_both_filters(one_series):
    frame = one_series(x=[0] * 10 + [7] + [0] * 10)
    assert f.prepare(frame, [f.IqrFilter(columns="x"), f.Hampel(columns="x")], time="time").x.sum() == 7


@pytest.mark.parametrize("backward", [False, True])
def test_hampel_agrees_with_scipy_in_calendar_windows(one_series, backward):
    frame = one_series(x=np.random.default_rng(0).standard_t(2, 120)).drop([20, 21, 60]).reset_index(drop=True)
    windows = frame.rolling("7D", on="time", center=not backward, min_periods=3).x
    spread = windows.apply(lambda x: stats.median_abs_deviation(x, scale="normal"), raw=True)
    expected = frame.x.mask((frame.x - windows.median()).abs() > 3 * spread)
    step = f.Hampel(columns="x")
    assert expected.isna().any()
    assert_array_equal(from_the_past(frame, step) if backward else f.prepare(frame, [step], time="time").x, expected)


def test_spline_recovers_a_cubic_in_short_gaps_only(one_series):
    truth = 50 + (np.arange(30.0) - 12) ** 3 / 100
    frame = one_series("h", x=truth)
    frame.loc[[0, 5, 6, 12, 13, 14, 20, 21], "x"] = nan
    result = f.prepare(frame.drop(22), [f.Interpolate(columns="x", method="spline", max_gap=2)], time="time")
    assert_allclose(result.x[[5, 6]], truth[[5, 6]])
    assert result.index[result.x.isna()].tolist() == [0, 12, 13, 14, 20, 21]


def test_linear_interpolation_follows_time_within_a_site(network):
    frame = network()
    expected = (
        frame.set_index("time").groupby("site").no2.transform(lambda x: x.interpolate("time", limit_area="inside"))
    )
    assert_allclose(f.prepare(frame, [f.Interpolate(columns="no2")], time="time", site="site").no2, expected)


def test_missing_share_chooses_the_columns(one_series):
    frame = one_series(few=np.arange(20), many=np.arange(20))
    frame.loc[3, "few"] = frame.loc[[3, 4], "many"] = nan
    result = f.prepare(frame, [f.Interpolate(columns=["few", "many"], max_missing=0.1)], time="time")
    assert result[["few", "many"]].count().tolist() == [20, 18]


def test_directions_are_filled_across_north(one_series):
    frame = one_series(wind_direction=[350, nan, 20])
    assert f.prepare(frame, [f.Interpolate(columns="wind_direction")], time="time").wind_direction[1] == 5


def test_from_the_past_interpolation_only_carries(one_series):
    frame = one_series(x=[1, nan, nan, nan, 5, nan])
    assert_array_equal(from_the_past(frame, f.Interpolate(columns="x", carry=2)), frame.x.ffill(limit=2))
    assert_array_equal(from_the_past(frame, f.Interpolate(columns="x")), frame.x)


def test_weekly_median_takes_the_same_hour_within_four_weeks(one_series):
    frame, gap = one_series("h", x=np.random.default_rng(0).random(168 * 12)), 168 * 6 + 7
    frame.loc[gap, "x"] = nan
    step, same_hour = f.WeeklyMedian(columns="x"), frame.x[gap - 4 * 168 : gap + 4 * 168 + 1 : 168]
    assert f.prepare(frame, [step], time="time").x[gap] == same_hour.median()
    assert from_the_past(frame, step)[gap] == same_hour.iloc[:4].median()


def idw_by_scikit_learn(known, wanted, column, count, metric):
    def points(rows):
        return np.radians(rows[["latitude", "longitude"]]) if metric == "haversine" else rows[["x_km", "y_km"]]

    model = KNeighborsRegressor(min(count, len(known)), weights=lambda distance: distance**-2.0, metric=metric)
    return model.fit(points(known), known[column]).predict(points(wanted))


@pytest.mark.parametrize("metric", ["haversine", "euclidean"])
def test_idw_agrees_with_scikit_learn(network, metric):
    frame = network(sites=16, length=8, gaps=0.15)
    if metric == "euclidean":
        frame = frame.rename(columns={"longitude": "x_km", "latitude": "y_km"})
    result = f.prepare(frame, [f.Idw(columns="pm10")], time="time", site="site")
    for _, day in frame[frame.time.isin(frame.time[frame.pm10.isna()])].groupby("time"):
        wanted = day[day.pm10.isna()]
        expected = idw_by_scikit_learn(day.dropna(subset="pm10"), wanted, "pm10", 12, metric)
        assert_allclose(result.pm10[wanted.index], expected)


def test_idw_recovers_a_hidden_lithuanian_weather_station(shared_data):
    folder = shared_data / "lithuania-weather"
    hours = pd.concat(pd.read_csv(path, nrows=500, parse_dates=["obs_time_utc"]) for path in folder.glob("*_2022.csv"))
    frame = hours.merge(pd.read_csv(folder / "meteo_stotys_regionuose.csv"))
    hidden, column = frame.station_code == "dotnuvos-ams", "air_temperature"
    given = frame.assign(**{column: frame[column].mask(hidden)})
    filled = f.prepare(given, [f.Idw(columns=column)], time="obs_time_utc", site="station_code")[column]
    assert (filled - frame[column])[hidden].std() < frame[column][hidden].std() / 3
    hour = frame.obs_time_utc == "2022-01-10 12:00"
    expected = idw_by_scikit_learn(given[hour].dropna(subset=column), frame[hour & hidden], column, 12, "haversine")
    assert_allclose(filled[hour & hidden], expected)


@pytest.mark.parametrize(("length", "period"), [(60, None), (10, 365.25)])
def test_gaussian_process_agrees_with_scikit_learn(one_series, length, period):
    random, days = np.random.default_rng(0), np.arange(500)[:, None]
    x = 3 + np.sin(days[:, 0] / 58) + random.normal(0, 0.3, 500)
    x[(random.random(500) < 0.3) | (abs(days[:, 0] - 250) < 35)] = nan
    kernel = kernels.ConstantKernel(1e6) + kernels.RBF(length) + kernels.WhiteKernel(0.1)
    kernel = kernel + kernels.ExpSineSquared(1, period) if period else kernel
    model, known = GaussianProcessRegressor(kernel, optimizer=None), ~np.isnan(x)
    step = f.GaussianProcess(columns="x", length_days=length, period_days=period, noise=0.1)
    filled = f.prepare(one_series(x=x), [step], time="time").x
    assert_allclose(filled[~known], model.fit(days[known], x[known]).predict(days[~known]), atol=1e-4)
    causal = from_the_past(one_series(x=x), step)
    for day in np.flatnonzero(~known)[3::25]:
        past = known & (days[:, 0] < day)
        assert causal[day] == pytest.approx(model.fit(days[past], x[past]).predict([[day]])[0], abs=1e-4)


@pytest.mark.parametrize(("noise", "error"), [(0.01, 0.01), (1, 0.3)])
def test_gaussian_process_finds_the_noise_at_any_scale(one_series, noise, error):
    random, truth = np.random.default_rng(0), np.sin(np.arange(700) / 50)
    gaps = random.random(700) < 0.3
    x = np.where(gaps, nan, truth + random.normal(0, noise, 700))
    filled = f.prepare(one_series(x=1e-5 * x), [f.GaussianProcess(columns="x")], time="time").x
    assert (1e5 * filled - truth)[gaps].std() < error


def test_gaussian_process_refuses_what_it_cannot_afford(one_series):
    with pytest.raises(InputError, match="daily step"):
        f.prepare(one_series("h", x=[1, nan, 2]), [f.GaussianProcess(columns="x")], time="time")


def test_satellites_fill_each_other_by_each_days_regression(network):
    frame = network(sites=14, length=4, gaps=0.15).rename(columns={"pm10": "aod_terra", "no2": "aod_aqua"})
    result = f.prepare(frame, [f.SatellitePair()], time="time", site="site")
    for own, other in (("aod_terra", "aod_aqua"), ("aod_aqua", "aod_terra")):
        for _, day in frame.groupby("time"):
            line = stats.linregress(day[other], day[own], nan_policy="omit")
            assert_allclose(result[own][day.index], day[own].fillna(line.intercept + line.slope * day[other]))
    assert result.aod_terra_flag.any()
    assert_allclose(result.aod, (result.aod_terra + result.aod_aqua) / 2)


@pytest.mark.parametrize("kind", [f.ForestFill, f.MissForest])
def test_forests_recover_a_planted_curve(kind):
    random = np.random.default_rng(0)
    a = random.uniform(-2, 2, 600)
    truth = pd.DataFrame(
        {"a": 1e-9 * a, "b": a**2, "wind_direction": 20 * a % 360, "cover": np.where(a > 0, "town", "field")}
    )
    frame = truth.assign(
        b=truth.b.mask(random.random(600) < 0.3),
        wind_direction=truth.wind_direction.mask(random.random(600) < 0.2),
    )
    result = f.prepare(frame, [kind(columns=["b", "wind_direction"], using=["a", "cover"], trees=10)])
    assert (result.b - truth.b)[frame.b.isna()].std() < 0.3 * truth.b.std()
    assert ((result.wind_direction - truth.wind_direction + 180) % 360 - 180).abs().max() < 30
    assert result.b_flag.equals(frame.b.isna())


def test_missforest_is_as_good_as_scikit_learns_iterative_forest():
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.experimental import enable_iterative_imputer  # noqa: F401
    from sklearn.impute import IterativeImputer

    random = np.random.default_rng(0)
    truth = pd.DataFrame(random.normal(size=(400, 1)) + random.normal(0, 0.3, (400, 4)), columns=list("abcd"))
    frame = truth.mask(random.random(truth.shape) < 0.25)
    ours = f.prepare(frame, [f.MissForest(columns=list("abcd"), trees=10, rounds=3)])[list("abcd")]
    forest = RandomForestRegressor(10, min_samples_leaf=5, max_features=1 / 3, random_state=0)
    theirs = IterativeImputer(forest, max_iter=3, tol=0.5).fit_transform(frame)
    assert ((ours - truth) ** 2).sum(axis=None) < 1.15 * ((theirs - truth) ** 2).sum(axis=None)
