"""Twelve stations in Beijing, hourly, March 2013 to February 2017."""

import numpy as np
import pandas as pd

from airproof.data.catalogue.files import ORIGINS, fetch, sources
from airproof.data.table import MICROGRAMS, SITE, TIME, Table

STATION_LIST = "beijing/Beijing_AirQuality_Stations.csv"
POLLUTANTS = {"PM2.5": "pm25", "PM10": "pm10", "SO2": "so2", "NO2": "no2", "CO": "co", "O3": "o3"}
WEATHER = {"TEMP": "temperature", "PRES": "pressure", "RAIN": "precipitation", "WSPM": "wind_speed"}
UNITS = dict.fromkeys(POLLUTANTS.values(), MICROGRAMS) | {
    "temperature": "°C",
    "pressure": "hPa",
    "precipitation": "mm",
    "wind_speed": "m/s",
    "wind_direction": "°",
    "humidity": "%",
}
COMPASS = ["N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW"]


def beijing() -> Table:
    names = sorted(name for name in ORIGINS if name.startswith("beijing/PRSA"))
    raw = pd.concat([pd.read_csv(fetch(name)) for name in names], ignore_index=True)
    stations = pd.read_csv(fetch(STATION_LIST), index_col="station_id")
    positions = stations.loc[raw["station"].str.lower().replace("changping", "pingchang") + "_aq"]
    frame = pd.DataFrame(
        {
            SITE: raw["station"],
            TIME: pd.to_datetime(raw[["year", "month", "day", "hour"]]),
            "longitude": positions["Longitude"].to_numpy(),
            "latitude": positions["Latitude"].to_numpy(),
            **{role: raw[column].astype(float) for column, role in (POLLUTANTS | WEATHER).items()},
            "wind_direction": raw["wd"].map({point: 22.5 * turn for turn, point in enumerate(COMPASS)}),
            "humidity": relative_humidity(raw["TEMP"], raw["DEWP"]),
        }
    )
    note = "Relative humidity is computed from temperature and dew point by the Magnus formula."
    return Table(frame, UNITS, sources(*names, STATION_LIST), (note,))


def relative_humidity(temperature: pd.Series, dew_point: pd.Series) -> pd.Series:
    def vapour_pressure(celsius: pd.Series) -> pd.Series:
        return np.exp(17.625 * celsius / (243.04 + celsius))

    return (100 * vapour_pressure(dew_point) / vapour_pressure(temperature)).clip(upper=100)
