"""The checks that air-quality reviewers ask for, from held-out predictions. docs/reviewer-checks.md has the sources."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd

from airproof.data.distance import site_positions
from airproof.data.table import SITE
from airproof.runtime.errors import NotRunError
from airproof.validation.checks.agreement import quantiles_by_prediction, taylor_table
from airproof.validation.checks.autocorrelation import between_sites, in_time, moran
from airproof.validation.checks.exceedance import exceedance_table
from airproof.validation.checks.fairmode import objective, station_mqi, yearly_mqi
from airproof.validation.checks.records import Records
from airproof.validation.held_out import HeldOut


@dataclass(frozen=True)
class Measured:
    """What was measured, and where."""

    pollutant: str = ""
    unit: str = ""
    places: pd.DataFrame = field(default_factory=pd.DataFrame)  # any frame with the sites and their coordinates


def run_checks(
    held_out: HeldOut, model: str, measured: Measured, seed: int
) -> tuple[dict[str, pd.DataFrame], list[tuple[str, str]]]:
    """The tables by name, and what could not run with the reason. Residuals and quantiles are those of `model`."""
    records, kind = Records.of(held_out), (measured.pollutant or held_out.target, measured.unit)
    tables, not_run = {}, []

    def attempt(name: str, what: str, check: Callable[[], pd.DataFrame]) -> bool:
        try:
            tables[name] = check().assign(**held_out.key)
        except NotRunError as reason:
            not_run.append((what, str(reason)))
        return name in tables

    try:
        positions, unplaced = site_positions(_without_text(measured.places)), ""
    except NotRunError as reason:
        positions, unplaced = None, str(reason)
    attempt("taylor", "the Taylor diagram", lambda: taylor_table(held_out))
    attempt("conditional_quantiles", "conditional quantiles", lambda: quantiles_by_prediction(records, model))
    if attempt("mqi_sites", "FAIRMODE's MQI", lambda: station_mqi(records, *kind)):
        attempt("mqi", "FAIRMODE's objective", lambda: objective(tables["mqi_sites"]))
    attempt("mqi_years", "FAIRMODE's yearly MQI", lambda: objective(yearly_mqi(records, *kind)))
    attempt("exceedances", "days over the limits", lambda: exceedance_table(records, *kind))
    attempt("autocorrelation_time", "autocorrelation in time", lambda: in_time(records, model))
    attempt(
        "autocorrelation_space", "correlation between sites", lambda: between_sites(records, model, positions, seed)
    )
    if positions is None:
        not_run.append(("Moran's I and correlation by distance", unplaced))
    else:
        attempt("morans_i", "Moran's I", lambda: moran(records, model, positions, seed))
    return tables, not_run


def _without_text(places: pd.DataFrame) -> pd.DataFrame:
    """A caller's frame may hold coordinates such as "52°N", which are none to compute with."""
    return places[[name for name in places if name == SITE or pd.api.types.is_numeric_dtype(places[name])]]
