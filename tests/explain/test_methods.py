import numpy as np
import pandas as pd
import pytest
from lime.lime_tabular import LimeTabularExplainer
from numpy.testing import assert_allclose
from scipy.stats import spearmanr
from sklearn import inspection
from sklearn.ensemble import RandomForestRegressor

from airproof.runtime.errors import InputError, NotRunError
from airproof.validation.explain import (
    accumulated_local_effects,
    consensus,
    lime,
    partial_dependence,
    permutation_importance,
    stability,
    two_way_dependence,
)


@pytest.fixture(scope="module")
def forest(plain):
    return RandomForestRegressor(5, max_depth=6, random_state=0).fit(*plain)


def test_lime_agrees_with_the_lime_package(plain, formula):
    # Uniform features: in a skewed quartile, the package's truncated normal misses the quartile's mean.
    X, model = 4 * plain[0].rank(pct=True) - 2, formula(lambda X: 4 * X.a + 2 * X.a * X.b - 3 * X.c)
    ours = lime(model, X, X[:3], samples=30_000)
    theirs = LimeTabularExplainer(X.to_numpy(), mode="regression", feature_selection="none", random_state=0)
    for row in range(3):
        local = theirs.explain_instance(
            X.to_numpy()[row],
            lambda rows: model.predict(pd.DataFrame(rows, columns=X.columns)),
            num_samples=30_000,
        )
        assert_allclose(ours.weights.iloc[row], [weight for _, weight in sorted(local.local_exp[1])], atol=0.35)
        assert ours.fit[row] == pytest.approx(local.score, abs=0.03)


def test_limes_intervals_cover_the_known_weights(plain, formula):
    X, slopes = plain[0], np.array([4, 0, -3, 1, 0])
    same = X.apply(pd.qcut, q=4, labels=False).pipe(lambda bins: bins == bins.iloc[0])
    truth = (X.where(same).mean() - X.where(~same).mean()) * slopes
    found = lime(formula(lambda X: X @ slopes), X, X.iloc[[0] * 400], samples=1000)
    covered = [found.local(row).set_index("feature").assign(truth=truth) for row in range(0, 400, 5)]
    assert 0.92 < pd.concat(covered).eval("low <= truth <= high").mean() < 0.98
    idle = found.to_frame().set_index("feature").loc["idle"]
    assert idle.importance == pytest.approx(idle.noise, rel=0.25)


def test_limes_rules_name_categories_quartiles_and_a_gap_that_training_never_saw(mixed, formula):
    X = mixed[0]
    model = formula(lambda X: 6 * (X.road == "kerb") + 9 * X.c.isna() - 2 * (X.hour <= 5))
    rules = lime(model, X[:480], X[500:]).rules().set_index(["feature", "condition"])["weight"]
    planted = [("road", "is kerb"), ("c", "is missing"), ("hour", "is at most 5")]
    assert_allclose(rules[planted], [6, 9, -2], atol=0.25)


def test_permutation_importance_agrees_with_scikit_learn(plain, forest):
    X, y = plain
    scoring = "neg_root_mean_squared_error"
    theirs = inspection.permutation_importance(forest, X, y, scoring=scoring, n_repeats=15, random_state=0)
    ours = permutation_importance(forest, X, y, repeats=15).set_index("feature").loc[X.columns]
    assert_allclose(ours["importance"], theirs.importances_mean, rtol=0.05, atol=0.02)


def test_permutation_importance_skips_unmeasured_rows_and_gives_unused_features_zero(mixed, formula):
    X, model = mixed[0], formula(lambda X: 6 * (X.road == "kerb"))
    table = permutation_importance(model, X, pd.Series(model.predict(X)).mask(X.a.isna()), repeats=20)
    assert table["feature"][0] == "road"
    assert table["importance"][0] == pytest.approx(6 * np.sqrt(2 * 1 / 3 * 2 / 3), rel=0.05)
    assert not table["importance"][1:].any()
    assert set(table["rank"][1:]) == {X.shape[1]}


def test_partial_dependence_equals_scikit_learns(plain, forest):
    X = plain[0][:50]
    curve, surface = partial_dependence(forest, X, "a"), two_way_dependence(forest, X, "a", "c", points=5)
    theirs = inspection.partial_dependence(forest, X, ["a"], custom_values={"a": curve.grid}, kind="both")
    assert_allclose(curve.individual, theirs["individual"][0])
    assert_allclose(curve.to_frame()["prediction"], theirs["average"][0])
    grids = {"a": surface.first, "c": surface.second}
    theirs = inspection.partial_dependence(forest, X, ["a", "c"], custom_values=grids, method="brute")
    cells = surface.to_frame().pivot(index="first_value", columns="second_value", values="prediction")
    assert_allclose(cells, theirs["average"][0])


def test_partial_dependence_on_text_and_on_a_feature_that_is_mostly_zero(mixed, formula):
    X = mixed[0].assign(rain=np.maximum(np.arange(600.0) - 575, 0))
    model = formula(lambda X: 6 * (X.road == "kerb"))
    assert partial_dependence(model, X, "road").average.tolist() == [6, 0, 0]
    assert partial_dependence(model, X, "rain").grid.max() > 20
    with pytest.raises(InputError, match="Did you mean 'road'"):
        partial_dependence(model, X, "raod")


def test_ale_is_not_misled_by_combinations_that_never_occur(formula):
    random = np.random.default_rng(0)
    a = random.uniform(0, 1, 4000)
    X = pd.DataFrame({"a": a, "b": a + random.normal(0, 0.01, len(a))}).mask(random.random((4000, 2)) < [0.1, 0])
    model = formula(lambda X: X.a * X.b)
    found = accumulated_local_effects(model, X, "a")
    assert_allclose(found.effect, found.edges**2 / 2 - 1 / 6, atol=0.01)  # the integral of E[b | a], centred
    with pytest.raises(NotRunError, match="number that varies"):
        accumulated_local_effects(model, X.assign(a=1.0), "a")


def test_the_consensus_ranks_and_flags():
    scores = {"shap": [9, 5, 3, 0, 0], "lime": [8, 6, 1, 2, 0], "permutation": [1, 9, 0, 2, 3]}
    agreement = consensus({name: pd.Series(values, list("abcde")) for name, values in scores.items()})
    pairs = agreement.pairs()
    assert_allclose(
        pairs["rho"],
        [spearmanr(scores[it.first], scores[it.second])[0] for it in pairs.itertuples()],
        atol=1e-12,
    )
    assert pairs["flagged"].tolist() == [False, True, True]
    assert agreement.to_frame()["feature"].tolist()[:2] == ["b", "a"]
    assert_allclose(agreement.to_frame()["mean_rank"][:2], [5 / 3, 2])


def test_a_feature_that_a_fold_lacks_ranks_last_there():
    folds = stability([pd.Series({"a": 3, "b": 2, "c": 1}), pd.Series({"c": 1, "b": 2})])
    assert folds.ranks["fold_2"].to_dict() == {"a": 3, "b": 1, "c": 2}
