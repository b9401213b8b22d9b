"""What the steps of reading hand to each other."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from airproof.data.reading import vocabulary
from airproof.data.reading.options import ReadOptions
from airproof.data.table import SITE, TIME
from airproof.runtime.errors import InputError

INSTRUMENT = "\0instrument"  # a column of a part, under a name that no header has


def cell_text(value: Any) -> str:
    """A typed cell as text that reads back in one way only."""
    if isinstance(value, float):
        text = str(int(value)) if value.is_integer() and abs(value) < 1e15 else str(value)
        return f"{text}0" if text[-4:-3] == "." and "e" not in text else text  # 1.234 could be 1234
    if isinstance(value, datetime):
        # A spreadsheet's hours drift by a millisecond.
        return str((value + timedelta(seconds=0.5)).replace(microsecond=0) if value.microsecond else value)
    if isinstance(value, timedelta):
        minutes = round(value.total_seconds() / 60)
        return f"{minutes // 60}:{minutes % 60:02}"
    return str(value)


@dataclass(eq=False)
class Column:
    """Cells by row number, with what the header says about them."""

    name: str
    values: pd.Series
    unit: str = ""
    site: str = ""
    position: dict[str, float] = field(default_factory=dict)

    @property
    def is_numeric(self) -> bool:
        return bool(pd.api.types.is_numeric_dtype(self.values))

    @cached_property
    def _distinct(self) -> tuple[np.ndarray, pd.Series]:
        codes, values = pd.factorize(self.values)
        if isinstance(values, pd.CategoricalIndex):
            values = values.astype(values.categories.dtype)
        words = pa.array(values if values.dtype == "str" else map(cell_text, values.tolist()), pa.large_string())
        # The code of a null is -1, which picks the last word.
        words = pa.chunked_array([words, [""] * int(codes.min(initial=0) < 0)], pa.large_string())
        words = pc.replace_substring_regex(words, r'^ +"(.*)" *$|\x00', r"\1")  # Arrow keeps quotes after a space
        words = pd.Series(pc.utf8_trim_whitespace(words), dtype="str")
        if not (plain := words.str.isascii()).all():
            words = words.mask(~plain, words[~plain].str.normalize("NFC"))
        return codes.astype(np.int32), words

    @property
    def words(self) -> pd.Series:
        """The distinct cells as text. Work on these, then `spread` the result over the rows."""
        return self._distinct[1]

    def spread(self, by_word: pd.Series) -> pd.Series:
        return pd.Series(by_word.array.take(self._distinct[0]), index=self.values.index, copy=False)

    def where(self, by_word: pd.Series) -> np.ndarray:
        """Which rows hold a word that is marked true."""
        return np.asarray(by_word.to_numpy(dtype=bool)[self._distinct[0]])

    def text(self) -> pd.Series:
        return self.spread(self.words)

    def filled(self) -> np.ndarray:
        if self.is_numeric or self.values.dtype.kind == "M" or self.values.dtype == object:
            return np.asarray(self.values.notna())
        return self.where(self.words != "")

    def first(self, rows: np.ndarray) -> tuple[Any, str]:
        """The row number and the text of the first marked cell."""
        at = int(np.argmax(rows))
        return self.values.index[at], self.words.iloc[self._distinct[0][at]]


@dataclass
class Grid:
    """One table of one file, not yet understood. `title` is the text above its data."""

    name: str
    columns: list[Column]
    title: str = ""

    @property
    def rows(self) -> pd.Index:
        return self.columns[0].values.index if self.columns else pd.Index([])

    def find(self, words: Iterable[str]) -> Column | None:
        """The column that is called by the earliest of these words."""
        named = {vocabulary.stem(column.name): column for column in reversed(self.columns)}
        return next((named[word] for word in words if word in named), None)

    def named(self, wanted: str) -> Column | None:
        found = vocabulary.matches(wanted, (column.name for column in self.columns))
        return next((column for column in self.columns if column.name in found), None)

    def without(self, columns: Iterable[Column | None]) -> "Grid":
        gone = set(columns)
        return replace(self, columns=[column for column in self.columns if column not in gone])

    def keep(self, rows: np.ndarray) -> None:
        for column in self.columns if not rows.all() else ():
            column.values = column.values[rows]
            column.__dict__.pop("_distinct", None)

    def refuse(self, column: Column, rows: np.ndarray, problem: str) -> NoReturn:
        row, value = column.first(rows)
        raise InputError(f"{self.name}, row {row}: {value[:60]!r} in column {column.name!r} {problem}")


@dataclass(eq=False)
class Part:
    """Understood rows of one file, by row number: `site` and `time` where it has them, then variables."""

    file: str
    frame: pd.DataFrame
    units: dict[str, str] = field(default_factory=dict)
    offset: pd.Timedelta | None = None  # of its clock from UTC, where the file says
    aliases: list[pd.Series] = field(default_factory=list)  # in a list of sites, their other ids and names

    @property
    def keys(self) -> list[str]:
        return [key for key in (SITE, TIME) if key in self.frame]

    @property
    def variables(self) -> list[str]:
        return [name for name in self.frame if name not in (SITE, TIME, INSTRUMENT)]


@dataclass
class Job:
    """What the caller asked for, and the record of what reading changed."""

    options: ReadOptions
    wanted: Sequence[str] | None = None
    numeric: Sequence[str] = ()
    notes: list[str] = field(default_factory=list)
    dropped: list[pd.DataFrame] = field(default_factory=list)
    seen: list[str] = field(default_factory=list)  # the variables on offer, for a message

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def drop(self, file: str, rows: Any, reason: str) -> None:
        if len(rows):
            self.dropped.append(pd.DataFrame({"file": file, "row": np.asarray(rows), "reason": reason}))

    def drop_from(self, grid: Grid, rows: np.ndarray, reason: str) -> None:
        self.drop(grid.name, grid.rows[rows], reason)
        grid.keep(~rows)
