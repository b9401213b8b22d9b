import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter


@pytest.fixture(scope="session")
def roadside():
    """Fifty invented days at one site. NOx rises with heavy vehicles and falls with sunshine; wind does nothing."""
    random, time = np.random.default_rng(3), pd.date_range("2022-03-01", periods=1200, freq="h")

    def wandering():
        return lfilter([0.6], [1, -0.8], random.normal(size=len(time)))

    daylight = np.sin(2 * np.pi * (time.hour.to_numpy() - 6) / 24).clip(0).round(6)
    frame = pd.DataFrame(
        {
            "time": time,
            "vehicle_count": (4000 + 1500 * daylight + 300 * wandering()).round(),
            "vehicle_speed": 70 + 5 * wandering(),
            "heavy_vehicle_count": (400 + 80 * wandering()).round(),
            "solar_radiation": daylight * random.uniform(200, 900, len(time)),
            "wind_speed": np.abs(3 + wandering()),
        }
    )
    noise = random.normal(0, 2, len(time))
    return frame.assign(nox=20 + 0.2 * frame["heavy_vehicle_count"] - 0.03 * frame["solar_radiation"] + noise)
