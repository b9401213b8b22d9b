"""What an optional analysis is, and what it is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from airproof.data.table import Table
from airproof.runtime.errors import InputError, NotRunError, suggest
from airproof.runtime.settings import Settings
from airproof.validation.harness import CrossValidation, Harness, Request
from airproof.validation.result import Tabular
from airproof.validation.splits import Scheme


@dataclass(frozen=True)
class Context:
    table: Table  # as read, before any step
    harness: Harness
    requests: Sequence[Request]  # the study's own cross-validations that can run on this data
    leading: Request  # the one that heads the report
    model: str | None  # the model that heads it, where the study names one
    skipped_schemes: Sequence[str] = ()

    def scheme(self, name: str | None) -> Scheme:
        """The leading one by default."""
        schemes = {request.scheme.id: request.scheme for request in self.requests}
        if name in self.skipped_schemes:
            raise NotRunError(f"It needs the scheme {name!r}, which did not run.")
        if name is not None and name not in schemes:
            raise InputError(f"The study has no scheme {name!r}. {suggest(name, schemes)}")
        return schemes[name] if name else self.leading.scheme

    def model_named(self, name: str | None) -> str:
        """The leading one by default, or else the first."""
        if (wanted := name or self.model) in self.harness.unavailable:
            raise NotRunError(f"It needs the model {wanted!r}, which did not run.")
        if name is not None and name not in self.harness.models:
            raise InputError(f"The study has no model {name!r}. {suggest(name, self.harness.models)}")
        return name or self.model or next(iter(self.harness.models))


class Analysis(Settings):
    """Either method may raise `NotRunError`; the report then lists the analysis as not run."""

    kind: str

    title: ClassVar[str]
    across_targets: ClassVar[bool] = False  # it runs once for a study, with the first target's context

    def requests(self, context: Context) -> list[Request]:
        """The cross-validations that it needs. They run with the study's own, and share their fits."""
        return []

    def analyse(self, context: Context, validations: Sequence[CrossValidation]) -> Tabular:
        """`validations` answer `requests`, in order."""
        raise NotImplementedError
