import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor

from airproof.models.forest import Forest
from airproof.validation.explain import shap_values


def rows(seed, count=2000, gaps=0.0):
    random = np.random.default_rng(seed)
    X = np.column_stack([random.normal(size=(count, 3)), random.integers(0, 7, count), np.ones(count)])
    y = 100 + np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2] + 0.3 * X[:, 3] + random.normal(0, 0.3, count)
    X[:, :2][random.random((count, 2)) < gaps] = np.nan
    return X, y + 2 * np.isnan(X[:, 0])


@pytest.mark.parametrize("gaps", [0, 0.15])
@pytest.mark.parametrize(
    "settings", [{"min_samples_leaf": 20}, {"min_samples_leaf": 20, "max_depth": 3, "max_samples": 0.5}]
)
def test_where_no_splits_tie_it_is_scikit_learns_forest(gaps, settings):
    (X, y), (new, _) = rows(0, gaps=gaps), rows(1, gaps=0.1)
    ours, theirs = (kind(5, random_state=3, **settings).fit(X, y) for kind in (Forest, RandomForestRegressor))
    assert ours.predict(new) == pytest.approx(theirs.predict(new), abs=1e-9)
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_, abs=1e-7)
    assert shap_values(ours, new[:20]) == pytest.approx(shap_values(theirs, new[:20]), abs=1e-9)


@pytest.mark.parametrize("share", [1.0, 0.4])
def test_at_full_depth_it_scores_as_scikit_learns(share):
    (X, y), new = rows(0, gaps=0.1), rows(1, gaps=0.1)
    ours, theirs = (kind(60, max_features=share, random_state=0).fit(X, y) for kind in (Forest, RandomForestRegressor))
    assert ours.score(*new) == pytest.approx(theirs.score(*new), abs=0.01)
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_, abs=0.01)


def test_threads_change_no_tree():
    X, y = rows(0)
    one, two = (Forest(6, max_features=0.5, n_jobs=jobs).fit(X, y) for jobs in (1, 2))
    assert all(np.array_equal(a.tree_.threshold, b.tree_.threshold) for a, b in zip(one, two, strict=True))
