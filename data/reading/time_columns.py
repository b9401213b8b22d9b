"""Which columns hold the time."""

import re
from dataclasses import dataclass, field

from airproof.data.reading import vocabulary
from airproof.data.reading.grid import Column, Grid, Job
from airproof.data.reading.stamps import holds_dates
from airproof.data.reading.vocabulary import fold, stem

START = "begin|start|from|debut|inicio|inizio"
END = r"^(date|datetime|time|hour|period|interval)?(end|ending|to)(date|datetime|time|local|utc)*$|^eind|defin$"


@dataclass
class TimeColumns:
    """A date, perhaps with a clock beside it, or else `parts`: year, month and so on."""

    date: Column | None = None
    clock: Column | None = None
    parts: dict[str, Column] = field(default_factory=dict)

    @property
    def columns(self) -> list[Column]:
        return [column for column in (self.date, *self.parts.values(), self.clock) if column]

    @property
    def named_as_end(self) -> bool:
        return any(re.search(END, fold(column.name)) for column in self.columns)


def find_time(grid: Grid, job: Job) -> TimeColumns | None:
    chosen = job.options.time
    if chosen is False:
        return None
    names = [chosen] if isinstance(chosen, str) else chosen or []
    columns = [column for name in names if (column := grid.named(name))]
    if columns and len(columns) == len(names):
        return _as_chosen(grid, columns)
    if written := [column for column in grid.columns if holds_dates(column)]:
        best = min(written, key=_rank)
        if _rank(best)[0] < 5 or not _in_parts(grid):
            return _with_clock(grid, best)
    if found := _in_parts(grid):
        return found
    counted = [column for column in grid.columns if _holds_counts(column)]
    return _with_clock(grid, min(counted, key=_rank)) if counted else None


def end_columns(grid: Grid) -> list[Column]:
    return [column for column in grid.columns if re.search(END, fold(column.name)) and holds_dates(column)]


def _as_chosen(grid: Grid, columns: list[Column]) -> TimeColumns:
    if len(columns) == 1:
        return _with_clock(grid, columns[0])
    if found := _in_parts(Grid(grid.name, columns)):
        return found
    if len(columns) == 2:
        date, clock = sorted(columns, key=lambda column: not holds_dates(column))
        return TimeColumns(date, clock)
    parts = dict(zip(vocabulary.DATE_PARTS, columns, strict=False))
    return TimeColumns(clock=parts.pop("hour", None), parts=parts)


def _rank(column: Column) -> tuple[int, bool, int]:
    """The start of a period before its end, local time before UTC, and the finer of two."""
    name = fold(column.name)
    tests = (
        re.search(START, name),
        "local" in name,
        stem(column.name) in vocabulary.DATE,
        re.search(END, name),
        re.search("date|time", name),
        True,
    )
    return [bool(test) for test in tests].index(True), "local" not in name, -column.values.nunique()


def _holds_counts(column: Column) -> bool:
    """Whether a column that is named as a time holds numbers large enough to be one."""
    name = stem(column.name)
    if name not in vocabulary.DATE and not re.fullmatch("(unix|epoch|mess|obs)?(time|date|datum).*", name):
        return False
    first = Column("", column.values.dropna().head(20)).words
    return bool(first.str.fullmatch(r"([4-9]\d{3}|\d{5}|\d{8,14})([.,]\d*)?").mean() > 0.5)


def _in_parts(grid: Grid) -> TimeColumns | None:
    parts = {part: column for part, words in vocabulary.DATE_PARTS.items() if (column := grid.find(words))}
    if not {"year", "month"} <= parts.keys():
        return None
    if "day" not in parts:  # beside an hour or a weekday, year and month are a model's inputs, not the time
        return None if len(parts) > 2 else TimeColumns(parts=parts)
    clock = parts.pop("hour", None)
    return TimeColumns(clock=clock, parts={k: v for k, v in parts.items() if clock or k != "minute"})


def _with_clock(grid: Grid, date: Column) -> TimeColumns:
    others = grid.without([date])
    twin = stem(date.name).replace("date", "time")
    clock = others.find([twin, *vocabulary.CLOCK])
    if clock is None:
        following = grid.columns[grid.columns.index(date) + 1 :][:1]
        clock = next(
            (c for c in following if not c.is_numeric and c.words.head(1).str.match(r"\d\d?:\d\d").all()),
            None,
        )
    if clock is None or holds_dates(clock):
        return TimeColumns(date)
    minute = others.find(["minute"])
    return TimeColumns(date, clock, {"minute": minute} if minute else {})
