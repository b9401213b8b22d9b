import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LinearRegression

from airproof.reports.document import Document
from airproof.reports.folder import write_folder
from airproof.reports.sections.explanations import explanation_sections
from airproof.runtime.errors import InputError, NotRunError
from airproof.validation.explain import ExplainSettings, explain

QUICK = ExplainSettings(lime_rows=20, lime_samples=1000, top_features=4, pairs=2, curve_rows=40, grid_points=8)
GROUPS = {"a": "traffic", "road": "traffic", "b": "weather", "c": "weather"}


@pytest.fixture(scope="module")
def result(mixed, encoded):
    X, y = mixed
    early, late = (encoded(ExtraTreesRegressor(10, random_state=0)).fit(X[:n], y[:n]) for n in (300, 450))
    times = pd.date_range("2024-03-01", periods=150, freq="h")
    folds = [(early, X[300:450])]
    return explain(late, X[:450], X[450:], y[450:], groups=GROUPS, settings=QUICK, times=times, other_folds=folds)


def test_the_planted_structure_is_found(result, mixed):
    tables = result.tables()
    assert set(tables["consensus"]["feature"][:3]) == {"a", "c", "road"}
    assert tables["shap_interactions"].loc[0, ["first", "second"]].tolist() == ["a", "b"]
    assert tables["pdp_pairs"].loc[0, ["first", "second"]].tolist() == ["a", "b"]
    assert tables["shap_groups"]["group"].tolist() == ["traffic", "weather", "other"]
    assert tables["shap_groups"]["share"].sum() == pytest.approx(1)
    direction = tables["shap_importance"].set_index("feature")["direction"]
    assert direction["a"] > 0.8 and direction["c"] < -0.8
    assert tables["stability_pairs"]["rho"].item() > 0.8
    peak = tables["shap_events"].query("event == 'high'").iloc[0]
    assert peak.observed == mixed[1][450:].max()
    assert peak.time == pd.Timestamp("2024-03-01") + pd.Timedelta(hours=mixed[1][450:].argmax())


def test_the_report_shows_words_and_no_raw_names(result, tmp_path):
    sections = explanation_sections({"pm": result}, lambda name: f"<{name.upper()}>", units={"pm": "µg/m³"})
    write_folder(tmp_path, Document("Title", "", [], sections), tables=result.tables(), csv=[], record={})
    text = " ".join(re.findall(r">([^<>]+)<", (tmp_path / "report.html").read_text("utf-8")))
    assert "&lt;ROAD&gt; is kerb" in text
    assert not re.search(r"\b(nan|road|None|fold_1)\b", text)
    assert len(list((tmp_path / "figures").iterdir())) == 6
    assert set(json.loads((tmp_path / "results.json").read_text("utf-8"))["tables"]) == set(result.tables())


def test_a_sequence_model_gets_its_own_shap_and_no_method_that_alters_single_rows(plain, formula):
    def contributions(X):
        return X.rolling(3, min_periods=1).mean().to_numpy()

    (X, y), model = plain, formula(lambda X: contributions(X).sum(axis=1))
    model.shap_contributions = lambda X: (contributions(X), 0.0)
    found = explain(model, X, X, y, settings=ExplainSettings(rows=10))
    np.testing.assert_allclose(found.shap.values, contributions(X))
    assert set(found.not_run) == set(found.settings.methods)
    assert set(found.tables()) == {"shap_summary", "shap_importance", "shap_groups", "shap_events"}


def test_one_feature_without_names_or_observed_values(plain):
    X, y = plain[0].to_numpy()[:, :1], plain[1]
    found = explain(LinearRegression().fit(X, y), X, X, y * np.nan, settings=QUICK)
    assert set(found.not_run) == {"interactions", "permutation"}
    assert "Not run: permutation" in str(explanation_sections({"pm": found})[1])


def test_the_events_do_not_tilt_the_sample(plain, formula):
    X = plain[0].assign(idle=np.r_[1e6, np.zeros(599)])
    model = formula(lambda X: X.a + X.idle)
    found = explain(model, X[1:], X, model.predict(X), settings=ExplainSettings(methods=(), sampled_rows=20))
    assert len(found.shap.X) == 20
    assert found.top == ["a"]
    assert found.events[0].values().index[0] == "idle"


def test_bad_input_is_named(plain, formula):
    X, y = plain
    with pytest.raises(InputError, match="599 observed values for 600 rows"):
        explain(formula(lambda X: X.a), X, X, y[1:])
    with pytest.raises(NotRunError, match="nothing to explain"):
        explain(formula(lambda X: 0 * X.a + 1), X, X[:9], y[:9])
