"""Daily PM2.5 at 37 sites around Atlanta, 2003 to 2005, and a grid of the same predictors for June 2004."""

import pandas as pd

from airproof.data.catalogue.files import fetch, sources
from airproof.data.grid import Grid
from airproof.data.reading.r_files import read_frame
from airproof.data.table import MICROGRAMS, SITE, TIME, Table

AT_MONITORS = ("atlanta/cmaq_aqs_matched.rda", "atlanta/modis_aqs_matched.rda")
ON_GRID = ("atlanta/cmaq_full.rda", "atlanta/modis_full.rda")
ROLES = {
    "space_id": SITE,
    "date": TIME,
    "x": "x_km",
    "y": "y_km",
    "pm25": "pm25",
    "aod": "aod",
    "ctm": "chemical_transport",
    "tmp": "temperature",
    "wind": "wind_speed",
    "elevation": "elevation",
    "forestcover": "forest_cover",
    "hwy_length": "highway_length",
    "lim_hwy_length": "limited_highway_length",
    "local_rd_length": "road_length",
    "point_emi_any": "point_source",
}
UNITS = dict.fromkeys(("pm25", "chemical_transport"), MICROGRAMS) | {
    "temperature": "°C",
    "wind_speed": "m/s",
    "elevation": "m",
}
ZERO_CELSIUS = 273.15


def atlanta() -> Table:
    return Table(_joined(*AT_MONITORS), UNITS, sources(*AT_MONITORS))


def atlanta_grid() -> Grid:
    return Grid(_joined(*ON_GRID), sources=sources(*ON_GRID))


def _joined(model_file: str, satellite_file: str) -> pd.DataFrame:
    """By place and date: `time_id` counts weeks, and `space_id` means a monitor or a cell by the file."""
    keys = ["x", "y", "date"]
    satellite = read_frame(fetch(satellite_file))[[*keys, "aod"]]
    joined = read_frame(fetch(model_file)).merge(satellite, how="left", on=keys, validate="one_to_one")
    frame = joined.filter(list(ROLES)).rename(columns=ROLES)
    numbers = frame[SITE].astype(int).astype(str)
    frame[SITE] = numbers.str.zfill(numbers.str.len().max())
    frame["temperature"] -= ZERO_CELSIUS
    return frame.sort_values([SITE, TIME], ignore_index=True)
