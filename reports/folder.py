"""The output folder: the reports, the tables and results.json."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from airproof.reports.document import Document
from airproof.reports.html import render_html
from airproof.reports.layout import lay_out
from airproof.reports.pdf import render_pdf
from airproof.reports.staging import FILE_LIST, RESULTS, files_in, staged
from airproof.reports.tables import as_frame, as_latex

RESULTS_FORMAT = 1


def write_folder(
    out: str | Path,
    document: Document,
    *,
    tables: Mapping[str, pd.DataFrame],
    csv: Sequence[str],
    record: Mapping[str, Any],
    files: Mapping[str, Callable[[Path], object]] | None = None,
) -> Path:
    """Write the report and return the path of its HTML.

    results.json holds `record` and every table; those named in `csv` also get a file each. `files` maps
    further file names to the functions that write them.
    """
    with staged(Path(out)) as staging:
        _write_report(staging, document)
        for name in csv:
            inert(tables[name]).to_csv(staging / f"{name}.csv", index=False)
        for name, write in (files or {}).items():
            write(staging / name)
        _write_results(staging, tables, record)
    return Path(out) / "report.html"


def inert(frame: pd.DataFrame) -> pd.DataFrame:
    """With an apostrophe before each text that a spreadsheet would run as a formula."""

    def defused(cell: object) -> object:
        is_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r"))
        return f"'{cell}" if is_formula and pd.isna(pd.to_numeric(cell, errors="coerce")) else cell

    texts = frame.select_dtypes(exclude=["number", "bool", "datetime"])
    return frame.assign(**{name: texts[name].map(defused) for name in texts}).rename(columns=defused)


def _write_report(staging: Path, document: Document) -> None:
    layout = lay_out(document)
    (staging / "figures").mkdir()
    for name, svg in layout.figures.items():
        (staging / name).write_text(svg, "utf-8")
    (staging / "tables").mkdir()
    for name, table in layout.tables.items():
        inert(as_frame(table)).to_csv(staging / f"{name}.csv", index=False, header=False)
        (staging / f"{name}.tex").write_text(as_latex(table), "utf-8")
    (staging / "report.html").write_text(render_html(layout), "utf-8")
    (staging / "report.pdf").write_bytes(render_pdf(layout))


def _write_results(staging: Path, tables: Mapping[str, pd.DataFrame], record: Mapping[str, Any]) -> None:
    rows = {
        name: json.loads(table.to_json(orient="records", date_format="iso", double_precision=15))
        for name, table in tables.items()
    }
    results = {"format": RESULTS_FORMAT, FILE_LIST: files_in(staging), **record, "tables": rows}
    (staging / RESULTS).write_text(json.dumps(results, ensure_ascii=False, default=str), "utf-8")
