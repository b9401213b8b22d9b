"""Pairs of series whose causal structure is known."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter


def dated(x, y, step="h"):
    return pd.DataFrame({"time": pd.date_range("2020-01-01", periods=len(x), freq=step), "x": x, "y": y})


def red_noise(rng, rows, memory):
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.standard_normal(rows + 500))[500:]


def as_monitored(rng, weather, step):
    """Put `weather` under cycles whose timing all series share. Some are skewed, rounded or have gaps."""
    hours = np.arange(len(weather)) * (24 if step == "D" else 1)
    year, hour = np.cos(2 * np.pi * hours / 8766), hours % 24
    rush = np.exp(-((hour - 8) ** 2) / 3) + np.exp(-((hour - 18) ** 2) / 5)
    day, working = np.sin(2 * np.pi * (hour - 9) / 24), hours // 24 % 7 < 5
    cycles = [2 * year, year**2, 1.5 * day, day * year, 2 * rush * working, working, hours / hours[-1]]
    spread = np.exp(rng.uniform(0, 0.3, 2) @ [year, day])
    values = rng.uniform(0.3, 1.5, len(cycles)) @ np.array(cycles) + spread * weather
    if rng.random() < 0.5:
        values = np.exp(0.35 * values)
    if rng.random() < 0.5:
        values = np.round(10 * values / values.std())
    for start in rng.integers(len(values), size=rng.integers(6)):
        values[start : start + rng.integers(1, len(values) // 50)] = np.nan
    return values


def independent(rng, rows, step):
    memories = rng.uniform(*((0.2, 0.8) if step == "D" else (0.7, 0.99)), size=2)
    return dated(*(as_monitored(rng, red_noise(rng, rows, memory), step) for memory in memories), step)


def common_driver(rng, rows, delay):
    """Neither acts on the other. A third series reaches x, and then y `delay` hours later."""
    driver = red_noise(rng, rows + delay, 0.9)
    own = [rng.uniform(0.5, 1.5) * red_noise(rng, rows, rng.uniform(0.3, 0.9)) for _ in "xy"]
    return dated(as_monitored(rng, driver[delay:] + own[0], "h"), as_monitored(rng, driver[:rows] + own[1], "h"))


def logistic_maps(rng, rows, step, y_on_x, x_on_y):
    """The two species of Sugihara et al. (2012)."""
    x, y = rng.uniform(0.2, 0.6, 2)
    states = []
    for _ in range(rows + 100):
        x, y = x * (3.8 - 3.8 * x - y_on_x * y), y * (3.5 - 3.5 * y - x_on_y * x)
        states.append((x, y))
    return dated(*np.transpose(states[100:]), step)


def delayed_link(rng, rows):
    """x acts on y, linearly and 1 to 6 hours later."""
    x = red_noise(rng, rows, rng.uniform(0.5, 0.95))
    y = 0.7 * np.roll(x, rng.integers(1, 7)) + 0.7 * red_noise(rng, rows, 0.7)
    return dated(as_monitored(rng, x, "h"), as_monitored(rng, y, "h"))
