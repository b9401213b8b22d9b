"""The Lithuania study on germany, as a user would write it."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from analyses import DATA, assess, calibrate, finish, scores
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics.pairwise import haversine_distances
from xgboost import XGBRegressor

TREES, ROUNDS = 100, 200
MODELS = ["linear", "forest", "xgboost", "hybrid"]

rows = pd.read_parquet(DATA)
measured = rows.pivot(index="time", columns="site", values="pm10")
distances = haversine_distances(np.radians(rows.groupby("site")[["latitude", "longitude"]].first()))
day = rows["time"].rank(method="dense") - 1
dates = rows["time"].dt
fixed = rows[["longitude", "latitude"]].assign(
    year=dates.year, month=dates.month, day=dates.day, weekday=dates.day_of_week, season=dates.month % 12 // 3
)


def long(wide):
    return pd.Series(wide.to_numpy().T.ravel())


def where(mask):
    return measured.where(mask.to_numpy().reshape(measured.shape[::-1]).T)


def filtered(wide):
    low, high = wide.quantile(0.25), wide.quantile(0.75)
    return wide.where(wide.ge(low - 1.5 * (high - low)) & wide.le(high + 1.5 * (high - low)))


def idw(wide, donors):
    filled = wide.copy()
    for site, distance in zip(wide, distances, strict=True):
        order = np.argsort(distance)[1:]
        near = donors.iloc[:, order]
        weights = (near.notna() & (near.notna().cumsum(axis=1) <= 12)) / distance[order] ** 2
        filled[site] = wide[site].fillna((weights * near).sum(axis=1) / weights.sum(axis=1))
    return filled


def features(history):
    lags = {f"lag{lag}": long(history.ffill(limit=3).shift(lag)) for lag in (1, 2, 3)}
    return fixed.assign(**lags, mean7=long(history.shift().rolling(7, min_periods=4).mean()))


def predict(train, test, past_only=False, training_only=False, measured_only=False, spatial=False):
    """The three options are the leaks to close."""
    known = where(train) if training_only else measured
    labels = idw(filtered(known), filtered(known))
    X_train = features(idw(known, known) if past_only else labels)
    X_test = features(idw(measured, known if spatial else measured)) if past_only else X_train
    y = long(labels)
    observed = rows["pm10"] if measured_only else long(idw(filtered(measured), filtered(measured)))
    train, test = train & y.notna(), test & observed.notna()
    X, y, X_test = X_train[train], y[train], X_test[test]
    forest = RandomForestRegressor(TREES, n_jobs=-1, random_state=0).fit(X, y)
    booster = XGBRegressor(n_estimators=ROUNDS, learning_rate=0.05, max_depth=8, n_jobs=-1).fit(X, y)
    importance = 0.6 * booster.feature_importances_ + 0.4 * forest.feature_importances_
    line = sm.OLS(y, X.fillna(X.median()).assign(one=1)).fit()
    held_out = rows[test].assign(
        observed=observed,
        linear=line.predict(X_test.fillna(X.median()).assign(one=1)),
        forest=forest.predict(X_test),
        xgboost=booster.predict(X_test),
    )
    held_out.attrs["importance"] = list(importance)
    return held_out.eval("hybrid = 0.6 * xgboost + 0.4 * forest")


def cross_validate(folds, **options):
    return pd.concat(predict(*fold, **options).assign(fold=k) for k, fold in enumerate(folds))


def first_share(inside):
    early = day < day[inside].min() + int(0.7 * day[inside].nunique())
    return inside & early, inside & ~early


days, random = int(day.max()) + 1, np.random.default_rng(0)
strict = {"past_only": True, "training_only": True, "measured_only": True}
early, last = day < int(0.7 * days), day >= int(0.7 * days) + int(0.2 * days)
dealt = pd.Series(np.random.default_rng(0).permutation(len(rows)) % 5)
sites = rows["site"].map(dict(zip(measured, random.permutation(measured.shape[1]) % 5, strict=True)))
period = (day - days % 6) // (days // 6)

results = {}
for protocol, options in {"published": {}, "strict": strict}.items():
    later = cross_validate([(early, ~early)], **options)
    results[protocol, "validation"], results[protocol, "test"] = later[~last[later.index]], later[last[later.index]]
results["published", "windows"] = cross_validate(first_share(dates.year // 2 == k) for k in (dates.year // 2).unique())
results["published", "per_site"] = cross_validate(first_share(rows["site"] == site) for site in measured)
results["strict", "random"] = cross_validate([(dealt != k, dealt == k) for k in range(5)], **strict)
results["strict", "forward"] = cross_validate([(period < k, period == k) for k in range(1, 6)], **strict)
results["strict", "site"] = cross_validate([(sites != k, sites == k) for k in range(5)], **strict, spatial=True)

waterfall = scores(predict(early, last, past_only=True), "hybrid")  # its other stages are fits from above
blend = results["published", "validation"]
grid = [scores(blend.eval(f"mix = {w} * xgboost + {1 - w} * forest"), "mix") for w in np.linspace(0, 1, 11)]
annual_means = measured.groupby(measured.index.year).mean()
calibrate(results["published", "test"], MODELS, "pm10")
finish({("pm10", *key): assess(held_out, MODELS) for key, held_out in results.items()})
