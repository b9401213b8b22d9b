"""Which columns say where a row is."""

from pathlib import PurePath

import pandas as pd

from airproof.data.reading import vocabulary
from airproof.data.reading.grid import Column, Grid, Job
from airproof.data.reading.numbers import NumberReader
from airproof.data.table import DEGREES, KILOMETRES
from airproof.runtime.errors import InputError

# The EEA names a sampling point after its station: DE/SPO.DE_DEBE065_PM2_dataGroup2.
SAMPLING_POINT = r"^(?:[A-Z]{2}/)?SPO?[-._](?:[A-Z]{2}_)?([A-Z]{2}[A-Z0-9]{5}|\d{8})_.*"


def find_site(grid: Grid, job: Job) -> list[Column]:
    """One column, several that make an id together, or none."""
    chosen = job.options.site
    if chosen is False or job.options.site_per_file or job.options.wide:
        return []
    if chosen and (column := grid.named(chosen)):
        return [column]
    for words in vocabulary.SITE_IN_PARTS:
        if len(parts := [part for word in words if (part := grid.find([word]))]) == len(words):
            return parts
    column = grid.find(vocabulary.SITE)
    return [column] if column and column.filled().any() else []


def names_sites(column: Column) -> bool:
    name = vocabulary.stem(column.name)
    return name in vocabulary.SITE or name.endswith(("name", "code", "id"))


def read_sites(grid: Grid, columns: list[Column], job: Job) -> pd.Series | None:
    if job.options.site_per_file:
        return pd.Series(PurePath(grid.name).stem, index=grid.rows, dtype="str")
    if not columns:
        return None
    first, *others = columns
    if vocabulary.fold(first.name) == "samplingpoint" and not job.options.site:
        return first.spread(first.words.str.replace(SAMPLING_POINT, r"\1", regex=True))
    sites = first.text()
    for column in others:
        sites = sites + "-" + column.text()
    return sites


def read_positions(grid: Grid, numbers: NumberReader) -> dict[Column, pd.Series]:
    """The pairs of coordinates that the grid has, under the table's names."""
    positions: dict[Column, pd.Series] = {}
    for names, words, limits in (
        (DEGREES, (vocabulary.LONGITUDE, vocabulary.LATITUDE), (360, 90)),
        (KILOMETRES, (["xkm"], ["ykm"]), (1e5, 1e5)),
    ):
        pair = [column for axis in words if (column := grid.find(axis))]
        try:
            values = [numbers.read(column, demanded=True) for column in pair] if len(pair) == 2 else []
        except InputError:
            continue  # as ordinary variables they raise it again, if anyone wants them
        values = [axis.mask(axis.isin([-999, -9999])) for axis in values]
        if values and not any((axis.abs() > limit).any() for axis, limit in zip(values, limits, strict=True)):
            positions |= {c: axis.rename(name) for c, axis, name in zip(pair, values, names, strict=True)}
    return positions
