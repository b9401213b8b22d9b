"""The prediction for every cell and day, made a few cells at a time and kept on disk."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from airproof.data.grid import Grid
from airproof.data.table import SITE, TIME
from airproof.runtime.progress import track
from airproof.validation.bootstrap import Floats

ROWS_AT_ONCE = 100_000
# From rows of the grid: the prediction, and the dissimilarity from the training rows.
Predictor = Callable[[pd.DataFrame], tuple[Floats, Floats]]


@dataclass(frozen=True)
class Surface:
    """Days x cells, with NaN where the grid has no row."""

    days: pd.DatetimeIndex
    cells: pd.DataFrame
    predicted: NDArray[np.float32]
    dissimilarity: NDArray[np.float32]

    def slabs(self, values_a_day: int) -> Iterator[slice]:
        """Runs of days, each within one month and small enough to hold."""
        step = max(1, 10 * ROWS_AT_ONCE // values_a_day)
        for month in pd.Series(range(len(self.days))).groupby(self.days.to_period("M")).indices.values():
            for start in month[::step]:
                yield slice(start, min(start + step, month[-1] + 1))


def predict_surface(grid: Grid, days: pd.DatetimeIndex, predict: Predictor) -> Surface:
    """Each cell's days stay together, so steps that look along time see the whole series."""
    cells = grid.cells
    with tempfile.TemporaryFile() as file:
        layers = np.memmap(file, np.float32, "w+", shape=(2, len(days), len(cells)))
    step = max(1, ROWS_AT_ONCE // len(days))
    for start in track(range(0, len(cells), step), "Predicting the grid"):
        layers[:, :, start : start + step] = np.nan
        rows = grid.rows(cells.index[start : start + step], days)
        if len(rows):
            layers[:, days.get_indexer(rows[TIME]), cells.index.get_indexer(rows[SITE])] = predict(rows)
    return Surface(days, cells, layers[0], layers[1])
