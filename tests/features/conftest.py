import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from airproof.models import features as f


def make_network(sites=5, length=160, freq="D", gaps=0.08, memory=0.8, seed=0):
    """Sites that share one weather, with gaps in the values and a few absent rows."""
    random = np.random.default_rng(seed)

    def series():
        return lfilter([np.sqrt(1 - memory**2)], [1, -memory], random.normal(size=length))

    weather, parts = series(), []
    for site in range(sites):
        pm10 = np.exp(3 + 0.4 * weather + 0.15 * series())
        values = pd.DataFrame(
            {
                "pm10": pm10,
                "no2": pm10 * random.lognormal(0, 0.4, length),
                "wind_speed": np.exp(1 - 0.3 * weather + 0.3 * series()),
                "wind_direction": 200 * series() % 360,
            }
        )
        place = {"longitude": 22 + 3 * random.random(), "latitude": 54 + 2 * random.random()}
        times = pd.date_range("2021-01-01", periods=length, freq=freq)
        keys = pd.DataFrame({"site": f"s{site}", "time": times, **place})
        parts.append(keys.join(values.mask(random.random(values.shape) < gaps)))
    frame = pd.concat(parts, ignore_index=True)
    return frame[random.random(len(frame)) >= gaps / 4].reset_index(drop=True)


def make_folds(pipeline):
    rows, usable = pipeline.rows, pipeline.usable
    held_out = {
        "random": np.random.default_rng(1).random(len(rows)) < 0.2,
        "forward": rows.time > rows.time.quantile(0.7),
        "site": rows.site == "s1",
    }
    return {
        name: f.Fold(
            name,
            np.flatnonzero(usable & ~test),
            np.flatnonzero(usable & test),
            name == "forward",
            name == "site",
        )
        for name, test in held_out.items()
    }


@pytest.fixture(scope="session")
def network():
    return make_network


@pytest.fixture(scope="session")
def folds_of():
    return make_folds


@pytest.fixture(scope="session")
def one_series():
    def make(freq="D", **columns):
        frame = pd.DataFrame(columns, dtype=float)
        return frame.assign(time=pd.date_range("2021-01-01", periods=len(frame), freq=freq))

    return make
