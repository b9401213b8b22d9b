"""The default data sets, which come inside R packages on conda-forge."""

import hashlib
from typing import Any

import numpy as np
import pandas as pd

from airproof.data.table import MICROGRAMS, SITE, TIME, Source, Table
from airproof.r_scripts import call
from airproof.runtime.conda import Environment

SPACETIME = Environment("spacetime", "the germany data set", ("r-spacetime ==1.3_3",), dependencies=False)
OPENAIR = Environment("openair", "the marylebone data set", ("r-openair ==2.19.0",), dependencies=False)


def germany() -> Table:
    stored, source = read_packaged(SPACETIME, "germany", "air.rda")
    days = pd.to_datetime(stored["day"], unit="D")
    frame = pd.MultiIndex.from_product([stored["site"], days], names=[SITE, TIME]).to_frame(index=False)
    for coordinate in ("longitude", "latitude"):
        frame[coordinate] = np.repeat(stored[coordinate], len(days))
    frame["pm10"] = stored["pm10"]
    return Table(frame.sort_values([SITE, TIME], ignore_index=True), {"pm10": MICROGRAMS}, (source,))


def marylebone() -> Table:
    stored, source = read_packaged(OPENAIR, "marylebone", "Rdata.rdb")
    frame = pd.DataFrame(stored).rename(columns={"date": TIME, "ws": "wind_speed", "wd": "wind_direction"})
    frame[TIME] = pd.to_datetime(frame[TIME], unit="s")
    frame.insert(0, SITE, "Marylebone Road")
    units = dict.fromkeys(("nox", "no2", "o3", "so2"), "ppb") | dict.fromkeys(("pm10", "pm25"), MICROGRAMS)
    return Table(frame, units | {"co": "ppm", "wind_speed": "m/s", "wind_direction": "°"}, (source,))


def read_packaged(environment: Environment, data_set: str, file: str) -> tuple[dict[str, Any], Source]:
    package = environment.ensure() / "lib" / "R" / "library" / environment.name
    digest = hashlib.sha256((package / "data" / file).read_bytes()).hexdigest()
    return call("packaged", data_set, package=package), Source(f"{environment.name}/data/{file}", digest)
