"""The Istanbul study's preparation of marylebone, from pandas, SciPy and scikit-learn."""

from functools import cache

import holidays
import numpy as np
import pandas as pd
from analyses import DATA
from scipy.interpolate import CubicSpline
from sklearn.ensemble import RandomForestRegressor
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer

TARGET, POLLUTANTS, WEATHER = "pm25", ["pm10", "pm25", "no2", "nox"], ["wind_speed", "wind_direction"]
LAGS, WINDOWS = (1, 2, 3, 6, 12, 24), (3, 6, 12, 24)
rows = pd.read_parquet(DATA)
time, direction = rows["time"].dt, np.radians(rows["wind_direction"])
measured = rows[[*POLLUTANTS, "wind_speed"]].assign(east=np.sin(direction), north=np.cos(direction))
angles = {"hour": 2 * np.pi * time.hour / 24, "day_of_year": 2 * np.pi * time.day_of_year / 365}
calendar = pd.DataFrame({f"{name}_{f.__name__}": f(angle) for name, angle in angles.items() for f in (np.sin, np.cos)})
calendar = calendar.assign(
    season=pd.factorize(np.array(["winter", "spring", "summer", "autumn"])[time.month % 12 // 3], sort=True)[0],
    weekend=time.day_of_week // 5,
    holiday=time.date.isin(holidays.country_holidays("GB", years=time.year.unique().tolist())).astype(int),
)


def splined(column):
    known = column.dropna()
    short = column.isna().groupby(column.notna().cumsum()).transform("sum") <= 2
    curve = CubicSpline(known.index, known, extrapolate=False)(column.index).clip(0 if known.min() >= 0 else None)
    return column.fillna(pd.Series(curve).where(short))


def cleaned(columns, end, past_only):
    """Filled and filtered, by what the rows before `end` teach."""
    bridged = columns.ffill(limit=2) if past_only else columns.apply(splined)
    forest = RandomForestRegressor(4, min_samples_leaf=5, max_features=1 / 3, max_samples=1000, n_jobs=-1)
    imputer = IterativeImputer(forest.set_params(random_state=0), max_iter=2, skip_complete=True)
    filled = imputer.set_output(transform="pandas").fit(bridged[:end]).transform(bridged)
    low, high = filled[:end].quantile(0.25), filled[:end].quantile(0.75)
    reach = (high - low) * np.where(filled[:end].skew() > 1, 3, 1.5)
    kept = filled.where(filled.ge(low - reach) & filled.le(high + reach))
    kept = kept.ffill() if past_only else kept.interpolate()
    return kept.assign(wind_direction=np.degrees(np.arctan2(filled["east"], filled["north"])).round(9) % 360)


def lags_and_windows(history, include_current):
    parts = [history[name].shift(lag).rename(f"{name}_lag{lag}") for name in history for lag in LAGS]
    for statistic, shift in (("mean", 1), ("std", int(not include_current))):
        for name, width in ((name, width) for name in history for width in WINDOWS):
            window = history[name].shift(shift).rolling(width, min_periods=-(-width // 2))
            parts.append(window.agg(statistic).rename(f"{name}_{statistic}{width}"))
    return parts


@cache
def table(end, strict):
    """The features and the labels."""
    if strict:
        history = cleaned(measured.drop(columns=TARGET), end, True).assign(**{TARGET: measured[TARGET].ffill(limit=2)})
        labels = cleaned(measured[:end], end, False)[TARGET].reindex(rows.index)
    else:
        history = cleaned(measured, end, False)
        labels = history[TARGET]
    lagged = lags_and_windows(history[POLLUTANTS], not strict) + lags_and_windows(history[WEATHER], True)
    return pd.concat([history[WEATHER], calendar, *lagged], axis=1), labels
