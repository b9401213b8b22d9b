"""Are the residuals alike when they are close in time, or in space?"""

import numpy as np
import pandas as pd

from airproof.data.aggregate import DAY
from airproof.data.distance import distances_km
from airproof.runtime.errors import NotRunError
from airproof.validation.bootstrap import Floats
from airproof.validation.checks.records import Records

FEWEST_PAIRS = 30
ROWS_AT_ONCE = 100_000
# Pairs of sites grow with the square, so a larger network or record is sampled.
MOST_SITES, MOST_TIMES, MOST_SITES_FOR_MORAN = 300, 10_000, 1000
DISTANCE_BINS, FEWEST_SITE_PAIRS_A_BIN = 8, 10
FEWEST_SITES_FOR_MORAN, PERMUTATIONS = 8, 999


def in_time(records: Records, model: str) -> pd.DataFrame:
    """At each lag, sum x(t) x(t + k) / sqrt(sum x(t)² sum x(t + k)²) over the pairs that exist within a site."""
    lags = 48 if records.step < DAY else 14
    values = _anomalies(records, model)
    # A gap longer than any lag is shortened, so that the calendar stays about as long as the data.
    steps = np.minimum(np.rint(np.diff(records.times) / records.step.to_timedelta64()), lags + 1)
    steps[np.diff(records.site) != 0] = lags + 1
    slots = np.concatenate([[0], np.cumsum(steps.astype(np.int64))])
    sums = np.zeros((lags, 4))
    for start in range(0, len(values), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE + lags)
        sums += _lagged_sums(values[rows], slots[rows] - slots[start], lags)
    products, earlier, later, pairs = sums.T
    if not (kept := (pairs >= FEWEST_PAIRS) & (earlier * later > 0)).any():
        raise NotRunError(f"No lag has {FEWEST_PAIRS} pairs of residuals that vary.")
    lag = np.arange(1, lags + 1)[kept]
    columns = {"lag": lag, "hours": lag * records.step.total_seconds() / 3600, "pairs": pairs[kept].astype(int)}
    return pd.DataFrame({"model": model, **columns, "r": products[kept] / np.sqrt((earlier * later)[kept])})


def between_sites(records: Records, model: str, positions: pd.DataFrame | None, seed: int) -> pd.DataFrame:
    """The mean correlation of two sites' residuals at the same times: in bins of distance, or else in one row."""
    if len(records.names) < 2:
        raise NotRunError("It needs two or more sites.")
    sites = _sample(len(records.names), MOST_SITES, seed)
    values = _times_by_site(records, _anomalies(records, model), sites, seed)
    present, values = (~np.isnan(values)).astype(float), np.nan_to_num(values)
    squares = (values**2).T @ present
    kept = np.triu((present.T @ present >= FEWEST_PAIRS) & (squares * squares.T > 0), 1)
    if not kept.any():
        raise NotRunError(f"No two sites share {FEWEST_PAIRS} times with residuals that vary.")
    pairs = pd.DataFrame({"km": np.nan, "r": (values.T @ values)[kept] / np.sqrt((squares * squares.T)[kept])})
    bins = np.zeros(len(pairs), int)
    if positions is not None:
        pairs["km"] = _distances(records.names[sites], positions)[kept]
        count = np.clip(len(pairs) // FEWEST_SITE_PAIRS_A_BIN, 1, DISTANCE_BINS)
        bins = (pairs["km"].rank(method="min") - 1) * count // len(pairs)
    table = pairs.groupby(bins).agg(km=("km", "mean"), r=("r", "mean"), pairs=("r", "size"))
    return table.assign(model=model, sites=len(sites)).reset_index(drop=True)


def moran(records: Records, model: str, positions: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Moran's I of the sites' mean residuals, with inverse-distance weights that sum to 1 for each site."""
    means = pd.Series(records.site_means(records.residuals(model)), records.names).dropna()
    means = means.iloc[_sample(len(means), MOST_SITES_FOR_MORAN, seed)]
    if len(means) < FEWEST_SITES_FOR_MORAN or means.std() <= _noise(records):
        raise NotRunError(f"It needs {FEWEST_SITES_FOR_MORAN} or more sites whose mean residuals differ.")
    distances = _distances(means.index, positions)
    if not distances.any():
        raise NotRunError("All sites are at one place.")
    weights = np.divide(1, distances, out=np.zeros_like(distances), where=distances > 0)
    weights /= weights.sum(axis=1, keepdims=True)
    z = (means - means.mean()).to_numpy()
    orders = np.vstack([z, np.random.default_rng(seed).permuted(np.tile(z, (PERMUTATIONS, 1)), axis=1)])
    found = ((orders @ weights) * orders).sum(axis=1) / (z @ z)
    row = {"i": found[0], "expected": -1 / (len(z) - 1), "p": np.mean(found >= found[0] - 1e-12), "sites": len(z)}
    return pd.DataFrame([{"model": model, **row}])


def _anomalies(records: Records, model: str) -> Floats:
    """Residuals less their site's mean: a constant bias is no correlation in time."""
    values = records.residuals(model)
    values -= records.site_means(values)[records.site]
    values[np.abs(values) <= _noise(records)] = 0
    return values


def _noise(records: Records) -> float:
    """What is left of a constant residual is rounding error, which must not correlate with anything."""
    return 1e-10 * float(np.abs(records.observed).max())


def _lagged_sums(values: Floats, slots: np.ndarray, lags: int) -> Floats:
    """Lags x (products, squares of the earlier, squares of the later, pairs), for pairs that start in this chunk."""
    series, present = np.zeros((2, slots[-1] + 1 + lags))
    series[slots], present[slots] = np.nan_to_num(values), ~np.isnan(values)
    squares, end = series**2, slots[:ROWS_AT_ONCE][-1] + 1
    factors = ((series, series), (squares, present), (present, squares), (present, present))
    return np.array([[a[:end] @ b[lag : end + lag] for a, b in factors] for lag in range(1, lags + 1)])


def _times_by_site(records: Records, values: Floats, sites: np.ndarray, seed: int) -> Floats:
    rows = np.flatnonzero(np.isin(records.site, sites))
    moment, times = pd.factorize(records.times[rows], sort=True)
    chosen = _sample(len(times), MOST_TIMES, seed)
    rows, moment = (one[np.isin(moment, chosen)] for one in (rows, moment))
    table = np.full((len(chosen), len(sites)), np.nan)
    table[np.searchsorted(chosen, moment), np.searchsorted(sites, records.site[rows])] = values[rows]
    return table


def _sample(count: int, most: int, seed: int) -> np.ndarray:
    return np.sort(np.random.default_rng(seed).permutation(count)[:most])


def _distances(sites: pd.Index, positions: pd.DataFrame) -> Floats:
    if len(unplaced := sites.difference(positions.dropna().index)):
        raise NotRunError(f"Site {unplaced[0]!r} has no coordinates. Add them, or leave the site out.")
    return distances_km(positions.loc[sites], positions.loc[sites])
