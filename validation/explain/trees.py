"""Tree models as plain arrays, and scikit-learn's read into that form."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from airproof.validation.explain.rows import Array, as_numbers


class Tree(NamedTuple):
    """One entry a node, the root first. A value at most the threshold goes left; a leaf's `left` is -1."""

    left: Array
    right: Array
    feature: Array
    threshold: Array
    missing_left: Array
    cover: Array  # the weight of the training rows that reached the node
    value: Array

    @property
    def mean(self) -> float:
        leaves = self.left < 0
        return float(np.average(self.value[leaves], weights=self.cover[leaves]))


def tree_from(*fields: Any) -> Tree:
    """A tree with the one set of types for which the kernel is compiled."""
    types = (np.int64, np.int64, np.int64, float, bool, float, float)
    return Tree(*(np.array(field, dtype) for field, dtype in zip(fields, types, strict=True)))


@dataclass(frozen=True)
class Forest:
    """A model that predicts `offset` plus the sum of its trees, reading its input at `precision`."""

    trees: list[Tree]
    offset: float = 0.0
    precision: type = np.float32

    @property
    def base(self) -> float:
        return self.offset + sum(tree.mean for tree in self.trees)

    def shap(self, X: pd.DataFrame, *, held: int = -1, known: bool = False) -> Array:
        from airproof.validation.explain.tree_kernel import tree_shap

        return tree_shap(self.trees, as_numbers(X, self.precision), held=held, known=known)


def sklearn_forest(model: Any) -> Forest | None:
    from sklearn import ensemble
    from sklearn.tree import DecisionTreeRegressor

    if isinstance(model, DecisionTreeRegressor):
        return Forest([_sklearn_tree(model, 1.0)])
    if isinstance(model, ensemble.RandomForestRegressor | ensemble.ExtraTreesRegressor):
        return Forest([_sklearn_tree(tree, 1 / len(model.estimators_)) for tree in model.estimators_])
    if isinstance(model, ensemble.GradientBoostingRegressor) and model.init is None:
        trees = [_sklearn_tree(tree, model.learning_rate) for tree in model.estimators_[:, 0]]
        return Forest(trees, model.init_.constant_.item())
    if isinstance(model, ensemble.HistGradientBoostingRegressor) and model.is_categorical_ is None:
        trees = [_histogram_tree(predictor.nodes) for (predictor,) in model._predictors]
        return Forest(trees, model._baseline_prediction.item(), float)
    return None


def _sklearn_tree(estimator: Any, weight: float) -> Tree:
    tree = estimator.tree_
    splits = (tree.children_left, tree.children_right, tree.feature, tree.threshold, tree.missing_go_to_left)
    return tree_from(*splits, tree.weighted_n_node_samples, tree.value[:, 0, 0] * weight)


def _histogram_tree(nodes: Array) -> Tree:
    fields = ("right", "feature_idx", "num_threshold", "missing_go_to_left", "count", "value")
    left = np.where(nodes["is_leaf"], -1, nodes["left"].astype(int))
    return tree_from(left, *(nodes[field] for field in fields))
