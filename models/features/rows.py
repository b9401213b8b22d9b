"""Steps that settle which rows there are and what counts as measured. They are the same in every fold."""

from collections.abc import Iterable
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from airproof.data.aggregate import COVERAGE, daily_means
from airproof.data.table import DEGREES, KILOMETRES, SITE, TIME
from airproof.models.features.sheet import Sheet
from airproof.models.features.step import DIRECTIONS, BaseStep, Columns, Names, Share, phrase
from airproof.models.features.timeline import Timeline
from airproof.runtime.errors import InputError, NotRunError, suggest

MAX_ROWS = 20_000_000


class Validity(BaseStep):
    """Removes values whose flag is not `valid`, or outside `low` to `high`: they are not measurements.

    `{column}` in `flag` stands for each column's name. The default codes are the EEA's.
    """

    kind: Literal["validity"] = "validity"
    columns: Columns
    flag: str | None = None
    valid: tuple[float | str, ...] = (1, 2, 3)
    low: float = -np.inf
    high: float = np.inf
    needs: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="after")
    def _has_a_rule(self) -> Self:
        if (self.flag is None and not self._limits()) or self.low > self.high:
            raise ValueError("give a flag column, or limits with low under high")
        return self

    def _limits(self) -> list[str]:
        limits = (("under", self.low), ("over", self.high))
        return [f"{side} {limit:g}" for side, limit in limits if np.isfinite(limit)]

    def describe(self) -> str:
        rules = (["not flagged as valid"] if self.flag else []) + self._limits()
        return f"removal of values of {phrase(self.columns)} that are {' or '.join(rules)}"

    def apply(self, sheet: Sheet) -> None:
        names = sheet.present(self.columns, self.describe())
        flags = {name: self.flag.replace("{column}", name) for name in names} if self.flag else {}
        known = sheet.present(flags.values(), self.describe(), text=True) if flags else []
        for name in names:
            values = sheet.numbers(name)
            kept = (values >= self.low) & (values <= self.high)
            if flags.get(name) in known:
                kept &= sheet.column(flags[name]).isin(self.valid).to_numpy()
            if not kept.any() and not np.isnan(values).all():
                raise InputError(f"The {self.describe()} leaves no value of {name!r}. Check its settings.")
            sheet.change(name, np.where(kept, values, np.nan), self.describe())


class Daily(BaseStep):
    """Earlier steps work on the hours, later ones on the days. Daily data passes unchanged."""

    kind: Literal["daily"] = "daily"
    coverage: Share = COVERAGE
    directions: Names = DIRECTIONS
    sums: Names = ()

    def describe(self) -> str:
        return f"daily means, where at least {self.coverage:.0%} of the hours have a value"

    def aggregate(self, frame: pd.DataFrame) -> pd.DataFrame:
        numeric = set(frame.select_dtypes("number"))
        directions, sums = (numeric.intersection(names) for names in (self.directions, self.sums))
        return daily_means(frame, directions=directions, sums=sums, coverage=self.coverage)


class CompleteCalendar(BaseStep):
    """Adds a row for each absent time, so that fillers can fill it.

    The calendar runs over the whole network's period, or with `span = "site"` over each site's own.
    """

    kind: Literal["complete_calendar"] = "complete_calendar"
    span: Literal["network", "site"] = "network"

    def describe(self) -> str:
        return f"a row for every time in {'the whole' if self.span == 'network' else 'each site’s'} period"

    def complete(self, timeline: Timeline, target: str) -> pd.DataFrame:
        frame, keys = timeline.frame, keys_of(timeline.frame)
        if (count := (timeline.elapsed.max() + 1) * len(timeline.sites)) > MAX_ROWS:
            raise NotRunError(f"The full calendar has {count:,.0f} rows, and the limit is {MAX_ROWS:,}.")
        calendars = [self._calendar(timeline, frame.iloc[rows]) for rows in timeline.sites]
        full = frame.merge(pd.concat(calendars), on=keys, how="outer", sort=True)
        return full.assign(**_site_facts(timeline, full, target))

    def _calendar(self, timeline: Timeline, site: pd.DataFrame) -> pd.DataFrame:
        times = timeline.times if self.span == "network" else site[TIME]
        calendar = pd.DataFrame({TIME: pd.date_range(times.min(), times.max(), freq=timeline.unit)})
        return calendar.assign(**{SITE: site[SITE].iloc[0]}) if SITE in site else calendar


def _site_facts(timeline: Timeline, full: pd.DataFrame, target: str) -> dict[str, Any]:
    """Coordinates, and columns that each site's rows all agree on, hold for the added rows too."""
    frame = timeline.frame
    if SITE not in frame:
        return {}
    others = frame.drop(columns=[SITE, TIME, target], errors="ignore").groupby(frame[SITE], observed=True)
    counts, sizes = others.count(), others.size()
    whole = (counts.eq(sizes, axis=0) | counts.eq(0)).all()
    fixed = (others.nunique() <= 1).all() & whole & (sizes.max() > 1)
    first = others.first()
    names = [name for name in first if fixed[name] or name in DEGREES + KILOMETRES]
    return {name: full[name].fillna(full[SITE].map(first[name])) for name in names}


def keys_of(frame: pd.DataFrame) -> list[str]:
    return [key for key in (SITE, TIME) if key in frame]


def in_order(frame: pd.DataFrame) -> pd.DataFrame:
    """Sorted by site and time, with the index that it had."""
    keys = keys_of(frame)
    if frame.empty:
        raise InputError("The data has no rows.")
    if TIME in frame and not pd.api.types.is_datetime64_any_dtype(frame[TIME]):
        raise InputError("The time column does not hold times. Convert it with pandas.to_datetime.")
    if frame[keys].isna().any(axis=None):
        raise InputError(f"Some rows have no {' or no '.join(keys)}. Complete them, or leave them out.")
    if TIME in frame and (repeats := frame.duplicated(keys)).any():
        remedy = "Keep one row for each" if SITE in frame else "Name the site column, or keep one row for each"
        raise InputError(f"{repeats.sum():,} rows repeat the {phrase(keys)} of another. {remedy}.")
    return frame.sort_values(keys, kind="stable") if keys else frame


def check_columns(frame: pd.DataFrame, names: Iterable[str | None]) -> None:
    for name in names:
        if name is not None and name not in frame:
            raise InputError(f"The data has no column {name!r}. {suggest(name, frame.columns)}")


def standard(frame: pd.DataFrame, time: str | None, site: str | None, only: Iterable[str]) -> pd.DataFrame:
    """Columns of a user's frame in order, with our names for site and time. The index holds positions."""
    check_columns(frame, (time, site))
    names = {theirs: ours for theirs, ours in ((site, SITE), (time, TIME)) if theirs}
    others = [name for name in only if name not in names and name not in names.values()]
    return in_order(frame[[*names, *others]].rename(columns=names).reset_index(drop=True))
