"""The quick profile of the Istanbul study on marylebone's PM2.5, as a user would write it."""

from functools import cache

import numpy as np
import optuna
import pandas as pd
import pyEDM
import shap
import torch
from catboost import CatBoostRegressor
from joblib import Parallel, delayed
from lightgbm import LGBMRegressor
from lime.lime_tabular import LimeTabularExplainer
from plain_analyses import DATA, assess, calibrate, finish
from sklearn.ensemble import RandomForestRegressor
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import TimeSeriesSplit
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.tsa.seasonal import STL
from torch import nn
from xgboost import XGBRegressor

TARGET, POLLUTANTS, WEATHER = "pm25", ["pm10", "pm25", "no2", "nox"], ["wind_speed", "wind_direction"]
SURROGATES = 20  # pyEDM takes over half an hour for 1,000
rows = pd.read_parquet(DATA)
measured, time = rows[POLLUTANTS + WEATHER], rows["time"].dt
angles = {"hour": 2 * np.pi * time.hour / 24, "year": 2 * np.pi * time.day_of_year / 365.25}
calendar = pd.DataFrame({f"{name}_{f.__name__}": f(angle) for name, angle in angles.items() for f in (np.sin, np.cos)})
calendar = calendar.assign(season=time.month % 12 // 3, weekend=time.day_of_week // 5)
optuna.logging.set_verbosity(optuna.logging.ERROR)


def cleaned(end):
    """Filled and filtered, by what the rows before `end` teach."""
    known = measured[:end].interpolate("cubicspline", limit=2, limit_area="inside")
    forest = RandomForestRegressor(4, min_samples_leaf=5, max_samples=1000, n_jobs=-1, random_state=0)
    imputer = IterativeImputer(forest, max_iter=2).set_output(transform="pandas").fit(known)
    filled = imputer.transform(pd.concat([known, measured[end:].ffill(limit=2)]))
    low, high = known.quantile(0.25), known.quantile(0.75)
    reach = (high - low) * np.where(known.skew() > 1, 3, 1.5)
    return filled.where(filled.ge(low - reach) & filled.le(high + reach)).interpolate()


@cache
def table(end, past_only):
    clean = cleaned(end)
    history = clean.assign(**measured[POLLUTANTS].ffill(limit=2)) if past_only else clean
    parts = [clean[WEATHER], calendar, *(history.shift(lag).add_suffix(f"_lag{lag}") for lag in (1, 2, 3, 6, 12, 24))]
    spread = history.assign(**history[POLLUTANTS].shift(int(past_only)))
    for width in (3, 6, 12, 24):
        parts.append(history.shift().rolling(width, min_periods=width // 2).mean().add_suffix(f"_mean{width}"))
        parts.append(spread.rolling(width, min_periods=2).std().add_suffix(f"_std{width}"))
    return pd.concat(parts, axis=1).bfill(), clean[TARGET].bfill()


def xgboost(trial):
    shares = {name: trial.suggest_float(name, 0.5, 1) for name in ("subsample", "colsample_bytree")}
    penalties = {name: trial.suggest_float(name, 0.1, 30, log=True) for name in ("reg_alpha", "reg_lambda")}
    rate, depth = trial.suggest_float("rate", 0.12, 0.3, log=True), trial.suggest_int("depth", 3, 5)
    return XGBRegressor(n_estimators=40, max_bin=32, learning_rate=rate, max_depth=depth, **shares, **penalties)


def lightgbm(trial):
    rate, leaves = trial.suggest_float("rate", 0.12, 0.3, log=True), trial.suggest_int("leaves", 8, 24, log=True)
    options = {"colsample_bytree": trial.suggest_float("share", 0.4, 1), "data_sample_strategy": "goss"}
    return LGBMRegressor(n_estimators=40, max_bin=32, learning_rate=rate, num_leaves=leaves, verbose=-1, **options)


def catboost(trial):
    rate, depth = trial.suggest_float("rate", 0.15, 0.3, log=True), trial.suggest_int("depth", 4, 5)
    return CatBoostRegressor(60, rate, depth, border_count=31, verbose=0, allow_writing_files=False)


def random_forest(trial):
    depth, leaf = trial.suggest_int("depth", 8, 24), trial.suggest_int("leaf", 2, 20, log=True)
    options = {"max_features": trial.suggest_float("share", 0.15, 0.6), "max_samples": 0.4, "n_jobs": -1}
    return RandomForestRegressor(10, max_depth=depth, min_samples_leaf=leaf, random_state=0, **options)


@cache
def tuned(learner, end, strict):
    X, y = (part[:end] for part in table(end if strict else len(rows), strict))

    def error(trial):
        pairs = [(learner(trial).fit(X.iloc[a], y.iloc[a]), b) for a, b in TimeSeriesSplit(3).split(X)]
        return np.mean([root_mean_squared_error(y.iloc[b], model.predict(X.iloc[b])) for model, b in pairs])

    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(error, n_trials=5)
    return study.best_trial


class Network(nn.Module):
    def __init__(self, inputs):
        super().__init__()
        self.convolutions = nn.ModuleList(nn.Conv1d(inputs, 8, size, padding="same") for size in (3, 5))
        self.lstm = nn.LSTM(16, 16, batch_first=True, bidirectional=True)
        self.attention = nn.MultiheadAttention(32, 8, batch_first=True)
        self.head = nn.Sequential(nn.LayerNorm(32), nn.Dropout(0.3), nn.Linear(32, 1))

    def forward(self, windows):
        states = self.lstm(torch.cat([one(windows) for one in self.convolutions], 1).relu().mT)[0]
        return self.head((states + self.attention(states, states, states)[0])[:, -1])


def network(X, y, start, end):
    scaled = torch.tensor(((X - X[start:end].mean()) / X[start:end].std()).to_numpy("float32"))
    windows = nn.functional.pad(scaled, (0, 0, 23, 0)).unfold(0, 24, 1)
    labels = torch.tensor(((y - y[:end].mean()) / y[:end].std()).to_numpy("float32"))[:, None]
    torch.manual_seed(0)
    model = Network(X.shape[1])
    optimiser = torch.optim.AdamW(model.parameters(), 0.01)
    for _ in range(3):
        for batch in (start + torch.randperm((end - start) * 5 // 6)).split(64):
            optimiser.zero_grad()
            nn.functional.mse_loss(model(windows[batch]), labels[batch]).backward()
            optimiser.step()
    return model.eval(), windows, model(windows[end:]).detach().numpy().ravel() * y[:end].std() + y[:end].mean()


def held_out(end, stop, strict, networks=False):
    X, y = table(end if strict else len(rows), strict)
    tuned_on = cut if not strict or end >= cut else folds[0][0]
    models = {one.__name__: one(tuned(one, tuned_on, strict)).fit(X[:end], y[:end]) for one in LEARNERS}
    predicted = {name: model.predict(X[end:stop]) for name, model in models.items()}
    if networks:
        *models["cnn_lstm"], predicted["cnn_lstm"] = network(X, y, 0, end)
        hints = pd.Series(np.nan, X.index)
        for a, b in [*TimeSeriesSplit(5).split(X[:end]), (slice(end), slice(end, None))]:
            teacher = CatBoostRegressor(60, 0.2, border_count=31, verbose=0, allow_writing_files=False)
            hints.iloc[b] = teacher.fit(X.iloc[a], y.iloc[a]).predict(X.iloc[b])
        predicted["distilled"] = network(X.assign(hint=hints.bfill()), y, hints.first_valid_index(), end)[2]
    observed = measured[TARGET] if strict else y
    return rows[end:stop].assign(fold=end, observed=observed, **predicted).dropna(subset="observed"), models


LEARNERS = [xgboost, lightgbm, catboost, random_forest]
cut, folds = int(0.8 * len(rows)), [(b[0], b[-1] + 1) for _, b in TimeSeriesSplit(5).split(rows)]
results, fitted = {}, {}
for protocol, strict in (("published", False), ("strict", True)):
    results[protocol, "test"], fitted[protocol] = held_out(cut, None, strict, networks=True)
    by_fold, fitted[protocol, "forward"] = zip(*(held_out(*fold, strict) for fold in folds), strict=True)
    results[protocol, "forward"] = pd.concat(by_fold)

X, y = table(len(rows), False)
settled = tuned(catboost, cut, False)
waterfall = [catboost(settled).fit(table(end, True)[0][:cut], y[:cut]) for end in (len(rows), cut)]
ablation = [catboost(settled).fit(X[WEATHER][:end], y[:end]).predict(X[WEATHER][end:stop]) for end, stop in folds]
vif = [variance_inflation_factor(X[:cut].assign(one=1).to_numpy(), column) for column in range(X.shape[1])]

model, shown = fitted["published"]["xgboost"], X[cut:].sample(250, random_state=0)
values = shap.TreeExplainer(model).shap_values(shown)
top = list(X.columns[np.argsort(-np.abs(values).mean(axis=0))[:10]])
interactions = shap.TreeExplainer(model).shap_interaction_values(shown[:200])
stability = [shap.TreeExplainer(one["xgboost"]).shap_values(shown) for one in fitted["published", "forward"]]
sequence, windows = fitted["published"]["cnn_lstm"]
gradients = shap.GradientExplainer(sequence, windows[:cut:70]).shap_values(windows[cut : cut + 200], nsamples=32)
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

parts = STL(measured[TARGET].interpolate(limit_direction="both"), 24, trend=721, robust=True).fit()
for part in (parts.trend, parts.seasonal, parts.resid):
    shap.TreeExplainer(catboost(settled).fit(X[:cut], part[:cut])).shap_values(shown)


def skill(pair, cause, effect, dimension, seed=None, calibrated=False):
    if seed is not None:
        random = np.random.default_rng(seed)
        shifted = np.roll(pair[cause], random.integers(168, len(pair) - 168))
        pair = pair.assign(
            **{cause: shifted if calibrated else pair.groupby(time.hour)[cause].transform(random.permutation)}
        )
    every = [1, len(pair)]
    found = pyEDM.Simplex(pair, effect, cause, every, every, E=dimension, Tp=0, exclusionRadius=24 * calibrated)
    return found["Observations"].corr(found["Predictions"])


series = measured[["wind_speed", TARGET]].interpolate(limit_direction="both")
anomalies = series - series.groupby([time.month, time.hour]).transform("mean")
for calibrated, pair in ((False, series.reset_index()), (True, anomalies.reset_index())):
    for cause, effect in (("wind_speed", TARGET), (TARGET, "wind_speed")):
        every = [1, len(pair)]
        forecasts = [pyEDM.Simplex(pair, effect, effect, every, every, E=dimension) for dimension in range(2, 9)]
        best = 2 + int(np.argmax([one["Observations"].corr(one["Predictions"]) for one in forecasts]))
        sensitivity = [skill(pair, cause, effect, dimension) for dimension in range(2, 7)]
        null = Parallel(-1)(delayed(skill)(pair, cause, effect, best, seed, calibrated) for seed in range(SURROGATES))
    # Its worker processes would each run this script again.
    convergence = pyEDM.CCM(
        pair, TARGET, "wind_speed", [25, 100, 450, 2000, len(pair) - 10], sample=10, E=best, parallel=False
    )

MODELS = [*(one.__name__ for one in LEARNERS), "cnn_lstm", "distilled"]
calibrate(results["published", "test"], MODELS, TARGET)
finish({(TARGET, *key): assess(one, [name for name in MODELS if name in one]) for key, one in results.items()})
