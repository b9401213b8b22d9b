"""Causes that can share a search for neighbours."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from airproof.validation.causal.grid import Array
from airproof.validation.causal.simplex import Embedder, Projection

FEWEST_TIMES, FEWEST_WINDOWS = 100, 8


@dataclass(frozen=True)
class Group:
    """A library holds only times when the cause is known, so these causes all have the same gaps."""

    effect: Embedder
    causes: dict[str, Array]
    _projections: dict[int, Projection] = field(default_factory=dict)

    @property
    def known(self) -> Array:
        return np.asarray(~np.isnan(next(iter(self.causes.values()))))

    def shortage(self, dimension: int) -> str:
        """Empty if the record is long enough."""
        times = (self.effect.complete(dimension) & self.known).any(axis=0).sum()
        fewest = max(FEWEST_TIMES, FEWEST_WINDOWS * self.effect.window)
        return f"{times:,} usable times, of {fewest:,} needed" if times < fewest else ""

    def project(self, dimension: int) -> Projection:
        if dimension not in self._projections:
            self._projections[dimension] = self.effect.embed(dimension, self.known).project()
        return self._projections[dimension]

    def targets(self, dimension: int) -> Array:
        return self.project(dimension).manifold.values(list(self.causes.values()))


def grouped(effect: Embedder, causes: dict[str, Array]) -> list[Group]:
    by_gaps: dict[bytes, dict[str, Array]] = defaultdict(dict)
    for name, series in causes.items():
        by_gaps[np.isnan(series).tobytes()][name] = series
    return [Group(effect, alike) for alike in by_gaps.values()]
