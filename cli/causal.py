"""`airproof causal`: which series are coupled, and which drives which."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from airproof.cli.reading_options import NO_FLAGS, ReadingFlags

Columns = Annotated[list[str], Parameter(negative=(), consume_multiple=True)]


def causal(
    file: Path,
    /,
    *,
    cause: Columns,
    effect: Columns,
    out: Path,
    time: Annotated[list[str] | None, Parameter(negative=())] = None,
    site: str | None = None,
    surrogates: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    reading: ReadingFlags = NO_FLAGS,
) -> int:
    """Test causes against effects by convergent cross mapping, in both directions.

    Parameters
    ----------
    file
        A table of hourly or daily series.
    cause
        A column that may drive the effects. Repeats.
    effect
        A column that may be driven. Repeats.
    out
        The folder for the report and causal.csv.
    time
        The column of times, where it is not recognised. Repeats for a date and an hour, or for their parts.
    site
        The column of sites, where it is not recognised. Sites are pooled.
    surrogates
        By default 1,000, or as many more as the number of pairs needs.
    seed
        Seeds the shuffles, the libraries and the breaking of ties.
    jobs
        How many cores to use. All, by default.
    scheduler
        The address of a Dask scheduler to do the cross mapping.
    """
    from airproof.data.reading import read
    from airproof.reports.causal import write_causal
    from airproof.reports.document import Bullets
    from airproof.reports.sections.causal import summary
    from airproof.reports.staging import check_folder
    from airproof.runtime.parallel import workers
    from airproof.validation.causal.analysis import analyse
    from airproof.validation.causal.settings import checked_settings

    settings = checked_settings(causes=cause, effects=effect, surrogates=surrogates, seed=seed)
    check_folder(out)
    names = settings.variables
    with workers(jobs, scheduler):
        table = read(file, reading.options(site=site, time=time), columns=names, numeric=names).table
        result = analyse(table, settings)
    report = write_causal(result, out)
    lines = [
        line for block in summary(result) for line in (block.items if isinstance(block, Bullets) else [block.text])
    ]
    text = "\n".join([*lines, f"Report: {report}"])
    print(text.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding))
    return int(result.check_failed)
