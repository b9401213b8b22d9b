"""Each check on its own, for arrays. Values pair up by position. What the data cannot support raises NotRunError."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from airproof.data.distance import site_positions
from airproof.data.table import SITE
from airproof.validation.checks.agreement import quantiles_by_prediction, taylor_table
from airproof.validation.checks.autocorrelation import between_sites, in_time, moran
from airproof.validation.checks.exceedance import exceedance_table
from airproof.validation.checks.fairmode import objective, station_mqi, yearly_mqi
from airproof.validation.checks.records import Records
from airproof.validation.plain import PREDICTED, held_out_of


def taylor_statistics(observed: Any, predicted: Mapping[str, Any] | pd.DataFrame) -> pd.DataFrame:
    """For each model: `r`, and its spread (`sd_ratio`) and `centred_rmse` in units of the observed spread.

    >>> taylor_statistics([1, 2, 3], {"mine": [12, 14, 16]}).loc["mine", ["r", "sd_ratio"]].round(9).tolist()
    [1.0, 2.0]
    """
    return taylor_table(held_out_of(observed, dict(predicted.items()), None, None)).set_index("model")


def conditional_quantiles(observed: Any, predicted: Any) -> pd.DataFrame:
    """The 10th to 90th percentiles of the observed values, in bins of the predicted one."""
    return quantiles_by_prediction(_records(observed, predicted), PREDICTED).drop(columns="model")


def fairmode_mqi(
    observed: Any, predicted: Any, *, time: Any, pollutant: str, unit: str, site: Any = None, yearly: bool = False
) -> pd.DataFrame:
    """Each site's MQI, or with `yearly` that of each site and year. Hours are averaged as the pollutant requires."""
    indicator = yearly_mqi if yearly else station_mqi
    return indicator(_records(observed, predicted, site, time), pollutant, unit).drop(columns="model")


def fairmode_objective(sites: pd.DataFrame) -> pd.DataFrame:
    """From the result of `fairmode_mqi`: the 90th percentile `mqi_90`, and whether the objective is `met`."""
    return objective(sites.assign(model=PREDICTED)).drop(columns="model")


def exceedances(
    observed: Any, predicted: Any, *, time: Any, pollutant: str, unit: str, site: Any = None
) -> pd.DataFrame:
    """Hits, misses and false alarms on the days over each WHO and EU daily limit, indexed by the limit."""
    table = exceedance_table(_records(observed, predicted, site, time), pollutant, unit)
    return table.drop(columns="model").set_index("limit")


def temporal_autocorrelation(observed: Any, predicted: Any, *, time: Any, site: Any = None) -> pd.DataFrame:
    """The correlation `r` of the residuals within sites, indexed by the lag in steps of the data."""
    return in_time(_records(observed, predicted, site, time), PREDICTED).drop(columns="model").set_index("lag")


def spatial_autocorrelation(
    observed: Any, predicted: Any, *, time: Any, site: Any, positions: pd.DataFrame | None = None, seed: int = 0
) -> pd.DataFrame:
    """The mean correlation `r` of two sites' residuals at the same times, by their distance `km`.

    `positions` is indexed by site, and has `longitude` and `latitude` or `x_km` and `y_km`.
    """
    places = None if positions is None else _places(positions)
    return between_sites(_records(observed, predicted, site, time), PREDICTED, places, seed).drop(columns="model")


def morans_i(
    observed: Any, predicted: Any, *, site: Any, positions: pd.DataFrame, time: Any = None, seed: int = 0
) -> pd.Series:
    """Moran's `i` of the sites' mean residuals, and its one-sided `p`. `positions` is indexed by site, as above."""
    found = moran(_records(observed, predicted, site, time), PREDICTED, _places(positions), seed)
    return found.drop(columns="model").iloc[0]


def _records(observed: Any, predicted: Any, site: Any = None, time: Any = None) -> Records:
    return Records.of(held_out_of(observed, {PREDICTED: predicted}, site, time))


def _places(positions: pd.DataFrame) -> pd.DataFrame:
    return site_positions(positions.assign(**{SITE: positions.index.astype(str)}).reset_index(drop=True))
