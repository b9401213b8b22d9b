"""scikit-learn's random forest with a faster `fit`.

It draws the same bootstrap samples and grows the same trees, except that it breaks ties between equally good
splits by its own random numbers. Prediction, importances and SHAP see ordinary scikit-learn trees.
"""

from functools import partial
from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor
from sklearn.tree._tree import NODE_DTYPE, Tree
from sklearn.utils.validation import validate_data

from airproof.models.tree_growing import grow, sorted_entries

LARGEST_SEED = np.iinfo(np.int32).max


class Forest(RandomForestRegressor):  # type: ignore[misc]
    """`max_features` and `max_samples` are shares."""

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        max_features: float = 1.0,
        max_samples: float = 1.0,
        random_state: int = 0,
        n_jobs: int = 1,
    ) -> None:
        super().__init__(
            n_estimators,
            max_depth=max_depth,
            min_samples_leaf=min_samples_leaf,
            max_features=max_features,
            max_samples=max_samples,
            random_state=random_state,
            n_jobs=n_jobs,
        )

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float32, order="C", ensure_all_finite="allow-nan")
        # Copies, since Numba would compile anew for a read-only array.
        one_tree = partial(self._tree, X.copy(), np.array(y, dtype=float), sorted_entries(X))
        seeds = np.random.RandomState(self.random_state).randint(LARGEST_SEED, size=int(self.n_estimators))
        self.estimators_ = Parallel(self.n_jobs, backend="threading")(map(delayed(one_tree), seeds))
        self.n_outputs_ = 1
        return self

    def _tree(self, X: Any, y: Any, entries: Any, seed: int) -> DecisionTreeRegressor:
        rows, features = X.shape
        drawn = np.random.RandomState(seed).randint(0, rows, max(1, int(rows * self.max_samples)), dtype=np.int32)
        weights = np.bincount(drawn, minlength=rows).astype(float)
        nodes, means = np.zeros(2 * len(drawn), NODE_DTYPE), np.empty(2 * len(drawn))
        limits = (self.max_depth or rows, self.min_samples_leaf, max(1, int(features * self.max_features)))
        count, depth = grow(X, y, entries, weights, nodes, means, limits, seed)
        tree = DecisionTreeRegressor()
        tree.tree_, tree.n_features_in_, tree.n_outputs_ = Tree(features, np.ones(1, np.intp), 1), features, 1
        state = {"max_depth": depth, "node_count": count, "nodes": nodes[:count], "values": means[:count, None, None]}
        tree.tree_.__setstate__(state)
        return tree
