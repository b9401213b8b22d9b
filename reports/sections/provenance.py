from airproof.reports.document import Block, Paragraph, Section, Table
from airproof.validation.provenance import Provenance


def provenance_section(provenance: Provenance) -> Section:
    versions = ", ".join(f"{name} {version}" for name, version in provenance.versions.items())
    blocks: list[Block] = [
        Paragraph(
            f"Run on {provenance.created} with seed {provenance.seed}. "
            "The file results.json, beside this report, holds every setting and every result."
        ),
        Paragraph(f"Installed software: {versions}."),
    ]
    if provenance.sources:
        rows = [(source.name, source.sha256[:16]) for source in provenance.sources]
        blocks.append(Table("The data that was read.", ("Source", "SHA-256, first 16 digits"), rows))
    return Section("Provenance", blocks, appendix=True)
