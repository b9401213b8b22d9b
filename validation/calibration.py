"""Calibration curves: mgcv's spline through predicted and observed values, in both directions.

mgcv's own band and test take the rows as independent. Here both come from resampled blocks of time.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline

from airproof.models.features.fold import Rows
from airproof.r_scripts import call
from airproof.runtime.errors import NotRunError
from airproof.validation.bootstrap import (
    FEWEST_BLOCKS,
    Floats,
    resample_counts,
    time_blocks,
    widened_normal_quantile,
)
from airproof.validation.held_out import HeldOut
from airproof.validation.subsets import groups

BASIS_SIZE = 10
FEWEST_ROWS = 30
MOST_ROWS_FOR_MGCV = 100_000
CURVE_POINTS = 100
NEAR = 0.1  # "near 1:1" is within this share of the value, or of the mean where that is larger
Direction = Literal["predicted_on_observed", "observed_on_predicted"]
DIRECTIONS: tuple[Direction, ...] = ("predicted_on_observed", "observed_on_predicted")


@dataclass(frozen=True)
class Spline:
    curve: pd.DataFrame  # x, fit, low, high; over the central 99.8% of x
    edf: float
    nonlinearity_p: float
    near_low: float  # the stretch near 1:1 that holds the most rows; NaN if there is none
    near_high: float
    near_share: float
    n: int

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame([{name: value for name, value in vars(self).items() if name != "curve"}])


@dataclass(frozen=True)
class Calibration:
    key: dict[str, str]
    model: str
    splines: dict[Direction, Spline]

    def to_frame(self) -> pd.DataFrame:
        return self._stacked({direction: spline.to_frame() for direction, spline in self.splines.items()})

    def curves(self) -> pd.DataFrame:
        return self._stacked({direction: spline.curve for direction, spline in self.splines.items()})

    def _stacked(self, frames: dict[Direction, pd.DataFrame]) -> pd.DataFrame:
        stacked = pd.concat(frames, names=["direction"]).reset_index("direction")
        return stacked.assign(**self.key, model=self.model).reset_index(drop=True)


def calibrate(held_out: HeldOut, model: str, *, seed: int = 0) -> Calibration:
    predicted = held_out.predicted[model].to_numpy(float)
    known = ~missing if (missing := np.isnan(predicted)).any() else slice(None)  # a slice copies nothing
    observed, predicted, moments = held_out.observed[known], predicted[known], held_out.moments[known]
    splines = fit_spline(observed, predicted, moments, seed), fit_spline(predicted, observed, moments, seed)
    return Calibration(held_out.key, model, dict(zip(DIRECTIONS, splines, strict=True)))


def fit_spline(x: Floats, y: Floats, moments: Rows, seed: int = 0) -> Spline:
    """The spline of y on x; `moments` ranks the time of each row."""
    blocks = time_blocks(moments)
    few = _for_mgcv(x, seed)
    fit = call("gam", "fit_spline", x=x[few], y=y[few], k=_basis_size(x[few], y[few], blocks))
    size = len(fit["knots"])
    basis = CubicSpline(fit["knots"], fit["basis"].reshape(size, size), bc_type="natural")
    penalty = fit["penalty"].reshape(size, size)
    grams, crosses = _block_products(basis, x, y, blocks)
    inverse = np.linalg.inv(grams.sum(axis=0) + penalty)
    coefficients = inverse @ crosses.sum(axis=0)

    grid = np.linspace(np.quantile(x, 0.001), np.quantile(x, 0.999), CURVE_POINTS)
    design = basis(grid)
    sampling = np.var(_resampled(grams, crosses, penalty, seed) @ design.T, axis=0)
    # The penalty's share of mgcv's Bayesian variance stands for the bias of smoothing.
    smoothing = fit["scale"] * np.sum(design @ inverse @ penalty @ inverse * design, axis=1)
    half_width = widened_normal_quantile(len(grams)) * np.sqrt(sampling + np.maximum(smoothing, 0))
    line = design @ coefficients
    curve = pd.DataFrame({"x": grid, "fit": line, "low": line - half_width, "high": line + half_width})
    p = _nonlinearity_p(grams, crosses, np.linalg.solve(basis(fit["knots"]), _line_at(fit["knots"])), seed)
    edf = float(np.trace(inverse @ grams.sum(axis=0))) - 1  # without the intercept
    return Spline(curve, edf, p, *_near_identity(grid, line, x), len(x))


def _for_mgcv(x: Floats, seed: int) -> Rows | slice:
    """mgcv chooses the knots and the penalty, for which a sample will do. The curve is solved from all rows."""
    if len(x) <= MOST_ROWS_FOR_MGCV:
        return slice(None)
    return np.append(np.random.default_rng(seed).choice(len(x), MOST_ROWS_FOR_MGCV, False), [x.argmin(), x.argmax()])


def _basis_size(x: Floats, y: Floats, blocks: Rows) -> int:
    distinct = len(pd.unique(x))
    if len(x) < FEWEST_ROWS or blocks.max() + 1 < FEWEST_BLOCKS:
        raise NotRunError(f"A spline needs at least {FEWEST_ROWS} rows, at {FEWEST_BLOCKS} or more times.")
    if distinct < 5 or np.ptp(y) == 0:
        raise NotRunError("A spline needs at least five distinct observed and predicted values.")
    if 1 - np.corrcoef(x, y)[0, 1] ** 2 < 1e-12:
        raise NotRunError("The predictions lie exactly on a straight line through the observed values.")
    return min(BASIS_SIZE, distinct - 1, max(4, len(x) // 15))


def _block_products(basis: CubicSpline, x: Floats, y: Floats, blocks: Rows) -> tuple[Floats, Floats]:
    """X'X and X'y for each block."""
    grams, crosses = [], []
    for _, rows in groups("block", blocks, range(blocks.max() + 1)):
        design = basis(x[rows])
        grams.append(design.T @ design)
        crosses.append(design.T @ y[rows])
    return np.array(grams), np.array(crosses)


def _resampled(grams: Floats, crosses: Floats, penalty: Floats, seed: int) -> Floats:
    """Resamples x coefficients."""
    counts = resample_counts(len(grams), seed)
    guard = 1e-10 * grams.sum(axis=0)  # a resample may miss every row near a knot
    normal = np.tensordot(counts, grams, axes=1) + penalty + guard
    return np.linalg.solve(normal, (counts @ crosses)[..., None])[..., 0].astype(float)


def _line_at(knots: Floats) -> Floats:
    return np.column_stack([np.ones(len(knots)), (knots - knots.mean()) / knots.std()])


def _nonlinearity_p(grams: Floats, crosses: Floats, straight: Floats, seed: int) -> float:
    """A score test: how much of the straight line's residuals can the spline explain?

    Its null distribution comes from flipping the sign of each block's residuals. The penalty stays out,
    because choosing it has already looked for curvature.
    """
    gram = grams.sum(axis=0)
    onto_line = straight @ np.linalg.solve(straight.T @ gram @ straight, straight.T)
    scores = crosses - grams @ onto_line @ crosses.sum(axis=0)
    beyond_line = np.linalg.pinv(gram, hermitian=True) - onto_line
    signs = np.random.default_rng(seed).choice([-1.0, 1.0], size=(1999, len(grams)))
    totals = np.vstack([scores.sum(axis=0), signs @ scores])
    explained = np.sum(totals @ beyond_line * totals, axis=1)
    return float(np.mean(explained >= explained[0] * (1 - 1e-9)))


def _near_identity(grid: Floats, line: Floats, x: Floats) -> tuple[float, float, float]:
    near = np.abs(line - grid) <= NEAR * np.maximum(np.abs(grid), np.abs(x).mean())
    starts, stops = np.flatnonzero(np.diff(near, prepend=False, append=False)).reshape(-1, 2).T
    stretches = [
        (float(low), float(high), float(np.mean((x >= low) & (x <= high))))
        for low, high in zip(grid[starts], grid[stops - 1], strict=True)
    ]
    return max(stretches, key=lambda stretch: stretch[2], default=(np.nan, np.nan, 0.0))
