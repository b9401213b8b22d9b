import os
import tomllib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

from airproof.cli import main
from airproof.runtime.store import Store

CHECKOUT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real data sets that are not ours to ship."""
    folder = Path(os.environ.get("AIRPROOF_DATA") or CHECKOUT.parent / "shared" / "data")
    if not (folder / "exports").is_dir():
        pytest.skip("needs the real data sets: set AIRPROOF_DATA")
    return folder.resolve()


@pytest.fixture(autouse=True)
def store(monkeypatch, tmp_path_factory):
    """No test reads or fills the user's own cache of results."""
    own = Store(tmp_path_factory.getbasetemp() / f"store-{os.urandom(8).hex()}", 10**9)
    monkeypatch.setattr(Store, "default", lambda: own)
    return own


@pytest.fixture(scope="session")
def from_r():
    """Invented data, and what R makes of it."""
    folder = CHECKOUT / "tests" / "reference"
    values = tomllib.loads((folder / "values.toml").read_text())
    return SimpleNamespace(
        rows=pd.read_csv(folder / "rows.csv"), losses=pd.read_csv(folder / "losses.csv"), values=values
    )


@pytest.fixture
def network():
    """Six invented sites over 120 days. pm10 is 30 - 2 wind + 0.5 temperature, plus noise of spread 2."""
    random = np.random.default_rng(7)
    keys = [list("ABCDEF"), pd.date_range("2021-01-01", periods=120)]
    frame = pd.MultiIndex.from_product(keys, names=["station", "date"]).to_frame(index=False)
    frame["wind"], frame["temperature"] = random.uniform(0, 8, len(frame)), random.normal(10, 6, len(frame))
    frame["pm10"] = 30 - 2 * frame["wind"] + 0.5 * frame["temperature"] + random.normal(0, 2, len(frame))
    return frame


@pytest.fixture
def command(capsys):
    """Runs `airproof` with these arguments, and gives its status and what it printed."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        return SimpleNamespace(status=status, out=printed.out, err=printed.err)

    return run
