"""The published numbers against each other."""

import pandas as pd

from airproof.reports.document import Block, Paragraph, Section, Table
from airproof.reports.wording import counted, listed

METHOD = (
    "The audit uses no data, and lets each printed number stand for every value that rounds to it. Inconsistent: the "
    "statements cannot all be right as printed, which does not say which one is off, or whether it matters. Query: odd "
    "but possible."
)


def audit_sentence(findings: pd.DataFrame) -> str:
    counts = findings["verdict"].value_counts()
    words = {
        "consistent": ("is consistent", "are consistent"),
        "inconsistent": ("is inconsistent", "are inconsistent"),
        "query": ("raises a query", "raise a query"),
    }
    parts = [f"{counts[one]:,} {forms[int(counts[one] > 1)]}" for one, forms in words.items() if one in counts]
    checks = counted(len(findings), "check")
    return f"Of {checks} of the published numbers against each other, {listed(parts)}." if parts else ""


def audit_lines(findings: pd.DataFrame) -> list[str]:
    """For the terminal."""
    return [
        audit_sentence(findings),
        *(f"{row.verdict}: {row.what}. {row.note}" for row in _open(findings).itertuples()),
    ]


def audit_sections(findings: pd.DataFrame) -> list[Section]:
    if findings.empty:
        return []
    return [
        Section("Do the published numbers agree?", audit_blocks(findings)),
        Section("Published numbers that agree", agreeing_blocks(findings), appendix=True),
    ]


def audit_blocks(findings: pd.DataFrame) -> list[Block]:
    table = _table("Published numbers that disagree, or raise a query.", _open(findings))
    return [Paragraph(audit_sentence(findings), lead=True), *table, Paragraph(METHOD)]


def agreeing_blocks(findings: pd.DataFrame) -> list[Block]:
    return _table("Published numbers that agree with each other.", findings[findings["verdict"] == "consistent"])


def _open(findings: pd.DataFrame) -> pd.DataFrame:
    return findings[findings["verdict"] != "consistent"].sort_values("verdict", kind="stable")


def _table(caption: str, findings: pd.DataFrame) -> list[Block]:
    rows = findings[["what", "where", "verdict", "note"]].to_numpy().tolist()
    return [Table(caption, ["What should hold", "Where", "Verdict", "Arithmetic"], rows)] if rows else []
