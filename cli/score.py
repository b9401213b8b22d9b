"""`airproof score`: a report from a table of observed and predicted values."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from airproof.cli.reading_options import NO_FLAGS, ReadingFlags

Repeated = Parameter(negative=(), consume_multiple=False)


def score(
    file: Path,
    /,
    *,
    observed: str,
    predicted: Annotated[list[str], Repeated],
    out: Path,
    site: str | None = None,
    time: Annotated[list[str] | None, Repeated] = None,
    pollutant: str | None = None,
    units: str | None = None,
    band: Annotated[list[float] | None, Repeated] = None,
    seed: int = 0,
    jobs: int | None = None,
    reading: ReadingFlags = NO_FLAGS,
) -> None:
    """Score, compare and calibrate predictions that were made elsewhere.

    Parameters
    ----------
    file
        A table with a row for each prediction.
    observed
        The column of measured values.
    predicted
        A column of predictions, which names its model. Repeats.
    out
        The folder to write to.
    site
        The column of sites.
    time
        The column of times. Repeats for a date and an hour.
    pollutant
        What was measured, such as PM10, where the observed column's name does not say.
    units
        The unit of the values, such as µg/m³, where the file does not say.
    band
        An edge between concentration bands. Repeats.
    seed
        For the resampling.
    jobs
        How many cores to use. All, by default.
    """
    from airproof.data.reading import read
    from airproof.reports import write
    from airproof.reports.brief import brief
    from airproof.reports.staging import check_folder
    from airproof.runtime.parallel import workers
    from airproof.validation.given import score_given

    check_folder(out)
    columns = [observed, *predicted]
    options = reading.options(site=site or False, time=(time[0] if len(time) == 1 else time) if time else False)
    with workers(jobs):
        table = read([file], options, columns=columns, numeric=columns).table
        result = score_given(table, observed, predicted, unit=units, pollutant=pollutant, bands=band, seed=seed)
    print(*brief(result), f"Report: {write(result, out)}", sep="\n  ")
