"""The one way to do independent jobs at once: on this machine's cores, or on a Dask cluster.

Local jobs are threads. The learners and kernels release Python's lock, and no process can be left behind.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import joblib
from threadpoolctl import threadpool_limits

from airproof.runtime import dask_cluster
from airproof.runtime.errors import InputError
from airproof.runtime.progress import track

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Cluster = Callable[[], AbstractContextManager[Any]]  # gives a Dask client


@dataclass(frozen=True)
class _Allowance:
    cores: int = 0  # of this job; 0 is all of the machine's
    run_cores: int = 0  # of all the run's jobs together
    cluster: Cluster | None = None


_UNLIMITED = _Allowance()
_allowance = ContextVar("allowance", default=_UNLIMITED)


def threads() -> int:
    """How many threads the calling job may use, so that all jobs together never outnumber the cores."""
    return _allowance.get().cores or int(joblib.cpu_count())


def threads_of_the_run() -> int:
    """For a program that serves all the jobs."""
    return _allowance.get().run_cores or int(joblib.cpu_count())


def on_a_cluster() -> bool:
    """Whether `run_all` would send its jobs to other processes."""
    return _allowance.get().cluster is not None


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Inside, `run_all` uses at most `jobs` cores, or the Dask cluster of `scheduler`."""
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs is {jobs}. Give 1 or more, or leave it out to use every core.")
    with ExitStack() as stack:
        cluster = _allowance.get().cluster
        if scheduler:
            cluster = partial(nullcontext, stack.enter_context(dask_cluster.connected(scheduler)))
        cores = min(jobs, joblib.cpu_count()) if jobs else threads()
        stack.enter_context(_allowing(_Allowance(cores, cores, cluster)))
        yield


def run_all(
    function: Callable[[Item], Outcome], items: Iterable[Item], count: int, description: str = ""
) -> Iterator[Outcome]:
    """`function` of each of `count` items, in order. Items are drawn only as they are needed."""
    with ExitStack() as stack:
        if cluster := _allowance.get().cluster:
            on_a_worker = _Allowance(cores=1, cluster=dask_cluster.from_a_worker)
            jobs = (partial(_allowed, on_a_worker, function, item) for item in items)
            outcomes = dask_cluster.outcomes_of(stack.enter_context(cluster()), jobs)
        else:
            outcomes = run_here(function, items, count)
        yield from track(outcomes, description, count) if description else outcomes


def run_here(function: Callable[[Item], Outcome], items: Iterable[Item], count: int) -> Iterator[Outcome]:
    """As `run_all`, but always on this machine: for jobs that are quicker to do than to send."""
    at_once = max(1, min(threads(), count))
    share = replace(_allowance.get(), cores=threads() // at_once, cluster=None)
    pool = joblib.Parallel(at_once, backend="threading", return_as="generator", pre_dispatch="n_jobs + 1")
    with threadpool_limits(share.cores, "blas") if share.cores < threads() else nullcontext():
        yield from pool(joblib.delayed(_allowed)(share, function, item) for item in items)


def _allowed(allowance: _Allowance, function: Callable[[Item], Outcome], item: Item) -> Outcome:
    with _allowing(allowance):
        return function(item)


@contextmanager
def _allowing(allowance: _Allowance) -> Iterator[None]:
    before = _allowance.set(allowance)
    try:
        yield
    finally:
        _allowance.reset(before)
