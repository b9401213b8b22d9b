"""The scores, each written once as a function of sums over rows. O is observed and P predicted."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from airproof.validation.bootstrap import Floats


def block_sums(observed: Floats, predicted: Floats, blocks: NDArray[np.intp]) -> Floats:
    """Blocks x the sums of `Sums`, over the rows that have a prediction. Centring keeps the squares exact."""
    from airproof.validation.summing import sum_by_block  # Numba is slow to import

    return np.asarray(sum_by_block(observed, predicted, blocks))


class Sums:
    """Names for the last axis of `block_sums`, once blocks are added up."""

    def __init__(self, sums: Floats) -> None:
        n, o, p, oo, pp, op, *errors, deviation, sides, self.within_factor_2, self.ratios, centres = np.moveaxis(
            sums, -1, 0
        )
        self.n: Floats = n
        self.squared_error, self.absolute_error, self.relative_error, self.nonzero = errors
        self.mean_observed: Floats = (o + centres) / n
        self.mean_predicted: Floats = (p + centres) / n
        spread_o, spread_p = oo - o * o / n, pp - p * p / n
        # What is left of a constant series is rounding error, which must not correlate with anything.
        self.spread_observed: Floats = np.where(spread_o > 1e-12 * oo + 1e-24 * centres**2 / n, spread_o, np.nan)
        varies = spread_p > 1e-12 * (pp + spread_o)
        self.spread_predicted: Floats = np.where(varies, spread_p, np.inf)
        self.covariation: Floats = np.where(varies, op - o * p / n, 0.0)
        # sum |O - mean O|: exact for the rows themselves, and moved to a resample's own mean to first order.
        self.deviation: Floats = np.where(np.isnan(self.spread_observed), np.nan, deviation - sides * o / n)

    def rows_of(self, metric: str) -> int:
        return int({"mape": self.nonzero, "fac2": self.ratios}.get(metric, self.n))


def r2(sums: Sums) -> Floats:
    """1 - sum (P - O)² / sum (O - mean O)²."""
    return np.asarray(1 - sums.squared_error / sums.spread_observed)


def r2_regression(sums: Sums) -> Floats:
    """The squared correlation; 0 for a constant prediction."""
    return np.minimum(sums.covariation**2 / (sums.spread_observed * sums.spread_predicted), 1)


def rmse(sums: Sums) -> Floats:
    return np.asarray(np.sqrt(sums.squared_error / sums.n))


def mae(sums: Sums) -> Floats:
    return np.asarray(sums.absolute_error / sums.n)


def mape(sums: Sums) -> Floats:
    """100 mean |P - O| / |O|, over the rows where O is not zero."""
    return np.asarray(100 * sums.relative_error / sums.nonzero)


def bias(sums: Sums) -> Floats:
    """mean (P - O)."""
    return sums.mean_predicted - sums.mean_observed


def slope(sums: Sums) -> Floats:
    """Of the least-squares line of P on O."""
    return sums.covariation / sums.spread_observed


def intercept(sums: Sums) -> Floats:
    return sums.mean_predicted - slope(sums) * sums.mean_observed


def r(sums: Sums) -> Floats:
    """Pearson's correlation; undefined for a constant prediction."""
    value = np.sign(sums.covariation) * np.sqrt(r2_regression(sums))
    return np.where(np.isinf(sums.spread_predicted), np.nan, value)


def nmb(sums: Sums) -> Floats:
    """Normalised mean bias: sum (P - O) / sum O."""
    return bias(sums) / sums.mean_observed


def nmge(sums: Sums) -> Floats:
    """Normalised mean gross error: sum |P - O| / sum O."""
    return mae(sums) / sums.mean_observed


def coe(sums: Sums) -> Floats:
    """Legates and McCabe's coefficient of efficiency: 1 - sum |P - O| / sum |O - mean O|."""
    return np.asarray(1 - sums.absolute_error / sums.deviation)


def ioa(sums: Sums) -> Floats:
    """Willmott's refined index of agreement: with q = sum |P - O| / (2 sum |O - mean O|), 1 - q or else 1/q - 1."""
    q = sums.absolute_error / (2 * sums.deviation)
    return np.asarray(np.where(q <= 1, 1 - q, 1 / q - 1))


def fac2(sums: Sums) -> Floats:
    """The share of rows with 0.5 <= P/O <= 2, leaving out 0/0."""
    return np.asarray(sums.within_factor_2 / sums.ratios)


@dataclass(frozen=True)
class Metric:
    label: str
    formula: Callable[[Sums], Floats]
    best: Literal["high", "low", "zero", "one"]
    in_target_unit: bool = False


OPENAIR = {
    "fac2": Metric("FAC2", fac2, "high"),
    "nmb": Metric("NMB", nmb, "zero"),
    "nmge": Metric("NMGE", nmge, "low"),
    "r": Metric("r", r, "high"),
    "coe": Metric("COE", coe, "high"),
    "ioa": Metric("IOA", ioa, "high"),
}
POOLED = {
    "r2": Metric("R²", r2, "high"),
    "r2_regression": Metric("Regression R²", r2_regression, "high"),
    "rmse": Metric("RMSE", rmse, "low", in_target_unit=True),
    "mae": Metric("MAE", mae, "low", in_target_unit=True),
    "mape": Metric("MAPE (%)", mape, "low"),
    "bias": Metric("Bias", bias, "zero", in_target_unit=True),
    "slope": Metric("Slope", slope, "one"),
    "intercept": Metric("Intercept", intercept, "zero", in_target_unit=True),
    **OPENAIR,
}
SPATIAL = {
    "spatial_r2": Metric("Spatial R²", r2_regression, "high"),
    "spatial_r2_sse": Metric("Spatial R² (1 − SSE/SST)", r2, "high"),
}
TEMPORAL = {
    "temporal_r2": Metric("Temporal R²", r2_regression, "high"),
    "temporal_r2_sse": Metric("Temporal R² (1 − SSE/SST)", r2, "high"),
}
METRICS = POOLED | SPATIAL | TEMPORAL


def evaluate(metrics: dict[str, Metric], sums: Floats) -> Floats:
    """The last axis turns from sums into metrics."""
    named = Sums(sums)
    return np.moveaxis(np.stack([metric.formula(named) for metric in metrics.values()]), 0, -1)
