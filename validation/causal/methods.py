"""What sets the two methods apart: their series, their exclusion window and their null."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from airproof.validation.causal import surrogates
from airproof.validation.causal.grid import DAY, Array, Grid
from airproof.validation.causal.simplex import Manifold, Projection
from airproof.validation.causal.surrogates import Batch

WEEKS = 4
ROUNDING = 1e-5  # surrogates are summed in single precision, and a tie counts against the link


@dataclass(frozen=True)
class Method:
    series: dict[str, Array]
    window: int
    surrogates: int
    grid: Grid
    seed: int
    name = ""

    def null(self, manifold: Manifold, targets: Array, count: int) -> list[Batch]:
        raise NotImplementedError

    def null_skill(self, full: Projection, causes: Sequence[Array]) -> Array:
        """rho, as causes × surrogates."""
        return full.surrogate_skill(self.null(full.manifold, full.manifold.values(causes), self.surrogates))

    def p_value(self, rho: float, null: Array, manifold: Manifold) -> float:
        return (1 + int((null >= rho - ROUNDING).sum())) / (1 + len(null))


class Published(Method):
    name = "published"

    def null(self, manifold: Manifold, targets: Array, count: int) -> list[Batch]:
        """Shuffled within each site and time of day or, for daily data, calendar month."""
        season = self.grid.time_of_day if self.grid.step < DAY else self.grid.times.month.to_numpy()
        return surrogates.shuffles(
            targets, manifold.sites * (season.max() + 1) + season[manifold.times], count, self.seed
        )


class Calibrated(Method):
    name = "calibrated"

    def null(self, manifold: Manifold, targets: Array, count: int) -> list[Batch]:
        return surrogates.shifts(targets, manifold.sites, manifold.places, count)

    def null_skill(self, full: Projection, causes: Sequence[Array]) -> Array:
        """Raised by what is left of the cycles, which a cause moved by whole weeks still shares with its effect."""
        null, manifold = super().null_skill(full, causes), full.manifold
        week, length = 7 * self.grid.per_day, len(self.grid.times)
        moves = np.array([way * k * week for k in range(1, WEEKS + 1) for way in (-1, 1) if 2 * k * week < length])
        if self.grid.per_day == 1 or not len(moves):
            return null
        padded = (np.pad(cause, [(0, 0), (WEEKS * week,) * 2], constant_values=np.nan) for cause in causes)
        moved = (cause[manifold.sites, manifold.times + WEEKS * week + moves[:, None]] for cause in padded)
        leftover = np.nan_to_num([full.skill(targets) for targets in moved]).mean(axis=1) - null.mean(axis=1)
        return np.asarray(null + np.maximum(leftover, 0)[:, None])

    def p_value(self, rho: float, null: Array, manifold: Manifold) -> float:
        """Short shifts count like any other, which keeps p honest in a short or persistent record.

        But a real link is also seen a few steps off, which would put a floor under its p. So they are
        set aside where rho is over twice that of every distant shift, as chance hardly ever has it.
        """
        length = int(manifold.places.max()) + 1
        distant = surrogates.shift_sizes(length, len(null)) > min(7 * self.window, length // 20)
        if distant.any() and rho > 2 * np.abs(null[distant]).max():
            return 1 / (1 + len(null))
        return super().p_value(rho, null, manifold)
