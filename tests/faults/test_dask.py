import json
import os
import signal
import subprocess
import sys

import pytest

from airproof.runtime.errors import InputError
from airproof.runtime.parallel import run_all, workers


@pytest.fixture
def scheduler(tmp_path, wait_for):
    """The address of a real scheduler on loopback, with two worker processes."""
    dask, file = [sys.executable, "-P", "-m", "dask"], tmp_path / "scheduler.json"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", file]
    worker = [*dask, "worker", *local, "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path]
    commands = [[*dask, "scheduler", *local, "--port", "0"], worker, worker]
    processes = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for command in commands]
    wait_for(lambda: file.exists() and file.read_text().endswith("}"))
    yield json.loads(file.read_text())["address"]
    for process in processes:
        process.kill()
        process.wait()


def test_a_cluster_gives_the_serial_numbers_though_a_worker_dies(scheduler, pausing, command, store):
    assert command(*pausing.arguments, "--fresh", "--jobs", 1).status == 0
    serial = pausing.output()

    run = pausing.start("--scheduler", scheduler)
    os.kill(pausing.paused(), signal.SIGKILL)
    assert run.wait(timeout=120) == 0
    assert len(pausing.fits()) > 4, "the dead worker's fit is done again"
    assert str(run.pid) not in pausing.fits()
    assert all(pausing.output()[name] == serial[name] for name in ("scores.csv", "predictions.parquet"))
    assert len(list(store.folder.iterdir())) == 4 + 1


def test_jobs_inside_jobs_and_errors_cross_the_cluster(scheduler):
    def row(first):
        return list(run_all(lambda second: (first * second, os.getpid()), range(3), 3))

    def refuse(_):
        raise InputError("No good.")

    with workers(scheduler=scheduler):
        table = list(run_all(row, range(4), 4))
        with pytest.raises(InputError, match="No good"):
            list(run_all(refuse, [1], 1))
    assert [[product for product, _ in one] for one in table] == [[0, 0, 0], [0, 1, 2], [0, 2, 4], [0, 3, 6]]
    assert os.getpid() not in {process for one in table for _, process in one}
