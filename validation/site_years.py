"""Each series split into its site-year means, for spatial R², and the anomalies from them, for temporal R²."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from airproof.data.table import SITE, TIME
from airproof.models.features.fold import Rows
from airproof.validation.bootstrap import Floats
from airproof.validation.held_out import HeldOut

FEWEST_VALUES_A_SITE_YEAR = 10  # two months of one-day-in-six sampling


@dataclass(frozen=True)
class SiteYears:
    years: list[int]
    means: Floats  # (observed, predicted) x sites x years; NaN where there are too few values
    anomalies: Floats  # (observed, predicted) x the rows of the site-years that count
    anomaly_year: Rows
    anomaly_moment: Rows


def split_by_site_year(held_out: HeldOut, predicted: Floats) -> SiteYears:
    rows = held_out.rows
    year, years = pd.factorize(rows[TIME].dt.year, sort=True)
    year = year.astype(np.int16)
    cell = pd.factorize(rows[SITE], sort=True)[0] if SITE in rows else np.zeros(len(rows), np.intp)
    cells = (cell.max() + 1) * len(years)
    cell *= len(years)
    cell += year
    counts = np.bincount(cell[~np.isnan(predicted)], minlength=cells)
    enough = counts >= FEWEST_VALUES_A_SITE_YEAR
    used = enough[cell] & ~np.isnan(predicted)
    used = slice(None) if used.all() else used  # a slice copies nothing
    series, cell = np.stack([held_out.observed[used], predicted[used]]), cell[used]
    means = np.stack([np.bincount(cell, one, cells) for one in series]) / np.where(enough, counts, np.nan)
    for one, own_means in zip(series, means, strict=True):
        one -= own_means[cell]
    return SiteYears(list(years), means.reshape(2, -1, len(years)), series, year[used], held_out.moments[used])
