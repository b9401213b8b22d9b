"""The quick profile of the Athens study on germany, as a user would write it with H2O's Python client."""

import socket

import h2o
import numpy as np
import pandas as pd
from analyses import DATA, assess, calibrate, finish, lap
from h2o.estimators import (
    H2ODeepLearningEstimator,
    H2OGradientBoostingEstimator,
    H2ORandomForestEstimator,
    H2OStackedEnsembleEstimator,
)
from h2o.grid import H2OGridSearch
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics.pairwise import haversine_distances

MODELS = ["h2o_forest", "h2o_boosting", "h2o_network", "h2o_stack"]
CALENDAR = ["year", "day_of_year", "month", "day", "day_of_week"]
FEATURES = ["longitude", "latitude", *CALENDAR]
REPEATABLE = {"reproducible": True, "train_samples_per_iteration": 0, "overwrite_with_best_model": False}
REPEATABLE |= {"stopping_rounds": 0, "score_training_samples": 100}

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
    network = H2ODeepLearningEstimator(hidden=[32, 32], epochs=8, **REPEATABLE, **shared)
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
        predict(fit(rows[train], inner(rows[train])), rows[test]).assign(fold=k)
        for k, (train, test) in enumerate(folds)
    )


def k_fold(fold):
    return [(fold != k, fold == k) for k in np.unique(fold)]


def by_row(part, folds=2):
    return dealt(part.index, folds)


def by_site(part, folds=2):
    return dealt(part["site"], folds)


def by_half(part):
    """H2O's own cross-validation has no forward folds."""
    return (part["time"] > part["time"].median()).astype(int).to_numpy()


def spatial_blocks():
    sites = np.radians(rows.groupby("site")[["longitude", "latitude"]].first())
    plane = 6371 * sites * [np.cos(sites["latitude"].mean()), 1]
    fold = dealt(((plane - plane.min()) // 150).dot([1000, 1]), 2)
    apart = 6371 * haversine_distances(sites[["latitude", "longitude"]])
    parts = [(apart[fold == k].min(axis=0) >= 25, fold == k) for k in range(2)]
    return [[rows["site"].isin(sites.index[chosen]) for chosen in part] for part in parts]


day = rows["time"].rank(method="dense")
period = 2 - (day.max() - day) // (day.max() // 3)
random_folds = k_fold(by_row(rows, 3))
results = {
    "random": cross_validate(random_folds, by_row),
    "site": cross_validate(k_fold(by_site(rows, 3)), by_site),
    "block": cross_validate(spatial_blocks(), by_site),
    "forward": cross_validate([(period < k, period == k) for k in (1, 2)], by_half),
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
sensitivity = [predict(fit(part, by_row(part), **options), test) for part, options in variants]

final = fit(rows, by_site(rows))
importances = [model.varimp() for model in final[:3]]
shap = [model.predict_contributions(h2o.H2OFrame(rows[FEATURES].sample(200))) for model in final[:2]]
cells = pd.read_parquet(DATA.with_name("grid.parquet")).merge(rows[CALENDAR].drop_duplicates(), how="cross")
mapped = final[-1].predict(h2o.H2OFrame(cells[FEATURES])).as_data_frame(use_multi_thread=False)
h2o.cluster().shutdown()
lap("H2O")

calibrate(results["random"], MODELS, "pm10")
finish({("pm10", "strict", scheme): assess(held_out, MODELS) for scheme, held_out in results.items()})
