"""A study run as a user asks for it: computed, checked against its baseline, and written."""

from dataclasses import dataclass, replace
from pathlib import Path

from airproof.reports import write
from airproof.reports.brief import brief
from airproof.reports.folder import check_folder
from airproof.runtime.errors import InputError
from airproof.runtime.store import Store
from airproof.studies.gate import baseline_text, departures, describe_departures, read_baseline
from airproof.studies.loading import Plan
from airproof.studies.runner import run_study


@dataclass(frozen=True)
class Delivered:
    lines: list[str]
    failed: bool


def deliver(plan: Plan, out: Path, *, fresh: bool = False, renew_baseline: bool = False) -> Delivered:
    """A study with a baseline is a gate, and always computes afresh."""
    check_folder(out)
    gate = plan.study.gate
    if renew_baseline and gate.baseline is None:
        raise InputError('The study names no baseline. Add a table [gate] with baseline = "baseline.json".')
    path = plan.folder / gate.baseline if gate.baseline else None
    baseline = read_baseline(path) if path and not renew_baseline else None
    store = None if fresh or path else Store.default()
    result, details = run_study(plan, store=store), []
    if baseline is not None and len(moved := departures(result, baseline, gate)):
        failure, *details = describe_departures(moved)
        result = replace(result, failures=[*result.failures, failure])
    elif baseline is not None:
        details = [f"All {len(baseline):,} numbers agree with the baseline."]
    write(result, out)
    if path and renew_baseline and not result.failures:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(baseline_text(result), "utf-8")
        details = [f"Baseline: {path}"]
    if store:
        store.trim()
    return Delivered([*brief(result), *details], bool(result.failures))
