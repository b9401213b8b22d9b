"""The output folder. Files are written aside and then moved in, so a failed run leaves the last one whole."""

import json
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from airproof.reports.document import Document
from airproof.reports.html import render_html
from airproof.reports.layout import lay_out
from airproof.reports.pdf import render_pdf
from airproof.runtime.errors import AirproofError, InputError

RESULTS_FORMAT = 1
RESULTS = "results.json"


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
    folder = Path(out)
    check_folder(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".airproof-", dir=folder) as scratch:
            staging = Path(scratch)
            _write_report(staging, document)
            for name in csv:
                inert(tables[name]).to_csv(staging / f"{name}.csv", index=False)
            for name, write in (files or {}).items():
                write(staging / name)
            _write_results(staging, tables, record)
            _move_in(staging, folder)
    except OSError as error:
        raise AirproofError(f"Could not write to {folder}: {error.strerror or error}.") from error
    return folder / "report.html"


def check_folder(folder: Path) -> None:
    """Refuse a place where writing would fail, or would replace a file that airproof did not write."""
    if not next(place for place in (folder, *folder.parents) if place.exists()).is_dir():
        raise InputError(f"{folder} is not a folder. Choose another output folder.")
    _refuse_to_replace(folder, ["report.html", "report.pdf", RESULTS])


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
    (staging / "report.html").write_text(render_html(layout), "utf-8")
    (staging / "report.pdf").write_bytes(render_pdf(layout))


def _write_results(staging: Path, tables: Mapping[str, pd.DataFrame], record: Mapping[str, Any]) -> None:
    rows = {
        name: json.loads(table.to_json(orient="records", date_format="iso", double_precision=15))
        for name, table in tables.items()
    }
    results = {"format": RESULTS_FORMAT, "airproof_files": _files_in(staging), **record, "tables": rows}
    (staging / RESULTS).write_text(json.dumps(results, ensure_ascii=False, default=str), "utf-8")


def _move_in(staging: Path, folder: Path) -> None:
    names = _files_in(staging)
    _refuse_to_replace(folder, names)
    for outdated in _our_files(folder).intersection(_files_in(folder)).difference(names):
        (folder / outdated).unlink()
    (folder / "figures").mkdir(exist_ok=True)
    for name in sorted(names, key=RESULTS.__ne__):  # the list first, so that whatever follows is known as ours
        shutil.move(staging / name, folder / name)


def _refuse_to_replace(folder: Path, names: Sequence[str]) -> None:
    for name in sorted(set(names) - _our_files(folder)):
        if (folder / name).exists():
            raise InputError(
                f"{folder / name} exists and is not from airproof. Move it, or choose another output folder."
            )


def _our_files(folder: Path) -> set[str]:
    try:
        return {RESULTS, *json.loads((folder / RESULTS).read_text("utf-8"))["airproof_files"]}
    except (OSError, ValueError, KeyError, TypeError):
        return set()


def _files_in(folder: Path) -> list[str]:
    paths = (*folder.glob("*"), *folder.glob("figures/*"))
    return sorted(path.relative_to(folder).as_posix() for path in paths if path.is_file())
