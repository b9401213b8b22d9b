"""From a table and a list of steps to the features of each fold."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from airproof.data.table import SITE, TIME, Table, coordinate_columns
from airproof.models.features.fold import Fold, Rows
from airproof.models.features.memo import Memo
from airproof.models.features.plan import Limits, Plan
from airproof.models.features.rows import in_order
from airproof.models.features.safeguards import Safeguards
from airproof.models.features.sheet import Sheet
from airproof.models.features.step import BaseStep, Cleaner
from airproof.models.features.timeline import Mask, Numbers
from airproof.runtime.errors import InputError, NotRunError, suggest


@dataclass(frozen=True)
class FoldData:
    """Everything is indexed by position in the pipeline's `rows`."""

    X_train: pd.DataFrame
    y_train: pd.Series
    X_test: pd.DataFrame
    y_test: pd.Series
    filled: pd.Series  # test rows whose scored target is not the measured one
    groups: Mapping[str, str]  # feature -> group
    history: pd.Series  # the target that the test rows' lags read, over all rows
    flags: pd.DataFrame  # on the training and test rows: values that are not as measured


class Pipeline:
    """`changes` and `flags` show what the steps fill, replace and remove with no safeguard."""

    def __init__(
        self,
        table: Table,
        *,
        target: str,
        predictors: Mapping[str, Sequence[str]],
        steps: Sequence[BaseStep] = (),
        seed: int = 0,
    ) -> None:
        check_target(table.frame, target)
        self.target, self.units = target, table.units
        self.plan = Plan(table.frame, target, predictors, steps, seed)
        self.rows = self.plan.rows.frame
        self.step = self.plan.rows.step if TIME in self.rows else None
        self._sheets = Memo(6)
        sheet = self._sheet(None, Safeguards())
        self.usable: Mask = ~(np.isnan(sheet.numbers(target)) & self.rows[target].isna().to_numpy())
        self.groups, self.flags, self.from_target = sheet.groups, sheet.flags(), sheet.from_target
        self.changes = (*self.plan.validated.changes, *sheet.changes)
        self.applied = tuple(step for step in steps if step not in self.plan.failures)
        absent = [name for name in sheet.expand(predictors) if name not in sheet]
        self.skipped = (
            *((f"the predictor {name}", f"The data has no column {name!r}.") for name in absent),
            *((step.describe(), self.plan.failures[step]) for step in steps if step not in self.applied),
            *self.plan.validated.skipped,
            *sheet.skipped,
        )
        cleaned = (name for step in self.applied if isinstance(step, Cleaner) for name in step.columns)
        self._cleans_target = target in sheet.expand(cleaned)

    def build(self, fold: Fold, safeguards: Safeguards) -> FoldData:
        """The training part never depends on `fold.test`, so one fit serves several test parts."""
        measured = self.rows[self.target].astype(float)
        y_train = self.labels(fold, safeguards, training=True).iloc[fold.train].dropna()
        scored = measured if safeguards.measured_targets else self.labels(fold, safeguards, training=False)
        y_test = scored.iloc[fold.test].dropna()
        train, test = (self._sheet(fold, safeguards, training) for training in (True, False))
        flags = [sheet.flags().iloc[y.index] for sheet, y in ((train, y_train), (test, y_test))]
        return FoldData(
            X_train=train.frame(train.groups).iloc[y_train.index],
            y_train=y_train,
            X_test=test.frame(train.groups).iloc[y_test.index],
            y_test=y_test,
            filled=(y_test != measured.iloc[y_test.index]).rename("filled"),
            groups=train.groups,
            history=test.column(self.target).astype(float),
            flags=pd.concat(flags).eq(True),
        )

    def features(self, fold: Fold, safeguards: Safeguards) -> pd.DataFrame:
        """The features of the fold's training rows and then of its test rows, with a target or without."""
        parts = [(fold.train, True), (fold.test, False)]
        sheets = [(rows, self._sheet(fold, safeguards, training)) for rows, training in parts if len(rows)]
        return pd.concat([sheet.frame(sheet.groups).iloc[rows] for rows, sheet in sheets])

    def build_unmonitored(self, places: pd.DataFrame, safeguards: Safeguards) -> FoldData:
        """Training data from all the monitors, and `X_test` for `places`, under its own index.

        `places` has the predictors at the step of `rows`; and a `site` column or coordinates.
        """
        extra = self._as_new_sites(places)
        extended = self._on(self.plan.with_rows(extra))
        monitors, count = np.flatnonzero(self.usable), len(self.rows)
        fold = Fold("unmonitored", monitors, count + np.argsort(extra.index), spatial=True)
        safeguards = replace(safeguards, training_rows=True, measured_targets=True)
        features = extended.features(fold, safeguards).iloc[len(monitors) :]
        data = extended.build(fold, safeguards)
        for name in features.columns[features.isna().all() & data.X_train.notna().any()]:
            if name not in places:
                raise NotRunError(
                    f"The feature {name!r} has no value at the unmonitored places. Give them the columns "
                    "that it is made from, or leave it out; a lag of the target needs a monitor."
                )
        return replace(data, X_test=features.set_axis(places.index))

    def with_target(self, values: Numbers) -> Self:
        """The same rows and steps with other measurements of the target, for the leak probe."""
        return self._on(self.plan.with_target(values))

    def _on(self, plan: Plan) -> Self:
        other = copy(self)
        other.plan, other.rows, other._sheets = plan, plan.rows.frame, Memo(6)
        return other

    def _as_new_sites(self, places: pd.DataFrame) -> pd.DataFrame:
        if TIME in self.rows and TIME not in places:
            raise NotRunError("The unmonitored places have no time column.")
        names = [SITE] if SITE in places else list(coordinate_columns(places) or ())
        if not names or SITE not in self.rows:
            raise NotRunError("Monitors need a site column, and unmonitored places a site or coordinates.")
        sites = "unmonitored #" + places.groupby(names, dropna=False).ngroup().astype(str)
        shared = [name for name in places if name in {*self.rows, *self.groups} - {self.target}]
        return in_order(places[shared].assign(**{SITE: sites}).reset_index(drop=True))

    def labels(self, fold: Fold, safeguards: Safeguards, *, training: bool) -> pd.Series:
        """The target after filters and fillers, over all rows."""
        if not self._cleans_target:
            return self.rows[self.target].astype(float)
        sheet = self._sheet(fold, replace(safeguards, past_targets=False), training)
        return sheet.column(self.target).astype(float)

    def _sheet(self, fold: Fold | None, safeguards: Safeguards, training: bool = False) -> Sheet:
        limited = fold is not None and safeguards.training_rows
        return self._sheets(
            self._run,
            fold.train if fold and limited else None,
            bool(fold and limited and fold.spatial),
            limited and training,
            safeguards.past_targets,
            bool(fold and fold.forward and safeguards.past_predictors),
        )

    def _run(self, train: Rows | None, spatial: bool, *switches: bool) -> Sheet:
        training = np.full(len(self.rows), train is None)
        training[train if train is not None else []] = True
        site = self.plan.rows.site
        donors = np.isin(site, site[training]) if spatial else np.ones_like(training)
        return self.plan.run(Limits(training, donors, *switches))


def check_target(frame: pd.DataFrame, target: str) -> None:
    if target not in frame:
        raise InputError(f"The data has no column {target!r} to predict. {suggest(target, frame.columns)}")
    if not pd.api.types.is_numeric_dtype(frame[target]):
        raise InputError(f"The target {target!r} does not hold numbers. Choose a column of concentrations.")
