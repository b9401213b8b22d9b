"""Jobs on a Dask cluster. Each travels whole with its task, so the scheduler can redo it when a worker dies."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from airproof.runtime.errors import AirproofError, InputError

SECONDS_TO_CONNECT = 10
SECONDS_FOR_A_WORKER = 120
JOBS_AHEAD_PER_THREAD = 3


@contextmanager
def connected(scheduler: str) -> Iterator[Any]:
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise InputError("A scheduler needs Dask. Install airproof with its `dask` extra.") from None
    try:
        client: Any = Client(scheduler, timeout=SECONDS_TO_CONNECT, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}. Check the address.") from error
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "100 GB"}):
        try:
            client.wait_for_workers(1, timeout=SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise InputError(f"The scheduler at {scheduler} has no workers. Run `dask worker {scheduler}`.") from None
        yield client


@contextmanager
def from_a_worker() -> Iterator[Any]:
    """For a job that has jobs of its own. It gives up its thread while it waits for them."""
    from distributed import worker_client

    with worker_client() as client:
        yield client


def outcomes_of(client: Any, jobs: Iterable[Callable[[], Any]]) -> Iterator[Any]:
    """In order. Only a few jobs for each of the cluster's threads are in memory at once."""
    import cloudpickle

    most_waiting = JOBS_AHEAD_PER_THREAD * max(1, sum(client.nthreads().values()))
    waiting: deque[Any] = deque()
    for job in jobs:
        waiting.append(client.submit(_run_pickled, cloudpickle.dumps(job), pure=False))
        if len(waiting) >= most_waiting:
            yield _outcome(waiting.popleft())
    while waiting:
        yield _outcome(waiting.popleft())


def _run_pickled(job: bytes) -> bytes:
    """As bytes, which Dask neither takes apart nor hashes."""
    import cloudpickle

    return bytes(cloudpickle.dumps(pickle.loads(job)()))


def _outcome(future: Any) -> Any:
    try:
        return pickle.loads(future.result())
    except AirproofError:
        raise
    except Exception as error:  # Dask's own share no base class
        raise AirproofError(f"A job failed on the Dask cluster. {type(error).__name__}: {error}") from error
