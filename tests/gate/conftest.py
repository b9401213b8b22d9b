import pytest

from airproof.reports.brief import write_index
from airproof.studies import BUILT_IN

BRIEFS = pytest.StashKey[dict]()


def pytest_addoption(parser):
    parser.addoption("--studies", nargs="*", choices=list(BUILT_IN), default=[], help="all by default")


def pytest_generate_tests(metafunc):
    metafunc.parametrize("study", metafunc.config.getoption("studies") or list(BUILT_IN))


@pytest.fixture
def briefs(pytestconfig):
    return pytestconfig.stash.setdefault(BRIEFS, {})


def pytest_terminal_summary(terminalreporter, config):
    out, briefs = config.rootpath / "out", config.stash.get(BRIEFS, {})
    for study, lines in briefs.items():
        terminalreporter.write_line("\n  ".join([*lines, f"Report: {out / study / 'report.html'}"]))
    if len(briefs) > 1:
        terminalreporter.write_line(f"Index: {write_index(out, briefs)}")
