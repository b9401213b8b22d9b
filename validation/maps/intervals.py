"""Prediction intervals from the errors at held-out sites, and how often they hold at sites that set none."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from airproof.data.table import SITE
from airproof.runtime.errors import NotRunError
from airproof.validation.bootstrap import Floats, estimate
from airproof.validation.held_out import FOLD, HeldOut

MOST_BANDS = 5
ERRORS_BEYOND_EACH_LIMIT = 10


@dataclass(frozen=True)
class ErrorQuantiles:
    """Errors grow with the concentration, so they are taken in bands of the prediction and joined up."""

    centres: Floats
    below: Floats
    above: Floats
    floor: float

    def around(self, predicted: Floats) -> tuple[Floats, Floats]:
        low, high = (predicted + np.interp(predicted, self.centres, side) for side in (self.below, self.above))
        return np.maximum(low, self.floor), np.maximum(high, self.floor)


@dataclass(frozen=True)
class Intervals:
    level: float
    quantiles: ErrorQuantiles
    coverage: tuple[float, float, float]  # with its 95% interval over sites
    width: float
    by_site: pd.DataFrame  # site, n, coverage, width

    def to_frame(self) -> pd.DataFrame:
        return self.by_site.assign(level=self.level)


def error_quantiles(observed: Floats, predicted: Floats, level: float) -> ErrorQuantiles:
    tail = (1 - level) / 2
    needed = round(ERRORS_BEYOND_EACH_LIMIT / tail)
    if len(observed) < needed:
        raise NotRunError(f"A {level:.0%} interval needs {needed} held-out values outside each fold.")
    bands = np.array_split(np.argsort(predicted), min(MOST_BANDS, len(observed) // needed))
    centres = np.array([np.median(predicted[band]) for band in bands])
    below, above = np.transpose([np.quantile((observed - predicted)[band], [tail, 1 - tail]) for band in bands])
    return ErrorQuantiles(centres, below, above, 0.0 if observed.min() >= 0 else -np.inf)


def prediction_intervals(held_out: HeldOut, model: str, *, level: float = 0.9, seed: int = 0) -> Intervals:
    """`held_out` is from folds of whole sites. Each fold is covered by intervals from the others' errors."""
    known = held_out.predicted[model].notna().to_numpy()
    rows, observed = held_out.rows[known], held_out.observed[known]
    predicted = held_out.predicted[model].to_numpy(float)[known]
    low, high = np.empty((2, len(rows)))
    for fold in rows[FOLD].unique():
        own = (rows[FOLD] == fold).to_numpy()
        low[own], high[own] = error_quantiles(observed[~own], predicted[~own], level).around(predicted[own])
    checks = pd.DataFrame({"n": 1, "coverage": (low <= observed) & (observed <= high), "width": high - low})
    sums = checks.groupby(rows[SITE].to_numpy()).sum()
    share, least, most = estimate(sums.to_numpy(float), lambda total: total[:, 1:2] / total[:, :1], seed)
    by_site = sums.div(sums["n"], axis=0).assign(n=sums["n"]).rename_axis(SITE).reset_index()
    coverage = share.item(), least.item(), most.item()
    return Intervals(level, error_quantiles(observed, predicted, level), coverage, checks["width"].mean(), by_site)
