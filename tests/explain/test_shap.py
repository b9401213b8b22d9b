import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostRegressor, Pool
from lightgbm import LGBMRegressor
from numpy.testing import assert_allclose
from sklearn import ensemble
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor
from xgboost import DMatrix, XGBRegressor

from airproof.models.learners import Linear, RandomForest, XGBoost
from airproof.runtime.errors import AirproofError, InputError, NotRunError
from airproof.validation.explain import shap_attribution, shap_interactions, shap_values
from airproof.validation.explain.direct import read_forest


def forest(**options):
    return ensemble.RandomForestRegressor(5, random_state=0, **options)


def catboost(**options):
    return CatBoostRegressor(15, depth=4, verbose=0, allow_writing_files=False, thread_count=1, **options)


def lightgbm(**options):
    return LGBMRegressor(n_estimators=15, verbose=-1, n_jobs=1, **options)


def xgboost(**options):
    return XGBRegressor(n_estimators=15, max_depth=4, n_jobs=1, **options)


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeRegressor(random_state=0),
        DecisionTreeRegressor(max_depth=1),
        forest(max_features=2),
        forest(max_leaf_nodes=40),
        ensemble.ExtraTreesRegressor(5, random_state=0),
        ensemble.HistGradientBoostingRegressor(max_iter=10),
    ],
)
def test_trees_equal_shap_with_missing_values(model, gappy, shap):
    X, y = gappy
    model.fit(X[:500], y[:500])
    ours, theirs = shap_attribution(model, X[450:]), shap.TreeExplainer(model)
    assert ours.method == "exact TreeSHAP"
    assert_allclose(ours.values, theirs.shap_values(X[450:]), atol=1e-9)
    assert_allclose(ours.base, np.ravel(theirs.expected_value)[0])


def test_deep_paths_with_many_features_and_weights_equal_shap(shap):
    random = np.random.default_rng(0)
    X = (random.random((400, 40)) < 0.06).astype(float)
    y = X @ random.normal(size=40) + random.normal(size=400)
    model = forest().fit(X, y, sample_weight=random.uniform(0.1, 3, 400))
    assert model.estimators_[0].get_depth() > 25
    assert_allclose(shap_values(model, X[:20]), shap.TreeExplainer(model).shap_values(X[:20]), atol=1e-7)


def test_gradient_boosting_equals_shap(plain, shap):
    model = ensemble.GradientBoostingRegressor(n_estimators=10).fit(*plain)
    assert_allclose(shap_values(model, plain[0]), shap.TreeExplainer(model).shap_values(plain[0]), atol=1e-9)


def test_a_value_is_rounded_to_single_precision_before_it_meets_a_threshold():
    model = DecisionTreeRegressor().fit([[0.0], [1.0]], [0.0, 2.0])
    assert_allclose(shap_values(model, [[0.5 + 1e-10], [0.5 + 1e-6]]), [[-1], [1]])


def test_any_number_of_rows_and_a_tree_with_no_split(plain):
    X, y = plain
    model = DecisionTreeRegressor(max_depth=4).fit(X, y)
    many = shap_values(model, pd.concat([X] * 8))
    assert_allclose(many[-len(X) :], shap_values(model, X))
    assert_allclose(many[:1], shap_values(model, X[:1]))
    assert not shap_values(forest().fit(X, y * 0 + 3), X).any()


@pytest.mark.parametrize("make", [xgboost, lightgbm, catboost])
def test_boosters_equal_shap(make, gappy, shap):
    X, y = gappy
    model = make().fit(X[:500], y[:500])
    theirs = shap.TreeExplainer(model).shap_values(X[400:])  # shap asks the booster itself
    assert_allclose(read_forest(model).shap(X[400:]), theirs, atol=1e-5)
    for rows in (200, 5):
        assert_allclose(shap_values(model, X[-rows:]), theirs[-rows:], atol=1e-5)


def test_boosters_with_categories(mixed):
    X, y = mixed[0].astype({"road": "category"}), mixed[1]
    for model in (xgboost(enable_categorical=True), lightgbm(), catboost(cat_features=["road"])):
        result = shap_attribution(model.fit(X, y), X)
        assert "exact" in result.method
        assert result.to_frame()["road"].corr(X.road == "kerb") > 0.9


def test_rounds_after_an_early_stop_are_left_out(plain):
    X, y = plain
    model = xgboost(early_stopping_rounds=4).fit(X, y, eval_set=[(X, y.mean() + (y - y.mean()) / 2)], verbose=0)
    assert model.best_iteration + 1 < model.get_booster().num_boosted_rounds()
    assert shap_attribution(model, X).additivity_error < 1e-3


def test_a_log_link_is_explained_in_the_unit_of_the_prediction(plain):
    X, y = plain
    result = shap_attribution(lightgbm(objective="gamma").fit(X, y), X[:10], background=X)
    assert result.method == "a sampled estimate"
    assert result.additivity_error < 1e-9


def test_a_linear_model_behind_a_scaler_and_a_search(plain):
    X, y = plain
    search = GridSearchCV(make_pipeline(StandardScaler(), Ridge()), {"ridge__alpha": [1e-9]}, cv=2).fit(X, y)
    expected = (X[:9] - X.mean()) * LinearRegression().fit(X, y).coef_
    assert_allclose(shap_values(search, X[:9], background=X), expected, atol=1e-8)


@pytest.mark.parametrize("rows", [slice(0, 1), slice(0, 60)])
def test_one_hot_columns_and_indicators_go_back_to_their_source(rows, mixed, encoded, shap):
    X, y = mixed
    model = encoded(forest()).fit(X, y)
    inner = shap.TreeExplainer(model[-1]).shap_values(model[0].transform(X[rows]))
    sources = [name.split("__")[1].removeprefix("missingindicator_") for name in model[0].get_feature_names_out()]
    expected = pd.DataFrame(inner.T).groupby([name.split("_")[0] for name in sources]).sum().T
    assert_allclose(shap_values(model, X[rows]), expected[X.columns], atol=1e-9)


@pytest.mark.parametrize("learner", [Linear(), RandomForest(trees=3), XGBoost(rounds=20, learning_rate=0.3)])
def test_our_own_learners_are_exact_even_where_a_column_is_constant(learner, mixed):
    X, y = mixed
    model, rows = learner.build(0).fit(X, y), X[X.road == "kerb"].assign(weekend=False)
    result = shap_attribution(model, rows)
    assert "exact" in result.method
    assert shap_attribution(model, rows, background=X).to_frame()["road"].mean() == pytest.approx(4, abs=1.5)


def test_a_sparse_matrix_that_xgboost_reads_as_missing(mixed):
    X, y = mixed[0][["road", "hour"]], mixed[1]
    result = shap_attribution(make_pipeline(OneHotEncoder(), xgboost()).fit(X, y), X[:20], background=X)
    assert result.to_frame()["road"].corr(X.road[:20] == "kerb") > 0.9


def test_a_step_that_reorders_columns_without_naming_them(plain):
    X, y = plain
    model = make_pipeline(FunctionTransformer(lambda X: np.asarray(X)[:, ::-1]), LinearRegression()).fit(X, y)
    assert_allclose(shap_values(model, X), (X - X.mean()) * model[-1].coef_[::-1], atol=1e-9)


def test_steps_that_mix_columns_are_sampled_as_a_whole(plain):
    X, y = plain
    result = shap_attribution(make_pipeline(PCA(), LinearRegression()).fit(X, y), X[:30])
    assert result.method == "a sampled estimate"
    assert_allclose(result.values, shap_values(LinearRegression().fit(X, y), X[:30]), atol=1e-8)


def test_a_blend_is_the_weighted_sum(plain):
    X, y = plain
    trees, line = forest().fit(X, y), Ridge().fit(X, y)
    blend = SimpleNamespace(members_={"t": trees, "l": line}, weights_={"l": 0.3, "t": 0.6}, intercept_=5.0)
    blend.predict = lambda X: 5 + 0.6 * trees.predict(X) + 0.3 * line.predict(X)
    assert_allclose(shap_values(blend, X), 0.6 * shap_values(trees, X) + 0.3 * shap_values(line, X), atol=1e-12)


def test_a_models_own_values_are_used_and_checked(plain, formula):
    X, model = plain[0], formula(lambda X: 7 + X.sum(axis=1))
    model.shap_contributions = lambda X: (X.to_numpy(), 7.0)
    assert_allclose(shap_values(model, X), X)
    model.shap_contributions = lambda X: (X.to_numpy() / 2, 7.0)
    with pytest.raises(AirproofError, match="do not add up"):
        shap_values(model, X)


def test_the_estimate_is_seeded_and_near_shaps_exact_enumeration(plain, formula, shap):
    X, model = plain[0], formula(lambda X: 4 * X.a + X.a * X.b * X.c + np.abs(X.d))
    ours = shap_values(model, X[:8], background=X[:32], seed=3)
    exact = shap.KernelExplainer(lambda rows: model.predict(pd.DataFrame(rows, columns=X.columns)), X[:32].to_numpy())
    theirs = exact.shap_values(X[:8].to_numpy(), silent=True, l1_reg=False)
    assert_allclose(ours, theirs, atol=0.05 * np.abs(theirs).max())
    assert_allclose(ours[:, 3], theirs[:, 3])  # only the three-way product leaves noise
    assert_allclose(ours, shap_values(model, X[:8], background=X[:32], seed=3), atol=0)
    assert not ours[:, -1].any()


def off_diagonal(values):
    return values * (1 - np.eye(values.shape[1]))


@pytest.mark.parametrize("make", [forest, xgboost, lightgbm, catboost])
def test_interactions_equal_the_libraries(make, gappy, shap):
    X, y = gappy
    model, rows = make().fit(X[:500], y[:500]), X[500:530]
    if make is catboost:
        theirs = model.get_feature_importance(Pool(rows), type="ShapInteractionValues")[:, :-1, :-1]
    elif make is xgboost:
        theirs = model.get_booster().predict(DMatrix(rows), pred_interactions=True)[:, :-1, :-1]
    else:  # LightGBM reads a gap in a column that had none as zero, which shap's own walk does not know
        theirs = shap.TreeExplainer(model).shap_interaction_values(rows.fillna({"c": 0}) if make is lightgbm else rows)
    ours = shap_interactions(model, rows)
    assert ours.exact
    assert_allclose(ours.values, off_diagonal(theirs), atol=1e-4)


def test_sampled_interactions_of_a_product(plain, formula):
    X, background = plain[0][:20], plain[0][100:132]
    found = shap_interactions(formula(lambda X: 2 * X.a * X.b + X.c**2), X, ["c", "b", "a"], background=background)
    halves = [((row.a - background.a) * (row.b - background.b)).mean() for row in X.itertuples()]
    assert not found.exact
    assert_allclose(found.values[:, 1, 2], halves)
    assert found.to_frame().query("strength > 0")[["first", "second"]].to_numpy().tolist() == [["b", "a"]]


def test_bad_input_is_named(plain, formula):
    X, y = plain
    with pytest.raises(InputError, match="not in the order"):
        shap_values(lightgbm().fit(X, y), X[X.columns[::-1]])
    with pytest.raises(InputError, match="regression model"):
        shap_values(LogisticRegression().fit(X, y > 50), X)
    with pytest.raises(InputError, match="background"):
        shap_values(Ridge().fit(X, y), X[:1])
    with pytest.raises(NotRunError, match="neighbouring rows"):
        shap_values(formula(lambda X: X.a.cumsum()), X)


def test_importing_is_cheap():
    code = "import sys, airproof.validation.explain; print({'numba', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-P", "-c", code], text=True).strip() == "set()"
