"""`airproof audit`: do the published numbers agree with each other?"""

from pathlib import Path


def audit(study: str, /, *, out: Path) -> None:
    """Test a paper's numbers against each other. It needs no data.

    Parameters
    ----------
    study
        athens, istanbul, lithuania, all, or a study file.
    out
        The folder to write to.
    """
    from airproof.reports.sections.audit import audit_lines
    from airproof.studies import BUILT_IN, audit_study

    folders = {name: out / name for name in BUILT_IN} if study == "all" else {study: out}
    for name, folder in folders.items():
        print(name, *audit_lines(audit_study(name, folder)), f"Report: {folder / 'report.html'}", sep="\n  ")
