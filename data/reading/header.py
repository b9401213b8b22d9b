"""Where the data starts in a text file or a sheet, and what the rows above it say."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import pandas as pd

from airproof.data.reading import vocabulary
from airproof.data.reading.grid import Column, Grid, Job
from airproof.data.reading.numbers import looks_like_number
from airproof.data.reading.stamps import looks_like_date
from airproof.data.reading.units import known_unit, unit_name
from airproof.data.reading.vocabulary import fold, matches, pollutant, stem
from airproof.runtime.errors import InputError

SAMPLE_ROWS = 300
SITE_LABELS = (*vocabulary.SITE, *vocabulary.LONGITUDE, *vocabulary.LATITUDE)
Row = list[str]
EMPTY, DATE, NUMBER, TEXT = " ", "d", "n", "t"


@dataclass
class Header:
    """`start` counts the rows above the data. The other rows have a cell for each name."""

    start: int
    title: str
    names: Row
    units: Row
    sites: Row
    positions: dict[str, Row] = field(default_factory=dict)

    def samples(self, body: Sequence[Row], width: int) -> Iterator[tuple[str, Row]]:
        columns = zip(*(_padded(row, width) for row in body), strict=True)
        return zip(_padded(self.names, width), map(list, columns), strict=True)

    def grid(self, name: str, cells: list[pd.Series]) -> Grid:
        columns = [self._column(at, values) for at, values in enumerate(cells[: len(self.names)])]
        grid = Grid(name, columns, self.title)
        for values in cells[len(self.names) :]:
            if (filled := Column("", values).filled()).any():
                raise InputError(
                    f"{name}, row {values.index[filled.argmax()]}: there are more cells than the header has "
                    "names. Put quotes around any text or decimal comma that holds the separator."
                )
        return grid

    def _column(self, at: int, values: pd.Series) -> Column:
        position = {
            axis: float(row[at].replace(",", "."))
            for axis, row in self.positions.items()
            if row[at].lstrip("-").replace(",", ".").replace(".", "", 1).isdecimal()
        }
        return Column(self.names[at], values, unit_name(self.units[at]), self.sites[at], position)


def find_header(name: str, sample: Sequence[Row], job: Job) -> Header:
    rows = [[cell.strip() for cell in row] for row in sample]
    start = _start(name, rows)
    if not any(map(any, rows[start:])):
        raise InputError(f"{name} has no rows of data. If it is a download, it came back empty.")
    at = _name_row(rows[:start], len(rows[start]), job)
    if _has_row_names(rows[at], rows[start:]):
        rows[at] = ["", *rows[at]]
    above = [_padded(row, len(rows[at])) for row in rows[:start]]
    header = _describe(above, at, job)
    header.title = "\n".join(" ".join(row) for row in rows[:at] + rows[at + 1 : start])
    job.drop(name, [number + 1 for number in range(at + 1, start) if any(rows[number])], "part of the header")
    return header


def has_numbers(rows: Sequence[Row]) -> bool:
    return any(sum(kind in (NUMBER, DATE) for kind in _kinds(row)) > 1 for row in rows) or (
        sum(NUMBER in _kinds(row) for row in rows) > len(rows) / 2
    )


def _kinds(row: Row) -> str:
    return "".join(map(_kind, row))


@lru_cache(maxsize=65536)
def _kind(cell: str) -> str:
    if cell.lower() in vocabulary.NO_NUMBER:
        return EMPTY
    return NUMBER if looks_like_number(cell) else DATE if looks_like_date(cell) else TEXT


def _start(name: str, rows: list[Row]) -> int:
    """The first row like the typical row of data, below the fullest row that is unlike it."""
    kinds = [_kinds(row) for row in rows]
    counts = Counter(row for row in kinds if NUMBER in row and DATE in row)
    counts = counts or Counter(row for row in kinds if NUMBER in row or DATE in row)
    if not counts:
        return 1 + max(range(len(rows)), key=lambda at: _filled(rows[at]), default=0)
    typical = max(counts, key=lambda row: counts[row] * (row.count(NUMBER) + row.count(DATE)))
    middle = [at for at, row in enumerate(kinds) if row == typical][counts[typical] // 2]
    labels = [at for at in range(middle) if _is_label(kinds[at], typical)]
    labels = labels or [0] * (TEXT in _under(NUMBER, kinds[0], typical))  # most names may be numbers
    fullest = max(labels, key=lambda at: min(_filled(rows[at]), len(typical)), default=None)
    if fullest is None or _filled(rows[fullest]) < _filled(rows[middle]) / 2 - 0.5:
        raise InputError(f"{name} has no header row. Add a first row that names each column.")
    return next(at for at in range(fullest + 1, middle + 1) if _is_data(rows[at], kinds[at], typical))


def _under(kind: str, row: str, typical: str) -> str:
    """The kinds that a row has where the typical row has this kind."""
    return "".join(own for own, usual in zip(row.ljust(len(typical)), typical, strict=False) if usual == kind)


def _is_label(row: str, typical: str) -> bool:
    if DATE in typical:
        return bool(row.strip()) and _under(DATE, row, typical)[0] != DATE
    numbers = _under(NUMBER, row, typical)
    return numbers.count(TEXT) >= max(numbers.count(NUMBER), 1)


def _is_data(cells: Row, row: str, typical: str) -> bool:
    dates, numbers = _under(DATE, row, typical), _under(NUMBER, row, typical)
    if dates[:1] == TEXT:
        return set(numbers) == {NUMBER} and stem(cells[0]) not in SITE_LABELS
    return dates[:1] == DATE or NUMBER in numbers or (not dates and TEXT not in numbers and _filled(cells) > 1)


def _name_row(above: list[Row], width: int, job: Job) -> int:
    """Among the well-filled rows, the one with most names that we know."""
    words = {*vocabulary.DATE, *vocabulary.VARIABLE, *map(stem, job.wanted or ())}

    def merit(at: int) -> tuple[bool, int, int, int]:
        known = sum(stem(cell) in words or bool(pollutant(cell)) for cell in above[at] if cell)
        return not _is_units(above[at]), known, min(len(set(above[at]) - {""}), width), at

    enough = 0.6 * min(max(map(_filled, above)), width)
    return max((at for at, row in enumerate(above) if _filled(row) >= enough), key=merit)


def _has_row_names(names: Row, body: list[Row]) -> bool:
    """R's write.table gives the row numbers no header cell."""
    return all(len(row) == len(names) + 1 and row[0] == str(at) for at, row in enumerate(body, 1) if row)


def _describe(above: list[Row], at: int, job: Job) -> Header:
    others, blank = above[:at] + above[at + 1 :], [""] * len(above[at])
    units = next((row for row in above[at + 1 :] + above[:at][-1:] if _is_units(row)), blank)
    beside = [row for row in above[at + 1 :] + above[:at][-1:] if row is not units]
    # An empty name may stand in the next header row, as under a merged cell.
    names = [next(filter(None, cells), "") for cells in zip(above[at], *beside, strict=True)]
    names = [name if own or stem(name) in vocabulary.DATE else "" for name, own in zip(names, above[at], strict=True)]
    sites = _labelled(others, vocabulary.SITE) or blank
    repeated = [name for name, count in Counter(filter(None, names)).items() if count > 1]
    if not repeated:
        sites = sites if len(set(sites) - {""}) == 1 else blank
    elif sites is blank and (groups := _telling_apart(names, beside)):
        if any(pollutant(name) or matches(name, job.wanted or ()) for name in repeated):
            sites = groups
        else:
            names = [f"{group} {name}" if name in repeated else name for group, name in zip(groups, names, strict=True)]
    axes = {"longitude": vocabulary.LONGITUDE, "latitude": vocabulary.LATITUDE}
    positions = {axis: row for axis, words in axes.items() if (row := _labelled(others, words, sites))}
    units = ["" if fold(unit) in vocabulary.UNIT else unit for unit in units]
    return Header(len(above), "", names, units, sites, positions)


def _labelled(rows: list[Row], words: Sequence[str], within: Row | None = None) -> Row | None:
    """The row whose first cell is one of the words, with each cell carried on to the right."""
    by_label = {stem(row[0]): row for row in rows}
    row = next((by_label[word] for word in words if word in by_label), None)
    if row is None:
        return None
    if within is None:
        return _carried(["", *row[1:]])
    of_site = {site: cell for site, cell in zip(within[1:], row[1:], strict=True) if cell}
    return [of_site.get(site, "") for site in within]


def _telling_apart(names: Row, rows: list[Row]) -> Row | None:
    """A row of group labels under which each name stands once."""
    for groups in map(_carried, rows):
        pairs = [pair for pair in zip(groups, names, strict=True) if pair[1]]
        values = [pair for pair in pairs if fold(pair[1]) not in vocabulary.STATUS + vocabulary.UNIT]
        if len(set(values)) == len(values) and len({group for group, _ in values} - {""}) > 1:
            return groups
    return None


def _is_units(row: Row) -> bool:
    known = sum(bool(known_unit(cell)) for cell in row)
    return known > 0 and (known >= _filled(row) / 3 or fold(row[0]) in vocabulary.UNIT)


def _carried(row: Row) -> Row:
    carried = list(row)
    for at in range(1, len(row)):
        carried[at] = row[at] or carried[at - 1]
    return carried


def _padded(row: Row, width: int) -> Row:
    return (row + [""] * width)[:width]


def _filled(row: Row) -> int:
    return sum(map(bool, row))
