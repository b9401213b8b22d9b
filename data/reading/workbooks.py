"""Spreadsheets: xlsx, xls and ods."""

from itertools import zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from airproof.data.reading.grid import Grid, Job, cell_text
from airproof.data.reading.header import SAMPLE_ROWS, find_header, has_numbers
from airproof.data.reading.limits import check_size
from airproof.data.reading.options import option
from airproof.data.reading.vocabulary import matches
from airproof.runtime.errors import InputError, suggest

Rows = list[list[Any]]


def read_grid(path: Path, name: str, job: Job) -> Grid:
    sheets = _sheets(path, name, job.options.sheet)
    title = _data_sheet(sheets, name, job)
    if len(sheets) > 1:
        job.note(f"{name}: the sheet {title!r} was read.")
    rows = sheets[title]
    header = find_header(name, _sample(rows), job)
    numbers = pd.RangeIndex(header.start + 1, len(rows) + 1)
    columns = zip_longest(*rows[header.start :], fillvalue="")
    return header.grid(name, [_series(cells).set_axis(numbers) for cells in columns])


def _sheets(path: Path, name: str, chosen: str | None) -> dict[str, Rows]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            titles = matches(chosen, book.sheet_names) if chosen else book.sheet_names
            if chosen and not titles:
                raise InputError(f"{name} has no sheet {chosen!r}. {suggest(chosen, book.sheet_names)}")
            sheets = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
            for sheet in sheets.values():
                check_size(name, rows=sheet.height, columns=sheet.width)
            return {title: sheet.to_python(skip_empty_area=False) for title, sheet in sheets.items()}
    except CalamineError as error:
        raise InputError(f"{name} is not a workbook that can be read ({error}). Save it again.") from None


def _data_sheet(sheets: dict[str, Rows], name: str, job: Job) -> str:
    """The only sheet that holds numbers or, among several, the only one with the wanted columns."""
    samples = {title: _sample(rows) for title, rows in sheets.items()}
    titles = [title for title, rows in samples.items() if has_numbers(rows)] or list(sheets)[:1]
    if len(titles) > 1 and job.wanted:
        cells = {title: {cell for row in samples[title] for cell in row} for title in titles}
        titles = [t for t in titles if all(matches(wanted, cells[t]) for wanted in job.wanted)] or titles
    if len(titles) > 1:
        listed = ", ".join(map(repr, titles))
        raise InputError(f"{name} has data on several sheets: {listed}. Choose with {option('sheet', 'NAME')}.")
    return titles[0]


def _sample(rows: Rows) -> list[list[str]]:
    return [[cell_text(cell) for cell in row] for row in rows[:SAMPLE_ROWS]]


def _series(cells: tuple[Any, ...]) -> pd.Series:
    if all(type(cell) is float or cell == "" for cell in cells):
        return pd.Series([None if cell == "" else cell for cell in cells], dtype=float)
    texts = {cell: cell_text(cell) for cell in set(cells)}
    return pd.Series([texts[cell] for cell in cells], dtype="str")
