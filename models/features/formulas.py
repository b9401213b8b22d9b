"""Features computed from other columns of the same row."""

from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat

from airproof.data.table import TIME
from airproof.models.features.sheet import Sheet
from airproof.models.features.step import BaseStep, Columns, phrase
from airproof.models.features.timeline import DAY, Numbers
from airproof.runtime.errors import NotRunError

OWN_TARGET = "It would hand the model the very value to predict."
POINTS = ["N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW"]
# The US EPA's solar-radiation method. By day: rows of wind speed, columns of solar radiation.
DAY_WINDS, RADIATIONS = (2, 3, 5, 6), (175, 675, 925)
DAY_CLASSES = np.array([[4, 2, 1, 1], [4, 3, 2, 1], [4, 3, 2, 2], [4, 4, 3, 3], [4, 4, 4, 3]])
NIGHT_WINDS, NIGHT_CLASSES = (2, 2.5), np.array([6, 5, 4])


def inputs(sheet: Sheet, *roles: str) -> list[Numbers]:
    """The values of columns that are all needed."""
    names = [sheet.role(role) for role in roles]
    if lacks := [lack for name in names if (lack := sheet.lack(name))]:
        raise NotRunError(" ".join(lacks))
    if sheet.target in names:
        raise NotRunError(OWN_TARGET)
    return [sheet.numbers(name) for name in names]


def _ratio(top: Numbers, bottom: Numbers) -> Numbers:
    return top / np.where(bottom == 0, np.nan, bottom)


class Formula(BaseStep):
    """Makes the one feature `name` from the columns that `roles` returns."""

    name: str
    group: str
    needs: ClassVar[tuple[str, ...]] = ()

    def roles(self) -> tuple[str, ...]:
        raise NotImplementedError

    def compute(self, *values: Numbers) -> Any:
        raise NotImplementedError

    def apply(self, sheet: Sheet) -> None:
        sheet.add(self.name, self.compute(*inputs(sheet, *self.roles())), self.group, self.roles())


class Ndvi(Formula):
    """(NIR - red) / (NIR + red)."""

    kind: Literal["ndvi"] = "ndvi"
    nir: str = "nir"
    red: str = "red"
    name: str = "ndvi"
    group: str = "land use"

    def describe(self) -> str:
        return "NDVI from the near-infrared and red bands"

    def roles(self) -> tuple[str, ...]:
        return self.nir, self.red

    def compute(self, *values: Numbers) -> Numbers:
        nir, red = values
        return _ratio(nir - red, nir + red)


class Congestion(Formula):
    """Vehicles / (speed × capacity). The default capacity is six lanes of 1,800 vehicles an hour."""

    kind: Literal["congestion"] = "congestion"
    vehicles: str = "vehicle_count"
    speed: str = "vehicle_speed"
    capacity: PositiveFloat = 10_800
    name: str = "congestion"
    group: str = "traffic"

    def describe(self) -> str:
        return f"congestion index, for a capacity of {self.capacity:,g} vehicles an hour"

    def roles(self) -> tuple[str, ...]:
        return self.vehicles, self.speed

    def compute(self, *values: Numbers) -> Numbers:
        vehicles, speed = values
        return _ratio(vehicles, speed * self.capacity)


class HeavyVehicleRatio(Formula):
    kind: Literal["heavy_vehicle_ratio"] = "heavy_vehicle_ratio"
    heavy: str = "heavy_vehicle_count"
    vehicles: str = "vehicle_count"
    name: str = "heavy_vehicle_ratio"
    group: str = "traffic"

    def describe(self) -> str:
        return "heavy vehicles as a share of all vehicles"

    def roles(self) -> tuple[str, ...]:
        return self.heavy, self.vehicles

    def compute(self, *values: Numbers) -> Numbers:
        return _ratio(*values)


class Stability(Formula):
    """Pasquill-Gifford class, 1 (A) to 6 (F), from wind in m/s and solar radiation in W/m².

    It is night where the radiation is at most `night_radiation`. Nights are taken to have an inversion.
    """

    kind: Literal["stability"] = "stability"
    wind_speed: str = "wind_speed"
    radiation: str = "solar_radiation"
    night_radiation: float = 5
    name: str = "stability"
    group: str = "weather"

    def describe(self) -> str:
        return "Pasquill-Gifford stability class"

    def roles(self) -> tuple[str, ...]:
        return self.wind_speed, self.radiation

    def apply(self, sheet: Sheet) -> None:
        if TIME in sheet and sheet.timeline.step >= DAY:
            raise NotRunError("The classes are defined for hours, and the data is not finer than daily.")
        super().apply(sheet)

    def compute(self, *values: Numbers) -> Numbers:
        wind, radiation = values
        day = DAY_CLASSES[np.digitize(wind, DAY_WINDS), np.digitize(radiation, RADIATIONS)]
        classes = np.where(radiation > self.night_radiation, day, NIGHT_CLASSES[np.digitize(wind, NIGHT_WINDS)])
        return np.where(np.isnan(wind + radiation), np.nan, classes)


class Compass(Formula):
    """A direction in degrees as a point of the compass. Wind under `calm` is one more class."""

    kind: Literal["compass"] = "compass"
    direction: str = "wind_direction"
    points: Literal[4, 8, 16] = 16
    wind_speed: str = "wind_speed"
    calm: PositiveFloat | None = None
    name: str = "wind_sector"
    group: str = "weather"

    def describe(self) -> str:
        return f"{self.direction} in {self.points} compass classes{' and calm' if self.calm else ''}"

    def roles(self) -> tuple[str, ...]:
        return (self.direction, self.wind_speed) if self.calm else (self.direction,)

    def compute(self, *values: Numbers) -> Any:
        sector = np.floor(values[0] * self.points / 360 + 0.5) % self.points
        if self.calm:
            sector[values[1] < self.calm] = self.points
        classes = pd.array([*POINTS[:: 16 // self.points], "calm"], dtype="str")
        return classes.take(np.nan_to_num(sector, nan=-1).astype(int), allow_fill=True)


class Interactions(BaseStep):
    """Makes the product `<a>_x_<b>` of each pair."""

    kind: Literal["interactions"] = "interactions"
    pairs: Annotated[tuple[tuple[str, str], ...], Field(min_length=1)]
    group: str = "interactions"
    needs: ClassVar[tuple[str, ...]] = ()

    def describe(self) -> str:
        return f"interactions: {phrase(' × '.join(pair) for pair in self.pairs)}"

    def apply(self, sheet: Sheet) -> None:
        skipped = []
        for pair in self.pairs:
            try:
                sheet.add("_x_".join(pair), np.multiply(*inputs(sheet, *pair)), self.group, pair)
            except NotRunError as reason:
                skipped.append((f"the interaction {' × '.join(pair)}", str(reason)))
        if len(skipped) == len(self.pairs):
            raise NotRunError(" ".join(dict.fromkeys(reason for _, reason in skipped)))
        sheet.skipped += skipped


class MissingIndicator(BaseStep):
    """Makes `<column>_missing`: 1 where the value is still missing, so it goes before the fillers."""

    kind: Literal["missing_indicator"] = "missing_indicator"
    columns: Columns
    group: str = "missing"
    needs: ClassVar[tuple[str, ...]] = ()

    def describe(self) -> str:
        return f"an indicator of missing values of {phrase(self.columns)}"

    def apply(self, sheet: Sheet) -> None:
        names = [name for name in sheet.present(self.columns, self.describe(), text=True) if name != sheet.target]
        if not names:
            raise NotRunError("The target cannot be its own predictor.")
        for name in names:
            sheet.add(f"{name}_missing", sheet.column(name).isna().to_numpy(dtype=int), self.group, [name])
