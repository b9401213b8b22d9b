"""The cells of a grid as pixels on straight, even axes, which is what figures and a GIS need."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from airproof.data.table import DEGREES
from airproof.models.features.fold import Rows
from airproof.runtime.errors import InputError
from airproof.validation.bootstrap import Floats

MOST_PIXELS = 25_000_000
REACH = 0.72  # of the spacing: just past the corner of a square cell


@dataclass(frozen=True)
class Raster:
    coordinates: tuple[str, ...]
    x: Floats
    y: Floats
    cell: Rows  # y x x: the cell that each pixel shows, or -1
    exact: bool  # each cell is one pixel

    def image(self, values: Floats) -> Floats:
        """The last axis turns from cells into y and x."""
        return np.where(self.cell >= 0, np.asarray(values)[..., self.cell], np.nan)


def rasterise(positions: pd.DataFrame) -> Raster:
    """Cells that are not on even axes, as from another projection, go to pixels of half their spacing."""
    points, coordinates = positions.to_numpy(float), tuple(positions.columns)
    if len(points) < 4 or positions.duplicated().any():
        raise InputError("A grid needs four or more cells, each in a place of its own.")
    across, up = _even_axis(points[:, 0]), _even_axis(points[:, 1])
    if across is None or up is None:
        return _nearest_cells(points, coordinates)
    (x, column), (y, row) = across, up
    _check_size(len(x) * len(y))
    cell = np.full((len(y), len(x)), -1)
    cell[row, column] = np.arange(len(points))
    return Raster(coordinates, x, y, cell, exact=True)


def _even_axis(values: Floats) -> tuple[Floats, Rows] | None:
    """An axis, and the place of each value on it. Coordinates may have been rounded."""
    distinct, which = np.unique(values, return_inverse=True)
    if not 2 <= len(distinct) <= len(values) / 2:
        return None
    gaps = np.diff(distinct)
    place = np.concatenate([[0], np.cumsum(np.rint(gaps / np.quantile(gaps, 0.5, method="lower")))]).astype(int)
    step = np.ptp(distinct) / place[-1]
    if not np.diff(place).all() or np.abs(distinct[0] + step * place - distinct).max() > step / 10:
        return None
    _check_size(place[-1])
    return np.linspace(distinct[0], distinct[-1], place[-1] + 1), place[which]


def _nearest_cells(points: Floats, coordinates: tuple[str, ...]) -> Raster:
    stretch = np.array([np.cos(np.radians(points[:, 1].mean())) if coordinates == DEGREES else 1, 1])
    tree = KDTree(points * stretch)
    spacing = np.median(tree.query(tree.data, k=2)[0][:, 1])
    _check_size(np.prod(2 * (tree.maxes - tree.mins) / spacing + 2))
    x, y = (
        np.arange(low - spacing / 4, high + spacing / 2, spacing / 2)
        for low, high in zip(tree.mins, tree.maxes, strict=True)
    )
    distance, nearest = tree.query(np.stack(np.meshgrid(x, y), axis=-1))
    return Raster(coordinates, x / stretch[0], y, np.where(distance <= REACH * spacing, nearest, -1), exact=False)


def _check_size(pixels: float) -> None:
    if pixels > MOST_PIXELS:
        raise InputError(f"A map of this grid has over {MOST_PIXELS:,} pixels. Check it for a stray coordinate.")
