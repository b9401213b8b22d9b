import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from airproof.data.reading import from_frame
from airproof.models.blend import Blend
from airproof.models.features import Idw, IqrFilter, Lags, Pipeline, Rolling
from airproof.models.learners import Linear, RandomForest
from airproof.runtime.parallel import workers
from airproof.validation import splits
from airproof.validation.harness import Harness, Request

STEPS = [IqrFilter(columns="target"), Idw(columns="target"), Lags(lags=[1, 2], carry=2), Rolling(windows=[7])]
MODELS = [
    Linear(name="linear"),
    RandomForest(name="forest", trees=3),
    Blend(name="blend", members=["linear", "forest"], weights=[0.25, 0.75]),
]


def harness_of(frame, models=MODELS, **options):
    placed = frame.assign(x_km=10.0 * frame["station"].map(ord), y_km=0.0)
    table = from_frame(placed, site="station", time="date")
    return Harness(Pipeline(table, target="pm10", predictors={"weather": ["wind"]}, steps=STEPS), models, **options)


def held_out(harness, scheme, protocol="strict"):
    return harness.run([Request(scheme, protocol)])[0].held_out


@pytest.fixture
def fits(monkeypatch):
    """The name of the model in each fit that happens."""
    names = []
    for learner in (Linear, RandomForest):

        def build(self, seed, build=learner.build):
            names.append(self.name)
            return build(self, seed)

        monkeypatch.setattr(learner, "build", build)
    return names


def test_predictions_equal_a_plain_fit(network):
    table = from_frame(network, site="station", time="date")
    harness = Harness(Pipeline(table, target="pm10", predictors={"all": ["wind", "temperature"]}), MODELS)
    predicted = held_out(harness, splits.ByDate(date="2021-04-01")).predicted
    past, X = network["date"] < "2021-04-01", network[["wind", "temperature"]]
    expected = LinearRegression().fit(X[past], network["pm10"][past]).predict(X[~past])
    assert predicted["linear"].to_numpy() == pytest.approx(expected)
    assert predicted["blend"].to_numpy() == pytest.approx(0.25 * expected + 0.75 * predicted["forest"].to_numpy())
    assert list(predicted["persistence"]) == list(network.groupby("station")["pm10"].shift()[~past])
    means = network[past].groupby("station")["pm10"].mean()
    assert predicted["site_mean"].to_numpy() == pytest.approx(network["station"][~past].map(means).to_numpy())


@pytest.mark.parametrize("scheme", [splits.Random(folds=3), splits.Forward(folds=2), splits.NewSites(folds=3)], ids=str)
def test_held_out_targets_change_no_strict_fit_but_do_change_a_published_one(network, scheme):
    def coefficients(frame, protocol):
        fold = harness_of(frame, MODELS[:1]).run([Request(scheme, protocol, keep=["linear"])])[0].folds[0]
        return list(fold.estimator("linear")[-1].coef_)

    frame = network.assign(pm10=network["pm10"].mask(np.random.default_rng(0).random(len(network)) < 0.1))
    changed = frame.copy()
    changed.loc[harness_of(frame).folds(scheme)[0].test, "pm10"] *= 3
    assert coefficients(changed, "strict") == coefficients(frame, "strict")
    assert coefficients(changed, "published") != coefficients(frame, "published")


def test_strict_scores_the_real_peaks_and_no_filled_value(network):
    network.loc[[115, 117], "pm10"] = [500, np.nan]
    strict, published = (held_out(harness_of(network), splits.Holdout(), one) for one in ("strict", "published"))
    assert (strict.observed.max(), len(strict.rows), strict.rows["filled"].sum()) == (500, 71, 0)
    assert published.observed.max() < 100
    assert len(published.rows) == 72


def test_neither_the_order_of_rows_nor_the_number_of_jobs_changes_a_prediction(network):
    with workers(1):
        serial = held_out(harness_of(network), splits.Random()).to_frame()
    shuffled = held_out(harness_of(network.sample(frac=1, random_state=0)), splits.Random()).to_frame()
    pd.testing.assert_frame_equal(serial, shuffled, rtol=1e-12)


def test_parts_with_the_same_training_rows_share_one_fit(network, fits):
    harness_of(network).run([Request(splits.Holdout(part=part), "strict") for part in ("validation", "test")])
    assert sorted(fits) == ["forest", "linear"]


def test_the_store_redoes_only_what_changed(network, fits, store):
    def refitted(frame, models, **options):
        fits.clear()
        held_out(harness_of(frame, models, store=store, **options), splits.ByDate())
        return sorted(fits)

    assert refitted(network, MODELS) == ["forest", "linear"]
    assert refitted(network, MODELS) == []
    assert refitted(network, [MODELS[0], RandomForest(name="forest", trees=4), MODELS[2]]) == ["forest"]
    assert refitted(network, MODELS, seed=1) == ["forest", "linear"]
    network.loc[3, "wind"] += 1e-12
    assert refitted(network, MODELS) == ["forest", "linear"]
