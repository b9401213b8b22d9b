"""An invented network of monitors, of any size."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter


def network(sites, times, step="D"):
    random, shape = np.random.default_rng(sites), (sites, times)
    names = pd.Categorical([f"S{site:04}" for site in range(sites)])
    keys = [names, pd.date_range("2010-01-01", periods=times, freq=step)]
    frame = pd.MultiIndex.from_product(keys, names=["site", "time"]).to_frame(index=False)
    wind, temperature, noise = (lfilter([0.6], [1, -0.8], random.normal(size=shape)).ravel() for _ in range(3))
    level = 25 * np.exp(0.1 * temperature - 0.3 * wind + random.normal(0, 0.2, sites).repeat(times))
    columns = {
        "wind": 3 * np.exp(0.4 * wind),
        "temperature": 10 + 6 * temperature,
        "pm10": level * np.exp(0.2 * noise),
        "model_a": level,
        "model_b": 0.9 * level + random.normal(2, 2, len(frame)),
    }
    return frame.assign(**{name: values.round(2) for name, values in columns.items()})
