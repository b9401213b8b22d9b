"""Features of the date and the hour."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from airproof.models.features.sheet import Sheet
from airproof.models.features.step import BaseStep, phrase
from airproof.models.features.timeline import DAY, Timeline
from airproof.runtime.errors import NotRunError

SEASONS = pd.array(["winter", "spring", "summer", "autumn"], dtype="str")
PARTS: dict[str, Callable[[pd.DatetimeIndex], Any]] = {
    "year": lambda times: times.year,
    "month": lambda times: times.month,
    "day": lambda times: times.day,
    "day_of_year": lambda times: times.day_of_year,
    "weekday": lambda times: times.day_of_week,
    "hour": lambda times: times.hour,
    "weekend": lambda times: (times.day_of_week >= 5).astype(int),
    "season": lambda times: SEASONS[times.month % 12 // 3],
}
CYCLES = {"hour_cycle": ("hour", 24), "year_cycle": ("day_of_year", 365)}
WORDS = {"day": "day of the month", "day_of_year": "day of the year", "holiday": "public holidays"}
WORDS |= {"hour_cycle": "the hour as a cycle", "year_cycle": "the day of the year as a cycle"}
Part = Literal[
    "year", "month", "day", "day_of_year", "weekday", "hour", "weekend", "season",
    "hour_cycle", "year_cycle", "holiday",
]  # fmt: skip


class Calendar(BaseStep):
    """A cycle makes a sine and a cosine. `holiday` needs the ISO code of a `country`."""

    kind: Literal["calendar"] = "calendar"
    parts: Annotated[tuple[Part, ...], Field(min_length=1)] = ("hour_cycle", "year_cycle", "weekday")
    country: str | None = None
    group: str = "calendar"

    @model_validator(mode="after")
    def _country_is_known(self) -> Self:
        if "holiday" in self.parts:
            import holidays

            if self.country not in holidays.list_supported_countries():
                raise ValueError(f"'holiday' needs a country code such as 'TR', not {self.country!r}")
        return self

    def describe(self) -> str:
        return f"calendar features: {phrase(WORDS.get(part, part) for part in self.parts)}"

    def apply(self, sheet: Sheet) -> None:
        timeline, reason = sheet.timeline, "The data is not finer than daily."
        hourly = [part for part in self.parts if part.startswith("hour") and timeline.step >= DAY]
        if len(hourly) == len(self.parts):
            raise NotRunError(reason)
        sheet.skipped += [("the hour of the day as a feature", reason)] if hourly else []
        for part in (part for part in self.parts if part not in hourly):
            for name, values in sheet.remember(_features, part, self.country, timeline).items():
                sheet.add(name, values, self.group)


def _features(part: str, country: str, timeline: Timeline) -> dict[str, Any]:
    times = timeline.times
    if part in CYCLES:
        name, period = CYCLES[part]
        angle = 2 * np.pi * PARTS[name](times) / period
        features = {f"{name}_sin": np.sin(angle), f"{name}_cos": np.cos(angle)}
    else:
        features = {part: _holidays(times, country) if part == "holiday" else PARTS[part](times)}
    return {name: pd.Series(values).array[timeline.moment] for name, values in features.items()}


def _holidays(times: pd.DatetimeIndex, country: str) -> Any:
    import holidays

    days = holidays.country_holidays(country, years=range(times[0].year, times[-1].year + 1))
    return times.tz_localize(None).normalize().isin(pd.to_datetime(list(days))).astype(int)
