"""`airproof inspect`: what was read, and what was dropped."""

import json as json_format
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from airproof.cli.reading_options import NO_FLAGS, ReadingFlags

if TYPE_CHECKING:
    from rich.table import Table

RANGES_SHOWN = 12


def inspect(
    files: list[Path],
    /,
    *,
    site: str | None = None,
    time: Annotated[list[str] | None, Parameter(negative=())] = None,
    json: Annotated[bool, Parameter(negative=())] = False,
    reading: ReadingFlags = NO_FLAGS,
) -> None:
    """Show what was read from data files, and what was dropped.

    Parameters
    ----------
    files
        CSV, TSV, xlsx, Parquet, rds or rda files, or zip or gzip of those. Several are joined.
    site
        The column of sites, where it is not recognised.
    time
        The column of times, where it is not recognised. Repeats for a date and an hour, or for their parts.
    json
        Print everything as JSON, with each dropped row.
    """
    from airproof.data.reading import read
    from airproof.data.reading.summary import summarise

    summary = summarise(read(files, reading.options(site=site, time=time)))
    if json:
        print(json_format.dumps(summary, indent=1, allow_nan=False))
    else:
        _show(summary)


def _show(summary: dict[str, Any]) -> None:
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 10_000  # a log or a pipe gets whole lines
    names, period = summary["site_names"], summary["period"]
    sites = f"{len(names):,}: {', '.join(names[:8])}{', ...' * (len(names) > 8)}" if names else "no site column"
    lines = [
        f"Rows    {summary['rows']:,}",
        f"Sites   {sites}{' (with coordinates)' * summary['coordinates']}",
        f"Period  {' to '.join(period) if period else 'no time column'}",
        *([f"Step    {summary['step']}"] if summary["step"] else []),
    ]
    console.print(_printable(lines), "", _variables(summary["variables"]), sep="\n")
    for title, lines in (("Notes", summary["notes"]), ("Dropped", _dropped(summary["dropped"]))):
        if lines:
            console.print(_printable(["", title, *(f"  {line}" for line in lines)]))


def _printable(lines: list[str]) -> str:
    """A file's own text must not steer the terminal, nor break one that lacks its letters."""
    import sys

    text = "\n".join("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) for line in lines)
    return text.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding)


def _variables(variables: dict[str, dict[str, Any]]) -> "Table":
    from rich.table import Column, Table

    numbers = [Column(title, justify="right") for title in ("Values", "Missing", "Mean", "Lowest", "Highest")]
    table = Table(Column("Variable", overflow="fold"), "Unit", *numbers, box=None, pad_edge=False)
    for name, variable in variables.items():
        figures = ["" if variable[key] is None else f"{variable[key]:.6g}" for key in ("mean", "min", "max")]
        unit = variable["unit"] or ("" if variable["kind"] == "number" else f"({variable['kind']})")
        table.add_row(
            _printable([name]),
            _printable([unit]),
            f"{variable['n']:,}",
            f"{variable['missing']:.1%}",
            *figures,
        )
    return table


def _dropped(dropped: list[dict[str, Any]]) -> list[str]:
    rows: dict[tuple[str, str], list[int]] = {}
    for entry in dropped:
        rows.setdefault((entry["file"], entry["reason"]), []).append(entry["row"])
    return [f"{file}, row{'s' * (len(own) > 1)} {_ranges(own)}: {reason}" for (file, reason), own in rows.items()]


def _ranges(rows: list[int]) -> str:
    present = set(rows)
    firsts, lasts = ([row for row in rows if row + side not in present] for side in (-1, 1))
    ranges = [str(first) if first == last else f"{first}-{last}" for first, last in zip(firsts, lasts, strict=True)]
    more = f", ... ({len(rows):,} in all; --json lists each)" * (len(ranges) > RANGES_SHOWN)
    return ", ".join(ranges[:RANGES_SHOWN]) + more
