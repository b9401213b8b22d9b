"""The one way to do independent jobs at once: on this machine's cores, or on a Dask cluster.

Local jobs are threads. The learners and kernels release Python's lock, and no process can be left behind.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import joblib
from threadpoolctl import threadpool_limits

from airproof.runtime.errors import InputError
from airproof.runtime.progress import track

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


@dataclass
class _Allowance(threading.local):
    cores: int = 0  # 0 until set: all of them
    cluster: bool = False


_allowance = _Allowance()


def threads() -> int:
    """How many threads the calling job may use, so that all jobs together never outnumber the cores."""
    return _allowance.cores or int(joblib.cpu_count())


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Inside, `run_all` uses at most `jobs` cores, or the Dask cluster of `scheduler`."""
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs is {jobs}. Give 1 or more, or leave it out to use every core.")
    with ExitStack() as stack:
        if scheduler:
            stack.enter_context(_dask_client(scheduler))
        cores = min(jobs, joblib.cpu_count()) if jobs else threads()
        stack.enter_context(_allowing(cores, cluster=bool(scheduler) or _allowance.cluster))
        yield


def run_all(
    function: Callable[[Item], Outcome], items: Iterable[Item], count: int, description: str = ""
) -> Iterator[Outcome]:
    """`function` of each of `count` items, in order. Items are drawn only as they are needed."""
    at_once = max(1, min(threads(), count))
    if _allowance.cluster:
        pool, cores = joblib.Parallel(-1, backend="dask", return_as="generator", batch_size=1), 1
    else:
        pool = joblib.Parallel(at_once, backend="threading", return_as="generator", pre_dispatch="n_jobs + 1")
        cores = threads() // at_once
    with ExitStack() as stack:
        if cores < threads():
            stack.enter_context(threadpool_limits(cores, "blas"))
        outcomes = pool(joblib.delayed(_with_cores)(cores, function, item) for item in items)
        yield from track(outcomes, description, count) if description else outcomes


def _with_cores(cores: int, function: Callable[[Item], Outcome], item: Item) -> Outcome:
    with _allowing(cores, cluster=False):
        return function(item)


@contextmanager
def _allowing(cores: int, *, cluster: bool) -> Iterator[None]:
    before = _allowance.cores, _allowance.cluster
    _allowance.cores, _allowance.cluster = cores, cluster
    try:
        yield
    finally:
        _allowance.cores, _allowance.cluster = before


def _dask_client(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A scheduler needs Dask. Install airproof with its `dask` extra.") from None
    try:
        return Client(scheduler, timeout=10)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}. Check the address.") from error
