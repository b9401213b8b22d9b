"""A preparation step: gaps in the monitors' record filled with another model's estimates."""

from typing import ClassVar, Literal

from airproof.models.features.formulas import inputs
from airproof.models.features.sheet import Sheet
from airproof.models.features.step import Filler
from airproof.models.features.timeline import Numbers


class Supplement(Filler):
    """Kept in a column of their own, the estimates are never taken for measurements."""

    kind: Literal["supplement"] = "supplement"
    source: str = "supplement"
    title: ClassVar[str] = "modelled values"
    learns: ClassVar[bool] = True  # the other model may have seen later targets, so strict lags never read it
    needs: ClassVar[tuple[str, ...]] = ()

    def describe(self) -> str:
        return f"filling of {self.subject()} with the modelled values in the column {self.source}"

    def apply(self, sheet: Sheet) -> None:
        inputs(sheet, self.source)
        super().apply(sheet)

    def estimate(self, sheet: Sheet, name: str, values: Numbers) -> Numbers:
        return sheet.numbers(self.source)
