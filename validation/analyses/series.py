"""Analyses of the measured series themselves, which fit no model and run once for all targets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import pandas as pd
from pydantic import Field

from airproof.data.table import SITE, TIME, Table
from airproof.models.features.formulas import Formula
from airproof.models.features.plan import Plan
from airproof.runtime.errors import NotRunError
from airproof.validation.analyses.base import Analysis, Context
from airproof.validation.causal.settings import CausalOptions, Names, checked_settings
from airproof.validation.description import Description, describe
from airproof.validation.harness import CrossValidation

if TYPE_CHECKING:
    from airproof.validation.causal.result import CausalResult


class Measured:
    """The rows before any filter or filler, with what the study's formulas make of them."""

    def __init__(self, context: Context) -> None:
        pipeline = context.harness.pipeline
        formulas = [step for step in pipeline.applied if isinstance(step, Formula)]
        self.sheet = Plan(pipeline.rows, pipeline.target, pipeline.plan.predictors, formulas, 0).run()

    def usable(self, names: Sequence[str]) -> list[str]:
        """The numeric columns among those that `names` stand for."""
        return [name for name in self.sheet.expand(names) if not self.sheet.lack(name)]

    def lacking(self, names: Sequence[str]) -> list[str]:
        return [name for name in self.sheet.expand(names) if self.sheet.lack(name)]

    def frame(self, columns: Sequence[str]) -> pd.DataFrame:
        return self.sheet.frame([*(key for key in (SITE, TIME) if key in self.sheet), *columns])


class DescriptiveStatistics(Analysis):
    """`columns` may name predictor groups. By default: the target and every predictor."""

    kind: Literal["description"] = "description"
    columns: Names = ()
    profiles: Names = ("target",)  # the columns that get a daily profile and seasonal means

    title = "descriptive statistics"
    across_targets = True

    def analyse(self, context: Context, validations: Sequence[CrossValidation]) -> Description:
        measured = Measured(context)
        profiled = measured.usable(self.profiles)
        columns = measured.usable([*(self.columns or ("target", *measured.sheet.predictors)), *profiled])
        if not columns:
            raise NotRunError("The data has none of its columns.")
        return describe(measured.frame(columns), profiled)


@dataclass(frozen=True)
class CrossMapped:
    result: "CausalResult"
    not_run: Sequence[tuple[str, str]]

    @property
    def failures(self) -> list[str]:
        return ["The cross-map skill disagrees with pyEDM's."] if self.result.check_failed else []

    def tables(self) -> dict[str, pd.DataFrame]:
        links = self.result.to_frame()
        return self.result.tables() | {"causal": links.assign(over_pearson=links["rho"] - links["pearson"].abs())}


class CrossMapping(Analysis, CausalOptions):
    """`causes` and `effects` may name predictor groups, and features that a formula makes."""

    kind: Literal["cross_mapping"] = "cross_mapping"
    causes: Names = Field(min_length=1)
    effects: Names = Field(("target",), min_length=1)

    title = "cross mapping"
    across_targets = True

    def analyse(self, context: Context, validations: Sequence[CrossValidation]) -> CrossMapped:
        from airproof.validation.causal.analysis import analyse

        measured = Measured(context)
        measured.sheet.require(TIME)
        causes, effects = measured.usable(self.causes), measured.usable(self.effects)
        if not (causes and effects):
            raise NotRunError(f"The data has none of its {'effects' if causes else 'causes'}.")
        options = self.model_dump(include=set(CausalOptions.model_fields))
        settings = checked_settings(causes=causes, effects=effects, seed=context.harness.seed, **options)
        result = analyse(Table(measured.frame(settings.variables)), settings)
        lacking = ", ".join(map(repr, measured.lacking([*self.causes, *self.effects])))
        not_run = [("cross mapping of absent series", f"The data has no numbers for {lacking}.")] if lacking else []
        return CrossMapped(result, not_run)
