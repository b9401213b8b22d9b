"""Does skill grow with the library, by more than it does for surrogates?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from airproof.validation.causal.grid import Array
from airproof.validation.causal.simplex import Projection
from airproof.validation.causal.surrogates import Batch

SMALLEST_LIBRARY = 25


@dataclass(frozen=True)
class Curves:
    """`rho` is targets × sizes, and `null` is targets × sizes × surrogates."""

    sizes: Array
    rho: Array
    null: Array

    @property
    def gain(self) -> Array:
        return np.asarray(self.rho[:, -1] - self.rho[:, 0])

    @property
    def p(self) -> Array:
        """On Fisher's scale, where a gain in a high rho is as noisy as one in the surrogates' low rho."""
        z, null = (np.arctanh(0.999999 * rho) for rho in (self.rho, self.null))
        as_large = null[:, -1] - null[:, 0] >= (z[:, -1] - z[:, 0])[:, None]
        return np.asarray((1 + as_large.sum(axis=1)) / (1 + self.null.shape[2]))


def library_sizes(rows: int, count: int) -> Array:
    return np.unique(np.geomspace(SMALLEST_LIBRARY, rows, count).round().astype(int))


def curves(
    full: Projection,
    targets: Array,
    sizes: Array,
    *,
    samples: int,
    seed: int = 0,
    scored: int | None = None,
    null: Sequence[Batch] = (),
) -> Curves:
    """Mean skill over random libraries of each size.

    Each sample is scored on its own draw of `scored` rows; the one full library is scored on all.
    """
    rows, rng = len(full.manifold), np.random.default_rng(seed)

    def draw(count: int) -> Array | None:
        return np.sort(rng.choice(rows, count, replace=False, shuffle=False)) if count < rows else None

    def skills(size: int) -> Array:
        projection = full.manifold.project(draw(size), draw(scored or rows)) if size < rows else full
        return np.column_stack([projection.skill(targets), *([projection.surrogate_skill(null)] if null else [])])

    means = [np.mean([skills(size) for _ in range(samples if size < rows else 1)], axis=0) for size in sizes]
    table = np.stack(means, axis=1)
    return Curves(sizes, table[..., 0], table[..., 1:])
