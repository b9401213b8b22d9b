"""The options that settle what a file leaves open."""

from datetime import date
from typing import Literal

from airproof.runtime.settings import Settings


class ReadOptions(Settings):
    """The same keys serve in a study file's data table and, with hyphens, on the command line.

    For `site` and `time`, None recognises the column. False says that the table has none: such columns are
    left alone, and repeated rows are kept.
    """

    site: str | Literal[False] | None = None
    time: str | list[str] | Literal[False] | None = None
    dates: Literal["day-first", "month-first", "year-first"] | None = None
    stamps: Literal["start", "end"] | None = None
    timezone: str | None = None
    period: tuple[date, date] | None = None
    decimal: Literal["point", "comma"] | None = None
    missing: list[str | float] = []  # noqa: RUF012
    real: list[float] = []  # noqa: RUF012
    invalid: list[str | int] | None = None
    unit: list[str] = []  # noqa: RUF012
    repeats: Literal["mean", "first", "last"] | None = None
    mixed_steps: Literal["average", "repeat"] | None = None
    long: tuple[str, str] | None = None
    wide: str | None = None
    site_per_file: bool = False
    rename_sites: dict[str, str] = {}  # noqa: RUF012
    sheet: str | None = None
    encoding: str | None = None


def option(key: str, value: str = "") -> str:
    """How a message names an option: as a flag and as a key."""
    return f"--{key.replace('_', '-')} {value}".strip() + f" (study file: {key})"
