import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from sklearn.dummy import DummyRegressor

from airproof.data.table import Table
from airproof.models.boosters import CatBoost, LightGBM
from airproof.models.features import Pipeline
from airproof.models.learners import RandomForest, XGBoost
from airproof.models.tpe_search import BATCH, TpeSearch
from airproof.models.tuning import Span, Tunable
from airproof.runtime.parallel import workers
from airproof.validation.harness import Harness, Request
from airproof.validation.sensitivity import sensitivity
from airproof.validation.splits import ByDate, Forward
from airproof.validation.variants import Variant

ROWS = pd.DataFrame({"time": pd.date_range("2022-01-01", periods=120, freq="h"), "x": np.arange(120.0)})
FOLDS = list(Forward(folds=3).split(ROWS))


class Level(Tunable):
    """Predicts its one setting, so the best one is the mean of the rows that judge it."""

    kind: str = "level"
    level: float = 0

    def build(self, seed):
        return DummyRegressor(strategy="constant", constant=self.level)


def search_for_seven(trials):
    fits = []

    def build(settings):
        fits.append(settings)
        return Level(**settings).build(0)

    spans = {"level": Span(low=-50.0, high=50.0)}
    return TpeSearch(build, spans, trials, seed=0).fit(ROWS[["x"]], np.full(120, 7.0), FOLDS), fits


def test_tpe_closes_in_on_the_best_setting_and_pruned_trials_cost_fewer_fits():
    search, fits = search_for_seven(40)
    trials = search.trials_
    distance = (trials["level"] - 7).abs()
    assert search.best_params_["level"] == pytest.approx(7, abs=1)
    assert distance.tail(28).median() < 12.5  # at random, it would be 25
    pruned = trials["folds"] < 3
    assert pruned.sum() >= 8 and not pruned.head(BATCH).any()
    assert distance[pruned].min() > distance.min()
    assert len(fits) == trials["folds"].sum() + 1


def test_the_trials_do_not_depend_on_the_number_of_cores():
    found = []
    for jobs in (1, 2):
        with workers(jobs):
            found.append(search_for_seven(10)[0].trials_)
    pd.testing.assert_frame_equal(*found)


@pytest.mark.parametrize(
    ("kind", "settings", "size"),
    [
        (XGBoost, {"rounds": 10, "learning_rate": 0.5}, "depth"),
        (LightGBM, {"rounds": 2, "learning_rate": 1, "leaf_rows": 2}, "leaves"),
        (CatBoost, {"rounds": 10, "learning_rate": 0.7}, "depth"),
        (RandomForest, {"trees": 3}, "depth"),
    ],
)
def test_each_tree_model_is_tuned_to_find_a_planted_interaction(kind, settings, size):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.integers(0, 2, (240, 3)), columns=["a", "b", "c [x]"]).assign(text="one")
    y = 10.0 * X["a"] * X["b"] * X["c [x]"]
    span = Span(low=2, high=8) if kind is LightGBM else Span(low=1, high=5)
    folds = [(np.arange(160), np.arange(160, 240))]
    fitted = kind(**settings, search={size: span}, trials=5).fit(X, y, lambda _: folds, 0)
    assert fitted.best_params_[size] >= 3
    assert np.abs(fitted.predict(X) - y).mean() < 0.2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"search": {"dept": {"low": 1, "high": 3}}}, "no setting"),
        ({"search": {"depth": {"low": 0, "high": 3}}}, "greater than or equal to 1"),
        ({"search": {"depth": {"low": 5, "high": 3}}}, "above `high`"),
        ({"search": {"l1": {"low": 0, "high": 3, "log": True}}}, "above 0"),
        ({"search": {"depth": {"low": 1, "high": 3}}, "grid": {"l1": [1]}}, "either"),
    ],
)
def test_a_bad_range_is_refused_before_any_fit(settings, message):
    with pytest.raises(ValidationError, match=message):
        XGBoost(**settings)


def test_a_range_with_whole_ends_is_still_continuous_for_a_continuous_setting():
    model = Level(search={"level": Span(low=0, high=1)}, trials=4)
    assert 0 < model.fit(ROWS[["x"]], pd.Series(np.full(120, 0.5)), lambda _: FOLDS, 0).best_params_["level"] < 1


def shared(target, **options):
    pipeline = Pipeline(Table(ROWS.assign(y=target)), target="y", predictors={"given": ["x"]})
    return Harness(pipeline, [Level(name="level", grid={"level": (0, 10, 20)}, tune_on=0.8)], **options)


def levels(harness, protocol):
    return [fold.fits["level"].chosen["level"] for fold in harness.run([Request(Forward(folds=5), protocol)])[0].folds]


def test_shared_settings_leak_under_published_and_never_under_strict():
    early = np.arange(120) < 20
    for later in (10, 20):
        harness = shared(np.where(early, 0.1, later))
        assert levels(harness, "published") == [later] * 5
        assert levels(harness, "strict") == [0, 0, 0, 0, later]  # only the last fold trains on all of the first 80%


def test_one_search_serves_every_scheme_and_variant_and_a_later_run(monkeypatch, store):
    from airproof.models.grid_search import GridSearch

    searches, fit = [], GridSearch.fit
    monkeypatch.setattr(GridSearch, "fit", lambda self, X, *rest: searches.append(len(X)) or fit(self, X, *rest))
    for _ in range(2):
        harness = shared(10 + np.sin(np.arange(120)), store=store)
        request = Request(Forward(folds=5), "published", models=["level"])
        harness.run([request, Request(ByDate(), "published")])
        fixed = Variant(name="fixed", settings={"level": {"level": 13}})
        changes = sensitivity(harness, request, [Variant(name="seed", seed=1), fixed]).changes.query("metric == 'rmse'")
        assert changes["value"].tolist() == pytest.approx([0.5**0.5, 9.5**0.5], abs=0.02)
    assert searches == [96]
