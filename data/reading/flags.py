"""Columns that describe another: its validity flags and its unit."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from airproof.data.reading import vocabulary
from airproof.data.reading.grid import Column, Grid, Job
from airproof.data.reading.options import option
from airproof.data.reading.units import known_unit, unit_name
from airproof.data.reading.vocabulary import fold, stem

GOOD = r"v|valid|validated|verified|ok|good|pass(ed)?|r|ratified|p\*?|provisional|s|unverified|raw|"
BAD = r"i|n|m|x|inv|invalid|not valid|bad|rejected|fail(ed)?|error|fault|missing|cal|calibration|maintenance|-\d+"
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
    """Pair each flag and unit with the column that it names, else the long form's `value`, else its neighbour."""
    asked = {grid.named(name) for name in job.wanted or ()}
    stems = {fold(column.name): column for column in grid.columns}
    roles = {c: role for c in grid.columns if c not in asked and (role := _role(c, stems))}
    measures = {column: Measure(column) for column in grid.columns if column not in roles}
    flags = [column for column, (kind, _) in roles.items() if kind == "flag"]
    previous = None
    for column in grid.columns:
        if column not in roles:
            previous = column
            continue
        kind, named = roles[column]
        is_for_the_row = flags == [column] and (previous is None or column is grid.columns[-1])
        owners = [named or value] if named or value else list(measures) if is_for_the_row else [previous]
        for owner in owners:
            if owner in measures and getattr(measures[owner], kind) is None:
                setattr(measures[owner], kind, column)
    return list(measures.values())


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
    """A status may as well be `open`, or `train`."""
    codes = _codes(column)
    return bool(codes[codes != ""].str.fullmatch(f"{GOOD}|{BAD}").any() or (codes == "").all())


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
        return flag.where(codes.isin([str(code).lower() for code in job.options.invalid])) & present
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
    return flag.where(bad) & present
