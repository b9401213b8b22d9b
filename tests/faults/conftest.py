import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

# Each fit leaves a line in fits.log. While the file `pause` exists, the third fit waits in it.
MODEL = """
import os, time
from pathlib import Path
from sklearn.linear_model import LinearRegression

HERE = Path(__file__).parent

class Pausing(LinearRegression):
    def fit(self, X, y):
        with (HERE / "fits.log").open("a") as log:
            print(os.getpid(), file=log)
        if (HERE / "pause").exists() and len((HERE / "fits.log").read_text().split()) == 3:
            (HERE / "paused").write_text(str(os.getpid()))
            time.sleep(120)
        return super().fit(X, y)
"""
STUDY = """
format = 1
targets = ["pm10"]
data.mine.files = ["network.csv"]
predictors.weather = ["wind", "temperature"]
models.mine.estimator = "pausing:Pausing"
schemes.random.folds = 4
"""
WITH_OWN_STORE = """
import pathlib, signal, sys
from airproof.cli import main
from airproof.r_scripts import call
from airproof.runtime.store import Store

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell has it ignored
Store.default = lambda: Store(pathlib.Path(sys.argv[1]), 10**9)
call("gam", "versions")  # so that there is a process to leave behind
sys.exit(main(sys.argv[2:]))
"""


@pytest.fixture
def wait_for():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)

    return wait


@pytest.fixture
def pausing(tmp_path, network, monkeypatch, store, wait_for):
    """A study whose run can be caught in the middle of a fit."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    network.to_csv(tmp_path / "network.csv", index=False)
    (tmp_path / "pausing.py").write_text(MODEL)
    (tmp_path / "study.toml").write_text(STUDY)
    arguments = ["run", str(tmp_path / "study.toml"), "--out", str(tmp_path / "out")]
    started = []

    def start(*options):
        """In a process of its own, up to the pause."""
        (tmp_path / "fits.log").write_text("")
        (tmp_path / "paused").write_text("")
        (tmp_path / "pause").touch()
        command = [sys.executable, "-P", "-c", WITH_OWN_STORE, str(store.folder), *arguments, *options]
        started.append(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        wait_for(lambda: paused() or started[-1].poll() is not None)
        (tmp_path / "pause").unlink()
        return started[-1]

    def paused():
        return int((tmp_path / "paused").read_text() or 0)

    yield SimpleNamespace(
        arguments=arguments,
        start=start,
        paused=paused,
        fits=lambda: (tmp_path / "fits.log").read_text().split(),
        output=lambda: {path.name: path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file()},
    )
    sys.modules.pop("pausing", None)
    for process in started:
        process.kill()
        process.communicate()
