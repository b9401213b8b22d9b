"""The variants that a study lists."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field, PositiveInt, model_validator

from airproof.validation.analyses.base import Analysis, Context
from airproof.validation.harness import CrossValidation, Request
from airproof.validation.sensitivity import Sensitivity, sensitivity
from airproof.validation.splits.base import Protocol
from airproof.validation.variants import Variant


class SensitivityAnalysis(Analysis):
    """The leading model, scheme and protocol by default. `folds` runs only so many of the scheme's folds."""

    kind: Literal["sensitivity"] = "sensitivity"
    variants: tuple[Variant, ...] = Field(min_length=1)
    model: str | None = None
    scheme: str | None = None
    protocol: Protocol | None = None
    folds: PositiveInt | None = None

    title = "the sensitivity analysis"

    @model_validator(mode="after")
    def _names_are_clear(self) -> Self:
        names = [variant.name for variant in self.variants]
        for position, variant in enumerate(self.variants):
            if variant.name in names[:position]:
                raise ValueError(f"the variant {variant.name!r} appears twice")
            if variant.against not in (None, *names[:position]):
                raise ValueError(f"`against` names {variant.against!r}, which is not an earlier variant")
        return self

    def requests(self, context: Context) -> list[Request]:
        for variant in self.variants:
            variant.models(context.harness.models)  # a wrong setting is refused before any fit
        protocol = self.protocol or context.leading.protocol
        return [Request(context.scheme(self.scheme), protocol, models=[context.model_named(self.model)])]

    def analyse(self, context: Context, validations: Sequence[CrossValidation]) -> Sensitivity:
        request = self.requests(context)[0]  # by now the leading model is known
        return sensitivity(context.harness, request, self.variants, folds=self.folds)
