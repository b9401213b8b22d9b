"""All that the report says of a map."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from airproof.data.table import Source
from airproof.validation.bootstrap import Floats
from airproof.validation.limits import Limit
from airproof.validation.maps.intervals import Intervals
from airproof.validation.maps.netcdf import write_netcdf
from airproof.validation.maps.raster import Raster
from airproof.validation.maps.summaries import Summaries
from airproof.validation.maps.surface import Surface


@dataclass(frozen=True)
class Maps:
    target: str
    unit: str
    model: str
    surface: Surface
    raster: Raster
    summaries: Summaries
    limits: tuple[Limit, ...]
    threshold: float  # of the dissimilarity; NaN where no area of applicability could be found
    intervals: Intervals | None
    monitors: pd.DataFrame  # the coordinates of the sites that the model learnt from
    validated_under: tuple[str, str] | None  # the protocol and scheme of the threshold and the intervals
    outlines: tuple[Floats, ...] = ()
    not_run: Sequence[tuple[str, str]] = ()
    sources: Sequence[Source] = ()

    @property
    def file(self) -> str:
        return "grid-{}.nc".format(re.sub(r"\W+", "_", self.target))

    def files(self) -> dict[str, Callable[[Path], None]]:
        return {self.file: partial(write_netcdf, self)}

    def to_frame(self) -> pd.DataFrame:
        """One row for the whole grid and period."""
        found = self.summaries
        regions = found.regional.groupby("region")["mean"].mean().astype(float).sort_values()
        coverage, low, high = self.intervals.coverage if self.intervals else (np.nan,) * 3
        overall = {"model": self.model, "cells": len(self.surface.cells), "days": len(found.daily), "mean": found.mean}
        spread = {"region_excess": regions.max() - regions.iloc[:-1].mean()}  # of the highest over the rest
        area = {"threshold": self.threshold, "outside": found.outside if np.isfinite(self.threshold) else np.nan}
        return pd.DataFrame([overall | spread | area | {"coverage": coverage, "low": low, "high": high}])

    def against_limits(self) -> pd.DataFrame:
        """Each year's mean as a multiple of each annual limit, and the regions above it."""
        rows, regional = [], self.summaries.regional
        for year in self.summaries.yearly.itertuples():
            regions = regional["mean"][regional["year"] == year.year]
            for limit in self.limits:
                above = (regions > limit.annual).sum() if len(regions) else np.nan
                ratio = year.mean / limit.annual
                rows.append((year.year, year.whole, limit.name, ratio, above, len(regions) - above))
        return pd.DataFrame(rows, columns=["year", "whole", "limit", "ratio", "regions_above", "regions_within"])

    def tables(self) -> dict[str, pd.DataFrame]:
        found = self.summaries
        above = pd.DataFrame(found.above.items(), columns=["level", "share"], dtype=float)
        return {
            "map": self.to_frame(),
            "map_days": found.daily,
            "map_days_above": above.assign(share_within=1 - above["share"]),
            "map_months": found.monthly,
            "map_years": found.yearly,
            "map_regions": found.regional,
            "map_limits": self.against_limits(),
            **({"map_coverage": self.intervals.to_frame()} if self.intervals else {}),
        }
