"""The quick profile of the Istanbul study on marylebone's PM2.5, as a user would write it."""

from functools import cache

import numpy as np
import optuna
import pandas as pd
import shap
from analyses import assess, calibrate, finish, lap
from catboost import CatBoostRegressor
from istanbul_features import TARGET, WEATHER, measured, rows, table
from istanbul_network import network
from lightgbm import LGBMRegressor
from lime.lime_tabular import LimeTabularExplainer
from sklearn.ensemble import RandomForestRegressor
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import TimeSeriesSplit
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.tsa.seasonal import STL
from torch import nn
from xgboost import XGBRegressor

CATBOOST = {"border_count": 31, "random_seed": 0, "verbose": 0, "allow_writing_files": False}
optuna.logging.set_verbosity(optuna.logging.ERROR)


def xgboost(trial):
    return XGBRegressor(
        learning_rate=trial.suggest_float("rate", 0.12, 0.3, log=True),
        max_depth=trial.suggest_int("depth", 3, 5),
        subsample=trial.suggest_float("rows", 0.6, 1),
        colsample_bytree=trial.suggest_float("features", 0.4, 1),
        reg_alpha=trial.suggest_float("l1", 0.001, 10, log=True),
        reg_lambda=trial.suggest_float("l2", 0.1, 30, log=True),
    ).set_params(n_estimators=40, max_bin=32, random_state=0)


def lightgbm(trial):
    return LGBMRegressor(
        learning_rate=trial.suggest_float("rate", 0.12, 0.3, log=True),
        num_leaves=trial.suggest_int("leaves", 8, 24, log=True),
        min_child_samples=trial.suggest_int("leaf", 5, 100, log=True),
        colsample_bytree=trial.suggest_float("features", 0.4, 1),
        reg_lambda=trial.suggest_float("l2", 0.1, 30, log=True),
    ).set_params(n_estimators=40, max_bin=32, data_sample_strategy="goss", random_state=0, verbose=-1)


def catboost(trial):
    rate, depth = trial.suggest_float("rate", 0.15, 0.3, log=True), trial.suggest_int("depth", 4, 5)
    return CatBoostRegressor(60, rate, depth, trial.suggest_float("l2", 1, 30, log=True), **CATBOOST)


def random_forest(trial):
    depth, leaf = trial.suggest_int("depth", 8, 24), trial.suggest_int("leaf", 2, 20, log=True)
    options = {"max_features": trial.suggest_float("features", 0.15, 0.6), "max_samples": 0.4, "n_jobs": -1}
    return RandomForestRegressor(10, max_depth=depth, min_samples_leaf=leaf, random_state=0, **options)


def known_at(end, strict):
    return table(end if strict else len(rows), strict)


@cache
def tuned(learner, end, strict):
    X, y = (part[:end] for part in known_at(end, strict))

    def error(trial):
        folds = TimeSeriesSplit(3).split(X)
        predicted = np.concatenate([learner(trial).fit(X.iloc[a], y.iloc[a]).predict(X.iloc[b]) for a, b in folds])
        return root_mean_squared_error(y[-len(predicted) :], predicted)

    study = optuna.create_study(sampler=optuna.samplers.TPESampler(n_startup_trials=4, seed=0))
    study.optimize(error, n_trials=5)
    return study.best_trial


def networks(X, y, end):
    sixth, hints = end // 6, pd.Series(np.nan, X.index)
    *parts, plain = network(X[:end], y[:end], X[end:], end - sixth, nn.MSELoss())
    for a, b in [*TimeSeriesSplit(5).split(X[:end]), (slice(end), slice(end, None))]:
        hints.iloc[b] = CatBoostRegressor(60, 0.2, 6, 3, **CATBOOST).fit(X.iloc[a], y.iloc[a]).predict(X.iloc[b])
    X, start = X.assign(hint=hints), hints.first_valid_index()
    distilled = network(X[start:end], y[start:end], X[end:], 4 * sixth, nn.HuberLoss())[-1]
    return parts, {"cnn_lstm": plain, "distilled": distilled}


def held_out(end, stop, strict):
    X, y = known_at(end, strict)
    tuned_on = cut if not strict or end >= cut else folds[0][0]
    models = {one.__name__: one(tuned(one, tuned_on, strict)).fit(X[:end], y[:end]) for one in LEARNERS}
    predicted = {name: model.predict(X[end:stop]) for name, model in models.items()}
    if end == cut:
        models["cnn_lstm"], from_networks = networks(X, y, end)
        predicted |= from_networks
    observed = measured[TARGET] if strict else y
    return rows[end:stop].assign(fold=end, observed=observed, **predicted).dropna(subset="observed"), models


LEARNERS = [xgboost, lightgbm, catboost, random_forest]
cut, folds = int(0.8 * len(rows)), [(b[0], b[-1] + 1) for _, b in TimeSeriesSplit(5).split(rows)]
results, fitted = {}, {}
for protocol, strict in (("published", False), ("strict", True)):
    results[protocol, "test"], fitted[protocol] = held_out(cut, None, strict)
    by_fold, fitted[protocol, "forward"] = zip(*(held_out(*fold, strict) for fold in folds), strict=True)
    results[protocol, "forward"] = pd.concat(by_fold)
lap("features and fits")

X, y = table(len(rows), False)
X, settled = X.bfill(), tuned(catboost, cut, False)  # lime and statsmodels take no gaps
waterfall = [catboost(settled).fit(table(end, True)[0][:cut], y[:cut]) for end in (len(rows), cut)]
ablation = [catboost(settled).fit(X[WEATHER][:end], y[:end]).predict(X[WEATHER][end:stop]) for end, stop in folds]
vif = [variance_inflation_factor(X[:cut].assign(one=1).to_numpy(), column) for column in range(X.shape[1])]
lap("further fits")

model, shown = fitted["published"]["xgboost"], X[cut:].sample(250, random_state=0).astype(float)
values = shap.TreeExplainer(model).shap_values(shown)
top = list(X.columns[np.argsort(-np.abs(values).mean(axis=0))[:10]])
interactions = shap.TreeExplainer(model).shap_interaction_values(shown[:200])
stability = [shap.TreeExplainer(one["xgboost"]).shap_values(shown) for one in fitted["published", "forward"]]
sequence, training_windows, test_windows = fitted["published"]["cnn_lstm"]
gradients = shap.GradientExplainer(sequence, training_windows[::70]).shap_values(test_windows[:200], nsamples=32)
explainer = LimeTabularExplainer(X[:cut].to_numpy(), mode="regression", random_state=0)
rules = [explainer.explain_instance(one, model.predict, num_samples=2000) for one in shown[:25].to_numpy()]
permutation = permutation_importance(model, shown, y[shown.index], n_repeats=2, n_jobs=-1)
curves = [partial_dependence(model, shown[:200], [name], grid_resolution=20, kind="both") for name in top]
surfaces = [partial_dependence(model, shown[:200], [top[0], name], grid_resolution=10) for name in top[1:6]]
for name in top:  # ALE
    bins = pd.qcut(shown[name], 20, duplicates="drop").array
    above, below = (
        model.predict(shown.assign(**{name: edge[bins.codes]}))
        for edge in (bins.categories.right, bins.categories.left)
    )
    pd.Series(above - below).groupby(bins.codes).mean().cumsum()
lap("explanations")

parts = STL(measured[TARGET].interpolate(limit_direction="both"), 24, trend=721, robust=True).fit()
for part in (parts.trend, parts.seasonal, parts.resid):
    shap.TreeExplainer(catboost(settled).fit(X[:cut], part[:cut])).shap_values(shown)
lap("STL")

MODELS = [*(one.__name__ for one in LEARNERS), "cnn_lstm", "distilled"]
calibrate(results["published", "test"], MODELS, TARGET)
finish({(TARGET, *key): assess(one, [name for name in MODELS if name in one]) for key, one in results.items()})
