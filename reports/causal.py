"""The output folder of a cross mapping that stands alone."""

from pathlib import Path

from airproof.reports.document import Bullets, Document, Section
from airproof.reports.folder import write_folder
from airproof.reports.sections.causal import evidence, overview
from airproof.reports.sections.causal_method import method_section
from airproof.reports.sections.provenance import provenance_section
from airproof.reports.wording import day
from airproof.validation.causal.result import CausalResult
from airproof.validation.provenance import record_provenance


def write_causal(result: CausalResult, out: str | Path) -> Path:
    """Write the report, causal.csv and results.json, and return the path of the HTML."""
    settings = result.settings
    provenance = record_provenance(seed=settings.seed, settings=settings.model_dump(), sources=result.sources)
    reading = [Section("How the data was read", [Bullets(result.notes)], appendix=True)] if result.notes else []
    document = Document(
        "Causal analysis",
        ", ".join([*(source.name for source in result.sources), " to ".join(map(day, result.period))]),
        overview(result),
        [
            Section("The evidence", evidence(result)),
            method_section(result),
            *reading,
            provenance_section(provenance),
        ],
    )
    return write_folder(out, document, tables=result.tables(), csv=["causal"], record=provenance.to_dict())
