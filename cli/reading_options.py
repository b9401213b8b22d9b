"""The flags that settle what a file leaves open, for every command that reads one.

def command(file: Path, *, site: str | None = None, reading: ReadingFlags = NO_FLAGS) -> None:
    read([file], reading.options(site=site))
"""

from dataclasses import asdict, dataclass
from datetime import date
from typing import TYPE_CHECKING, Any, Literal

from cyclopts import Parameter

from airproof.runtime.errors import InputError

if TYPE_CHECKING:
    from airproof.data.reading import ReadOptions


@Parameter(name="*", group="Reading files", negative=(), show_default=False)
@dataclass(frozen=True, kw_only=True)
class ReadingFlags:
    """Each command declares `--site` and `--time` itself, since their meaning differs."""

    dates: Literal["day-first", "month-first", "year-first"] | None = None
    """How to read 01/02/2024."""
    stamps: Literal["start", "end"] | None = None
    """Whether a time marks the start or the end of its period."""
    timezone: str | None = None
    """The zone of times that state none, such as Europe/Vilnius."""
    period: tuple[date, date] | None = None
    """The first and last day to keep."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark in 1.234 or 1,234."""
    missing: list[str] | None = None
    """A further word or code for a missing value. Repeats."""
    real: list[float] | None = None
    """A number that looks like a missing-value code but is a reading. Repeats."""
    invalid: list[str] | None = None
    """A flag that marks a value as invalid, or `none`. Repeats."""
    unit: list[str] | None = None
    """The unit to keep where a variable has several. Repeats."""
    repeats: Literal["mean", "first", "last"] | None = None
    """What to keep where one site and time has different values."""
    mixed_steps: Literal["average", "repeat"] | None = None
    """With daily and hourly data: average the hours, or repeat each day's value."""
    long: tuple[str, str] | None = None
    """Long form: the column of variable names, then the column of values."""
    wide: str | None = None
    """Each column is a site, and holds this variable."""
    site_per_file: bool = False
    """Each file is a site, named after it."""
    rename_sites: list[str] | None = None
    """OLD=NEW, where files name one site differently. Repeats."""
    sheet: str | None = None
    """The sheet of a workbook, or the object in an rda file."""
    encoding: str | None = None
    """The encoding of a text file, such as cp1257."""

    def options(self, **others: Any) -> "ReadOptions":
        """These flags, with the command's own `site` and `time`."""
        from airproof.data.reading import ReadOptions

        given = {key: value for key, value in asdict(self).items() if value}
        if self.rename_sites:
            if not all("=" in pair for pair in self.rename_sites):
                raise InputError("--rename-sites takes OLD=NEW.")
            given["rename_sites"] = dict(pair.split("=", 1) for pair in self.rename_sites)
        return ReadOptions(**given, **others)


NO_FLAGS = ReadingFlags()
