"""The places to map."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from airproof.data.resampling import CoarseField, resample
from airproof.data.table import SITE, TIME, Source, coordinate_columns
from airproof.runtime.errors import InputError

REGION = "region"


@dataclass(frozen=True)
class Grid:
    """`frame` has the columns of a table, with a cell for each site, and perhaps a column `region`.

    Without a column `time`, its predictors hold for every day. `outlines` are borders to draw, as points x 2.
    """

    frame: pd.DataFrame
    outlines: tuple[NDArray[np.float64], ...] = ()
    fields: tuple[CoarseField, ...] = ()
    sources: tuple[Source, ...] = ()

    @cached_property
    def coordinates(self) -> list[str]:
        columns = coordinate_columns(self.frame)
        if columns is None or self.frame[list(columns)].isna().any(axis=None):
            raise InputError("Each cell of the grid needs longitude and latitude, or x_km and y_km.")
        return list(columns)

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The coordinates and the region of each cell, indexed by its name."""
        columns = self.coordinates + [REGION] * (REGION in self.frame)
        return self.frame.drop_duplicates(SITE).set_index(SITE)[columns]

    def rows(self, cells: pd.Index, days: pd.DatetimeIndex) -> pd.DataFrame:
        """The rows of some cells on some days, with the coarse fields resampled to them."""
        chosen = self.frame[self.frame[SITE].isin(cells)]
        if TIME in chosen:
            rows = chosen[chosen[TIME].isin(days)].reset_index(drop=True)
        else:
            rows = chosen.merge(days.to_frame(index=False, name=TIME), how="cross")
        return rows.assign(**{one.role: resample(one, rows, self.coordinates) for one in self.fields if len(rows)})
