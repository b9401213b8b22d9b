import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression

from airproof.validation import assessment, validate
from airproof.validation.analyses import Explanations, Stl
from airproof.validation.description import describe
from airproof.validation.labels import label_of
from airproof.validation.splits import Forward


def test_the_statistics_agree_with_scipy_and_an_absent_row_counts_as_missing(roadside):
    frame = roadside[["time", "nox", "solar_radiation"]].drop(range(100, 160))
    frame.loc[200:259, "solar_radiation"] = np.nan
    found, values = describe(frame), frame["solar_radiation"].dropna()
    row = found.statistics.loc["solar_radiation"]
    assert row["missing"] == pytest.approx(120 / 1200)
    assert row["skewness"] == pytest.approx(stats.skew(values, bias=False))
    assert row["kurtosis"] == pytest.approx(stats.kurtosis(values, bias=False))
    assert row[["q1", "median", "q3"]].tolist() == pytest.approx(np.percentile(values, [25, 50, 75]))
    assert found.pairs()["r"].tolist() == pytest.approx([stats.pearsonr(frame["nox"][values.index], values)[0]] * 2)


def test_profiles_find_a_planted_weekday_peak():
    time = pd.date_range("2022-02-21", periods=14 * 24, freq="h")  # two weeks from a Monday
    found = describe(pd.DataFrame({"time": time, "x": 7.0 * ((time.hour == 8) & (time.day_of_week < 5))}), ["x"])
    assert found.profiles.query("mean > 0")[["days", "hour", "mean"]].to_numpy().tolist() == [
        ["all", 8, 5],
        ["weekday", 8, 7],
    ]
    assert set(found.seasons["season"]) == {"DJF", "MAM"}
    assert describe(pd.DataFrame({"time": time[::24], "x": np.arange(14)}), ["x"]).profiles.empty


def test_made_features_are_named_after_their_columns():
    labels = {"no2": "NO₂", "wind": "wind speed"}
    names = ["no2_lag3", "no2_std24", "no2_x_wind", "other_lag1", "no2_x_other"]
    expected = ["NO₂ lag 3", "NO₂ rolling SD 24", "NO₂ × wind speed", "other_lag1", "no2_x_other"]
    assert [label_of(name, labels) for name in names] == expected


def test_validate_explains_the_best_of_the_users_models(roadside, monkeypatch):
    monkeypatch.setattr(assessment, "_calibrations", lambda *_: ([], []))
    frame = roadside.assign(wind_speed=roadside["wind_speed"].mask(roadside.index > 1150))
    result = validate(
        {"mean": DummyRegressor(), "line": LinearRegression()},
        frame,
        target="nox",
        time="time",
        schemes=[Forward(folds=2)],
        analyses=[Explanations(methods=("permutation",)), Stl(trend_window=169)],
    )
    tables = result.tables()
    assert set(tables["shap_importance"]["model"]) == {"line"}
    assert list(tables["consensus"]["feature"][:2]) == ["heavy_vehicle_count", "solar_radiation"]
    heavy = frame["heavy_vehicle_count"]
    planted = 0.2 * (heavy[800:] - heavy[:800].mean()).abs().mean()
    assert tables["shap_importance"]["importance"][0] == pytest.approx(planted, rel=0.02)
    assert tables["stability"].set_index("feature").loc["heavy_vehicle_count", "mean_rank"] == 1
    leaders = tables["stl_importance"].query("rank == 1").set_index("component")["feature"]
    assert leaders["residual"] == "heavy_vehicle_count"
