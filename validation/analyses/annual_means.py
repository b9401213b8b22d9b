"""The measured mean of each site and year, beside the limits for the pollutant."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from airproof.data.table import SITE, TIME
from airproof.runtime.errors import NotRunError
from airproof.validation.analyses.base import Analysis, Context
from airproof.validation.harness import CrossValidation
from airproof.validation.limits import Limit, limits_of


@dataclass(frozen=True)
class SiteYearMeans:
    means: pd.DataFrame  # sites x years; NaN where too little of the year is measured
    limits: Sequence[Limit]
    coverage: float

    def to_frame(self) -> pd.DataFrame:
        return self.means.stack().dropna().rename("value").reset_index()

    def overview(self) -> dict[str, float]:
        values = self.to_frame()["value"]
        records = (site.dropna() for _, site in self.means.iterrows())
        slopes = np.array([np.polyfit(site.index, site, 1)[0] for site in records if len(site) > 1])
        return {
            "sites": len(self.means),
            "site_years": len(values),
            "falling_share": float(np.mean(slopes < 0)) if len(slopes) else np.nan,
            **{f"above {limit.name}": int((values > limit.annual).sum()) for limit in self.limits},
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"annual_means": self.to_frame(), "annual_overview": pd.DataFrame([self.overview()])}


class AnnualMeans(Analysis):
    kind: Literal["annual_means"] = "annual_means"
    coverage: float = Field(0.75, gt=0, le=1)  # the share of a year's days that must have a value

    title = "annual means by site"

    def analyse(self, context: Context, validations: Sequence[CrossValidation]) -> SiteYearMeans:
        pipeline = context.harness.pipeline
        if not {SITE, TIME} <= set(pipeline.rows):
            raise NotRunError("It needs a site and a time column.")
        rows = pipeline.rows.dropna(subset=pipeline.target)
        keys = [rows[SITE], rows[TIME].dt.year.rename("year")]
        covered = rows[TIME].dt.day_of_year.groupby(keys).nunique() >= 365 * self.coverage
        if not covered.any():
            raise NotRunError(f"No site has values on {self.coverage:.0%} of the days of a year.")
        means = rows[pipeline.target].groupby(keys).mean()[covered].unstack().sort_index(axis=1)
        limits = limits_of(pipeline.target, pipeline.units.get(pipeline.target, ""))
        return SiteYearMeans(means, limits, self.coverage)
