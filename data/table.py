"""The checked table that every analysis starts from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from airproof.data.grid import Grid

SITE, TIME = "site", "time"
DEGREES = ("longitude", "latitude")
KILOMETRES = ("x_km", "y_km")
MICROGRAMS = "µg/m³"


@dataclass(frozen=True)
class Source:
    """A file that was read."""

    name: str
    sha256: str


@dataclass(frozen=True)
class Table:
    """One row per site and time, sorted by both, under a plain range index.

    `frame` has a text column `site` and a column `time` (no zone, the start of each period) where the data
    has them, coordinates as `longitude` and `latitude` or as `x_km` and `y_km`, and then the variables.
    `notes` are sentences for the report on what reading changed or dropped.
    """

    frame: pd.DataFrame
    units: Mapping[str, str] = field(default_factory=dict)
    sources: tuple[Source, ...] = ()
    notes: tuple[str, ...] = ()
    grid: "Callable[[], Grid] | None" = None  # loads the places to map

    @cached_property
    def step(self) -> pd.Timedelta | None:
        return time_step(self.frame[TIME]) if TIME in self.frame else None


def time_step(times: pd.Series) -> pd.Timedelta | None:
    """The commonest distance between successive timestamps; None where there is only one."""
    distances = pd.Series(times.dropna().unique()).sort_values().diff().dropna()
    return distances.mode().iloc[0] if len(distances) else None


def coordinate_columns(frame: pd.DataFrame) -> tuple[str, str] | None:
    return next((pair for pair in (KILOMETRES, DEGREES) if set(pair) <= set(frame.columns)), None)
