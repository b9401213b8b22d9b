"""One satellite filled from the other."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from airproof.data.table import SITE, TIME
from airproof.models.features.formulas import inputs
from airproof.models.features.sheet import Sheet
from airproof.models.features.step import Filler
from airproof.models.features.timeline import Numbers


class SatellitePair(Filler):
    """Fills each of two columns from the other, by that day's regression; their mean is `name`.

    A day needs `min_pairs` sites with both values; where it has fewer, the average is the one value there is.
    The regression uses the day's training rows, or if there are none, its rows at the training sites.
    """

    kind: Literal["satellite_pair"] = "satellite_pair"
    title: ClassVar[str] = "regression on the other satellite"
    columns: tuple[str, str] = ("aod_terra", "aod_aqua")
    min_pairs: int = Field(default=5, ge=3)
    name: str = "aod"
    group: str = "satellite"
    needs: ClassVar[tuple[str, ...]] = (TIME, SITE)
    learns: ClassVar[bool] = True

    def describe(self) -> str:
        return f"filling of {self.subject()} from each other by each day's regression, and their average"

    def apply(self, sheet: Sheet) -> None:
        inputs(sheet, *self.columns)
        filled = {name: self.clean(sheet, name) for name in self.chosen(sheet)}
        for name, values in filled.items():
            sheet.change(name, values, self.describe())
        sheet.add(self.name, sheet.frame(self.columns).mean(axis=1).to_numpy(), self.group, self.columns)

    def estimate(self, sheet: Sheet, name: str, values: Numbers) -> Numbers:
        other, day = sheet.numbers(self.columns[name == self.columns[0]]), sheet.timeline.moment
        trained = np.bincount(day, sheet.training)[day] > 0
        used = np.where(trained, sheet.training, sheet.donors) & ~np.isnan(values + other)

        def day_mean(column: Numbers) -> Numbers:
            return np.asarray(np.bincount(day, np.where(used, column, 0))[day] / counts)

        counts = np.bincount(day, used)[day]
        counts[counts < self.min_pairs] = np.nan
        centred = other - day_mean(other)
        variance = day_mean(centred**2)
        variance[variance <= 1e-20 * day_mean(other**2)] = np.nan
        return day_mean(values) + centred * day_mean(centred * values) / variance
