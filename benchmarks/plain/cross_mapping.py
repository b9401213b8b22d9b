"""The Istanbul study's cross mapping of wind speed and PM2.5, from pyEDM.

A script of its own, since each of pyEDM's worker processes imports the script that started it.
"""

import sys

import numpy as np
import pandas as pd
import pyEDM
from joblib import Parallel, delayed

SURROGATES = 20  # with 1,000 the race takes over half an hour
LINKS = [("wind_speed", "pm25"), ("pm25", "wind_speed")]


def skill(pair, cause, effect, dimension, lag=0, window=0, scored=None):
    every = [1, len(pair)]
    options = {"E": dimension, "Tp": lag, "exclusionRadius": window, "kdWorkers": 1}
    found = pyEDM.Simplex(pair[["index", *{cause, effect}]], effect, cause, every, scored or every, **options)
    return found["Observations"].corr(found["Predictions"])


def surrogate(values, hours, seed, shifted):
    random = np.random.default_rng(seed)
    if shifted:
        return np.roll(values, random.integers(168, len(values) - 168))
    return values.groupby(hours).transform(random.permutation)


def cross_map(pair, hours, calibrated, pool):
    job, window = delayed(skill), 24 * calibrated
    for cause, effect in LINKS:
        best = 2 + int(np.argmax(pool(job(pair, effect, effect, E, 1, window, [1, 2000]) for E in range(2, 9))))
        nulls = (pair.assign(**{cause: surrogate(pair[cause], hours, k, calibrated)}) for k in range(SURROGATES))
        pool(job(one, cause, effect, best, window=window) for one in (pair, *nulls))
        if calibrated:
            pool(job(pair, cause, effect, 2, lag, window) for lag in range(-12, 13))
    pool(job(pair, *LINKS[0], E, window=window) for E in range(2, 7))
    # Both ways at once. The skill of the full library is known from above.
    pyEDM.CCM(pair, *LINKS[0], [25, 108, 468, 2025], sample=10, E=best, exclusionRadius=window)


if __name__ == "__main__":
    rows = pd.read_parquet(sys.argv[1])
    time, series = rows["time"].dt, rows[list(LINKS[0])].interpolate(limit_direction="both")
    anomalies = series - series.groupby([time.month, time.hour]).transform("mean")
    with Parallel(-1) as pool:
        cross_map(series.reset_index(), time.hour, False, pool)
        cross_map(anomalies.reset_index(), time.hour, True, pool)
