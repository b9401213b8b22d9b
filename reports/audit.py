"""The output folder of an audit that stands alone."""

from pathlib import Path

import pandas as pd

from airproof.reports.document import Document, Section
from airproof.reports.folder import write_folder
from airproof.reports.sections.audit import agreeing_blocks, audit_blocks
from airproof.validation.provenance import record_provenance


def write_audit(findings: pd.DataFrame, out: str | Path, *, title: str, citation: str) -> Path:
    """Write the report, claims.csv and results.json, and return the path of the HTML."""
    provenance = record_provenance(seed=0, settings={"study": findings["study"].iloc[0]})
    sections = [Section("Numbers that agree", blocks)] if (blocks := agreeing_blocks(findings)) else []
    subtitle = f"An audit of the published numbers{' in: ' * bool(citation)}{citation}"
    document = Document(title, subtitle, audit_blocks(findings), sections)
    record = {"provenance": provenance.to_dict()}
    return write_folder(out, document, tables={"claims": findings}, csv=["claims"], record=record)
