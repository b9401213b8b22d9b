import json
import os
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from airproof.runtime.errors import InputError
from airproof.runtime.h2o_cluster import connect
from airproof.runtime.parallel import run_all, workers
from airproof.runtime.store import Store
from airproof.studies import load_study, run_study

STUDY = """
format = 1
targets = ["pm10"]
data.mine.files = ["site.csv"]
predictors.weather = ["wind", "temperature"]
schemes.forward.folds = 2
models.xgboost = { rounds = 10, trials = 6, inner_folds = 2, tune_on = 0.6, search.depth = { low = 1, high = 6 } }
models.random_forest = { trees = 5, trials = 5, inner_folds = 2, search.leaf_rows = { low = 1, high = 30 } }
analyses.sensitivity.variants = [{ name = "calm", drop = ["wind"] }, { name = "half", withhold = 0.5 }]
analyses.cross_mapping = { causes = ["wind", "temperature"], dimensions = [2], sensitivity = [], check_pyedm = false }
"""


@pytest.fixture
def elsewhere(tmp_path_factory):
    """Where the workers run. Under a relative path they find other files than ours, as on another machine."""
    return tmp_path_factory.mktemp("workers")


@pytest.fixture
def scheduler(tmp_path, elsewhere, wait_for):
    """The address of a real scheduler on loopback, with two worker processes."""
    dask, file = [sys.executable, "-P", "-m", "dask"], tmp_path / "scheduler.json"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", file]
    worker = [*dask, "worker", *local, "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path]
    commands = [[*dask, "scheduler", *local, "--port", "0"], worker, worker]
    processes = [subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=elsewhere) for command in commands]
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


@pytest.fixture
def hourly_site(tmp_path):
    rows = pd.DataFrame(np.random.default_rng(3).normal(size=(1500, 3)), columns=["wind", "temperature", "noise"])
    rows = rows.eval("pm10 = 30 - 2 * wind + temperature + noise")
    rows.assign(time=pd.date_range("2021", periods=len(rows), freq="h")).to_csv(tmp_path / "site.csv", index=False)
    return tmp_path / "site.csv"


@pytest.mark.usefixtures("hourly_site")
def test_trials_variants_and_causal_pairs_give_the_serial_numbers(scheduler, elsewhere, tmp_path, monkeypatch):
    (tmp_path / "study.toml").write_text(STUDY)
    monkeypatch.chdir(tmp_path)

    def tables(store, **where):
        with workers(**where):
            result = run_study(load_study("study.toml"), store=Store(Path(store), 10**9))
        assert not result.failures
        return result.tables()

    serial, spread = tables("serial", jobs=1), tables("spread", scheduler=scheduler)
    assert all(len(serial[name]) for name in ("scores", "tuning", "sensitivity", "causal"))
    for name, table in serial.items():
        pd.testing.assert_frame_equal(spread[name], table, check_exact=True, obj=name)
    assert {path.name for path in Path("spread").iterdir()} == {path.name for path in Path("serial").iterdir()}
    assert not list(elsewhere.iterdir())


def test_the_causal_command_gives_the_serial_file(scheduler, hourly_site, tmp_path, command):
    causal = ["causal", hourly_site, "--cause", "wind", "--effect", "pm10", "--out"]
    assert command(*causal, tmp_path / "serial", "--jobs", 1).status == 0
    assert command(*causal, tmp_path / "spread", "--scheduler", scheduler).status == 0
    assert (tmp_path / "spread" / "causal.csv").read_text() == (tmp_path / "serial" / "causal.csv").read_text()


@pytest.mark.skipif(find_spec("h2o") is None, reason="needs the h2o extra")
def test_h2o_models_that_workers_fit_predict_here_as_serial_ones(scheduler, network):
    from airproof.models.h2o_learners import H2OTrees

    X, y = network[["wind", "temperature"]], network["pm10"]

    def fit(algorithm):
        return H2OTrees(algorithm, {"ntrees": 3, "sample_rate": 0.7}).fit(X, y)

    with workers(scheduler=scheduler):
        spread = list(run_all(fit, ["drf", "gbm"], 2))
    with workers(jobs=1):
        for model in spread:
            assert model.predict(X) == pytest.approx(fit(model.algorithm).predict(X), abs=1e-9)
        assert connect().request("GET", "3/Cloud").json()["nodes"][0]["cpus_allowed"] == 1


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
