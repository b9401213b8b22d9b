"""Gaussian-process gap filling, exact and linear in the length of the series.

The covariance is RBF(length) + noise, plus an exponentiated-sine-squared term if there is a period, around
an unknown level. The RBF part is banded. The level and the periodic term are a few regressors, which the
same Cholesky factor whitens; its leading rows alone give the prediction from the past.
"""

from typing import ClassVar, Literal

import numpy as np
from pydantic import PositiveFloat

from airproof.models.features.fold import Rows
from airproof.models.features.sheet import Sheet
from airproof.models.features.step import Filler
from airproof.models.features.timeline import DAY, Numbers, Timeline
from airproof.runtime.errors import InputError

REACH = 6  # length scales, at which the RBF kernel has fallen to 1.5e-8
HARMONICS = 6
MAX_BAND = 2000
NOISES = 0.001 * 2.0 ** np.arange(16)
STRETCHES, STRETCH = 4, 150


class GaussianProcess(Filler):
    """Fills each site's series on its own.

    `noise` is the white-noise variance as a share of the RBF's. Left out, it is chosen by marginal
    likelihood on the training rows.
    """

    kind: Literal["gaussian_process"] = "gaussian_process"
    title: ClassVar[str] = "Gaussian process"
    length_days: PositiveFloat = 60
    period_days: PositiveFloat | None = None
    noise: PositiveFloat | None = None
    learns: ClassVar[bool] = True

    def describe(self) -> str:
        periodic = f", a period of {self.period_days:g} days" if self.period_days else ""
        kernel = f"RBF of {self.length_days:g} days{periodic} and white noise"
        return f"Gaussian-process filling of {self.subject()} ({kernel})"

    def estimate(self, sheet: Sheet, name: str, values: Numbers) -> Numbers:
        timeline = sheet.timeline
        if REACH * self.length_days * DAY / timeline.step > MAX_BAND:
            longest = MAX_BAND * timeline.step / DAY / REACH
            raise InputError(
                f"A Gaussian process of {self.length_days:g} days is too long for this time step. "
                f"Set length_days to at most {longest:.3g}, or put a daily step before it."
            )
        noise = self.noise or sheet.remember(self._noise, timeline, np.where(sheet.training, values, np.nan))
        return sheet.remember(self._filled, timeline, values, noise, sheet.backward(name))

    def _noise(self, timeline: Timeline, values: Numbers) -> float:
        """The likeliest of `NOISES` on a few stretches of series, each with its own level and scale."""
        days, known = (
            _days(timeline),
            [np.flatnonzero(~np.isnan(values[rows])) + rows.start for rows in timeline.sites],
        )
        stretches = [rows[at : at + STRETCH] for rows in known for at in range(0, len(rows), STRETCH)]
        stretches = [rows for rows in stretches if np.ptp(values[rows]) > 0]
        deviance = np.zeros(len(NOISES))
        for rows in stretches[:: max(1, -(-len(stretches) // STRETCHES))]:
            waves = self._regressors(days[rows])[:, 1:]
            variances, axes = np.linalg.eigh(self._rbf(days[rows, None] - days[rows]) + waves @ waves.T)
            total = variances + NOISES[:, None]
            squares = (axes.T @ (values[rows] - values[rows].mean())) ** 2
            deviance += len(rows) * np.log((squares / total).sum(axis=1)) + np.log(total).sum(axis=1)
        return float(NOISES[deviance.argmin()]) if stretches else 1.0

    def _filled(self, timeline: Timeline, values: Numbers, noise: float, backward: bool) -> Numbers:
        filled, days = values.copy(), _days(timeline)
        for rows in timeline.sites:
            known = ~np.isnan(values[rows])
            wanted = ~known & (known.cumsum() > 0 if backward else known.any())
            if wanted.any():
                series = days[rows][known], values[rows][known]
                filled[rows][wanted] = self._predict(*series, days[rows][wanted], noise, backward)
        return filled

    def _predict(self, days: Numbers, values: Numbers, wanted: Numbers, noise: float, backward: bool) -> Numbers:
        from scipy.linalg import lapack

        factor = self._cholesky(days, noise)
        columns = np.column_stack([values - values[0], self._regressors(days)])
        white = lapack.dtbtrs(factor, columns, uplo="L")[0]
        prior = np.diag([0.0] + [1.0] * (columns.shape[1] - 2))  # the level is free
        if backward:
            counts = np.searchsorted(days, wanted)
            moments = np.cumsum(white[:, :, None] * white[:, None, :], axis=0)[counts - 1]
            smooth = self._from_past(factor, white, days, wanted)
        else:
            moments = (white.T @ white)[None]
            smooth = self._from_all(lapack.dtbtrs(factor, white, uplo="L", trans="T")[0], days, wanted)
        weights = np.linalg.solve(moments[:, 1:, 1:] + prior, moments[:, 1:, :1])[..., 0]
        return np.asarray(values[0] + smooth[:, 0] + ((self._regressors(wanted) - smooth[:, 1:]) * weights).sum(axis=1))

    def _cholesky(self, days: Numbers, noise: float) -> Numbers:
        from scipy.linalg import cholesky_banded

        band = self._near(days, days, earlier=False)[1].T
        band[0] += noise
        return np.asarray(cholesky_banded(band, lower=True, overwrite_ab=True, check_finite=False))

    def _near(self, days: Numbers, wanted: Numbers, *, earlier: bool = True) -> tuple[Rows, Numbers]:
        """For each wanted day, the first row within reach and the kernel from there on."""
        reach = REACH * self.length_days
        first = np.searchsorted(days, wanted - reach * earlier)
        width = max(1, (np.searchsorted(days, wanted + reach, "right") - first).max())
        padded = np.lib.stride_tricks.sliding_window_view(np.append(days, np.full(width, days[-1] + 1e9)), width)
        return first, self._rbf(padded[first] - wanted[:, None])

    def _from_all(self, solved: Numbers, days: Numbers, wanted: Numbers) -> Numbers:
        first, kernel = self._near(days, wanted)
        width = kernel.shape[1]
        padded = np.pad(solved, ((0, width), (0, 0)))
        return np.array([row @ padded[at : at + width] for at, row in zip(first, kernel, strict=True)])

    def _from_past(self, factor: Numbers, white: Numbers, days: Numbers, wanted: Numbers) -> Numbers:
        from scipy.linalg.blas import dtbsv

        smooth = np.zeros((len(wanted), white.shape[1]))
        spans = zip(*self._near(days, wanted), np.searchsorted(days, wanted), strict=True)
        for row, (first, kernel, end) in enumerate(spans):
            if end > first:
                solved = dtbsv(len(factor) - 1, factor[:, first:end], kernel[: end - first], lower=1)
                smooth[row] = solved @ white[first:end]
        return smooth

    def _rbf(self, apart: Numbers) -> Numbers:
        squares = (apart / self.length_days) ** 2
        return np.exp(-squares / 2, out=np.zeros_like(squares), where=squares <= REACH**2)

    def _regressors(self, days: Numbers) -> Numbers:
        """The level, then the Fourier series of exp(-2 sin²(π d / period)), in Bessel functions."""
        from scipy.special import ive

        if not self.period_days:
            return np.ones((len(days), 1))
        orders = np.arange(1, HARMONICS + 1)
        waves = np.sqrt(2 * ive(orders, 1)) * np.exp(2j * np.pi * days[:, None] * orders / self.period_days)
        return np.column_stack([np.ones(len(days)), waves.real, waves.imag])


def _days(timeline: Timeline) -> Numbers:
    return np.asarray(timeline.elapsed * (timeline.step / DAY))
