"""Delay embedding and simplex projection (Sugihara and May 1990; Sugihara et al. 2012)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from airproof.validation.causal import kernels
from airproof.validation.causal.grid import Array
from airproof.validation.causal.neighbours import nearest, spatial_order
from airproof.validation.causal.surrogates import Batch

TIE_BREAK = 1e-7  # in standard deviations
TIE_STREAM = 0x71E5  # or data simulated from the same seed would be the very noise that breaks the ties


@dataclass(frozen=True)
class Projection:
    """The neighbours of some rows, and their weights. It serves every target and every surrogate."""

    manifold: "Manifold"
    queries: Array
    neighbours: Array
    weights: Array

    def sums(self, table: Array, starts: Array, parts: Array, versions: int) -> Array:
        sums = np.zeros((parts.max() + 1, versions, 6))
        kernels.masked_sums(self.queries, self.neighbours, self.weights, table, starts, parts, sums)
        return sums

    def skill(self, targets: Array) -> Array:
        """rho for each of targets × rows."""
        count, rows = targets.shape
        sums = self.sums(targets.T.ravel(), np.arange(0, rows * count, count), np.zeros(rows, int), count)
        return kernels.correlation(sums[0])

    def surrogate_skill(self, batches: Sequence[Batch]) -> Array:
        """rho, as targets × surrogates."""
        skills = []
        for batch in batches:
            sums = np.zeros((len(batch.tables), 6, batch.count))
            kernels.surrogate_sums(self.queries, self.neighbours, self.weights, batch.tables, batch.starts, sums)
            skills.append(kernels.correlation(sums.swapaxes(1, 2)))
        return np.hstack(skills)


@dataclass(frozen=True)
class Manifold:
    """One row for each state, in no order of time. `sites` and `times` index the grid."""

    states: Array
    untied: Array
    sites: Array
    times: Array
    window: int

    def __len__(self) -> int:
        return len(self.states)

    @cached_property
    def places(self) -> Array:
        """Each row's time, as its rank among the times that have a row."""
        return np.asarray(np.cumsum(np.bincount(self.times) > 0)[self.times] - 1)

    @property
    def dimension(self) -> int:
        return int(self.states.shape[1])

    def values(self, series: Sequence[Array]) -> Array:
        """The series at each row's site and time, as series × rows."""
        return np.column_stack([values[self.sites, self.times] for values in series]).T

    def project(self, library: Array | None = None, queries: Array | None = None) -> Projection:
        """From each query's E + 1 nearest states in the library; by default, all rows are both."""
        library, queries = (np.arange(len(self)) if rows is None else rows for rows in (library, queries))
        count = self.dimension + 1
        neighbours = nearest(self.untied, self.times, library, queries, count=count, window=self.window)
        weights = np.empty(neighbours.shape)
        kernels.simplex_weights(self.states, queries, neighbours, weights)
        return Projection(self, queries, neighbours, weights)


@dataclass(frozen=True)
class Embedder:
    """Makes the manifolds of one series, given as sites × times."""

    series: Array
    window: int
    seed: int = 0

    @cached_property
    def _untied(self) -> Array:
        """Ties are broken by noise drawn along the calendar, which the order of the rows cannot change."""
        known = self.series[~np.isnan(self.series)]
        if len(np.unique(known)) == len(known):
            return self.series
        noise = np.random.default_rng([self.seed, TIE_STREAM]).standard_normal(self.series.shape)
        return np.asarray(self.series + TIE_BREAK * known.std() * noise)

    def complete(self, dimension: int) -> Array:
        """Where a value and the `dimension` - 1 before it are all known."""
        known = ~np.isnan(self.series)
        for _ in range(dimension - 1):
            known[:, 1:] &= known[:, :-1].copy()
            known[:, 0] = False
        return known

    def embed(self, dimension: int, wanted: Array | bool = True) -> Manifold:
        sites, times = np.nonzero(self.complete(dimension) & wanted)
        cells = (sites * self.series.shape[1] + times)[:, None] - np.arange(dimension)
        order = spatial_order(self._untied.take(cells))
        cells = cells.take(order, axis=0)
        return Manifold(self.series.take(cells), self._untied.take(cells), sites[order], times[order], self.window)
