import datetime

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from sklearn.linear_model import LinearRegression

from airproof.data.table import Table
from airproof.models.features import PROTOCOLS, Pipeline
from airproof.models.features.supplement import Supplement
from airproof.models.learners import Linear, RandomForest
from airproof.runtime.errors import InputError
from airproof.validation.harness import Harness, Request
from airproof.validation.sensitivity import sensitivity
from airproof.validation.splits import Random
from airproof.validation.variants import Variant, VariedPipeline

SCHEME = Random(folds=3)


def monitors():
    """Site D reads 10 too high. Half of site A is missing, and its supplement is useless."""
    random, days = np.random.default_rng(0), pd.date_range("2020-01-01", periods=200)
    frame = pd.MultiIndex.from_product([list("ABCD"), days], names=["site", "time"]).to_frame(index=False)
    frame[["wind", "noise", "error"]] = random.normal(size=(len(frame), 3))
    frame["pm25"] = 20 + 3 * frame["wind"] + frame.pop("error") + 10 * (frame["site"] == "D")
    frame.loc[:99, ["pm25", "supplement"]] = np.nan, 90
    return frame


def harness(model=None, steps=()):
    predictors = {"weather": ["wind"], "other": ["noise"]}
    pipeline = Pipeline(Table(monitors()), target="pm25", predictors=predictors, steps=steps)
    return Harness(pipeline, [model or Linear(name="model")])


def run(study, *variants, protocol="strict", **options):
    found = sensitivity(
        study, Request(SCHEME, protocol, models=["model"]), [Variant(**one) for one in variants], **options
    )
    return found, found.changes.query("metric == 'rmse'").set_index("variant")


def by_hand(study, features, trains=lambda rows: rows, folds=3):
    rows, errors = study.pipeline.rows, []
    for fold in study.folds(SCHEME)[:folds]:
        train, test = trains(rows.iloc[fold.train]).dropna(subset="pm25"), rows.iloc[fold.test].dropna(subset="pm25")
        errors += list(LinearRegression().fit(train[features], train["pm25"]).predict(test[features]) - test["pm25"])
    return np.sqrt(np.mean(np.square(errors)))


def test_each_variant_equals_a_fit_by_hand_on_the_same_folds():
    study, both = harness(), ["wind", "noise"]
    _, changes = run(
        study,
        {"name": "group", "drop": ["weather"]},
        {"name": "feature", "drop": ["noise"]},
        {"name": "sites", "rows": {"column": "site", "values": ["D"], "exclude": True}},
        {"name": "early", "rows": {"column": "time", "high": datetime.date(2020, 1, 31)}, "against": "sites"},
        {"name": "seed", "seed": 5},
        folds=2,
    )
    expected = {
        "group": by_hand(study, ["noise"], folds=2),
        "feature": by_hand(study, ["wind"], folds=2),
        "sites": by_hand(study, both, lambda rows: rows[rows["site"] != "D"], 2),
        "early": by_hand(study, both, lambda rows: rows[rows["time"].dt.month == 1], 2),
        "seed": by_hand(study, both, folds=2),
    }
    assert changes["value"].to_dict() == pytest.approx(expected)
    assert changes.loc["early", "change"] == pytest.approx(expected["early"] - expected["sites"])
    assert changes.loc["seed", "change"] == 0  # least squares has no seed, and the folds stay put
    assert changes.loc["group", "low"] > 0.4 > 0.05 > changes.loc["feature", "high"]


def test_supplemented_values_train_but_are_never_scored():
    study = harness(steps=[Supplement(columns=["target"])])
    _, changes = run(study, {"name": "measured", "measured_only": True}, protocol="published")
    assert changes.loc["measured", "n"] == 700
    assert changes.loc["measured", "value"] == pytest.approx(by_hand(study, ["wind", "noise"]))
    assert changes.loc["measured", "high"] < -2


def test_our_supplements_come_from_the_other_training_rows_and_are_flagged():
    study, variant = harness(), {"name": "filled", "withhold": 0.5, "supplement": {"kind": "linear"}}
    varied, fold = VariedPipeline(study.pipeline, Variant(**variant), seed=0), study.folds(SCHEME)[0]
    data, measured = varied.build(fold, PROTOCOLS["strict"]), study.pipeline.rows["pm25"]
    replaced = data.y_train != measured[data.y_train.index]
    estimates = LinearRegression().fit(data.X_train[~replaced], data.y_train[~replaced]).predict(data.X_train[replaced])
    np.testing.assert_allclose(data.y_train[replaced], estimates)
    assert data.y_test.equals(measured[fold.test])
    flagged = run(study, variant)[0].supplemented
    assert len(flagged) == pytest.approx(350, abs=40)
    assert set(flagged.index) & set(fold.train) == set(replaced.index[replaced])


def test_a_fixed_setting_leaves_the_grid():
    study = harness(RandomForest(name="model", trees=5, grid={"depth": [4, 5]}, inner_folds=2))
    _, changes = run(study, {"name": "stump", "settings": {"model": {"leaf_rows": 1, "depth": 1}}}, folds=1)
    (stump,) = Variant(name="stump", settings={"model": {"depth": 1}}).models(study.models)
    assert (stump.depth, stump.grid) == (1, {})
    assert changes.loc["stump", "change"] != 0
    with pytest.raises(InputError, match=r"cannot set model\.tres"):
        Variant(name="typo", settings={"model": {"tres": 1}}).models(study.models)


def test_a_variant_that_the_data_cannot_support_is_listed_and_the_rest_run():
    found, changes = run(
        harness(),
        {"name": "absent", "drop": ["wether"]},
        {"name": "after", "seed": 1, "against": "absent"},
        {"name": "measured", "measured_only": True},
        {"name": "empty", "rows": {"column": "wind", "low": 99}},
        {"name": "fine", "drop": ["other"]},
    )
    assert list(changes.index) == ["fine"]
    for (_, reason), expected in zip(
        found.not_run, ["Did you mean 'weather'", "did not run", "no filled", "no training rows"], strict=True
    ):
        assert expected in reason


@pytest.mark.parametrize(
    "settings", [{}, {"rows": {"column": "time", "low": 2015}}, {"seed": 1, "supplement": {"kind": "linear"}}]
)
def test_a_variant_that_is_unclear_is_refused(settings):
    with pytest.raises(ValidationError):
        Variant(name="unclear", **settings)
