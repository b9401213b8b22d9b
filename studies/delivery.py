"""A study run as a user asks for it: computed, checked against its baseline, and written."""

from dataclasses import dataclass, replace
from pathlib import Path

from airproof.reports import write
from airproof.reports.staging import check_folder, read_folder, restore_folder
from airproof.runtime.errors import InputError
from airproof.runtime.progress import notice
from airproof.runtime.store import Store
from airproof.studies.gate import baseline_text, departures, describe_departures, read_baseline
from airproof.studies.loading import Plan
from airproof.studies.repeats import run_key
from airproof.studies.runner import run_study
from airproof.validation.result import Result


@dataclass(frozen=True)
class Delivered:
    lines: list[str]
    failed: bool


def deliver(plan: Plan, out: Path, *, fresh: bool = False, renew_baseline: bool = False) -> Delivered:
    """A study with a baseline is a gate, and always computes afresh."""
    check_folder(out)
    baseline = plan.study.gate.baseline
    if renew_baseline:
        if baseline is None:
            raise InputError('The study names no baseline. Add a table [gate] with baseline = "baseline.json".')
        return _renewed(plan, out, plan.folder / baseline)
    if baseline is not None:
        stored = read_baseline(plan.folder / baseline)
        return gated(run_study(plan), plan, stored, out)
    return written(run_study(plan), out) if fresh else _cached(plan, out, Store.default())


def gated(result: Result, plan: Plan, baseline: dict[str, float], out: Path) -> Delivered:
    """Write the result, as failed if a number left the baseline."""
    if not len(moved := departures(result, baseline, plan.study.gate)):
        return written(result, out, f"All {len(baseline):,} numbers agree with the baseline.")
    failure, *table = describe_departures(moved)
    return written(replace(result, failures=[*result.failures, failure]), out, *table)


def _renewed(plan: Plan, out: Path, baseline: Path) -> Delivered:
    if (result := run_study(plan)).failures:
        return written(result, out, "The baseline stays as it was.")
    delivered = written(result, out, f"Baseline: {baseline}")
    baseline.parent.mkdir(parents=True, exist_ok=True)
    baseline.write_text(baseline_text(result), "utf-8")
    return delivered


def _cached(plan: Plan, out: Path, store: Store) -> Delivered:
    key = run_key(plan)
    if key and (earlier := store.get(key)):
        notice("Nothing has changed since an earlier run, so its output is reused.")
        restore_folder(out, earlier["files"])
        return Delivered(earlier["lines"], earlier["failed"])
    delivered = written(run_study(plan, store=store), out)
    if key and key == run_key(plan):  # or else a file changed during the run
        store.put(key, {"files": read_folder(out), **vars(delivered)})
    store.trim()
    return delivered


def written(result: Result, out: Path, *details: str) -> Delivered:
    from airproof.reports.brief import brief  # a repeated run never loads Matplotlib

    write(result, out)
    return Delivered([*brief(result), *details], bool(result.failures))
