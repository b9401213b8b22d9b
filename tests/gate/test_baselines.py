"""The release gate. pytest-regressions keeps each study's numbers in the folder of this file's name."""

import pytest

from airproof.runtime import h2o_cluster
from airproof.studies import load_study, run_study
from airproof.studies.delivery import gated, written
from airproof.studies.gate import baseline_text, read_baseline

# The gate is about numbers. The tests are where a library's warning fails.
pytestmark = pytest.mark.filterwarnings("default")


def test_the_study_agrees_with_its_baseline(study, file_regression, briefs, pytestconfig):
    plan, out = load_study(study), pytestconfig.rootpath / "out" / study
    result = run_study(plan)
    h2o_cluster.stop()  # the next study needs the memory

    def report(delivered):
        briefs[study] = delivered.lines
        if delivered.failed:
            pytest.fail(f"{study} failed: see the summary below.", pytrace=False)

    def within_tolerance(_, stored):
        report(gated(result, plan, read_baseline(stored), out))

    if pytestconfig.getoption("regen_all"):
        report(written(result, out, "The baseline is renewed."))
    file_regression.check(baseline_text(result), "utf-8", ".json", basename=study, check_fn=within_tolerance)
