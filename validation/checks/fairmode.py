"""FAIRMODE's modelling quality indicator (guidance v3.3): the error in units of twice the measurement uncertainty."""

from calendar import isleap
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from airproof.data.aggregate import COVERAGE, DAY, HOUR
from airproof.runtime.errors import NotRunError
from airproof.validation.bootstrap import Floats
from airproof.validation.checks.records import Records
from airproof.validation.limits import defined_for

BETA = 2
FEWEST_VALUES = 10


@dataclass(frozen=True)
class Uncertainty:
    averaging: str
    values: Callable[[Records], Records]
    step: pd.Timedelta
    relative: float  # Ur
    reference: float  # RV
    alpha: float
    n_proportional: float  # Np
    n_other: float  # Nnp

    def of(self, observed: Floats, *, yearly: bool = False) -> Floats:
        """U(O) = Ur sqrt((1 - a²) O² / Np + a² RV² / Nnp); Np and Nnp are 1 unless O is a yearly mean."""
        proportional = (1 - self.alpha**2) * observed**2 / (self.n_proportional if yearly else 1)
        other = (self.alpha * self.reference) ** 2 / (self.n_other if yearly else 1)
        return np.asarray(self.relative * np.sqrt(proportional + other))


UNCERTAINTIES = {
    "pm25": Uncertainty("daily means", lambda records: records.daily, DAY, 0.36, 25, 0.5, 20, 1.5),
    "pm10": Uncertainty("daily means", lambda records: records.daily, DAY, 0.28, 50, 0.25, 20, 1.5),
    "no2": Uncertainty("hourly values", lambda records: records.hourly, HOUR, 0.24, 200, 0.2, 5.2, 5.5),
    "o3": Uncertainty(
        "daily maximum 8-hour means", lambda records: records.eight_hour_maxima, DAY, 0.18, 120, 0.79, 11, 3
    ),
}


def station_mqi(records: Records, pollutant: str, unit: str) -> pd.DataFrame:
    """MQI = RMSE / (2 RMS(U)) for each model and site, with its place (`x`, `y`) in the target plot."""
    uncertainty = defined_for(UNCERTAINTIES, pollutant, unit)
    series = uncertainty.values(records)
    first, last = (pd.Timestamp(end).floor(uncertainty.step) for end in (series.times.min(), series.times.max()))
    needed = max(COVERAGE * ((last - first) // uncertainty.step + 1), FEWEST_VALUES)
    table = pd.concat([_stations(series, model, uncertainty) for model in series.predicted], ignore_index=True)
    if not (covered := table["n"] >= needed).any():
        raise NotRunError(
            f"No site has {uncertainty.averaging} for 75% of the scored period, and at least {FEWEST_VALUES} of them."
        )
    return table[covered].assign(averaging=uncertainty.averaging).reset_index(drop=True)


def yearly_mqi(records: Records, pollutant: str, unit: str) -> pd.DataFrame:
    """MQI = |bias| / (2 U(mean O)) for each model, site and calendar year with 75% coverage."""
    uncertainty = defined_for(UNCERTAINTIES, pollutant, unit)
    series, step = _to_average(records, uncertainty)
    year = pd.DatetimeIndex(series.times).year.to_numpy()
    years = np.arange(year.min(), year.max() + 1)
    needed = COVERAGE * np.array([365 + isleap(one) for one in years]) * (DAY / step)
    cell, shape = series.site * len(years) + year - years[0], (len(series.names), len(years))
    tables = []
    for model, predicted in series.predicted.items():
        known = ~np.isnan(predicted + series.observed)
        n, observed, modelled = (
            np.bincount(cell, np.where(known, values, 0), shape[0] * shape[1]).reshape(shape)
            for values in (1, series.observed, predicted)
        )
        site, at = kept = np.nonzero(n >= needed)
        mean, bias = observed[kept] / n[kept], (modelled - observed)[kept] / n[kept]
        mqi = np.abs(bias) / (BETA * uncertainty.of(mean, yearly=True))
        tables.append(pd.DataFrame({"model": model, "year": years[at], "site": series.names[site], "mqi": mqi}))
    if not any(map(len, tables)):
        raise NotRunError("No site has held-out values for 75% of a calendar year.")
    return pd.concat([table for table in tables if len(table)], ignore_index=True)


def objective(stations: pd.DataFrame) -> pd.DataFrame:
    """It is met if the 90th percentile of the sites' MQI is at most 1."""
    grouped = stations.groupby([key for key in ("model", "year", "averaging") if key in stations], sort=False)["mqi"]
    table = grouped.agg(
        sites="size",
        sites_within=lambda mqi: int((mqi <= 1).sum()),
        mqi_90=lambda mqi: np.quantile(mqi, 0.9, method="interpolated_inverted_cdf"),
    )
    return table.assign(met=table["mqi_90"] <= 1).reset_index()


def _to_average(records: Records, uncertainty: Uncertainty) -> tuple[Records, pd.Timedelta]:
    """Any means give the yearly one, but that of ozone is of its daily maxima."""
    if records.step == HOUR or uncertainty is UNCERTAINTIES["o3"]:
        return uncertainty.values(records), uncertainty.step
    return (records, records.step) if records.step.days in (365, 366) else (records.daily, DAY)


def _stations(series: Records, model: str, uncertainty: Uncertainty) -> pd.DataFrame:
    error = series.residuals(model)
    observed = np.where(np.isnan(error), np.nan, series.observed)
    mean, bias, square = (series.site_means(values) for values in (observed, error, error**2))
    observed -= mean[series.site]
    error -= bias[series.site]
    variance, centred = series.site_means(observed**2), series.site_means(error**2)
    spread_o, spread_p = np.sqrt(variance), np.sqrt(series.site_means((observed + error) ** 2))
    scale = BETA * uncertainty.of(np.sqrt(mean**2 + variance))  # U² is linear in O², so this is RMS(U)
    # Left where poor correlation leads the centred error: |sd P - sd O| < sd O sqrt(2 (1 - r)).
    gap = (spread_p - spread_o) ** 2
    side = np.where(gap * spread_p < (centred - gap) * spread_o, -1, 1)
    columns = {
        "site": series.names,
        "mqi": np.sqrt(square) / scale,
        "x": side * np.sqrt(centred) / scale,
        "y": bias / scale,
        "n": np.bincount(series.site[~np.isnan(error)], minlength=len(series.names)),
    }
    return pd.DataFrame({"model": model, **columns})
