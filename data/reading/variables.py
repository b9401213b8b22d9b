"""The variables of a grid: one in each column, one row each (long form), or one column for each site."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from airproof.data.reading import vocabulary
from airproof.data.reading.codes import without_codes
from airproof.data.reading.flags import Measure, invalid_rows, measures_of
from airproof.data.reading.grid import Column, Grid, Job, Part
from airproof.data.reading.names import free_name, names_for
from airproof.data.reading.numbers import NumberReader
from airproof.data.reading.options import option
from airproof.data.reading.units import split_unit, unit_name
from airproof.data.table import SITE, TIME
from airproof.runtime.errors import InputError


@dataclass
class VariableReader:
    """`base` holds the site, time and coordinates of each row of the grid."""

    grid: Grid
    base: Part
    numbers: NumberReader
    job: Job
    clashes: Container[str] = ()  # names of keys that another column bears

    def parts(self) -> list[Part]:
        if long := self._long_form():
            return list(self._by_row(*long))
        measures = measures_of(self.grid, self.job)
        if wide := self.job.options.wide:
            for measure in measures:
                measure.column.site, measure.column.name = split_unit(measure.column.name)[0], wide
        sites: dict[str, list[Measure]] = {}
        for measure in measures:
            sites.setdefault(measure.column.site, []).append(measure)
        if SITE in self.base.frame or (len(sites) == 1 and self.job.options.site is False) or not any(sites):
            return [self._part(self.base, measures)]
        shared = sites.pop("", [])
        return [self._part(self._at_site(own[0].column), shared + own) for own in sites.values()]

    def _long_form(self) -> tuple[Column, Column] | None:
        if self.job.options.long:
            variable, value = map(self.grid.named, self.job.options.long)
        else:
            variable, value = self.grid.find(vocabulary.VARIABLE), self.grid.find(vocabulary.VALUE)
            asked = {self.grid.named(name) for name in self.job.wanted or ()}
            if value in asked or variable in asked:
                return None
        return (variable, value) if variable and value and TIME in self.base.frame else None

    def _by_row(self, variable: Column, value: Column) -> Iterator[Part]:
        measures = measures_of(self.grid.without([variable]), self.job, value)
        measure = next(measure for measure in measures if measure.column is value)
        codes = vocabulary.POLLUTANT_CODES.get(vocabulary.fold(variable.name), {})
        self.job.drop(self.grid.name, self.grid.rows[~variable.filled()], "no variable named")
        spelled: dict[str, str] = {}
        named = variable.words.map(lambda word: codes.get(word.lstrip("0").rsplit("/")[-1], word))
        named = named.map(lambda name: spelled.setdefault(vocabulary.loose(name), name))
        names = names_for([name for name in spelled.values() if name], self.job)
        for name in filter(None, spelled.values()):
            if names.get(name):
                rows = variable.where(named == name)
                own = Measure(*(c and replace(c, values=c.values[rows]) for c in vars(measure).values()))
                own.column.name, own.column.unit = name, value.unit or split_unit(value.name)[1]
                base = replace(self.base, frame=self.base.frame[rows])
                yield self._filled(base, [(own, label) for label in names[name]])
        yield from self._beside_long([other for other in measures if other is not measure])

    def _beside_long(self, measures: list[Measure]) -> Iterator[Part]:
        """The other columns of a long file mostly describe its values, so they come only on request."""
        if self.job.wanted is None:
            if left_out := ", ".join(repr(measure.column.name) for measure in measures):
                self.job.note(f"These columns of the long form were not read, since nothing names them: {left_out}.")
        elif len((part := self._part(self.base, measures)).variables) > len(self.base.variables):
            yield part

    def _at_site(self, column: Column) -> Part:
        frame = self.base.frame.assign(**{SITE: column.site}, **(column.position if len(column.position) == 2 else {}))
        return replace(self.base, frame=frame)

    def _part(self, base: Part, measures: list[Measure]) -> Part:
        names = names_for([measure.column.name for measure in measures], self.job, self.grid.name)
        return self._filled(base, ((m, label) for m in measures for label in names.get(m.column.name, ())))

    def _filled(self, base: Part, measures: Iterable[tuple[Measure, str]]) -> Part:
        columns = {name: values.array for name, values in base.frame.items()}
        units: dict[str, str] = {}
        for measure, label in measures:
            if self.job.wanted and label in base.frame and label not in self.clashes:  # already there
                continue
            if self.job.wanted and label in (SITE, TIME):
                raise InputError(f"The name {label!r} is kept for the {label} of each row. Rename that column.")
            name = label if self.job.wanted else free_name(label, columns, self.job)
            values, unit = self._values(measure, name, demanded=label in self.job.numeric)
            columns[name] = values.array
            units |= {name: unit} if unit else {}
        return replace(base, frame=pd.DataFrame(columns, index=base.frame.index, copy=False), units=units)

    def _values(self, measure: Measure, name: str, *, demanded: bool) -> tuple[pd.Series, str]:
        column = measure.column
        is_pollutant = vocabulary.pollutant(column.name) not in (None, "NO", "CO")  # those may be words
        values = self.numbers.read(column, demanded=demanded or is_pollutant).rename(name)
        if not pd.api.types.is_numeric_dtype(values):
            return values, ""
        if measure.flag:
            invalid = invalid_rows(measure.flag, values.notna().to_numpy(), self.grid, self.job)
            values = self._masked(values, invalid, f"{name} is flagged invalid")
        values = without_codes(values, self.grid.name, self.job, demanded=demanded)
        unit = column.unit or split_unit(column.name)[1]
        units = measure.units()
        return (values, unit) if units is None else self._in_one_unit(values, units, unit)

    def _in_one_unit(self, values: pd.Series, units: pd.Series, fallback: str) -> tuple[pd.Series, str]:
        stated = units[values.notna().to_numpy() & (units != "").to_numpy()].drop_duplicates()
        if len(stated) < 2:
            return values, next(iter(stated), fallback)
        unit = choose_unit(str(values.name), {u: f"{self.grid.name}, row {row}" for row, u in stated.items()}, self.job)
        other = (values.notna() & (units != unit).to_numpy()).to_numpy()
        return self._masked(values, other, f"{values.name} is not in {unit}"), unit

    def _masked(self, values: pd.Series, rows: np.ndarray, reason: str) -> pd.Series:
        self.job.drop(self.grid.name, values.index[rows], reason)
        return values.mask(rows) if rows.any() else values


def choose_unit(name: str, places: dict[str, str], job: Job) -> str:
    """The one to keep among a variable's units, each given with the place where it is used."""
    if chosen := next((unit for unit in map(unit_name, job.options.unit) if unit in places), None):
        return chosen
    listed = " and ".join(f"{unit} ({place})" for unit, place in places.items())
    raise InputError(f"{name!r} has mixed units: {listed}. Convert them, or keep one with {option('unit', 'UNIT')}.")
