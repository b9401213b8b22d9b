import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from scipy.optimize import lsq_linear
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, KFold, TimeSeriesSplit, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

from airproof.models.grid_search import GridSearch, out_of_fold
from airproof.models.h2o_models import H2OForest, H2OStack
from airproof.models.sklearn_models import GradientBoosting, Network
from airproof.models.stacking import Stack
from airproof.runtime import h2o_cluster

needs_h2o = pytest.mark.skipif(h2o_cluster.find_spec("h2o") is None, reason="needs the h2o extra")
STACKS = [Stack, pytest.param(H2OStack, marks=needs_h2o)]
random = np.random.default_rng(0)
X = pd.DataFrame(random.normal(size=(400, 3)), columns=["a", "b", "noise"])
y = 5 + 2 * X["a"] + np.sin(3 * X["b"]) + random.normal(0, 0.5, len(X))
FOLDS = list(KFold(4, shuffle=True, random_state=0).split(X))


class Backwards(LinearRegression):
    """Free weights would give it a negative one."""

    def predict(self, X):
        return -super().predict(X)


def members():
    learners = {
        "near": KNeighborsRegressor(),
        "memory": DecisionTreeRegressor(random_state=0),
        "back": Backwards(),
    }
    return {name: learner.fit(X, y) for name, learner in learners.items()}


def test_grid_search_agrees_with_scikit_learn_and_keeps_the_winners_predictions():
    settings = [{"n_neighbors": count} for count in (1, 5, 60)]
    ours = GridSearch([KNeighborsRegressor(**one) for one in settings], settings).fit(X, y, FOLDS)
    theirs = GridSearchCV(
        KNeighborsRegressor(), {"n_neighbors": [1, 5, 60]}, cv=FOLDS, scoring="neg_mean_squared_error"
    ).fit(X, y)
    assert ours.best_params_ == theirs.best_params_
    np.testing.assert_allclose(ours.rmse_**2, -theirs.cv_results_["mean_test_score"])
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X))
    assert out_of_fold(ours, X, y, FOLDS) is ours.out_of_fold_
    for folds in (FOLDS, list(KFold(3).split(X))):
        expected = cross_val_predict(theirs.best_estimator_, X, y, cv=folds)
        np.testing.assert_allclose(out_of_fold(ours, X, y, folds), expected)


@pytest.mark.parametrize("kind", STACKS)
def test_the_weights_are_the_bounded_least_squares_of_held_out_predictions(kind):
    fitted = members()
    found = kind(members=tuple(fitted)).weigh(fitted, X, y, FOLDS)
    columns = [np.ones(len(X)), *(cross_val_predict(one, X, y, cv=FOLDS) for one in fitted.values())]
    expected = lsq_linear(np.transpose(columns), y, bounds=([-np.inf, 0, 0, 0], np.inf), method="bvls").x
    np.testing.assert_allclose([found.intercept, *found.weights.values()], expected, atol=5e-3)
    assert found.weights["back"] == 0
    assert found.weights["memory"] < 0.6  # on its own training rows it is perfect, and would take all


@needs_h2o
def test_both_stacks_choose_and_apply_a_penalty_alike_on_forward_folds():
    fitted, folds = members(), list(TimeSeriesSplit(3).split(X))
    ours, theirs, free = (
        kind(members=tuple(fitted), penalties=penalties).weigh(fitted, X, y, folds)
        for kind, penalties in ((Stack, (50, 0.3)), (H2OStack, (50, 0.3)), (Stack, (0,)))
    )
    assert ours.weights == pytest.approx(theirs.weights, abs=5e-3)
    assert 0.7 < sum(ours.weights.values()) < sum(free.weights.values()) - 0.05


@pytest.mark.parametrize(
    "learner", [GradientBoosting(grid={"trees": [1, 40]}), Network(layers=(16,), grid={"epochs": [1, 40]})]
)
def test_the_scikit_learn_learners_are_tuned(learner):
    search = learner.fit(X, y, lambda count: FOLDS[:count], seed=0)
    assert list(search.best_params_.values()) == [40]
    assert search.rmse_[1] < y.std() / 2
    assert X.columns[search.feature_importances_.argmin()] == "noise"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"grid": {"tree": [5]}}, "Did you mean 'trees'"),
        ({"grid": {"trees": [5, 0]}}, "greater than 0"),
        ({"grid": {"trees": []}}, "no value"),
        ({"h2o": {"max_runtime_secs": 5}}, "clock"),
    ],
)
def test_bad_settings_are_refused_before_any_fit(settings, message):
    with pytest.raises(ValidationError, match=message):
        H2OForest(**settings)
