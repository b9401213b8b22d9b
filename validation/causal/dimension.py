"""The choice of the embedding dimension E."""

from collections.abc import Iterable

import numpy as np

from airproof.validation.causal.simplex import Embedder

MOST_FORECASTS = 2000


def forecast_skill(embedder: Embedder, dimensions: Iterable[int], fewest: int) -> dict[int, float]:
    """For each E, how well the series forecasts its own next value, scored on the same times.

    An E is not tried if gaps leave it fewer than `fewest` states, or under half of those of the first.
    """
    following = np.pad(embedder.series[:, 1:], [(0, 0), (0, 1)], constant_values=np.nan)
    usable = {dimension: embedder.complete(dimension) & ~np.isnan(following) for dimension in dimensions}
    fewest = max(fewest, usable[min(usable)].sum() // 2)
    tried = [dimension for dimension in usable if usable[dimension].sum() >= fewest]
    if not tried:
        return {}
    scored = np.zeros(following.shape, bool)
    cells = np.flatnonzero(usable[max(tried)])
    scored.flat[np.random.default_rng(embedder.seed).permutation(cells)[:MOST_FORECASTS]] = True
    skills = {}
    for dimension in tried:
        manifold = embedder.embed(dimension, usable[dimension])
        projection = manifold.project(queries=np.flatnonzero(manifold.values([scored])))
        skills[dimension] = float(projection.skill(manifold.values([following]))[0])
    return skills
