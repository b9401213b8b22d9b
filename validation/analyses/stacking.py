"""An ensemble beside its members, and the members' SHAP values."""

from collections.abc import Sequence
from typing import Literal, cast

from pydantic import Field, PositiveInt

from airproof.models.base import Ensemble
from airproof.models.features import FoldData
from airproof.runtime.errors import InputError
from airproof.validation.analyses.base import Analysis, Context
from airproof.validation.analyses.maps import final_fit
from airproof.validation.harness import CrossValidation, Request
from airproof.validation.result import Tabular
from airproof.validation.stack_gain import StackGain, stack_gain


class Stacking(Analysis):
    """Under each of the study's schemes and protocols, the leading one first."""

    kind: Literal["stacking"] = "stacking"
    model: str

    title = "what stacking adds"

    def requests(self, context: Context) -> list[Request]:
        names = [self.model, *self._members(context)]
        ordered = sorted(context.requests, key=lambda request: request is not context.leading)
        return [
            Request(request.scheme, request.protocol, models=names)
            for request in ordered
            if self.model in context.harness.models_of(request)
        ]

    def analyse(self, context: Context, validations: Sequence[CrossValidation]) -> StackGain:
        return stack_gain(validations, self.model, self._members(context), context.harness.seed)

    def _members(self, context: Context) -> tuple[str, ...]:
        model = context.harness.models[context.model_named(self.model)]
        if not isinstance(model, Ensemble):
            raise InputError(f"The analysis stacking needs an ensemble, and {self.model!r} has no members.")
        return model.members


class Contributions(Analysis):
    kind: Literal["contributions"] = "contributions"
    models: tuple[str, ...] = Field(min_length=1)
    rows: PositiveInt = 1000

    title = "SHAP values by learner"

    def requests(self, context: Context) -> list[Request]:
        return [final_fit(context, [context.model_named(name) for name in self.models])]

    def analyse(self, context: Context, validations: Sequence[CrossValidation]) -> Tabular:
        from airproof.validation.attribution import contributions

        (fit,) = validations[0].folds
        estimators, data = {name: fit.estimator(name) for name in self.models}, cast(FoldData, fit.data)
        return contributions(estimators, data.X_train, data.groups, rows=self.rows, seed=context.harness.seed)
