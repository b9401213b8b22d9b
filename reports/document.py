"""The document model that both renderers read. All text in it is plain: none is ever taken as markup."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Paragraph:
    text: str
    lead: bool = False  # the finding that opens a section, set apart


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Table:
    """Cells arrive formatted. The columns in `numeric` are set flush right."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[int] = ()


@dataclass(frozen=True)
class Figure:
    name: str  # words that become its file name under figures/
    caption: str
    svg: str


Block = Paragraph | Bullets | Heading | Table | Figure


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    appendix: bool = False


@dataclass(frozen=True)
class Document:
    """`summary` is page one; the renderers number the sections, tables and figures."""

    title: str
    subtitle: str
    summary: Sequence[Block]
    sections: Sequence[Section]
