"""A list of steps laid out over a table, ready to run under any limits."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from airproof.data.table import SITE, TIME, time_step
from airproof.models.features.fold import Rows
from airproof.models.features.memo import Memo
from airproof.models.features.rows import CompleteCalendar, Daily, Validity, in_order, keys_of
from airproof.models.features.sheet import Sheet
from airproof.models.features.step import BaseStep
from airproof.models.features.timeline import DAY, Mask, Numbers, Timeline
from airproof.runtime.errors import InputError, NotRunError


@dataclass(frozen=True)
class Limits:
    """What one run of the steps may see. The masks are over the modelling rows."""

    training: Mask
    donors: Mask
    hide_targets: bool = False  # those outside the training rows
    past_targets: bool = False
    past_predictors: bool = False


class Plan:
    """`early` steps run on the hours, where a `daily` step follows; `late` ones on the modelling rows."""

    def __init__(
        self,
        frame: pd.DataFrame,
        target: str,
        predictors: Mapping[str, Sequence[str]],
        steps: Sequence[BaseStep],
        seed: int,
    ) -> None:
        self.target, self.predictors, self.seed, self.remember = target, predictors, seed, Memo(256)
        self.failures: dict[BaseStep, str] = {}
        self.hours = _timeline(in_order(frame).reset_index(drop=True))
        self.validated = self.blank(self.hours)
        self._run([step for step in steps if isinstance(step, Validity)], self.validated)
        self.hours = self.rows = _timeline(self.validated.frame())
        self.early: list[BaseStep] = []
        self.late: list[BaseStep] = []
        self.daily: Daily | None = None
        for step in steps:
            try:
                step.check(self.validated)
                self._place(step)
            except NotRunError as reason:
                self.failures[step] = str(reason)
        if self.daily:
            days = self.hours.frame[keys_of(frame)].assign(**{TIME: self.hours.frame[TIME].dt.floor("D")})
            self.day_of_hour: Rows = _index(self.rows.frame).get_indexer(_index(days))

    def _place(self, step: BaseStep) -> None:
        if isinstance(step, Daily) and self.rows.step < DAY:
            self.daily, self.early, self.late = step, self.late, []
            self.rows = Timeline(step.aggregate(self.rows.frame), DAY)
        elif isinstance(step, CompleteCalendar):
            self.rows = Timeline(step.complete(self.rows, self.target), self.rows.step)
            self.hours = self.hours if self.daily else self.rows
        elif not isinstance(step, Daily | Validity):
            self.late.append(step)

    def blank(self, timeline: Timeline, limits: Limits | None = None, rows: Any = slice(None)) -> Sheet:
        everything = np.ones(len(timeline.frame), dtype=bool)
        limits = limits or Limits(everything, everything)
        return Sheet(
            timeline, self.target, self.predictors, limits.training[rows], limits.donors[rows],
            limits.past_targets, limits.past_predictors, self.seed, self.remember,
        )  # fmt: skip

    def run(self, limits: Limits | None = None, until: BaseStep | None = None) -> Sheet:
        """The sheet after all the steps, or as the step `until` finds it."""
        hide = bool(limits and limits.hide_targets)
        sheet = self.blank(self.rows, limits)
        if self.daily:
            hours = self.blank(self.hours, limits, self.day_of_hour if limits else slice(None))
            if self._run(self.early, _hidden(hours) if hide else hours, until):
                return hours
            self._make_daily(hours, sheet)
        self._run(self.late, _hidden(sheet) if hide else sheet, until)
        return sheet

    def _run(self, steps: Sequence[BaseStep], sheet: Sheet, until: BaseStep | None = None) -> bool:
        for step in steps:
            if step is until:
                return True
            try:
                step.apply(sheet)
            except NotRunError as reason:
                self.failures[step] = str(reason)
        return False

    def _make_daily(self, hours: Sheet, days: Sheet) -> None:
        if hours.from_target:
            raise InputError(
                f"The daily mean of {min(hours.from_target)!r} could hold that day's own target. "
                "Move the step that makes it after the daily step."
            )
        changed = {change.column for change in hours.changes if change.column in hours.written} | set(hours.made)
        # The target goes on its own: it differs between the runs of a fold, and the others mostly do not.
        for names in filter(None, (sorted(changed - {self.target}), sorted(changed & {self.target}))):
            columns = [tuple(hours.column(name)) if hours.lack(name) else hours.numbers(name) for name in names]
            daily = self.remember(_aggregated, self.daily, self.hours, self.day_of_hour, tuple(names), *columns)
            without_hours = days.frame().filter(names).drop(daily.index)
            merged = pd.concat([daily, without_hours]).sort_index()
            days.written |= {name: merged[name].array for name in names}
        days.made, days.changes, days.skipped = hours.made, hours.changes, hours.skipped

    def with_target(self, values: Numbers) -> Self:
        """The same plan with other measurements, one for each modelling row. Hours move with their day."""
        plan = copy(self)
        plan.rows = plan.hours = _with(self.rows, self.target, values)
        if self.daily:
            shift = np.nan_to_num(values - self.rows.frame[self.target].to_numpy(dtype=float))
            plan.hours = _with(self.hours, self.target, self.hours.frame[self.target] + shift[self.day_of_hour])
        return plan

    def with_rows(self, extra: pd.DataFrame) -> Self:
        """The same plan with the rows of further sites, in order, after the modelling rows."""
        plan = copy(self)
        plan.rows = Timeline(pd.concat([self.rows.frame, extra], ignore_index=True), self.rows.step)
        return plan


def _timeline(frame: pd.DataFrame) -> Timeline:
    return Timeline(frame, time_step(frame[TIME]) if TIME in frame else None)


def _with(timeline: Timeline, name: str, values: Any) -> Timeline:
    changed = copy(timeline)
    changed.frame = timeline.frame.assign(**{name: values})
    return changed


def _hidden(sheet: Sheet) -> Sheet:
    sheet.written[sheet.target] = np.where(sheet.training, sheet.numbers(sheet.target), np.nan)
    return sheet


def _index(frame: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(frame[keys_of(frame)])


def _aggregated(step: Daily, hours: Timeline, day: Rows, names: tuple[str, ...], *columns: Any) -> pd.DataFrame:
    """Indexed by modelling row, which stands in for the site's name: numbers group quicker than text."""
    values = {name: pd.Series(column) for name, column in zip(names, columns, strict=True)}
    days = step.aggregate(pd.DataFrame({SITE: day, TIME: hours.frame[TIME], **values}))
    return days.set_index(SITE)[list(names)]
