"""From a study to its result."""

from dataclasses import replace

from airproof.data.catalogue import CATALOGUE
from airproof.data.table import Table
from airproof.models.features import Pipeline
from airproof.models.h2o_models import on_cluster
from airproof.runtime.errors import InputError, suggest
from airproof.runtime.store import Store
from airproof.studies.data_sets import load_data
from airproof.studies.loading import Plan
from airproof.validation.audit import audit
from airproof.validation.baselines import LABELS
from airproof.validation.claims import Circumstances, judge
from airproof.validation.experiment import Experiment, leak_failures, scheme_texts
from airproof.validation.harness import Harness
from airproof.validation.provenance import record_provenance
from airproof.validation.result import About, Departure, Result, TargetResult


def run_study(plan: Plan, *, store: Store | None = None) -> Result:
    """With a `store`, finished fits are reused and new ones kept."""
    findings = audit(plan.study.audit, plan.study.claims, study=plan.study.name)  # first, since a rule may be mistyped
    study, table = plan.study, load_data(plan)
    targets = [target for target in study.targets if target in table.frame]
    found = [_run_target(plan, table, target, store, first=target == targets[0]) for target in targets]
    absent = [(f"the target {name}", "The data has no such column.") for name in study.targets if name not in targets]
    for_absent = tuple(f", for {name}" for name in study.targets if name not in targets)  # steps need not repeat it
    found = [replace(one, not_run=[it for it in one.not_run if not it[0].endswith(for_absent)]) for one in found]
    skipped = [(f"“{name}”", "The settings for this data leave it out.") for name in plan.data.skip]
    shared: set[str] = {one.kind for one in study.analyses.values() if one.across_targets}
    across = {kind: one for kind, one in found[0].analyses.items() if kind in shared}
    own = {kind: one for kind, one in found[0].analyses.items() if kind not in shared}
    found[0] = replace(found[0], analyses=own, not_run=[*absent, *skipped, *found[0].not_run])
    settings = {"data": plan.data_name, "profile": plan.profile, "study": _settings(plan)}
    analyses = (analysis for one in found for analysis in one.analyses.values())
    sources = list(dict.fromkeys([*table.sources, *(one for part in analyses for one in getattr(part, "sources", ()))]))
    used_r = any(one.calibrations for one in found)
    provenance = record_provenance(seed=study.seed, settings=settings, sources=sources, used_r=used_r)
    failures = [failure for one in found for failure in leak_failures(one)]
    failures += [failure for one in across.values() for failure in getattr(one, "failures", ())]
    result = Result(_about(plan, table), found, provenance, across, failures=failures)
    return replace(result, audit=findings, claims=judge(study.claims, result.tables(), _circumstances(plan, table)))


def _run_target(plan: Plan, table: Table, target: str, store: Store | None, *, first: bool) -> TargetResult:
    study, skip = plan.study, plan.data.skip
    for name in skip:
        if name not in (known := [*study.schemes, *study.analyses]):
            raise InputError(f"`skip` names {name!r}, which is no scheme or analysis. {suggest(name, known)}")
    analyses = [one for name, one in study.analyses.items() if name not in skip and (first or not one.across_targets)]
    schemes = list(study.schemes.values())
    experiment = Experiment(schemes, study.protocols, analyses, study.lead, study.ranked, study.bands, skip)
    pipeline = Pipeline(table, target=target, predictors=study.predictors, steps=study.steps, seed=study.seed)
    return experiment.run(
        table, Harness(pipeline, on_cluster(study.models.values(), study.h2o), seed=study.seed, store=store)
    )


def _settings(plan: Plan) -> dict[str, object]:
    """Without folders: a result is sent to others."""
    private = {"models": {"__all__": {"folder"}}, "steps": {"__all__": {"folder"}}}
    settings = plan.study.model_dump(mode="json", exclude={"claims": True, "audit": True, "quick": True, **private})
    return settings | {"data": settings["data"][plan.data_name]}


def _circumstances(plan: Plan, table: Table) -> Circumstances:
    study = plan.study
    protocol = "published" if "published" in study.protocols else "strict"
    defaults = {"target": study.targets[0], "protocol": protocol, "subset": "all"}
    as_written = plan.profile == "full" and not plan.changes
    return Circumstances(study.name, plan.data_name, plan.data.papers_own, as_written, defaults, units=table.units)


def _about(plan: Plan, table: Table) -> About:
    study, data = plan.study, plan.data
    entry = CATALOGUE.get(data.catalogue or "")
    return About(
        title=study.title or f"Validation of {study.name}",
        data=plan.data_name,
        labels=LABELS | {name: model.shown for name, model in study.models.items()} | study.labels,
        units=table.units,
        schemes=scheme_texts(list(study.schemes.values())),
        study=study.name,
        citation=study.citation,
        data_description=data.description or (entry.description if entry else ""),
        data_notes=[*([f"Source: {entry.credit}."] if entry else []), *table.notes],
        own_data=data.papers_own,
        profile=plan.profile,
        cuts=[(change.key, _shown(change.written), _shown(change.used)) for change in plan.changes],
        departures=[Departure(one.text, one.basis) for one in study.departures],
    )


def _shown(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    return "no limit" if value is None else str(value)
