"""The subsets of held-out rows that are scored: all, and by fold, site, year, season and concentration band."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from airproof.data.table import SITE, TIME
from airproof.models.features.fold import Rows
from airproof.validation.bootstrap import Floats
from airproof.validation.held_out import FOLD, HeldOut

ALL = "all"
SEASONS = ("DJF", "MAM", "JJA", "SON")


def subsets(held_out: HeldOut, bands: Sequence[float]) -> Iterator[tuple[str, Rows | slice]]:
    """Names such as `site=Dongsi`, with the positions of their rows."""
    rows = held_out.rows
    yield ALL, slice(None)
    if rows[FOLD].nunique() > 1:
        yield from groups(FOLD, *pd.factorize(rows[FOLD]))
    if SITE in rows:
        yield from groups(SITE, *pd.factorize(rows[SITE], sort=True))
    if TIME in rows:
        yield from groups("year", *pd.factorize(rows[TIME].dt.year, sort=True))
        yield from groups("season", rows[TIME].dt.month.to_numpy() % 12 // 3, SEASONS)
    if bands:
        yield from groups("band", band_of(held_out.observed, bands), band_names(bands))


def groups(kind: str, codes: Rows, names: Sequence[object]) -> Iterator[tuple[str, Rows]]:
    order = np.argsort(codes.astype(np.min_scalar_type(len(names))), kind="stable")
    order = order.astype(np.int32)  # all subsets' positions are held at once
    ends = np.cumsum(np.bincount(codes, minlength=len(names)))
    for name, positions in zip(names, np.split(order, ends[:-1]), strict=True):
        if len(positions):
            yield f"{kind}={name}", positions


def band_of(observed: Floats, edges: Sequence[float]) -> Rows:
    """A value on an edge goes up, except on the last one: the top band is above it."""
    return np.asarray(np.searchsorted(edges[:-1], observed, side="right") + (observed > edges[-1]))


def band_names(edges: Sequence[float]) -> list[str]:
    lowest = f"<{edges[0]:g}" if len(edges) > 1 else f"≤{edges[0]:g}"
    return [lowest, *(f"{low:g}–{high:g}" for low, high in pairwise(edges)), f">{edges[-1]:g}"]


def default_bands(observed: Floats) -> list[float]:
    """Round numbers near the median and the 90th percentile."""
    return sorted({float(f"{edge:.2g}") for edge in np.quantile(observed, [0.5, 0.9])})
