"""XGBoost, LightGBM and CatBoost: their trees for our kernel, and their own SHAP values.

A reader gives None for a model that a `Forest` cannot hold, such as one with splits on categories.
"""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from airproof.validation.explain.rows import as_fitted
from airproof.validation.explain.trees import Forest, Tree, tree_from


def _xgboost_in_use(model: Any) -> Any:
    """The booster as `predict` uses it: without the rounds after an early stop."""
    booster = model.get_booster()
    return booster[: model.best_iteration + 1] if hasattr(model, "best_iteration") else booster


def _xgboost_contributions(model: Any, X: pd.DataFrame) -> Any:
    import xgboost

    matrix = xgboost.DMatrix(as_fitted(model, X), missing=model.missing, enable_categorical=True)
    return _xgboost_in_use(model).predict(matrix, pred_contribs=True, validate_features=False)


def _xgboost_forest(model: Any) -> Forest | None:
    booster = json.loads(_xgboost_in_use(model).save_raw("json"))["learner"]["gradient_booster"]
    if booster["name"] != "gbtree" or not np.isnan(model.missing):
        return None
    trees = booster["model"]["trees"]
    return None if any(tree["categories"] for tree in trees) else Forest(list(map(_xgboost_tree, trees)))


def _xgboost_tree(tree: dict[str, Any]) -> Tree:
    conditions = np.array(tree["split_conditions"], np.float32).astype(float)  # a leaf's is its value
    just_below = np.nextafter(conditions, -np.inf)  # XGBoost goes left on <, not on <=
    splits = (tree["left_children"], tree["right_children"], tree["split_indices"], just_below)
    return tree_from(*splits, tree["default_left"], tree["sum_hessian"], conditions)


def _lightgbm_contributions(model: Any, X: pd.DataFrame) -> Any:
    return model.predict(as_fitted(model, X), pred_contrib=True)


def _lightgbm_forest(model: Any) -> Forest | None:
    dump = model.booster_.dump_model()
    if dump["pandas_categorical"]:
        return None
    trees = [_lightgbm_tree(tree["tree_structure"]) for tree in dump["tree_info"]]
    return None if None in trees else Forest([tree for tree in trees if tree], precision=float)


def _lightgbm_tree(root: dict[str, Any]) -> Tree | None:
    nodes, rows = [root], []
    for node in nodes:  # grows as children are met
        if "leaf_value" in node:
            rows.append((-1, -1, 0, 0.0, False, node.get("leaf_count", 1), node["leaf_value"]))
            continue
        if node["decision_type"] != "<=" or node["missing_type"] == "Zero":
            return None
        # Where training saw no missing value, LightGBM reads one as zero.
        missing_left = node["default_left"] if node["missing_type"] == "NaN" else node["threshold"] >= 0
        split = (node["split_feature"], node["threshold"], missing_left)
        rows.append((len(nodes), len(nodes) + 1, *split, node["internal_count"], 0.0))
        nodes += [node["left_child"], node["right_child"]]
    return tree_from(*zip(*rows, strict=True))


def _catboost_contributions(model: Any, X: pd.DataFrame) -> Any:
    import catboost

    pool = catboost.Pool(as_fitted(model, X), cat_features=model.get_cat_feature_indices())
    return model.get_feature_importance(pool, type="ShapValues")


def _catboost_forest(model: Any) -> Forest | None:
    if model.get_cat_feature_indices():
        return None
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        model.save_model(str(path), format="json")
        dump = json.loads(path.read_bytes())
    if "oblivious_trees" not in dump:
        return None
    features = dump["features_info"]["float_features"]
    missing_left = [feature["nan_value_treatment"] != "AsTrue" for feature in features]
    scale = dump["scale_and_bias"][0]
    return Forest([_catboost_tree(tree, missing_left, scale) for tree in dump["oblivious_trees"]])


def _catboost_tree(tree: dict[str, Any], missing_left: list[bool], scale: float) -> Tree:
    """A symmetric tree, level by level. Its last split is the root's."""
    splits = (tree["splits"] or [])[::-1]
    widths = 2 ** np.arange(len(splits) + 1)
    feature = np.repeat([split["float_feature_index"] for split in splits] + [0], widths)
    border = np.repeat(np.array([split["border"] for split in splits] + [0], np.float32), widths)
    cover = np.concatenate([np.reshape(tree["leaf_weights"], (width, -1)).sum(axis=1) for width in widths])
    node, inner = np.arange(len(feature)), widths[-1] - 1
    value = np.concatenate([np.zeros(inner), tree["leaf_values"]]) * scale
    left = np.where(node < inner, 2 * node + 1, -1)
    return tree_from(left, left + 1, feature, border, np.take(missing_left, feature), cover, value)


class Booster(NamedTuple):
    contributions: Callable[[Any, pd.DataFrame], Any]  # rows x (features, then the base)
    forest: Callable[[Any], Forest | None]  # without its offset


BOOSTERS = {
    "xgboost": Booster(_xgboost_contributions, _xgboost_forest),
    "lightgbm": Booster(_lightgbm_contributions, _lightgbm_forest),
    "catboost": Booster(_catboost_contributions, _catboost_forest),
}
