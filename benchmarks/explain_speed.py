"""SHAP, LIME and STL beside their usual libraries, on 22 months of Marylebone Road.

Run `python benchmarks/explain_speed.py`. It exits with 1 if a target is missed.
"""

import sys
import time
from typing import NamedTuple

import numpy as np
import pandas as pd
import shap
from catboost import CatBoostRegressor, Pool
from lightgbm import LGBMRegressor
from lime.lime_tabular import LimeTabularExplainer
from sklearn.ensemble import RandomForestRegressor
from statsmodels.tsa.seasonal import STL
from xgboost import DMatrix, XGBRegressor

from airproof.data.catalogue import load
from airproof.validation.explain import lime, shap_values, stl

TRAINING_ROWS = 11_663


class Timing(NamedTuple):
    result: object
    wall: float
    cpu: float


class Race(NamedTuple):
    task: str
    peer: str
    theirs: Timing
    ours: Timing
    target: float
    agreement: str
    agrees: bool

    @property
    def met(self):
        return self.agrees and self.theirs.wall / self.ours.wall >= self.target


def timed(call):
    wall, cpu = time.perf_counter(), time.process_time()
    return Timing(call(), time.perf_counter() - wall, time.process_time() - cpu)


def features(hours):
    columns = {"hour": hours.index.hour, **hours[["wind_speed", "wind_direction"]]}
    for name in ("no2", "wind_speed"):
        columns |= {f"{name}_lag{lag}": hours[name].shift(lag) for lag in (1, 2, 3, 6, 12, 24)}
        for width in (3, 6, 12, 24):
            window = hours[name].shift().rolling(width)
            columns |= {f"{name}_mean{width}": window.mean(), f"{name}_sd{width}": window.std()}
    measured = hours["no2"].notna()
    return pd.DataFrame(columns).astype(float)[measured], hours["no2"][measured]


def shap_race(task, peer, model, rows, explain, *, target, tolerance):
    shap_values(model, rows[:100])  # compiles the kernel, or loads it from the cache
    theirs, ours = timed(explain), timed(lambda: shap_values(model, rows))
    gap = np.abs(ours.result - theirs.result[:, : rows.shape[1]]).max()
    task = f"{task}, {len(rows):,} rows"
    return Race(task, peer, theirs, ours, target, f"largest difference {gap:.0e}", gap <= tolerance)


def forest_race(train, y, test):
    model = RandomForestRegressor(10, max_features=1 / 3, random_state=0).fit(train, y)
    rows = test[:320].mask(np.random.default_rng(0).random(test[:320].shape) < 0.05)
    task = "TreeSHAP, 10 full-depth trees, 5% of cells blanked"
    return shap_race(
        task,
        "shap",
        model,
        rows,
        lambda: shap.TreeExplainer(model).shap_values(rows),
        target=50,
        tolerance=1e-6,
    )


def booster_races(train, y, test):
    xgb = XGBRegressor(n_estimators=100, max_depth=6).fit(train, y)
    lgb = LGBMRegressor(n_estimators=100, verbose=-1, n_jobs=1).fit(train, y).set_params(n_jobs=-1)
    cat = CatBoostRegressor(300, depth=6, verbose=0, allow_writing_files=False).fit(train, y)
    for name, model, trees, own in [
        ("XGBoost", xgb, 100, lambda: xgb.get_booster().predict(DMatrix(test), pred_contribs=True)),
        ("LightGBM", lgb, 100, lambda: lgb.predict(test, pred_contrib=True)),
        ("CatBoost", cat, 300, lambda: cat.get_feature_importance(Pool(test), type="ShapValues")),
    ]:
        # XGBoost's own values are in single precision.
        yield shap_race(f"TreeSHAP, {trees} boosted trees", name, model, test, own, target=1, tolerance=1e-4)


def lime_race(train, y, test):
    complete = train.notna().all(axis=1)  # the lime package takes no missing values
    train, rows = train[complete].to_numpy(), test.dropna()[::50].to_numpy()
    model = XGBRegressor(n_estimators=300, max_depth=6, learning_rate=0.05).fit(train, y[complete])

    def package():
        explainer = LimeTabularExplainer(train, mode="regression", feature_selection="none", random_state=0)
        found = [explainer.explain_instance(row, model.predict).local_exp[1] for row in rows]
        return np.array([[weight for _, weight in sorted(weights)] for weights in found])

    theirs, ours = timed(package), timed(lambda: lime(model, train, rows).weights.to_numpy())
    r = np.corrcoef(theirs.result.ravel(), ours.result.ravel())[0, 1]
    task = f"LIME, 300 boosted trees, {len(rows)} rows × 5,000 samples"
    return Race(task, "lime", theirs, ours, 2, f"weights correlate at {r:.3f}", r > 0.95)


def stl_race(series):
    series = series.interpolate().dropna()  # statsmodels takes no gaps
    theirs = timed(lambda: STL(series, period=24, trend=721, robust=True).fit())
    ours = timed(lambda: stl(series))
    parts = {
        "trend": theirs.result.trend,
        "seasonal": theirs.result.seasonal,
        "residual": theirs.result.resid,
    }
    shares = ours.result.to_frame().set_index("component")["share"]
    gap = 100 * (shares - pd.DataFrame(parts).var() / series.var()).abs().max()
    task = f"Robust STL of {series.name}, {len(series):,} hours"
    return Race(task, "statsmodels", theirs, ours, 10, f"shares within {gap:.2f} points", gap <= 0.5)


def main():
    hours = load("marylebone").frame.set_index("time").loc["2003-08":"2005-05"].asfreq("h")
    X, y = features(hours)
    split = X[:TRAINING_ROWS], y[:TRAINING_ROWS], X[-2916:]
    races = [forest_race(*split), *booster_races(*split), lime_race(*split), stl_race(hours["no2"])]
    print("| Task | Peer | Peer (s) | airproof (s) | Times faster | By CPU time | Target | Agreement | Met |")
    print("|---|---|--:|--:|--:|--:|--:|---|---|")
    for race in races:
        theirs, ours = race.theirs, race.ours
        times = f"{theirs.wall:.2f} | {ours.wall:.3f}"
        ratios = f"{theirs.wall / ours.wall:.1f} | {theirs.cpu / ours.cpu:.1f} | {race.target}"
        verdict = f"{race.agreement} | {'yes' if race.met else 'NO'}"
        print(f"| {race.task} | {race.peer} | {times} | {ratios} | {verdict} |")
    return 0 if all(race.met for race in races) else 1


if __name__ == "__main__":
    sys.exit(main())
