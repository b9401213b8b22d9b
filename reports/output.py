"""What goes in the output folder of a result."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from airproof.reports.compose import compose
from airproof.reports.folder import write_folder
from airproof.reports.sections.methods import methods_paragraph
from airproof.reports.staging import check_folder
from airproof.validation.result import Result

CSV_TABLES = ("scores", "comparison", "claims", "leaks", "causal")


def write_result(result: Result, folder: Path) -> Path:
    check_folder(folder)
    tables = result.tables()
    record = {
        "about": asdict(result.about),
        "failures": list(result.failures),
        "provenance": result.provenance.to_dict(),
    }
    files: dict[str, Callable[[Path], object]] = {"predictions.parquet": partial(_write_predictions, result)}
    files["methods.txt"] = lambda path: path.write_text(methods_paragraph(result) + "\n", "utf-8")
    for analysis in (one for found in result.targets for one in found.analyses.values()):
        files |= analysis.files() if hasattr(analysis, "files") else {}
    csv = [name for name in CSV_TABLES if name in tables]
    return write_folder(folder, compose(result), tables=tables, csv=csv, record=record, files=files)


def _write_predictions(result: Result, path: Path) -> None:
    texts = [(name, pa.string()) for name in ("target", "model", "protocol", "scheme", "fold", "site")]
    schema = pa.schema([*texts, ("time", pa.timestamp("us")), ("observed", pa.float64()), ("predicted", pa.float64())])
    with pq.ParquetWriter(path, schema, use_dictionary=[name for name, _ in texts]) as writer:
        for panel in (panel for found in result.targets for panel in found.held_out):
            for part in panel.long_parts():
                writer.write_table(pa.Table.from_pandas(part, schema, preserve_index=False))
