"""Lags and rolling windows, counted in time steps within a site."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from airproof.models.features.sheet import TARGET, Change, Sheet
from airproof.models.features.step import BaseStep, Columns, Share, phrase

STATISTICS = {"mean": "mean", "std": "standard deviation", "min": "minimum", "max": "maximum", "sum": "sum"}
Statistic = Literal["mean", "std", "min", "max", "sum"]
Steps = Annotated[tuple[PositiveInt, ...], Field(min_length=1)]


class Lags(BaseStep):
    """Makes `<column>_lag<k>`. A lag that falls in a gap takes a value up to `carry` steps older."""

    kind: Literal["lags"] = "lags"
    columns: Columns = (TARGET,)
    lags: Steps = (1,)
    carry: NonNegativeInt = 0
    group: str = "lags"

    def describe(self) -> str:
        carried = f", carried forward over gaps of up to {self.carry}" if self.carry else ""
        return f"lags of {phrase(self.columns)} by {phrase(self.lags)} time steps{carried}"

    def apply(self, sheet: Sheet) -> None:
        for name in sheet.present(self.columns, self.describe()):
            values = sheet.numbers(name)
            for lag in self.lags:
                feature, lagged = f"{name}_lag{lag}", sheet.timeline.shifted(values, -lag)
                if self.carry:
                    gaps, lagged = np.isnan(lagged), sheet.timeline.latest(values, -lag, self.carry)
                    sheet.carried[feature] = gaps & ~np.isnan(lagged)
                    sheet.changes.append(Change(self.describe(), feature, int(sheet.carried[feature].sum())))
                sheet.add(feature, lagged, self.group, [name])


class Rolling(BaseStep):
    """Makes `<column>_<statistic><window>`, where at least `coverage` of the window has values.

    Windows end one step before the row. With `include_current` they end at the row itself, except for the
    target once it is safeguarded. With "published" the same goes for all its columns: NOx holds NO₂, for one.
    """

    kind: Literal["rolling"] = "rolling"
    columns: Columns = (TARGET,)
    windows: Steps
    statistics: Annotated[tuple[Statistic, ...], Field(min_length=1)] = ("mean",)
    include_current: bool | Literal["published"] = False
    coverage: Share = 0.5
    group: str = "lags"

    def describe(self) -> str:
        statistics = phrase(STATISTICS[name] for name in self.statistics)
        end = "the current one included" if self.include_current else "ending one step earlier"
        end += " under the published protocol" * (self.include_current == "published")
        return f"rolling {statistics} of {phrase(self.columns)} over {phrase(self.windows)} time steps, {end}"

    def apply(self, sheet: Sheet) -> None:
        for name in sheet.present(self.columns, self.describe()):
            guarded = sheet.past_targets and (name == sheet.target or self.include_current == "published")
            last = 0 if self.include_current and not guarded else -1
            for width in self.windows:
                needed = max(1, int(np.ceil(self.coverage * width)))
                window = sheet.timeline.window(sheet.numbers(name), last - width + 1, last, needed)
                for statistic in self.statistics:
                    values = getattr(window, statistic)().to_numpy()
                    sheet.add(f"{name}_{statistic}{width}", values, self.group, [name])
