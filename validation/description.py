"""Descriptive statistics, daily profiles and correlations of measured values. Sites are pooled."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from airproof.data.table import SITE, TIME, time_step
from airproof.validation.baselines import sites_of
from airproof.validation.subsets import SEASONS


@dataclass(frozen=True)
class Description:
    statistics: pd.DataFrame  # a row for each variable
    correlations: pd.DataFrame  # variables x variables: Pearson's r on the rows that have both
    profiles: pd.DataFrame  # variable, days (all, weekday or weekend), hour, mean; empty for daily data
    seasons: pd.DataFrame  # variable, season, mean

    def to_frame(self) -> pd.DataFrame:
        return self.statistics.reset_index(names="variable")

    def pairs(self) -> pd.DataFrame:
        """Each pair in both orders."""
        pairs = self.correlations.stack().rename_axis(["first", "second"]).reset_index(name="r")
        return pairs[pairs["first"] != pairs["second"]].dropna().reset_index(drop=True)

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"description": self.to_frame(), "correlations": self.pairs()}
        tables |= {"profiles": self.profiles, "seasons": self.seasons}
        return {name: table for name, table in tables.items() if len(table)}


def describe(frame: pd.DataFrame, profiled: Sequence[str] = ()) -> Description:
    """Every column but `site` and `time` is described. Skewness and excess kurtosis are adjusted for sample size."""
    values = frame.drop(columns=[SITE, TIME], errors="ignore").astype(float)
    columns = {
        "n": values.count(),
        **{name: values.agg(name) for name in ("mean", "median", "std", "min", "max")},
        "q1": values.quantile(0.25),
        "q3": values.quantile(0.75),
        "missing": 1 - values.count() / _time_steps(frame),
        "skewness": values.skew(),
        "kurtosis": values.kurt(),
    }
    profiles = seasons = pd.DataFrame()
    if TIME in frame and profiled:
        time, shown = frame[TIME].dt, values[list(profiled)]
        seasons = _means(shown, season=np.take(SEASONS, time.month % 12 // 3))
        if time.hour.nunique() > 1:
            kinds = (np.full(len(frame), "all"), np.where(time.day_of_week < 5, "weekday", "weekend"))
            profiles = pd.concat([_means(shown, days=days, hour=time.hour) for days in kinds], ignore_index=True)
    return Description(pd.DataFrame(columns), values.corr(), profiles, seasons)


def _time_steps(frame: pd.DataFrame) -> int:
    """From each site's first time to its last, so that an absent row counts as missing."""
    if TIME not in frame or (step := time_step(frame[TIME])) is None:
        return len(frame)
    times = frame[TIME].groupby(sites_of(frame), observed=True)
    return max(len(frame), int(((times.max() - times.min()) // step + 1).sum()))


def _means(values: pd.DataFrame, **keys: object) -> pd.DataFrame:
    means = values.groupby([pd.Series(key, values.index, name=name) for name, key in keys.items()]).mean()
    return means.rename_axis(columns="variable").stack().dropna().reset_index(name="mean")
