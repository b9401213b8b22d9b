"""The quick profile of the Athens study on germany, as a user would write it with H2O's Python client."""

import socket

import h2o
import numpy as np
import pandas as pd
from h2o.estimators import (
    H2ODeepLearningEstimator,
    H2OGradientBoostingEstimator,
    H2ORandomForestEstimator,
    H2OStackedEnsembleEstimator,
)
from h2o.grid import H2OGridSearch
from plain_analyses import DATA, assess, calibrate, finish
from sklearn.ensemble import RandomForestRegressor

MODELS = ["h2o_forest", "h2o_boosting", "h2o_network", "h2o_stack"]
CALENDAR = ["year", "day_of_year", "month", "day", "day_of_week"]
FEATURES = ["longitude", "latitude", *CALENDAR]

rows = pd.read_parquet(DATA).dropna(subset="pm10").reset_index(drop=True)
rows = rows.assign(**{part: getattr(rows["time"].dt, part) for part in CALENDAR})
with socket.create_server(("127.0.0.1", 0)) as unused:
    port = unused.getsockname()[1]
h2o.init(ip="127.0.0.1", port=port, name=f"plain-{port}", max_mem_size="1G", verbose=False, telemetry=False)
h2o.no_progress()


def fit(train, inner, features=FEATURES, depths=(6, 9), seed=0):
    frame = h2o.H2OFrame(train[[*features, "pm10"]].assign(inner=inner))
    data = {"x": features, "y": "pm10", "training_frame": frame}
    shared = {"seed": seed, "keep_cross_validation_predictions": True}
    forest = H2ORandomForestEstimator(ntrees=8, max_depth=14, min_rows=3, mtries=round(0.7 * len(features)), **shared)
    booster = H2OGradientBoostingEstimator(ntrees=25, learn_rate=0.3, sample_rate=0.8, col_sample_rate=0.7, **shared)
    search = H2OGridSearch(booster, {"max_depth": list(depths)})
    network = H2ODeepLearningEstimator(hidden=[32, 32], epochs=8, reproducible=True, stopping_rounds=0, **shared)
    for learner in (forest, search, network):
        learner.train(**data, fold_column="inner")
    members = [forest, search.get_grid("rmse", decreasing=False).models[0], network]
    stack = H2OStackedEnsembleEstimator(
        base_models=members, metalearner_algorithm="glm", metalearner_params={"non_negative": True, "lambda": [0]}
    )
    stack.train(**data)
    return [*members, stack]


def predict(models, test):
    frame = h2o.H2OFrame(test[FEATURES])
    columns = [model.predict(frame).as_data_frame(use_multi_thread=False)["predict"].to_numpy() for model in models]
    return test.assign(observed=test["pm10"], **dict(zip(MODELS, columns, strict=True)))


def dealt(keys, folds):
    codes, names = pd.factorize(keys, sort=True)
    return np.random.default_rng(0).permutation(len(names))[codes] % folds


def cross_validate(folds, inner):
    return pd.concat(
        predict(fit(rows[train], dealt(inner[train], 2)), rows[test]).assign(fold=k)
        for k, (train, test) in enumerate(folds)
    )


def k_fold(fold):
    return [(fold != k, fold == k) for k in np.unique(fold)]


each_row, day = rows.index.to_series(), rows["time"].rank(method="dense") - 1
period = day // np.ceil((day.max() + 1) / 3)
block = (rows["longitude"] * 70 // 150) * 100 + rows["latitude"] * 111 // 150
random_folds = k_fold(dealt(each_row, 3))
results = {
    "random": cross_validate(random_folds, each_row),
    "site": cross_validate(k_fold(dealt(rows["site"], 3)), rows["site"]),
    "block": cross_validate(k_fold(dealt(block, 2)), rows["site"]),
    "forward": cross_validate([(period < k, period == k) for k in (1, 2)], day // 30),
}

train, test = (rows[part] for part in random_folds[0])
kept = train.sample(frac=0.51, random_state=0)
filler = RandomForestRegressor(30, min_samples_leaf=2, max_features=0.7, n_jobs=-1).fit(kept[FEATURES], kept["pm10"])
supplemented = train.assign(
    pm10=kept["pm10"].reindex(train.index).fillna(pd.Series(filler.predict(train[FEATURES]), train.index))
)
variants = [
    (kept, {}),
    (supplemented, {}),
    (train, {"features": CALENDAR}),
    (train, {"depths": [3]}),
    (train, {"seed": 1}),
]
sensitivity = [predict(fit(part, dealt(part.index, 2), **options), test) for part, options in variants]

final = fit(rows, dealt(rows["site"], 2))
importances = [model.varimp() for model in final[:3]]
shap = [model.predict_contributions(h2o.H2OFrame(rows[FEATURES].sample(200))) for model in final[:2]]
cells = pd.read_parquet(DATA.with_name("grid.parquet")).merge(rows[CALENDAR].drop_duplicates(), how="cross")
mapped = final[-1].predict(h2o.H2OFrame(cells[FEATURES])).as_data_frame(use_multi_thread=False)
h2o.cluster().shutdown()

calibrate(results["random"], MODELS, "pm10")
finish({("pm10", "strict", scheme): assess(held_out, MODELS) for scheme, held_out in results.items()})
