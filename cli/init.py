"""`airproof init`: a study file to start from."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from airproof.cli.reading_options import NO_FLAGS, ReadingFlags


def init(
    files: list[Path],
    /,
    *,
    target: str,
    out: Path = Path("study.toml"),
    site: str | None = None,
    time: Annotated[list[str] | None, Parameter(negative=())] = None,
    reading: ReadingFlags = NO_FLAGS,
) -> None:
    """Write a commented study file that runs as it is.

    Parameters
    ----------
    files
        The data. Several files are joined by site and time.
    target
        The column to predict.
    out
        The study file to write. It must not exist.
    site
        The column of sites, where it is not recognised.
    time
        The column of times, where it is not recognised. Repeats for a date and an hour.
    """
    from airproof.studies.starter import write_starter

    write_starter(out, files, target, reading.options(site=site, time=time))
    print(f"Wrote {out}. Run it with:\n  airproof run {out} --out results")
