"""Reports: one document model, two renderers, and the output folder."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from airproof.validation.result import Result

__all__ = ["write"]


def write(result: "Result", out: str | Path) -> Path:
    """Write the HTML and PDF reports and every table into the folder `out`. Returns the path of the HTML."""
    from airproof.reports.output import write_result

    return write_result(result, Path(out))
