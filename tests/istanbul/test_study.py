"""The built-in study, cut down, on a user's file with a planted truth."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from airproof.models.features import PROTOCOLS, Pipeline
from airproof.reports import compose, folder, write
from airproof.studies import load_study, run_study
from airproof.studies.data_sets import load_data
from airproof.validation import assessment
from airproof.validation.splits import ByDate

MAPPING = """
files = ["roadside.csv"]
skip = ["gap_filling", "collinearity", "waterfall"]
roles = { nox = "NOX", vehicle_count = "vehicle_count", vehicle_speed = "vehicle_speed", heavy_vehicle_count = "Long", solar_radiation = "Sun", wind_speed = "wind_speed" }

[settings]
schemes.forward.folds = 1
steps.lags.lags = [1]
steps.rolling.windows = [3]
analyses.explanations = { methods = ["lime"], also = [] }
analyses.stl.trend_window = 169
analyses.cross_mapping = { causes = ["heavy_vehicle_ratio", "wind_speed", "pressure"], dimensions = [2], sensitivity = [], check_pyedm = false }
"""  # noqa: E501


@pytest.fixture(scope="module")
def plan(roadside, tmp_path_factory):
    place = tmp_path_factory.mktemp("istanbul")
    names = {"nox": "NOX", "heavy_vehicle_count": "Long", "solar_radiation": "Sun"}
    roadside.drop(range(300, 306)).rename(columns=names).to_csv(place / "roadside.csv", index=False)
    (place / "mine.toml").write_text(MAPPING, "utf-8")
    return load_study("istanbul", data=place / "mine.toml", profile="quick")


@pytest.fixture(scope="module")
def result(plan):
    """The tree models' searches and the networks have tests of their own."""
    models = {name: plan.study.models[name].model_copy(update={"search": {}}) for name in ("xgboost", "catboost")}
    models = {name: model.model_copy(update={"depth": 3, "learning_rate": 0.2}) for name, model in models.items()}
    study = plan.study.model_copy(update={"models": models})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(assessment, "_calibrations", lambda *_: ([], []))
        return run_study(replace(plan, study=study))


def features(plan, frame=None, protocol="strict"):
    table, study = load_data(plan), plan.study
    table = table if frame is None else replace(table, frame=frame)
    pipeline = Pipeline(table, target="nox", predictors=study.predictors, steps=study.steps)
    return pipeline.features(ByDate().folds_of(pipeline.rows)[0], PROTOCOLS[protocol])


def test_heavy_vehicles_and_sunshine_reach_the_features_as_table_2_has_them(plan):
    frame = load_data(plan).frame
    planted = ["vehicle_count", "heavy_vehicle_count", "vehicle_speed", "solar_radiation", "wind_speed"]
    frame.loc[12, planted], frame.loc[24, planted] = [5400, 540, 50, 940, 1.5], [2000, 500, 100, 0, 1.5]
    noon, night = (row for _, row in features(plan, frame).loc[[12, 24]].iterrows())
    made = ["heavy_vehicle_ratio", "congestion", "stability", "vehicle_count_x_stability", "vehicle_speed_x_wind_speed"]
    assert noon[made].tolist() == pytest.approx([0.1, 0.01, 1, 5400, 75])
    assert night[made].tolist() == pytest.approx([0.25, 1 / 540, 6, 12000, 150])


def test_under_strict_no_feature_reads_another_pollutant_in_the_hour_to_predict(plan):
    frame = load_data(plan).frame
    frame["no2"] = frame["nox"] / 2
    changed = frame.assign(no2=frame["no2"] + (frame["time"] == frame["time"].iloc[-1]))
    moved = {}
    for protocol in PROTOCOLS:
        before, after = (features(plan, one, protocol).iloc[-1].dropna() for one in (frame, changed))
        moved[protocol] = list(before.index[before != after])
    assert "no2_std3" in moved["published"] and moved["strict"] == []


def test_the_study_finds_what_was_planted(result):
    tables = result.tables()
    r2 = result.summary()["r2"]["strict", "test"]
    assert r2["catboost"] > 0.9 > 0.7 > r2["persistence"]
    importance = tables["shap_importance"].set_index("feature")
    assert set(importance.index[:2]) == {"heavy_vehicle_count", "heavy_vehicle_ratio"}
    assert importance.loc["solar_radiation", "direction"] < -0.7
    assert tables["shap_groups"]["group"][0] == "traffic"
    assert tables["sensitivity"].query("metric == 'r2'")["value"].item() > 0.9  # the raw features hold the truth
    links = tables["causal"].query("method == 'calibrated' and effect == 'nox'").set_index("cause")["verdict"]
    assert links["heavy_vehicle_ratio"] in ("coupled", "drives") and links["wind_speed"] == "no evidence"
    assert tables["description"].set_index("variable")["missing"]["nox"] == pytest.approx(6 / 1200)


def test_table_2s_deviation_leaks_as_published_and_nothing_does_under_strict(result):
    assert not result.failures
    assert set(result.leaks.query("proven")["protocol"]) == {"published"}
    assert "nox_std3" in set(result.leaks.query("kind == 'own target'")["feature"])


def test_claims_are_judged_on_this_data_and_what_is_absent_is_not_run(result):
    claims = result.claims.set_index("id")
    assert claims.loc["lag1_first_nox", "verdict"] == "fails"
    assert claims.loc["lime_peak_nox", "verdict"] == "holds"
    assert claims.loc["ccm_heavy_vehicle_ratio_nox", "verdict"] == "other data"
    assert claims.loc["solar_radiation_min", "ours"] == 0
    assert np.isnan(claims.loc["catboost_pm10_r2", "ours"])
    assert [what for what in result.not_run["what"] if what.endswith("pm10")] == ["the target pm10"]
    assert "'pressure'" in result.not_run.set_index("what")["reason"]["cross mapping of absent series"]


def test_the_report_has_each_analysis_and_causal_csv(result, tmp_path, monkeypatch):
    monkeypatch.setattr(compose, "_of_target", lambda *_: [])  # the sections that every study has
    monkeypatch.setattr(folder, "render_pdf", lambda _: b"")
    html = write(result, tmp_path).read_text("utf-8")
    for title in ("What the model relies on", "Trend, cycle and residual", "Cross mapping", "The measured series"):
        assert title in html
    assert "XGBoost relies most on “heavy" in html
    assert set(pd.read_csv(tmp_path / "causal.csv")["method"]) == {"calibrated", "published"}
