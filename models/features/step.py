"""What all steps share."""

from collections.abc import Iterable
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from airproof.data.table import TIME
from airproof.models.features.sheet import TARGET, Sheet
from airproof.models.features.timeline import Numbers
from airproof.runtime.settings import Settings

Names = Annotated[tuple[str, ...], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)]
Columns = Annotated[Names, Field(min_length=1)]
Share = Annotated[float, Field(ge=0, le=1)]
DIRECTIONS = ("wind_direction",)


def phrase(items: Iterable[object]) -> str:
    *first, last = ("the target" if item == TARGET else str(item) for item in items)
    return f"{', '.join(first)} and {last}" if first else last


class BaseStep(Settings):
    """`basis` says whether a paper states the step, or we inferred or assumed it."""

    basis: Literal["stated", "inferred", "assumed"] | None = None
    note: str | None = None
    needs: ClassVar[tuple[str, ...]] = (TIME,)

    def describe(self) -> str:
        raise NotImplementedError

    def apply(self, sheet: Sheet) -> None:
        """Change the sheet, or raise `NotRunError` before any change."""
        raise NotImplementedError

    def check(self, sheet: Sheet) -> None:
        sheet.require(*self.needs)


class Cleaner(BaseStep):
    """Changes the values of columns. Those in `directions` are in degrees, where 359 lies beside 1."""

    columns: Columns
    directions: Names = DIRECTIONS
    learns: ClassVar[bool] = False

    def apply(self, sheet: Sheet) -> None:
        for name in self.chosen(sheet):
            sheet.change(name, self.clean(sheet, name), self.describe())

    def chosen(self, sheet: Sheet) -> list[str]:
        names = sheet.present(self.columns, self.describe())
        return [name for name in names if not (self.learns and sheet.guarded(name))]

    def clean(self, sheet: Sheet, name: str) -> Numbers:
        raise NotImplementedError


class Filler(Cleaner):
    """Fills gaps in the columns whose missing share is at least `min_missing` and under `max_missing`."""

    min_missing: Share = 0
    max_missing: Share | None = None
    title: ClassVar[str]

    def chosen(self, sheet: Sheet) -> list[str]:
        shares = {name: sheet.missing_share(name) for name in super().chosen(sheet)}
        limit = np.inf if self.max_missing is None else self.max_missing
        return [name for name, share in shares.items() if self.min_missing <= share < limit]

    def clean(self, sheet: Sheet, name: str) -> Numbers:
        values = sheet.numbers(name)
        if not (gaps := np.isnan(values)).any() or gaps.all():
            return values
        if name not in self.directions:
            return np.where(gaps, self.estimate(sheet, name, values), values)
        parts = (self.estimate(sheet, name, part) for part in self.components(values))
        return np.where(gaps, self.degrees(*parts), values)

    @staticmethod
    def components(degrees: Numbers) -> list[Numbers]:
        return [np.sin(np.radians(degrees)), np.cos(np.radians(degrees))]

    @staticmethod
    def degrees(east: Numbers, north: Numbers) -> Numbers:
        return np.asarray(np.degrees(np.arctan2(east, north)).round(9) % 360)

    def estimate(self, sheet: Sheet, name: str, values: Numbers) -> Numbers:
        """Values for the gaps; what it returns for the other rows is ignored."""
        raise NotImplementedError

    def method_name(self) -> str:
        return self.title

    def subject(self) -> str:
        low = [f"at least {self.min_missing:.0%}"] if self.min_missing else []
        high = [] if self.max_missing is None else [f"under {self.max_missing:.0%}"]
        return phrase(self.columns) + (f" (where {phrase(low + high)} is missing)" if low or high else "")
