"""From text to numbers."""

import re
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from airproof.data.reading import vocabulary
from airproof.data.reading.grid import Column, Grid, Job
from airproof.data.reading.options import option
from airproof.data.reading.units import known_unit, split_unit

_EXPONENT = r"(?:[eE][-+]?\d+)?"
WITH_POINT = rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:,\d{{3}})+)(?:\.\d*)?|\.\d+){_EXPONENT}"
WITH_COMMA = rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:\.\d{{3}})+)(?:,\d*)?|,\d+){_EXPONENT}"
EITHER_WAY = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
INFINITE = r"[-+]?(?i:inf(?:inity)?)"
WITH_UNIT = r"([-+]?[\d.,]*\d)\s*([^\d\s.,:/-].*)"
MARKS = {"point": ".", "comma": ","}
_REWRITES = (
    ("[−–]", "-"),
    ("(\\d)[ '’](\\d{3})", r"\1\2"),  # twice, since the groups of 1 234 567 overlap
    ("(\\d)[ '’](\\d{3})", r"\1\2"),
    (r"^\(([\d.,]+)\)$", r"-\1"),
    (r"^([\d.,]+)-$", r"-\1"),
)


def looks_like_number(cell: str) -> bool:
    with_unit = re.fullmatch(WITH_UNIT, cell)
    bare = with_unit[1] if with_unit and known_unit(with_unit[2]) else cell
    return bool(re.fullmatch(f"{WITH_POINT}|{WITH_COMMA}|{INFINITE}", re.sub(r"^[−(<>]|[-)]$|\s", "", bare)))


def surely_has_point(cells: Iterable[str]) -> bool:
    """Whether these are plain numbers, and one of them can only have a decimal point."""
    numbers = {cell for cell in cells if cell.lower() not in vocabulary.NO_NUMBER}
    return any("." in cell and not re.fullmatch(EITHER_WAY, cell) for cell in numbers) and all(
        re.fullmatch(rf"-?\d*\.?\d+{_EXPONENT}", cell) for cell in numbers
    )


class Spelling:
    """How each distinct word of a text column reads as a number."""

    def __init__(self, column: Column, missing: Iterable[str | float] = ()) -> None:
        words = column.words
        if not (plain := words.str.isascii()).all():
            words = words.mask(~plain, words[~plain].str.normalize("NFKC"))
        self.missing = words.str.lower().isin({*vocabulary.NO_NUMBER, *(str(word).lower() for word in missing)})
        self.units = pd.Series("", index=words.index)
        if not (self.missing | words.str.fullmatch(WITH_POINT)).all():
            words = self._tidied(words)
        self.words = words.mask(self.missing | ~words.str.isascii(), "")
        self.point = self.words.str.fullmatch(WITH_POINT) | self.words.str.fullmatch(INFINITE)
        self.comma = self.words.str.fullmatch(WITH_COMMA)
        self.open = self.words.str.fullmatch(EITHER_WAY)
        self.stray = ~(self.missing | self.point | self.comma)

    def _tidied(self, words: pd.Series) -> pd.Series:
        for pattern, replacement in _REWRITES:
            words = words.str.replace(pattern, replacement, regex=True)
        tails = words[words.str.fullmatch(WITH_UNIT)].str.replace(WITH_UNIT, r"\2", regex=True)
        units = tails.map(known_unit).dropna()
        self.units[units.index] = units
        return words.mask(self.units != "", words.str.replace(WITH_UNIT, r"\1", regex=True))

    @property
    def marks(self) -> set[str]:
        """The decimal marks that some word proves."""
        proofs = {
            ".": self.point & ~self.comma & self.words.str.contains(r"\d"),
            ",": self.comma & ~self.point,
        }
        return {mark for mark, proof in proofs.items() if proof.any()}

    def numbers(self, mark: str) -> pd.Series:
        comma = self.comma & (~self.point | (mark == ","))
        swapped = self.words.str.replace(".", "", regex=False).str.replace(",", ".", regex=False)
        plain = self.words.str.replace(",", "", regex=False).mask(comma, swapped)
        return plain.where(self.point | self.comma).str.lstrip("+").astype("float64[pyarrow]").astype(float)


class NumberReader:
    """Reads the columns of one file, which share their decimal mark."""

    def __init__(self, grid: Grid, job: Job) -> None:
        self.grid, self.job = grid, job

    def read(self, column: Column, *, demanded: bool) -> pd.Series:
        """Numbers, or text where the column is not one of numbers. Sets the unit if the cells hold one."""
        if column.is_numeric:
            return column.values.astype(float)
        if column.values.dtype.kind in "mM" and not demanded:
            return column.values
        if column.words.str.fullmatch(r"(-?[0-9]+)?").all():  # common, and nothing to work out
            return column.spread(pd.to_numeric(column.words).astype(float))
        spelling = Spelling(column, self.job.options.missing)
        if spelling.stray.any():
            stray = column.where(spelling.stray)
            are_limits = column.words[spelling.stray].str.fullmatch(r"<\s*[\d.,]+").all()  # of detection
            if demanded or are_limits or stray.sum() < column.where(~spelling.missing).sum() / 3:
                remedy = f"Correct it or, if it means no value, name it with {option('missing', 'WORD')}."
                self.grid.refuse(column, stray, f"is not a number. {remedy}")
            blank = column.words.str.lower().isin(vocabulary.BLANK) | column.words.isin(self.job.options.missing)
            return column.spread(column.words.mask(blank))
        self._take_unit(column, spelling.units)
        return column.spread(spelling.numbers(self._mark(column, spelling)))

    def _take_unit(self, column: Column, by_word: pd.Series) -> None:
        if stated := list(by_word[by_word != ""].unique()):
            column.unit = column.unit or split_unit(column.name)[1] or stated[0]
            if (other := ~by_word.isin(["", column.unit])).any():
                self.grid.refuse(column, column.where(other), f"is not in {column.unit}. Convert it.")

    def _mark(self, column: Column, spelling: Spelling) -> str:
        """The decimal mark of the words that read either way, such as 1.234."""
        if not spelling.open.any():
            return "."
        if len(spelling.marks) == 1:
            return spelling.marks.pop()
        if self.job.options.decimal:
            return MARKS[self.job.options.decimal]
        used = {mark for mark in ".," if spelling.words[spelling.open].str.contains(mark, regex=False).any()}
        # Whole numbers beside them hint at thousands: 987 and 1.234, or 14 and 1.200.
        whole = spelling.words[spelling.words.str.fullmatch(r"-?\d+")]
        padded = spelling.words[spelling.open].str.endswith("0").any()
        hint = len(whole) > 0 and (padded or len(whole) > spelling.open.sum() or whole.str.len().max() >= 3)
        marks = self._marks_elsewhere or (set() if hint else {"."})
        if used == {"."} and vocabulary.stem(column.name) in vocabulary.LATITUDE + vocabulary.LONGITUDE:
            return "."
        if len(marks) > 1 or not marks or spelling.marks or not (used == marks or hint):
            remedy = f"Say which mark is the decimal one with {option('decimal', 'point|comma')}."
            self.grid.refuse(column, column.where(spelling.open), f"may hold decimals or thousands. {remedy}")
        return next(iter(marks))

    @cached_property
    def _marks_elsewhere(self) -> set[str]:
        marks = set()
        for column in self.grid.columns:
            if column.is_numeric:
                marks |= {"."} if np.any(column.values.head(1000).astype(float) % 1 > 0) else set()
            elif column.values.dtype.kind not in "mM" and not (spelling := Spelling(column)).stray.any():
                marks |= spelling.marks
        return marks
