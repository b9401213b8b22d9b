"""Checks on the prepared data: how good the gap fillers are, and how much the features repeat each other."""

from collections.abc import Sequence
from typing import Literal

from airproof.models.features import PROTOCOLS
from airproof.runtime.errors import NotRunError
from airproof.validation.analyses.base import Analysis, Context
from airproof.validation.harness import CrossValidation
from airproof.validation.result import OneTable


class GapFilling(Analysis):
    kind: Literal["gap_filling"] = "gap_filling"

    title = "the scores of the gap fillers"

    def analyse(self, context: Context, validations: Sequence[CrossValidation]) -> OneTable:
        from airproof.validation.gap_scores import score_gap_fillers

        if not (found := score_gap_fillers(context.harness.pipeline)).scores:
            raise NotRunError("No step filled a gap in this data.")
        return OneTable(self.kind, found)


class Collinearity(Analysis):
    """On the training rows of the leading scheme's last fold."""

    kind: Literal["collinearity"] = "collinearity"

    title = "variance inflation factors"

    def analyse(self, context: Context, validations: Sequence[CrossValidation]) -> OneTable:
        from airproof.validation.collinearity import vif

        fold = context.harness.folds(context.leading.scheme)[-1]
        data = context.harness.pipeline.build(fold, PROTOCOLS[context.leading.protocol])
        return OneTable(self.kind, vif(data.X_train))
