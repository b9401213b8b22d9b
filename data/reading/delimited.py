"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from airproof.data.reading import vocabulary
from airproof.data.reading.grid import Grid, Job
from airproof.data.reading.header import SAMPLE_ROWS, find_header
from airproof.data.reading.limits import LIMITS, check_size
from airproof.data.reading.numbers import surely_has_point
from airproof.data.reading.options import option
from airproof.runtime.errors import InputError

ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1250", "cp1252", "cp1253", "cp1254", "cp1257")
TEXT = pa.dictionary(pa.int32(), pa.string())
NULLS = [form for word in vocabulary.NO_NUMBER for form in (word, word.upper(), word.capitalize())] + ["NaN"]


def read_grid(path: Path, name: str, job: Job) -> Grid:
    encoding = job.options.encoding or _encoding(path)
    try:
        return _read(path, name, job, encoding)
    except (UnicodeError, LookupError, csv.Error, pa.ArrowInvalid) as error:
        raise InputError(
            f"{name} is not a table in {encoding} text ({error}). Save it as UTF-8 CSV, or give its "
            f"encoding with {option('encoding', 'NAME')}."
        ) from None


def _encoding(path: Path) -> str:
    import chardet

    with path.open("rb") as file:  # only its words: digits drown the evidence
        words = b" ".join(dict.fromkeys(re.findall(rb"[A-Za-z\x80-\xff]+", file.read(1 << 21))))
    found = chardet.detect(words, include_encodings=ENCODINGS)["encoding"]
    return "utf-8" if found in (None, "ascii") else str(found)


def _delimiter(lines: list[str]) -> str:
    from clevercsv import Detector

    sample = "".join([line for line in lines if line.strip()][-40:])[-20_000:]
    dialect = Detector().detect(sample, delimiters=[",", ";", "\t", "|"]) if sample else None
    return (dialect and dialect.delimiter) or ","


def _read(path: Path, name: str, job: Job, encoding: str) -> Grid:
    with path.open(encoding=encoding) as file:
        lines = [
            line.lstrip("\ufeff").replace("\0", "")
            for line in islice(iter(lambda: file.readline(1 << 22), ""), SAMPLE_ROWS)
        ]
    delimiter = _delimiter(lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    ends, rows = zip((0, []), *((reader.line_num, row) for row in reader), strict=True)
    check_size(name, columns=max(map(len, rows)))
    header = find_header(name, rows[1:], job)
    body = [row for row in rows[1 + header.start :] if row]
    width = max(Counter(map(len, body)).most_common(1)[0][0], 1)
    _check_length(path, name, width)
    types = [_type(cells, label, job) for label, cells in header.samples(body, width)]
    source = _Source(path, encoding, delimiter, skip=ends[header.start])
    try:
        cells = source.cells(types)
    except pa.ArrowInvalid:  # a word among the numbers, further down
        cells = source.cells([TEXT] * width)
    grid = header.grid(name, cells)
    _check_quotes(grid, delimiter)
    return grid


def _check_length(path: Path, name: str, width: int) -> None:
    if path.stat().st_size > min(LIMITS["rows"], LIMITS["cells"]):
        lines = 0
        with path.open("rb") as file:
            while block := file.read(1 << 24):
                lines += block.count(b"\n")
                check_size(name, rows=lines - SAMPLE_ROWS, columns=width)


def _type(cells: list[str], label: str, job: Job) -> pa.DataType:
    """Arrow parses plain decimals itself. All else stays text, so that nothing is lost before we look."""
    is_site = vocabulary.stem(label) in vocabulary.SITE or vocabulary.matches(str(job.options.site), [label])
    return pa.float64() if surely_has_point(cells) and not is_site else TEXT


def _check_quotes(grid: Grid, delimiter: str) -> None:
    for column in grid.columns:
        if not column.is_numeric and (broken := column.words.str.contains("\n", regex=False)).any():
            last_lines = column.words.str.strip().str.replace(r"(?s).*\n", "", regex=True)
            swallowed = broken & (last_lines.str.count(re.escape(delimiter)) >= len(grid.columns) - 1)
            if swallowed.any():
                grid.refuse(column, column.where(swallowed), "runs on into later rows. Close its quote.")


class _Source:
    """The rows below the header, by line number."""

    def __init__(self, path: Path, encoding: str, delimiter: str, skip: int) -> None:
        self.path, self.delimiter, self.skip = path, delimiter, skip
        self.encoding = "utf8" if encoding.lower() == "utf-8-sig" else encoding

    def cells(self, types: list[pa.DataType]) -> list[pd.Series]:
        ragged: dict[int, list[str]] = {}

        def set_aside(row: Any) -> str:
            ragged[row.number] = next(csv.reader(io.StringIO(row.text), delimiter=self.delimiter), [])
            return "skip"

        with pa.OSFile(str(self.path)) as file:  # as a stream, or Arrow would unpack it by its extension
            table = self._parse(file, types, set_aside, skip_rows=self.skip, encoding=self.encoding)
        numbers = pd.RangeIndex(self.skip + 1, self.skip + 1 + len(table) + len(ragged))
        if ragged:
            table = self._with_ragged(table, types, ragged, numbers)
        frame = table.to_pandas(split_blocks=True, self_destruct=True).set_axis(numbers)
        return [values for _, values in frame.items()]

    def _with_ragged(
        self, table: pa.Table, types: list[pa.DataType], ragged: dict[int, list[str]], numbers: pd.Index
    ) -> pa.Table:
        """Put back the rows of another length. Short ones are padded; long ones widen the table."""
        extra = max(0, max(map(len, ragged.values())) - len(types))
        check_size(f"Row {max(ragged, key=lambda row: len(ragged[row]))}", columns=len(types) + extra)
        types = types + [TEXT] * extra
        text = io.StringIO()
        padded = (row + [""] * (len(types) - len(row)) for row in ragged.values())
        csv.writer(text, delimiter=self.delimiter).writerows(padded)
        others = self._parse(io.BytesIO(text.getvalue().encode()), types)
        order = np.argsort(numbers.isin(ragged), kind="stable").argsort()
        return pa.concat_tables([table, others], promote_options="default").take(order)

    def _parse(self, file: Any, types: list[pa.DataType], on_ragged: Any = None, **reading: Any) -> pa.Table:
        names = [str(position) for position in range(len(types))]
        return pyarrow.csv.read_csv(
            file,
            # Only without threads does Arrow know the number of a row.
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24, **reading),
            pyarrow.csv.ParseOptions(
                delimiter=self.delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_ragged,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict(zip(names, types, strict=True)), null_values=NULLS),
        )
