"""One target, from its harness to its results. Studies and `validate` both come through here."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from airproof.data.table import Table
from airproof.models.features import PROTOCOLS
from airproof.runtime.errors import InputError, NotRunError
from airproof.runtime.progress import track
from airproof.runtime.settings import Settings
from airproof.validation.analyses.base import Analysis, Context
from airproof.validation.assessment import NotRun, assess
from airproof.validation.checks import Measured
from airproof.validation.harness import CrossValidation, Harness, Request
from airproof.validation.leaks import Leaks, probe_pipeline, scan_features
from airproof.validation.overview import overview
from airproof.validation.result import SchemeText, Tabular, TargetResult
from airproof.validation.splits import Scheme
from airproof.validation.splits.base import Protocol

HARDEST_FIRST = ("forward", "by_date", "holdout", "site_forward", "block", "site")


class Lead(Settings):
    """What heads the report. By default: the first protocol, a scheme that predicts, and the best model."""

    protocol: Protocol | None = None
    scheme: str | None = None
    model: str | None = None


@dataclass(frozen=True)
class Experiment:
    schemes: Sequence[Scheme]
    protocols: Sequence[Protocol] = ("strict",)
    analyses: Sequence[Analysis] = ()
    lead: Lead = Lead()  # noqa: RUF009 (frozen)
    ranked: list[str] | None = None  # the models of Friedman's test; all by default
    bands: Sequence[float] | None = None
    skip: Sequence[str] = ()  # schemes to leave out

    def run(self, table: Table, harness: Harness) -> TargetResult:
        not_run: list[NotRun] = [(f"the model “{name}”", reason) for name, reason in harness.unavailable.items()]
        context = self._context(table, harness, not_run)
        asked = {}
        for analysis in self.analyses:
            with _noting(not_run, analysis.title):
                asked[analysis.kind] = analysis.requests(context)
        leaks = self._probe(context, not_run)
        everything = [*context.requests, *(request for requests in asked.values() for request in requests)]
        answers = iter(harness.run(everything, f"Fitting {harness.pipeline.target}"))
        validations = [next(answers) for _ in context.requests]
        result = self._assess(context, validations)
        found: dict[str, Tabular] = {"overview": overview(harness, validations)}
        for analysis in track([one for one in self.analyses if one.kind in asked], "Analysing"):
            own = [next(answers) for _ in asked[analysis.kind]]
            with _noting(not_run, analysis.title):
                found[analysis.kind] = analysis.analyse(replace(context, model=result.headline.model), own)
        not_run += [part for one in found.values() for part in getattr(one, "not_run", ())]
        not_run += [*result.not_run, *harness.pipeline.skipped]
        return replace(result, not_run=list(dict.fromkeys(not_run)), leaks=leaks, analyses=found)

    def _context(self, table: Table, harness: Harness, not_run: list[NotRun]) -> Context:
        possible = []
        for scheme in (scheme for scheme in self.schemes if scheme.id not in self.skip):
            with _noting(not_run, f"the scheme “{scheme.shown}”"):
                harness.folds(scheme)
                possible.append(scheme)
        requests = [
            Request(scheme, protocol)
            for protocol in self.protocols
            for scheme in possible
            if protocol in (scheme.protocols or self.protocols)
        ]
        if not requests:
            reason = not_run[0][1] if not_run else "Give a scheme one of the study's protocols."
            raise InputError(f"No scheme can run. {reason}")
        skipped = [scheme.id for scheme in self.schemes if scheme not in possible]
        return Context(table, harness, requests, min(requests, key=self._preference), self.lead.model, skipped)

    def _preference(self, request: Request) -> tuple[bool, bool, int]:
        kind = request.scheme.kind
        return (
            request.scheme.id != self.lead.scheme,
            request.protocol != (self.lead.protocol or self.protocols[0]),
            HARDEST_FIRST.index(kind) if kind in HARDEST_FIRST else len(HARDEST_FIRST),
        )

    def _probe(self, context: Context, not_run: list[NotRun]) -> dict[str, Leaks]:
        """The features that steps make are probed; the columns that came ready-made can only be scanned."""
        pipeline, leaks = context.harness.pipeline, {}
        keys = {key: key for key in context.harness.keys}
        ready_made = [name for name in pipeline.groups if name in pipeline.rows]
        scanned = Leaks()
        if ready_made:
            with _noting(not_run, "the scan of ready-made features for leaks"):
                scanned = scan_features(pipeline.rows, target=pipeline.target, features=ready_made, **keys)
        for protocol in dict.fromkeys(request.protocol for request in context.requests):
            schemes = [request.scheme for request in context.requests if request.protocol == protocol]
            leaks[protocol] = scanned
            if pipeline.applied:
                with _noting(not_run, f"the leak probe under the {protocol} protocol"):
                    folds = [fold for scheme in schemes for fold in context.harness.folds(scheme)]
                    leaks[protocol] += probe_pipeline(pipeline, folds, PROTOCOLS[protocol])
        return leaks

    def _assess(self, context: Context, validations: Sequence[CrossValidation]) -> TargetResult:
        leading = next(one.held_out for one in validations if one.request is context.leading)
        model = self.lead.model if self.lead.model in leading.models else None
        held_out = [one.held_out for one in validations]
        measured = Measured(unit=context.harness.pipeline.units.get(leading.target, ""), places=context.table.frame)
        return assess(
            held_out, leading, measured, model=model, ranked=self.ranked, bands=self.bands, seed=context.harness.seed
        )


def scheme_texts(schemes: Sequence[Scheme]) -> dict[str, SchemeText]:
    return {scheme.id: SchemeText(scheme.shown, scheme.describe(), scheme.question) for scheme in schemes}


def leak_failures(result: TargetResult) -> list[str]:
    """A proven leak under `strict` fails the run."""
    if not (proven := result.leaks.get("strict", Leaks()).proven):
        return []
    features = ", ".join(dict.fromkeys(leak.feature for leak in proven))
    return [f"A leak is proven under the strict protocol, so the scores of {result.target} are too good: {features}."]


@contextmanager
def _noting(not_run: list[NotRun], what: str) -> Iterator[None]:
    try:
        yield
    except NotRunError as reason:
        not_run.append((what, str(reason)))
