"""Published numbers and findings, set beside our results."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import AfterValidator, ConfigDict, Field, model_validator

from airproof.data.reading.units import CONCENTRATIONS, split_unit, unit_name
from airproof.runtime.errors import InputError, NotRunError, suggest
from airproof.runtime.settings import Settings

COLUMNS = ["study", "id", "published", "ours", "verdict", "note", "what", "where"]
VERDICTS = ("reproduced", "differs", "other data", "holds", "fails", "not run")
Tables = Mapping[str, pd.DataFrame]


def printed_value(text: str) -> float:
    return float(text.replace(",", "").replace("−", "-").removesuffix("%"))


def is_printed(text: str) -> bool:
    return bool(re.fullmatch(r"[-−+]?(?=\.?\d)([1-9]\d{0,2}(,\d{3})+|\d*)(\.\d*)?([eE]-?\d+)?%?", text))


def _is_a_number(text: str) -> str:
    if not is_printed(text):
        raise ValueError('write the number as printed, in quotes and with a decimal point, such as "0.75"')
    return text


Printed = Annotated[str, AfterValidator(_is_a_number)]


class Lookup(Settings):
    """One number in a table of results. Every further key selects rows by that column; `*` is a wildcard."""

    model_config = ConfigDict(extra="allow")

    table: str = "scores"
    column: str = "value"
    take: Literal["mean", "min", "max", "sum", "count"] | int | None = None  # where several rows match
    best: str | None = None  # take the row where this column is least, or with a leading minus greatest
    times: float = 1

    def find(self, tables: Tables, defaults: Mapping[str, str]) -> float:
        if self.table not in tables:
            raise NotRunError(f"No analysis gave the table {self.table!r}.")
        table = tables[self.table]
        wanted = {key: value for key, value in defaults.items() if key in table} | (self.model_extra or {})
        for key in (*wanted, self.column, *([self.best.lstrip("-")] if self.best else [])):
            if key not in table:
                raise InputError(f"The table {self.table!r} has no column {key!r}. {suggest(key, table.columns)}")
        for key, value in wanted.items():
            table = table[_matches(table[key], value)]
            if table.empty:
                shown = " or ".join(map(str, value)) if isinstance(value, list) else str(value)
                what = shown.replace("=", " ").replace("*", "") if key == "subset" else f"the {key} {shown}"
                what = f"the {key} {' or '.join(map(str, value))}" if isinstance(value, list) else what
                raise NotRunError(f"This run has no result for {what}.")
        return self.times * self._one_of(table)

    def _one_of(self, rows: pd.DataFrame) -> float:
        if self.best:
            rows = rows.sort_values(self.best.lstrip("-"), ascending=self.best[0] != "-", kind="stable").head(1)
        values = rows[self.column]
        if isinstance(self.take, str):
            value = values.agg(self.take)
        elif self.take is None and len(values) > 1:
            varying = ", ".join(name for name in rows.select_dtypes(exclude="number") if rows[name].nunique() > 1)
            raise InputError(f"It matches {len(rows)} rows of {self.table!r}. Add `take`, or select by {varying}.")
        elif (self.take or 0) >= len(values):
            raise NotRunError(f"This run has {len(values)} such results, and number {(self.take or 0) + 1} is needed.")
        else:
            value = values.iloc[self.take or 0]
        if pd.isna(value):
            raise NotRunError("The result is undefined on this data.")
        return float(value)


def _matches(column: pd.Series, wanted: Any) -> pd.Series:
    if isinstance(wanted, list):
        return column.isin(wanted)
    if isinstance(wanted, str):
        texts = column.dropna().unique()
        return column.isin([text for text in texts if text == wanted or fnmatchcase(str(text), wanted)])
    return pd.Series(np.isclose(column.astype(float), wanted), index=column.index)


class Claim(Settings):
    """A number (`published` and `ours`), a finding (`decreasing`), or what we cannot compute (`why_not`)."""

    id: str
    what: str = ""
    where: str = ""
    published: Printed | None = None
    ours: Lookup | None = None
    tolerance: float | None = Field(None, ge=0)
    decreasing: Sequence[Lookup | float] = ()  # the finding holds if each is greater than the next
    why_not: str | None = None

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        is_number = self.published is not None and self.ours is not None
        if is_number + (len(self.decreasing) > 1) + bool(self.why_not) != 1:
            raise ValueError("give `published` with `ours`, or `decreasing` with two or more values, or `why_not`")
        return self


@dataclass(frozen=True)
class Circumstances:
    study: str
    data: str
    own_data: bool  # declared to be the paper's own
    full: bool
    defaults: Mapping[str, str]  # selections that a lookup need not repeat
    protocol: str = "published"  # the protocol under which numbers can be reproduced
    units: Mapping[str, str] = field(default_factory=dict)  # of the data's columns


def judge(claims: Sequence[Claim], tables: Tables, circumstances: Circumstances) -> pd.DataFrame:
    """As claims.csv."""
    rows = []
    for claim in claims:
        try:
            ours, verdict, note = _verdict(claim, tables, circumstances)
        except NotRunError as reason:
            ours, verdict, note = np.nan, "not run", str(reason)
        except InputError as error:
            raise InputError(f"The claim {claim.id!r} cannot be looked up. {error}") from None
        published, what = claim.published or "", claim.what
        if unit := _other_unit(claim, circumstances):
            what += f", ours in {unit}"
        rows.append((circumstances.study, claim.id, published, ours, verdict, note, what, claim.where))
    return pd.DataFrame(rows, columns=COLUMNS)


def _other_unit(claim: Claim, at: Circumstances) -> str | None:
    """The data's unit, where `what` ends in another, as "RMSE (µg/m³)" does."""
    if claim.ours is None:
        return None
    selected = {**at.defaults, **(claim.ours.model_extra or {})}
    ours = unit_name(at.units.get(str(selected.get("variable", selected.get("target"))), ""))
    published = split_unit(claim.what)[1]
    return ours if ours != published and {ours, published} <= CONCENTRATIONS else None


def _verdict(claim: Claim, tables: Tables, at: Circumstances) -> tuple[float, str, str]:
    if claim.why_not:
        raise NotRunError(claim.why_not)
    if claim.ours is None or claim.published is None:
        values = [one.find(tables, at.defaults) if isinstance(one, Lookup) else one for one in claim.decreasing]
        holds = all(greater > less for greater, less in pairwise(values))
        steps = "".join(f" {'>' if a > b else '≤'} {b:.4g}" for a, b in pairwise(values))
        return np.nan, "holds" if holds else "fails", f"on {at.data}: {values[0]:.4g}{steps}"
    ours = claim.ours.find(tables, at.defaults)
    if not at.own_data:
        return ours, "other data", f"ours is from {at.data}"
    if unit := _other_unit(claim, at):
        return ours, "not run", f"The data is in {unit}. Convert it to the published unit."
    if not at.full:
        return ours, "not run", "Only the full profile can reproduce a number."
    if {**at.defaults, **(claim.ours.model_extra or {})}.get("protocol", at.protocol) != at.protocol:
        return ours, "not run", f"Only the {at.protocol} protocol can reproduce a number."
    if claim.tolerance is None:
        return ours, "not run", "The study file declares no tolerance for it."
    distance = abs(ours - printed_value(claim.published))
    verdict = "reproduced" if distance <= claim.tolerance + 1e-12 else "differs"
    return ours, verdict, f"off by {distance:.3g}; the tolerance is {claim.tolerance:g}"
