"""The steps that make features."""

import sys
import tomllib

import numpy as np
import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal
from pydantic import TypeAdapter, ValidationError

from airproof.models import features as f
from airproof.runtime.errors import InputError, NotRunError
from airproof.runtime.imports import load_callable


def test_lags_and_windows_agree_with_pandas_on_the_full_calendar(network):
    frame = network(gaps=0.25).sample(frac=1, random_state=0)
    statistics = ["mean", "std", "min", "max", "sum"]
    steps = [
        f.Lags(lags=[1, 3]),
        f.Lags(columns="no2", lags=[2], carry=2),
        f.Rolling(windows=[7], statistics=statistics),
        f.Rolling(columns="no2", windows=[4], include_current=True, coverage=1),
    ]
    result = f.prepare(frame, steps, target="pm10", time="time", site="site")
    assert result.index.equals(frame.index)
    for _, site in result.groupby("site"):
        full = site.set_index("time").sort_index().asfreq("D")
        expected = {f"pm10_{name}7": full.pm10.shift().rolling(7, min_periods=4).agg(name) for name in statistics}
        expected |= {"pm10_lag1": full.pm10.shift(), "pm10_lag3": full.pm10.shift(3)}
        expected |= {"no2_lag2": full.no2.ffill(limit=2).shift(2), "no2_mean4": full.no2.rolling(4).mean()}
        assert_allclose(site[list(expected)], pd.DataFrame(expected).loc[site.time])
        carried = full.no2.shift(2).isna() & expected["no2_lag2"].notna()
        assert_array_equal(site.no2_lag2_flag, carried[site.time])


def test_monthly_lags_follow_the_months(one_series):
    result = f.prepare(one_series("MS", x=range(8)).drop(4), [f.Lags(columns="x")], time="time")
    assert_array_equal(result.x_lag1, [nan, 0, 1, 2, nan, 5, 6])


def test_calendar_features_of_known_days():
    frame = pd.DataFrame({"when": pd.to_datetime(["2023-10-29 06:00", "2023-10-29 07:00", "2022-12-01 18:00"])})
    parts = ["year", "month", "day", "weekday", "weekend", "season", "holiday", "hour_cycle", "year_cycle"]
    result = f.prepare(frame, [f.Calendar(parts=parts, country="TR")], time="when")
    assert result.loc[0, parts[:7]].tolist() == [2023, 10, 29, 6, 1, "autumn", 1]  # Republic Day, a Sunday
    assert result.loc[2, parts[:7]].tolist() == [2022, 12, 1, 3, 0, "winter", 0]
    assert_allclose(result.hour_sin[[0, 2]], [1, -1])
    assert result.day_of_year_cos[2] == pytest.approx(np.cos(2 * np.pi * 335 / 365))


def test_formulas(one_series):
    frame = one_series(
        nir=[0.6, 0],
        red=[0.2, 0],
        vehicle_count=[5400, 0],
        vehicle_speed=[50, 0],
        heavy_vehicle_count=[540, 0],
        aod=[1, nan],
    )
    steps = [
        f.Ndvi(),
        f.Congestion(),
        f.HeavyVehicleRatio(),
        f.Interactions(pairs=[("congestion", "red")]),
        f.MissingIndicator(columns="aod"),
    ]
    result = f.prepare(frame, steps)[["ndvi", "congestion", "heavy_vehicle_ratio", "congestion_x_red", "aod_missing"]]
    assert_allclose(result, [[0.5, 0.01, 0.1, 0.002, 0], [nan, nan, nan, nan, 1]])


def test_stability_runs_from_still_sun_to_still_night(one_series):
    frame = one_series(
        "h",
        wind_speed=[1, 2.5, 4, 7, 1, 2.2, 1, 7, nan],
        solar_radiation=[950, 700, 300, 700, 100, 0, 0, 0, 0],
    )
    assert_array_equal(f.prepare(frame, [f.Stability()], time="time").stability, [1, 2, 3, 4, 4, 5, 6, 4, nan])


def test_compass_classes_are_centred_on_their_points(one_series):
    frame = one_series(wind_direction=[349, 11, 11.25, 360, 225, 90, nan], wind_speed=[2, 2, 2, 2, 2, 0.1, 2])
    classes = f.prepare(frame, [f.Compass(calm=0.5)]).wind_sector
    assert classes.fillna("").tolist() == ["N", "N", "NNE", "N", "SW", "calm", ""]


def test_complete_calendar_keeps_facts_and_invents_no_measurement(one_series):
    first = one_series(x=[1, 2, 3, 4], height=[5] * 4, rare=[nan, 7, nan, nan]).drop(2).assign(site="a")
    frame = pd.concat([first, one_series(x=[8, 9], height=[6, 6]).assign(site="b")])
    result = f.prepare(frame, [f.CompleteCalendar()], time="time", site="site")
    assert_array_equal(result.x, [1, 2, nan, 4, 8, 9, nan, nan])
    assert (result.height.tolist(), result.rare.count()) == ([5] * 4 + [6] * 4, 1)
    assert len(f.prepare(frame, [f.CompleteCalendar(span="site")], time="time", site="site")) == 6


def test_steps_come_from_a_study_file():
    text = '[[steps]]\nkind = "lags"\ncolumns = ["pm10"]\nlags = [1, 2]\nbasis = "stated"'
    (step,) = TypeAdapter(list[f.Step]).validate_python(tomllib.loads(text)["steps"])
    assert step == f.Lags(columns="pm10", lags=[1, 2], basis="stated")
    assert step.describe() == "lags of pm10 by 1 and 2 time steps"


@pytest.mark.parametrize(
    "settings",
    [
        {"kind": "lags", "lags": [0]},
        {"kind": "lags", "lag": [1]},
        {"kind": "calendar", "parts": ["holiday"]},
        {"kind": "validity", "columns": ["x"]},
    ],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(ValidationError):
        TypeAdapter(f.Step).validate_python(settings)


def test_prepare_names_what_is_wrong(network):
    frame = network()
    with pytest.raises(NotRunError, match="no column 'nox'"):
        f.prepare(frame, [f.Lags(columns=["no2", "nox"])], time="time", site="site")
    with pytest.raises(InputError, match="Name the site column"):
        f.prepare(frame.rename(columns={"site": "station"}), [f.Lags(columns="no2")], time="time")


def test_a_users_function_may_sort_and_drop_rows(network):
    def doubled(frame):
        return frame.assign(twice=2 * frame.no2).dropna(subset="no2").sort_values("no2", ignore_index=True)

    result = f.prepare(network(), [f.Custom(function=doubled)], time="time", site="site")
    assert_array_equal(result.twice, 2 * result.no2)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda frame: frame.no2, "must return a DataFrame"),
        (lambda frame: frame, "no new column"),
        (lambda frame: frame.fillna(0).assign(new=1), "changed the column"),
        (lambda frame: frame["absent"], "failed with KeyError"),
    ],
)
def test_a_faulty_function_is_explained(network, function, message):
    with pytest.raises(InputError, match=message):
        f.prepare(network(), [f.Custom(function=function)], time="time", site="site")


def test_a_function_is_found_beside_the_study_or_in_the_working_folder(tmp_path, monkeypatch, one_series):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "study").mkdir()
    (tmp_path / "study" / "beside_study.py").write_text("def add(frame):\n    return frame.assign(z=3)")
    (tmp_path / "in_folder.py").write_text("def five():\n    return 5")
    (tmp_path / "half_done.py").write_text("import no_such_package")
    monkeypatch.chdir(tmp_path)
    assert f.prepare(one_series(x=[1]), [f.Custom(function="beside_study:add", folder="study")]).z[0] == 3
    assert load_callable("in_folder:five", "study")() == 5
    faults = {
        "in_folder": "module:callable",
        "in_folder:fiv": "Did you mean 'five'",
        "nowhere:f": "no module 'nowhere'",
        "half_done:f": "no_such_package",
    }
    for reference, message in faults.items():
        with pytest.raises(InputError, match=message):
            load_callable(reference)
