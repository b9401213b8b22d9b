import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from airproof.validation.causal import cross_map


def _red(rng, rows, memory=0.8):
    return lfilter([1], [1, -memory], rng.standard_normal(rows))


@pytest.fixture(scope="session")
def red():
    return _red


@pytest.fixture(scope="session")
def planted():
    """Wind acts on no2 two steps later. Traffic shares only their daily cycle."""

    def make(rows=1500, step="h", seed=0):
        rng = np.random.default_rng(seed)
        wind, day = _red(rng, rows), 4 * np.sin(2 * np.pi * np.arange(rows) / 24) * (step == "h")
        no2 = lfilter([0, 0, -1], [1, -0.5], wind) + rng.standard_normal(rows)
        times = pd.date_range("2021-01-01", periods=rows, freq=step)
        return pd.DataFrame({"date": times, "wind": wind + day, "traffic": _red(rng, rows) + day, "no2": no2 + day})

    return make


@pytest.fixture(scope="session")
def run():
    """`cross_map`, without the parts that most tests do not read."""

    def analyse(frame, causes="wind", effects="no2", **options):
        brief = {"published": False, "sensitivity": (), "check_pyedm": False, "dimensions": (2, 3)}
        return cross_map(frame, time="date", causes=causes, effects=effects, **(brief | options))

    return analyse


@pytest.fixture(scope="session")
def result(planted):
    return cross_map(planted(), time="date", causes=["wind", "traffic"], effects=["no2"])
