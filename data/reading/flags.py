"""Columns that describe another: its validity flags and its unit."""

import re
from collections.abc import Container
from dataclasses import dataclass

import numpy as np
import pandas as pd

from airproof.data.reading import vocabulary
from airproof.data.reading.grid import Column, Grid, Job
from airproof.data.reading.numbers import looks_like_number
from airproof.data.reading.options import option
from airproof.data.reading.units import known_unit, unit_name
from airproof.data.reading.vocabulary import fold, stem

GOOD = r"v|valid|validated|verified|ok|good|pass(ed)?|r|ratified|p\*?|provisional|s|unverified|raw|"
BAD = r"[inmx]|inv|invalid|not valid|bad|rejected|fail(ed)?|error|fault|missing|cal|calibration|-\d+"
VALID, NOT_VALID = r"[1-9]|true|t|yes|y", r"0|false|f|no"
_FLAGS = vocabulary.VALIDITY + vocabulary.FLAG + vocabulary.STATUS


@dataclass
class Measure:
    """A variable's column, with those that describe it."""

    column: Column
    flag: Column | None = None
    unit: Column | None = None

    def units(self) -> pd.Series | None:
        """By row, where the file states it by row: in its own column, or after the flag ("V ugm-3")."""
        if self.unit:
            words = self.unit.words
            return self.unit.spread(
                words.mask(words.str.lower().isin(vocabulary.NO_NUMBER), "").map(unit_name).astype("category")
            )
        if self.flag and (units := _flag_units(self.flag)).any():
            return self.flag.spread(units.astype("category"))
        return None


def measures_of(grid: Grid, job: Job, value: Column | None = None) -> list[Measure]:
    """Pair each flag and unit with the columns that it describes. In long form, that is `value`."""
    asked = {grid.named(name) for name in job.wanted or ()}
    stems = {fold(column.name): column for column in grid.columns}
    roles = {c: role for c in grid.columns if c not in asked and (role := _role(c, stems))}
    measures = {column: Measure(column) for column in grid.columns if column not in roles}
    for column, (kind, named) in roles.items():
        is_only = sum(other == kind for other, _ in roles.values()) == 1
        owner = named or value or (grid.find(vocabulary.VALUE) if is_only else None)
        for described in [owner] if owner else _neighbours(column, grid, measures, is_only and kind == "flag"):
            if described in measures and getattr(measures[described], kind) is None:
                setattr(measures[described], kind, column)
    return list(measures.values())


def _neighbours(column: Column, grid: Grid, variables: Container[Column], is_only_flag: bool) -> list[Column]:
    """The numbers just before it. A lone flag before all numbers, or after them, is for the whole row."""
    at = grid.columns.index(column)
    before, after = (
        (other for other in side if other in variables and _holds_numbers(other))
        for side in (reversed(grid.columns[:at]), grid.columns[at:])
    )
    nearest = next(before, None)
    if is_only_flag and (nearest is None or next(after, None) is None):
        return grid.columns
    return [nearest] if nearest else []


def _holds_numbers(column: Column) -> bool:
    if column.is_numeric:
        return True
    words = [word for word in column.words.head(30) if word.lower() not in vocabulary.NO_NUMBER]
    return not words or any(map(looks_like_number, words))


def _role(column: Column, stems: dict[str, Column]) -> tuple[str, Column | None] | None:
    name = re.sub(r"(?<=[a-z])\d+$", "", stem(column.name))  # pandas saves a second Status as Status.1
    for kind, words in (("flag", _FLAGS), ("unit", vocabulary.UNIT)):
        for word in (word for word in words if word in name):
            owner = stems.get(name.removesuffix(word)) or stems.get(name.removeprefix(word))
            if name != word and (owner is column or owner is None):
                continue
            if (word in vocabulary.STATUS and not _speaks_of_validity(column)) or len(column.words) > 50:
                return None
            if kind == "unit" and name == word and column.words.str.fullmatch(r"[\d.]+").any():
                return None
            return kind, None if name == word else owner
    return None


def _speaks_of_validity(column: Column) -> bool:
    """A status may as well be `open`, or `good` and `bad` air."""
    codes = _codes(column)
    are_flags = codes.str.fullmatch(f"{GOOD}|{BAD}").all() and not codes.isin(["good", "bad"]).any()
    return bool(are_flags or codes.isin(["v", "valid", "invalid"]).any())


def _flag_units(flag: Column) -> pd.Series:
    return flag.words.map(lambda word: known_unit(word.partition(" ")[2]) or "").astype(object)


def _codes(flag: Column) -> pd.Series:
    codes = flag.words.str.lower().str.replace(r"\.0$", "", regex=True)
    return codes.mask(_flag_units(flag) != "", codes.str.replace(" .*", "", regex=True)).mask(
        codes.isin(vocabulary.BLANK), ""
    )


def invalid_rows(flag: Column, present: np.ndarray, grid: Grid, job: Job) -> np.ndarray:
    """The rows whose value is flagged as invalid. A code that could mean either stops the read."""
    codes = _codes(flag)
    if job.options.invalid is not None:
        return np.asarray(flag.where(codes.isin([str(code).lower() for code in job.options.invalid])) & present)
    is_validity = any(word in fold(flag.name) for word in vocabulary.VALIDITY)
    good = codes.str.fullmatch(f"{GOOD}|{VALID}" if is_validity else GOOD)
    bad = codes.str.fullmatch(f"{BAD}|{NOT_VALID}" if is_validity else BAD)
    if "not verified" in grid.title.lower() or _flag_units(flag).any():  # UK-AIR's N is no verdict
        good, bad = good | (codes == "n"), bad & (codes != "n")
    unknown = flag.where(~good & ~bad) & present
    if unknown.any() and flag.spread(codes)[present & ~flag.where(bad)].nunique() > 1:
        known = ", ".join(repr(code) for code in codes.unique() if code)
        remedy = f"Name the invalid ones among {known}, or none, with {option('invalid', 'FLAG')}."
        grid.refuse(flag, unknown, f"is a flag that could mean valid or invalid. {remedy}")
    return np.asarray(flag.where(bad) & present)
