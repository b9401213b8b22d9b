"""Rows that hold no data, and days whose hours stand side by side."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from airproof.data.reading import vocabulary
from airproof.data.reading.grid import Column, Grid, Job
from airproof.data.reading.numbers import looks_like_number

LONGEST_FOOTER = 20
HOUR_COLUMN = r"(?:h|hr|hour|hora)[ _]?(\d\d?)|(\d\d?)(?::00(?::00)?|h)"


def drop_blank_rows(grid: Grid, job: Job) -> None:
    """Also drops the header where it comes again, as in files that were pasted together."""
    filled = np.zeros(len(grid.rows), dtype=bool)
    for column in grid.columns:
        if not filled.all():
            filled |= column.filled()
    job.drop_from(grid, ~filled, "blank")
    named = [column for column in grid.columns if column.name][:3]
    if named and not any(column.is_numeric or column.values.dtype.kind == "M" for column in named):
        again = np.all([column.where(column.words == column.name) for column in named], axis=0)
        job.drop_from(grid, again, "the header again")


def drop_footer(grid: Grid, job: Job) -> None:
    """Where no time tells data from the rest: totals and lone remarks at the end."""
    tail = [Column("", column.values.tail(LONGEST_FOOTER)).text().tolist() for column in grid.columns[:200]]
    footer = np.zeros(len(grid.rows), dtype=bool)
    for back, cells in enumerate(reversed(list(zip(*tail, strict=True))), start=1):
        if back == len(footer) or not _is_footer(cells, grid):
            break
        footer[-back] = True
    job.drop_from(grid, footer, "footer")


def _is_footer(cells: tuple[str, ...], grid: Grid) -> bool:
    filled = [(cell, column) for cell, column in zip(cells, grid.columns, strict=False) if cell]
    if not filled:
        return False
    label, column = filled[0]
    is_remark = len(filled) == 1 < len(cells) and not looks_like_number(label)
    if not is_remark and vocabulary.fold(label) not in vocabulary.TOTALS:
        return False
    return bool(column.where(column.words == label).sum() == 1)  # else `mean` is, say, the name of a model


def hours_as_rows(grid: Grid, job: Job) -> Grid:
    """Turn the columns H01 to H24, with any flags V01 to V24, into `hour`, `value` and `validity`."""
    hours, flags = _numbered(grid, HOUR_COLUMN), _numbered(grid, r"v(\d\d)")
    if sorted(hours) not in (list(range(24)), list(range(1, 25))):
        return grid
    are_dummies = hours[1].words.str.lower().isin(["0", "1", "true", "false"]).all()
    if are_dummies or any(grid.named(name) in hours.values() for name in job.wanted or ()):
        return grid
    stacks = {"value": hours} | ({"validity": flags} if flags.keys() == hours.keys() else {})
    others = grid.without(column for stack in stacks.values() for column in stack.values()).columns
    again = np.tile(np.arange(len(grid.rows)), 24)
    columns = [replace(column, values=column.values.iloc[again]) for column in others]
    columns.append(Column("hour", pd.Series(np.repeat(list(hours), len(grid.rows)), index=grid.rows[again])))
    columns += [Column(name, pd.concat(stack[hour].text() for hour in hours)) for name, stack in stacks.items()]
    return replace(grid, columns=columns)


def _numbered(grid: Grid, pattern: str) -> dict[int, Column]:
    found = ((re.fullmatch(pattern, column.name.split("//")[0].strip().lower()), column) for column in grid.columns)
    return {int(match[match.lastindex or 0]): column for match, column in found if match}
