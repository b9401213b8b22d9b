"""What the plain scripts share: scores, tests, calibration and figures, straight from the usual libraries.

Each script is run as `python SCRIPT DATA.parquet OUT`, and imports nothing of airproof.
"""

import os
import subprocess
import sys
import time
from itertools import combinations
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pingouin
import statsmodels.api as sm
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

DATA, OUT = map(Path, sys.argv[1:3])
GAM = """
rows <- read.csv(commandArgs(TRUE)[1])
for (model in setdiff(names(rows), "observed")) {
  pair <- data.frame(o = rows$observed, p = rows[[model]])
  for (formula in c(p ~ s(o, bs = "cr"), o ~ s(p, bs = "cr"))) {
    fit <- mgcv::gam(formula, data = pair, method = "REML", control = list(nthreads = parallel::detectCores()))
    band <- predict(fit, pair[1:100, ], se.fit = TRUE)
  }
}
"""
_laps = [time.perf_counter()]


def lap(name):
    """Notes the seconds since the last lap."""
    _laps.append(time.perf_counter())
    with (OUT / "laps.csv").open("a") as laps:
        print(name, _laps[-1] - _laps[-2], sep=",", file=laps)


def scores(rows, model):
    pair = rows["observed"], rows[model]
    return pd.Series({"r2": r2_score(*pair), "rmse": root_mean_squared_error(*pair), "mae": mean_absolute_error(*pair)})


def intervals(rows, models):
    """Of R² and RMSE, from 1,000 resamples of blocks of time."""
    times = rows["time"].rank(method="dense")
    blocks = list(rows.groupby(times // np.sqrt(times.max()), sort=False).indices.values())
    observed, errors = rows["observed"].to_numpy(), rows[models].sub(rows["observed"], axis=0).to_numpy() ** 2
    random, drawn = np.random.default_rng(0), []
    for _ in range(1000):
        sample = np.concatenate([blocks[k] for k in random.integers(len(blocks), size=len(blocks))])
        mse = errors[sample].mean(axis=0)
        drawn.append([1 - mse / observed[sample].var(), np.sqrt(mse)])
    return np.quantile(drawn, [0.025, 0.975], axis=0)


def assess(rows, models):
    """`rows` has site, time, fold, observed and a column for each model. Gives the pooled R² of each."""
    intervals(rows, models)
    by = [rows["fold"], rows["site"], rows["time"].dt.year, rows["time"].dt.quarter, pd.qcut(rows["observed"], 3)]
    for model in models:
        for groups in by:
            rows.groupby(groups, observed=True)[["observed", model]].apply(scores, model)
        site_years = rows.groupby(by[1:3])[["observed", model]]
        site_years.mean().groupby("time").corr()
        (rows[["observed", model]] - site_years.transform("mean")).corr()
    losses = rows[models].sub(rows["observed"], axis=0) ** 2
    blocks = rows["fold"] if rows["fold"].nunique() > 2 else pd.qcut(rows["time"], 10, labels=False)
    pingouin.friedman(losses.groupby(blocks).mean())
    by_time = losses.groupby(rows["time"]).mean()
    for first, second in combinations(models, 2):
        sm.OLS(by_time[first] - by_time[second], np.ones(len(by_time))).fit(cov_type="HAC", cov_kwds={"maxlags": 20})
    return {model: r2_score(rows["observed"], rows[model]) for model in models}


def calibrate(rows, models, name):
    rows[["observed", *models]].to_csv(OUT / "pairs.csv", index=False)
    subprocess.run([os.environ.get("RSCRIPT", "Rscript"), "-e", GAM, OUT / "pairs.csv"], check=True)
    figure, axes = plt.subplots(2, len(models), figsize=(10, 5))
    for (scatter, residuals), model in zip(axes.T, models, strict=True):
        scatter.hexbin(rows["observed"], rows[model], gridsize=40)
        residuals.hexbin(rows[model], rows[model] - rows["observed"], gridsize=40)
    figure.savefig(OUT / f"{name}.svg")


def finish(r2):
    """`r2` maps (target, protocol, scheme) to each model's score."""
    table = pd.DataFrame(r2).unstack().dropna().rename_axis(["target", "protocol", "scheme", "model"])
    table.rename("value").to_csv(OUT / "r2.csv")
