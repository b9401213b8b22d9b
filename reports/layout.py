"""A document with its sections, tables and figures numbered, as plain data for the two templates."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import count
from string import ascii_uppercase
from typing import Any
from unicodedata import normalize

from airproof.reports.document import Block, Document, Figure, Table


@dataclass(frozen=True)
class Layout:
    content: dict[str, Any]
    figures: dict[str, str]  # file name -> SVG
    tables: dict[str, Table]  # by file name, without the suffix


def lay_out(document: Document) -> Layout:
    figures: dict[str, str] = {}
    tables: dict[str, Table] = {}
    seen: Counter[str] = Counter()

    def placed(block: Block) -> dict[str, Any]:
        kind = type(block).__name__
        fields = {"kind": kind.lower(), **vars(block)}
        if isinstance(block, Table | Figure):
            seen[kind] += 1
            fields["label"] = f"{kind} {seen[kind]}"
        if isinstance(block, Table):
            fields["numeric"] = list(block.numeric)
            tables[f"tables/{_file_name(seen[kind], block.caption)}"] = block
        if isinstance(block, Figure):
            fields["file"] = f"figures/{_file_name(seen[kind], block.name)}.svg"
            figures[fields["file"]] = fields.pop("svg")
        return fields

    summary = [placed(block) for block in document.summary]
    numbers, letters = count(1), iter(ascii_uppercase)
    sections = [
        {
            "label": f"Appendix {next(letters)}" if section.appendix else str(next(numbers)),
            "title": section.title,
            "blocks": [placed(block) for block in section.blocks],
        }
        for section in sorted(document.sections, key=lambda section: section.appendix)
    ]
    content = {
        "title": document.title,
        "subtitle": document.subtitle,
        "summary": summary,
        "sections": sections,
    }
    return Layout(content, figures, tables)


def _file_name(number: int, text: str) -> str:
    words = re.findall(r"[a-z0-9]+", normalize("NFKC", text.split(". ")[0]).lower().replace("'", ""))
    return f"{number:02}-{'-'.join(words)[:60]}".rstrip("-")
