"""One roadside station in Berlin, hourly, 2021 to 2022. Only the file's raw columns are used."""

import pandas as pd

from airproof.data.catalogue.files import fetch, sources
from airproof.data.table import MICROGRAMS, SITE, TIME, Table

FILE = "berlin/df_marien_full.csv"
ROLES = {
    "datetime": TIME,
    "Feinstaub (PM2,5)": "pm25",
    "q_kfz_mq_hr": "vehicle_count",
    "v_kfz_mq_hr": "vehicle_speed",
    "LUFTTEMPERATUR": "temperature",
    "REL_FEUCHTE": "humidity",
    "NIEDERSCHLAGSHOEHE": "precipitation",
    "WINDGESCHWINDIGKEIT": "wind_speed",
}
UNITS = {"pm25": MICROGRAMS, "vehicle_speed": "km/h", "temperature": "°C", "humidity": "%"}


def berlin() -> Table:
    frame = pd.read_csv(fetch(FILE), usecols=list(ROLES), parse_dates=["datetime"]).rename(columns=ROLES)
    frame.insert(0, SITE, "Berlin")
    note = "The publisher of this data set has already filled its gaps."
    return Table(frame.sort_values(TIME, ignore_index=True), UNITS, sources(FILE), (note,))
