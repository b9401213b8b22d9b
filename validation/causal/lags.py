"""An effect remembers its cause's past, and cannot know its future (Ye et al. 2015)."""

from dataclasses import dataclass

import numpy as np

from airproof.validation.causal.grid import Array
from airproof.validation.causal.kernels import correlation
from airproof.validation.causal.simplex import Projection

# A longer state spans more time and blurs the lag. With two values, lags 0 and -1 stand on equal terms.
SCAN_DIMENSION = 2
BLOCKS, RESAMPLES = 20, 400
PLAIN_DELAY = 5  # standard errors of the lead


@dataclass(frozen=True)
class LagScan:
    """`lead` is the best skill at a negative lag less the best at any other.

    Its standard error comes from resampled blocks of time.
    """

    lags: Array
    rho: Array
    lead: float
    lead_error: float

    @property
    def best(self) -> int:
        return int(self.lags[self.rho.argmax()])

    @property
    def delay(self) -> int:
        """The lag at which to test the link.

        At lag 0, a cause that acts late can look absent. But to test at whichever lag is best would
        flatter chance, so the lag moves only for a lead that chance hardly ever gives.
        """
        return self.best if self.lead > PLAIN_DELAY * self.lead_error else 0


def at_lag(series: Array, lag: int) -> Array:
    """At each time, the value `-lag` steps earlier."""
    return np.pad(series, [(0, 0), (-lag, 0)], constant_values=np.nan)[:, : series.shape[1]]


def scan(projection: Projection, cause: Array, reach: int, seed: int) -> LagScan:
    """Estimate the cause `reach` steps either side of each state."""
    manifold = projection.manifold
    padded = np.pad(cause, [(0, 0), (reach, reach)], constant_values=np.nan)
    starts = manifold.sites * padded.shape[1] + manifold.times
    blocks = manifold.places * BLOCKS // (manifold.places.max() + 1)
    sums = projection.sums(padded.ravel(), starts, blocks, 2 * reach + 1)
    draws = np.random.default_rng(seed).multinomial(BLOCKS, [1 / BLOCKS] * BLOCKS, RESAMPLES)
    rho = correlation(sums.sum(axis=0))
    resampled = correlation(np.tensordot(draws, sums, axes=1))
    return LagScan(np.arange(-reach, reach + 1), rho, float(_lead(rho)), float(_lead(resampled).std()))


def _lead(rho: Array) -> Array:
    now = rho.shape[-1] // 2
    return np.asarray(rho[..., :now].max(axis=-1) - rho[..., now:].max(axis=-1))
