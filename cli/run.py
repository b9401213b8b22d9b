"""`airproof run`: a study, from its file to its report."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

Flag = Annotated[bool, Parameter(negative=(), show_default=False)]


def run(
    study: str,
    /,
    *,
    out: Path,
    data: str | None = None,
    profile: Literal["quick", "full"] | None = None,
    fresh: Flag = False,
    renew_baseline: Flag = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> int:
    """Run a study and write its report.

    Parameters
    ----------
    study
        athens, istanbul, lithuania, all, or a study file. athens-sklearn is athens without H2O.
    out
        The folder to write to.
    data
        One of the study's data sets, or a .toml file that maps your own files to its roles.
    profile
        By default quick for a built-in study on stand-in data, otherwise full.
    fresh
        Compute everything, without the cache.
    renew_baseline
        Write the study's baseline instead of checking it.
    jobs
        How many cores to use. All, by default.
    scheduler
        The address of a Dask scheduler to do the fits.
    """
    from airproof.runtime import h2o_cluster
    from airproof.runtime.errors import AirproofError
    from airproof.runtime.parallel import workers
    from airproof.studies import BUILT_IN, load_study
    from airproof.studies.delivery import deliver

    folders = {name: out / name for name in BUILT_IN} if study == "all" else {study: out}
    plans = {name: load_study(name, data=data, profile=profile) for name in folders}
    briefs, status = {}, 0
    with workers(jobs, scheduler):
        for name, plan in plans.items():
            try:
                delivered = deliver(plan, folders[name], fresh=fresh, renew_baseline=renew_baseline)
            except AirproofError as error:  # the other studies still run
                print(f"airproof: {error}", file=sys.stderr)
                status = max(status, error.exit_status)
                continue
            finally:
                h2o_cluster.stop()  # the next study needs the memory
            print(*delivered.lines, f"Report: {folders[name] / 'report.html'}", sep="\n  ", flush=True)
            briefs[name], status = delivered.lines, max(status, int(delivered.failed))
    if study == "all" and briefs:
        from airproof.reports.brief import write_index

        print(f"Index: {write_index(out, briefs)}")
    return status
