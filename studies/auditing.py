"""The audit of a study file, which needs no data."""

from pathlib import Path

import pandas as pd

from airproof.runtime.errors import InputError
from airproof.studies.format import Study
from airproof.studies.loading import study_path
from airproof.studies.parsing import checked, read_toml
from airproof.validation.audit import audit


def audit_study(study: str | Path, out: str | Path | None = None) -> pd.DataFrame:
    """Test the published numbers of a built-in study or a study file against each other.

    Returns the rows of claims.csv. With `out`, it also writes the report into that folder.
    """
    path = study_path(study)
    # A file that is only audited need not name a target.
    written = checked(Study, {"name": path.stem, "targets": ["none"], **read_toml(path)}, path.name)
    findings = audit(written.audit, written.claims, study=written.name)
    if findings.empty:
        raise InputError(f"{path.name} has no published numbers that bear on each other. Add an [[audit]] rule.")
    if out is not None:
        from airproof.reports.audit import write_audit

        write_audit(findings, out, title=written.title or written.name, citation=written.citation)
    return findings
