import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBRegressor

from airproof.models.features import Custom
from airproof.runtime.errors import AirproofError, InputError
from airproof.validation import score, validate

KEYS = {"target": "pm10", "time": "date", "site": "station"}


def r2_of(result):
    return result.scores.query("subset == 'all' and metric == 'r2'").set_index(["scheme", "model"])["value"]


class Plain:
    """No scikit-learn base, and it scribbles on its input."""

    def fit(self, X, y):
        self.weights = np.linalg.lstsq(np.c_[np.ones(len(X)), X.to_numpy(float)], y.to_numpy())[0]
        X.iloc[:, 0] = 0

    def predict(self, X):
        return np.c_[np.ones(len(X)), X.to_numpy(float)] @ self.weights


def test_a_planted_model_gets_its_true_score_and_nothing_is_changed(network):
    estimator = make_pipeline(StandardScaler(), Ridge()).fit(network[["wind"]], network["pm10"])
    before = pickle.dumps(estimator), network.copy()
    result = validate(estimator, network, **KEYS)
    assert pickle.dumps(estimator) == before[0]
    pd.testing.assert_frame_equal(network, before[1])
    truth = 1 - 4 / network["pm10"].var()
    assert r2_of(result).xs("Ridge", level="model").to_dict() == pytest.approx(
        dict.fromkeys(["random", "forward", "site"], truth), abs=0.02
    )
    assert set(result.predictions["model"]) == {"Ridge", "persistence", "site_mean"}
    assert not result.failures
    assert "forward" in result._repr_html_()


def test_unnamed_sites_are_never_read_as_one_series(network):
    result = score(network.assign(mine=30 - 2 * network["wind"]), observed="pm10", predicted="mine", time="date")
    assert set(result.scores["model"]) == {"mine"}
    assert "temporal_r2" not in set(result.scores["metric"])
    reasons = result.not_run.set_index("what")["reason"]
    assert "share a time" in reasons["temporal R² and the persistence baseline"]
    assert "share a time" in reasons["autocorrelation in time"]


def test_text_and_gaps_reach_every_kind_of_estimator(network):
    network["land [use]"] = np.random.default_rng(0).choice(["urban", "rural"], len(network))
    network["pm10"] += 15 * (network["land [use]"] == "urban")
    network.loc[::50, "wind"] = np.nan
    network.loc[119, ["temperature", "land [use]"]] = np.nan  # in held-out rows only
    own_encoding = make_column_transformer((OneHotEncoder(), ["land [use]"]), remainder="passthrough")
    models = {
        "bare": Ridge(),
        "scaled": make_pipeline(StandardScaler(), Ridge()),
        "columns": make_pipeline(own_encoding, Ridge()),
        "boosted": HistGradientBoostingRegressor(max_iter=30),
        "xgboost": XGBRegressor(n_estimators=15),
        "plain": Plain(),
    }
    scores = r2_of(validate(models, network, **KEYS, schemes=["forward"]))["forward"]
    assert (scores[list(models)] > 0.8).all()


def test_without_site_and_time_the_rest_is_listed_as_not_run(network):
    result = validate(Ridge(), network, target="pm10", features=["wind"])
    assert set(result.scores["scheme"]) == {"random"}
    assert {"Forward folds", "New sites", "spatial R²"} <= set(
        result.not_run["what"].str.extract("(F.*ds|N.*es|^sp.*?²)")[0]
    )


def test_the_site_can_be_a_feature(network):
    network["pm10"] += 20 * (network["station"] == "B")
    scores = r2_of(validate(Ridge(), network, **KEYS, features=["wind", "temperature", "station"], schemes="random"))
    assert scores["random", "Ridge"] > 0.9


def test_a_ready_made_window_with_the_target_in_it_fails_the_run(network):
    network["smooth"] = network.groupby("station")["pm10"].transform(lambda values: values.rolling(3).mean())
    result = validate(Ridge(), network, **KEYS, schemes="random")
    assert list(result.leaks.query("proven")["feature"]) == ["smooth"]
    assert "smooth" in result.failures[0]


def test_a_feature_function_that_looks_ahead_fails_the_run(network):
    ahead = Custom(function=lambda frame: frame.assign(tomorrow=frame.groupby("site")["pm10"].shift(-1)))
    assert "tomorrow" in validate(Ridge(), network, **KEYS, steps=[ahead], schemes="forward").failures[0]


def test_a_model_that_fails_in_one_fold_is_never_averaged_away(network):
    class Brittle(Plain):
        def fit(self, X, y):
            if len(X) > 500:
                raise MemoryError("out of room")
            super().fit(X, y)

    with pytest.raises(AirproofError, match=r"'Brittle' failed in fold 5 of the scheme 'forward'.*out of room"):
        validate(Brittle(), network, **KEYS, schemes="forward")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"target": "PM1"}, "Did you mean 'pm10'"),
        ({"features": ["wnd"]}, "Did you mean 'wind'"),
        ({"features": ["wind", "pm10"]}, "among the features"),
        ({"schemes": ["foward"]}, "Did you mean 'forward'"),
        ({"estimator": Ridge}, "not an estimator"),
        ({"estimator": {"persistence": Ridge()}}, "baseline"),
    ],
)
def test_bad_input_names_the_remedy(network, changes, message):
    with pytest.raises(InputError, match=message):
        validate(**{"estimator": Ridge(), "frame": network, **KEYS, **changes})
