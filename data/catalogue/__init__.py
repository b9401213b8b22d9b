"""Real data sets by name. Their columns already carry the names of the roles that the studies use."""

from collections.abc import Callable
from dataclasses import dataclass

from airproof.data.catalogue.atlanta import atlanta, atlanta_grid
from airproof.data.catalogue.beijing import beijing
from airproof.data.catalogue.berlin import berlin
from airproof.data.catalogue.germany_grid import germany_grid
from airproof.data.catalogue.packaged import germany, marylebone
from airproof.data.grid import Grid
from airproof.data.table import Table
from airproof.runtime.errors import InputError, suggest


@dataclass(frozen=True)
class Entry:
    load: Callable[[], Table]
    description: str
    credit: str
    grid: Callable[[], Grid] | None = None


CATALOGUE = {
    "germany": Entry(
        germany,
        "daily PM10 at rural stations in Germany, with coordinates and no weather",
        "European Environment Agency AirBase, as packaged in the R package spacetime (GPL-2 or later)",
        germany_grid,
    ),
    "marylebone": Entry(
        marylebone,
        "hourly pollutants and wind at Marylebone Road, London",
        "London Air Quality Archive, as packaged in the R package openair (GPL-2 or later)",
    ),
    "atlanta": Entry(
        atlanta,
        "daily PM2.5 at 37 sites around Atlanta, with satellite AOD, a chemical transport model, weather and land use",
        "Wyatt Madden, R package ensembleDownscaleR (MIT); monitors of the US EPA's Air Quality System",
        atlanta_grid,
    ),
    "beijing": Entry(
        beijing,
        "hourly pollutants and weather at 12 stations in Beijing",
        "Chen (2017), Beijing Multi-Site Air Quality, UCI Machine Learning Repository (CC BY 4.0); "
        "coordinates from the KDD Cup 2018 station list",
    ),
    "berlin": Entry(
        berlin,
        "hourly roadside PM2.5, traffic and weather in Berlin",
        "merged and gap-filled by Silke Schmidt, air-pollution-predictor (GPL-3.0)",
    ),
}


def load(name: str) -> Table:
    """A data set of the catalogue, fetched on first use."""
    if name not in CATALOGUE:
        raise InputError(f"The catalogue has no data set {name!r}. {suggest(name, CATALOGUE)}")
    return CATALOGUE[name].load()
