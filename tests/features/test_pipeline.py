"""What each safeguard promises, for every step."""

import pickle
from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal, assert_series_equal

from airproof.data.table import Table
from airproof.models import features as f
from airproof.runtime.errors import InputError
from airproof.validation.leaks import probe_pipeline

STRICT, PUBLISHED = f.PROTOCOLS["strict"], f.PROTOCOLS["published"]
PREDICTORS = {"air": ["pm10", "no2"], "weather": ["wind_speed", "wind_direction"]}
ALL = ["air", "weather"]
MEMORY = (
    f.Lags(columns="air", lags=[1, 2], carry=1),
    f.Rolling(windows=[3], statistics=["std"], include_current=True),
)


def yesterday(frame):
    return frame.assign(yesterday=frame.groupby("site").pm10.shift())


# Every kind of step, and the target among the columns of all that take it.
CASES = {
    "validity": [f.Validity(columns="no2", high=60), *MEMORY],
    "daily": [
        f.IqrFilter(columns=ALL),
        f.Interpolate(columns="air"),
        f.Daily(),
        f.CompleteCalendar(),
        f.Idw(columns="air"),
        *MEMORY,
    ],
    "iqr": [f.IqrFilter(columns=ALL, factor=0.5, skewed_factor=1, replace=True), *MEMORY],
    "hampel": [f.Hampel(columns=ALL, threshold=1.5), *MEMORY],
    "linear": [f.Interpolate(columns=ALL, carry=2), *MEMORY],
    "spline": [f.Interpolate(columns=ALL, method="spline", max_gap=2, max_missing=0.5), *MEMORY],
    "weekly_median": [f.WeeklyMedian(columns=ALL), *MEMORY],
    "idw": [f.Idw(columns=ALL), *MEMORY],
    "gaussian_process": [f.GaussianProcess(columns="air", length_days=5, period_days=7), *MEMORY],
    "satellite_pair": [f.SatellitePair(columns=("no2", "wind_speed"), min_pairs=3), *MEMORY],
    "forest": [*MEMORY, f.ForestFill(columns=["air", "pm10_lag2"], trees=2, max_rows=100)],
    "supplement": [f.Supplement(columns="target", source="latitude"), *MEMORY],
    "missforest": [f.MissForest(columns="air", trees=2, rounds=2), *MEMORY],
    "filled lags": [
        *MEMORY,
        f.Interpolate(columns=["pm10_lag2", "pm10_std3"]),
        f.IqrFilter(columns="pm10_lag1"),
    ],
    "formulas": [
        f.Calendar(),
        f.Compass(),
        f.MissingIndicator(columns=ALL),
        f.Ndvi(nir="no2", red="wind_speed"),
        f.Congestion(vehicles="no2", speed="wind_speed"),
        f.HeavyVehicleRatio(heavy="no2", vehicles="wind_speed"),
        f.Stability(radiation="no2"),
        f.Interactions(pairs=[("no2", "wind_speed"), ("pm10", "wind_speed")]),
        f.Custom(function=yesterday),
    ],
}


def pipeline_of(frame, steps=(), predictors=PREDICTORS):
    return f.Pipeline(Table(frame), target="pm10", predictors=predictors, steps=steps)


@pytest.fixture(scope="module", params=CASES)
def case(request, network):
    name = request.param
    sizes = {"daily": {"length": 24 * 24, "freq": "h"}, "formulas": {"length": 60, "freq": "h"}}
    frame = network(**sizes.get(name, {"length": 60}))
    pipeline = pipeline_of(frame, CASES[name])
    assert list(pipeline.applied) == CASES[name]
    return frame, CASES[name], pipeline


def scrambled(frame, pipeline, kept, columns):
    """Other values wherever the modelling row is not among `kept`."""
    keys = pd.MultiIndex.from_arrays([frame.site, frame.time.dt.floor(pipeline.step)])
    changed = ~keys.isin(pd.MultiIndex.from_frame(pipeline.rows[["site", "time"]].iloc[kept]))
    factors = np.where(changed, np.random.default_rng(0).uniform(0.2, 0.9, len(frame)), 1)
    return frame.assign(**{name: frame[name] * factors for name in columns})


def assert_same_training(one, other):
    assert_frame_equal(one.X_train, other.X_train, check_exact=True)
    assert_series_equal(one.y_train, other.y_train, check_exact=True)


def test_the_cases_cover_every_kind_of_step():
    assert {type(step) for steps in CASES.values() for step in steps} == set(get_args(get_args(f.Step)[0]))


def test_shuffling_the_rows_changes_nothing(case, folds_of):
    frame, steps, pipeline = case
    shuffled, fold = pipeline_of(frame.sample(frac=1, random_state=0), steps), folds_of(pipeline)["forward"]
    for safeguards in (PUBLISHED, STRICT):
        one, other = pipeline.build(fold, safeguards), shuffled.build(fold, safeguards)
        assert_same_training(one, other)
        assert_frame_equal(one.X_test, other.X_test, check_exact=True)


def test_held_out_targets_reach_no_training_data(case, folds_of):
    frame, steps, pipeline = case
    for fold in folds_of(pipeline).values():
        other = pipeline_of(scrambled(frame, pipeline, fold.train, ["pm10"]), steps)
        assert not other.rows.pm10.equals(pipeline.rows.pm10)
        for safeguards in (STRICT, f.Safeguards(training_rows=True)):
            assert_same_training(
                pipeline.build(fold, safeguards), other.build(replace(fold, test=fold.test[:3]), safeguards)
            )


def test_later_predictors_and_held_out_sites_reach_no_training_data(case, folds_of):
    frame, steps, pipeline = case
    steps, rows = [step for step in steps if step.kind != "validity"], pipeline.rows
    pipeline = pipeline_of(frame, steps)
    folds = folds_of(pipeline)
    for name, kept in (("forward", rows.time <= rows.time.quantile(0.7)), ("site", rows.site != "s1")):
        other = pipeline_of(scrambled(frame, pipeline, np.flatnonzero(kept), ["no2", "wind_speed"]), steps)
        assert_same_training(pipeline.build(folds[name], STRICT), other.build(folds[name], STRICT))


def test_the_probe_finds_nothing_under_strict(case, folds_of):
    *_, pipeline = case
    leaks = probe_pipeline(pipeline, folds_of(pipeline).values(), STRICT)
    assert leaks.findings == ()
    assert set(leaks.features) == set(pipeline.groups)


def test_each_safeguard_works_alone(network, folds_of):
    pipeline = pipeline_of(network(), [f.IqrFilter(columns="target"), f.Interpolate(columns="air"), *MEMORY])
    fold, measured = folds_of(pipeline)["forward"], pipeline.rows
    published = pipeline.build(fold, PUBLISHED)
    assert published.filled.any() and published.y_test.max() < measured.pm10[fold.test].max()
    assert published.flags.pm10[published.y_test.index].equals(published.filled)

    data = pipeline.build(fold, f.Safeguards(measured_targets=True))
    assert_series_equal(data.y_test, measured.pm10[fold.test].dropna())
    assert_same_training(data, published)
    assert not data.filled.any()

    data = pipeline.build(fold, f.Safeguards(past_targets=True))
    assert_series_equal(data.history, measured.pm10)
    assert data.y_test.equals(published.y_test) and data.X_test.no2.equals(published.X_test.no2)

    data = pipeline.build(fold, f.Safeguards(past_predictors=True))
    assert_series_equal(data.X_test.no2, measured.no2[data.X_test.index])
    assert data.X_test.pm10_std3.equals(published.X_test.pm10_std3)


def test_test_rows_read_earlier_held_out_targets(network, folds_of):
    pipeline = pipeline_of(network(gaps=0), [f.Lags()])
    data = pipeline.build(folds_of(pipeline)["site"], STRICT)
    assert_array_equal(data.X_test.pm10_lag1, data.y_test.shift())
    assert data.groups == {
        "no2": "air",
        "wind_speed": "weather",
        "wind_direction": "weather",
        "pm10_lag1": "lags",
    }


def test_hours_are_filtered_before_the_daily_mean_but_scored_as_measured(one_series):
    hours = np.tile([9.0, 11.0], 48)
    hours[[5, 77]] = 251
    pipeline = pipeline_of(one_series("h", pm10=hours), [f.IqrFilter(columns="target"), f.Daily(), f.Lags()])
    fold = f.Fold("forward", np.arange(3), np.array([3]), forward=True)
    assert (pipeline.rows.pm10.tolist(), pipeline.step) == ([20, 10, 10, 20], pd.Timedelta("1D"))
    assert [(change.column, change.removed) for change in pipeline.changes] == [("pm10", 2)]
    assert_allclose(pipeline.build(fold, PUBLISHED).y_test, [229 / 23])
    strict = pipeline.build(fold, STRICT)
    assert_allclose([*strict.y_train, *strict.y_test], [229 / 23, 10, 10, 20])


def test_daily_leaves_daily_data_alone(network):
    assert_frame_equal(pipeline_of(network(), [f.Daily()]).rows, network())


def test_hourly_lags_cannot_be_averaged_over_their_own_day(network):
    with pytest.raises(InputError, match="after the daily step"):
        pipeline_of(network(freq="h"), [f.Lags(), f.Daily()])


def test_a_site_without_a_sensor_is_scored_only_as_published(network, folds_of):
    frame = network()
    pipeline = pipeline_of(frame.assign(pm10=frame.pm10.mask(frame.site == "s1")), [f.Idw(columns="target")])
    fold = folds_of(pipeline)["site"]
    assert pipeline.build(fold, PUBLISHED).filled.tolist() == [True] * (frame.site == "s1").sum()
    assert pipeline.build(fold, STRICT).X_test.empty


def test_absent_roles_are_skipped_with_the_reason(network):
    steps = [f.Lags(), f.Idw(columns="no2"), f.Congestion(), f.IqrFilter(columns=["no2", "o3"])]
    pipeline = pipeline_of(network()[["pm10", "no2"]], steps, {"air": ["no2", "so2"]})
    assert (pipeline.applied, pipeline.step) == (tuple(steps[3:]), None)
    named = ["'so2'", "no time column", "no time column", "'vehicle_count'", "'o3'"]
    assert all(name in reason for name, (_, reason) in zip(named, pipeline.skipped, strict=True))


def test_unmonitored_places_get_the_features_of_a_held_out_site(network, folds_of):
    frame = network()
    steps = [
        f.IqrFilter(columns="no2"),
        f.Idw(columns="weather"),
        f.ForestFill(columns="no2", trees=3),
        f.Calendar(),
    ]
    whole = pipeline_of(frame, steps)
    expected = whole.build(folds_of(whole)["site"], STRICT)
    places = frame[frame.site == "s1"].drop(columns=["site", "pm10"]).sample(frac=1, random_state=0)
    data = pipeline_of(frame[frame.site != "s1"], steps).build_unmonitored(places, STRICT)
    assert data.X_test.index.equals(places.index)
    assert_frame_equal(data.X_test.loc[expected.X_test.index], expected.X_test)
    assert_array_equal(data.X_train, expected.X_train)


def test_unmonitored_days_keep_their_values_beside_hourly_monitors(network):
    steps = [f.IqrFilter(columns="air"), f.Daily(), f.Compass()]
    pipeline = pipeline_of(network(freq="h"), steps, {"air": ["no2"]})
    places = pipeline.rows[pipeline.rows.site == "s1"].assign(no2=7.0)
    assert (pipeline.build_unmonitored(places, STRICT).X_test.no2 == 7).all()
    with pytest.raises(InputError, match="'wind_sector' has no value"):
        pipeline.build_unmonitored(places.drop(columns="wind_direction"), STRICT)


def test_a_pipeline_can_go_to_another_process(network, folds_of):
    pipeline = pipeline_of(network(), CASES["idw"])
    fold = folds_of(pipeline)["random"]
    assert_same_training(pipeline.build(fold, STRICT), pickle.loads(pickle.dumps(pipeline)).build(fold, STRICT))
