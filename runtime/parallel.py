"""The one way to do independent jobs at once: on this machine's cores, or on a Dask cluster.

Local jobs are threads. The learners and kernels release Python's lock, and no process can be left behind.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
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


@dataclass
class _Allowance(threading.local):
    cores: int = 0  # 0 until set: all of them
    cluster: Cluster | None = None


_allowance = _Allowance()


def threads() -> int:
    """How many threads the calling job may use, so that all jobs together never outnumber the cores."""
    return _allowance.cores or int(joblib.cpu_count())


def on_a_cluster() -> bool:
    """Whether `run_all` would send its jobs to other processes."""
    return _allowance.cluster is not None


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Inside, `run_all` uses at most `jobs` cores, or the Dask cluster of `scheduler`."""
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs is {jobs}. Give 1 or more, or leave it out to use every core.")
    with ExitStack() as stack:
        cluster = _allowance.cluster
        if scheduler:
            cluster = partial(nullcontext, stack.enter_context(dask_cluster.connected(scheduler)))
        stack.enter_context(_allowing(min(jobs, joblib.cpu_count()) if jobs else threads(), cluster))
        yield


def run_all(
    function: Callable[[Item], Outcome], items: Iterable[Item], count: int, description: str = ""
) -> Iterator[Outcome]:
    """`function` of each of `count` items, in order. Items are drawn only as they are needed."""
    with ExitStack() as stack:
        if _allowance.cluster:
            jobs = (partial(_allowed, 1, dask_cluster.from_a_worker, function, item) for item in items)
            outcomes = dask_cluster.outcomes_of(stack.enter_context(_allowance.cluster()), jobs)
        else:
            outcomes = run_here(function, items, count)
        yield from track(outcomes, description, count) if description else outcomes


def run_here(function: Callable[[Item], Outcome], items: Iterable[Item], count: int) -> Iterator[Outcome]:
    """As `run_all`, but always on this machine: for jobs that are quicker to do than to send."""
    at_once = max(1, min(threads(), count))
    cores = threads() // at_once
    pool = joblib.Parallel(at_once, backend="threading", return_as="generator", pre_dispatch="n_jobs + 1")
    with threadpool_limits(cores, "blas") if cores < threads() else nullcontext():
        yield from pool(joblib.delayed(_allowed)(cores, None, function, item) for item in items)


def _allowed(cores: int, cluster: Cluster | None, function: Callable[[Item], Outcome], item: Item) -> Outcome:
    with _allowing(cores, cluster):
        return function(item)


@contextmanager
def _allowing(cores: int, cluster: Cluster | None) -> Iterator[None]:
    before = _allowance.cores, _allowance.cluster
    _allowance.cores, _allowance.cluster = cores, cluster
    try:
        yield
    finally:
        _allowance.cores, _allowance.cluster = before
