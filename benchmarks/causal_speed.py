"""Cross mapping beside pyEDM and, if it is installed, kEDM. Prints a Markdown table.

Every tool may use every core. Our runs are each in a fresh process, after a small one that loads the kernels.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from importlib.util import find_spec
from multiprocessing import get_context

import numpy as np
import pandas as pd
from causal_simulations import red_noise

HOURS, DRIVERS, POLLUTANTS, SURROGATES = 14_600, 10, 4, 1000
SIZES, SAMPLES = [50, 150, 500, 1500, 5000, 14_000], 50
PYEDM_CALLS = 30


def station(hours=HOURS, drivers=DRIVERS, pollutants=POLLUTANTS, missing=0.0):
    rng = np.random.default_rng(0)
    causes = np.array([red_noise(rng, hours, 0.95) for _ in range(drivers)])
    effects = [np.roll(causes[:3].mean(axis=0), 2) + red_noise(rng, hours, 0.9) for _ in range(pollutants)]
    values = np.vstack([causes, effects]) + np.sin(2 * np.pi * np.arange(hours) / 24)
    values[rng.random(values.shape) < missing] = np.nan
    names = [f"x{index}" for index in range(drivers)] + [f"y{index}" for index in range(pollutants)]
    return pd.DataFrame(values.T, pd.date_range("2022-01-01", periods=hours, freq="h", name="time"), names)


def seconds(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def our_job(shape, options):
    """Seconds and peak megabytes."""
    from airproof.validation.causal import cross_map

    def run(frame):
        causes, effects = (list(frame.filter(like=letter)) for letter in "xy")
        cross_map(frame, time="time", causes=causes, effects=effects, surrogates=SURROGATES, **options)

    run(station(500, 2, 1))
    taken = seconds(run, station(**shape))
    return taken, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def our_curves(dimension):
    """Both directions, with every row scored in every sample, as the peers do."""
    from airproof.runtime.parallel import run_all
    from airproof.validation.causal.convergence import curves
    from airproof.validation.causal.simplex import Embedder

    series = station()[["x0", "y0"]].to_numpy().T[:, None]

    def curve(effect, samples=SAMPLES):
        manifold = Embedder(series[effect], window=0).embed(dimension)
        return curves(manifold.project(), manifold.values([series[1 - effect]]), np.array(SIZES), samples=samples)

    curve(0, samples=1)
    return seconds(lambda: list(run_all(curve, (0, 1), 2)))


def pyedm_job():
    """Scaled up from a sample of calls: at E = 2, its quickest, and with each call counted as two maps."""
    import pyEDM

    frame, rng = station()[["x0", "y0"]].reset_index(), np.random.default_rng(0)

    def call():
        shuffled = np.r_[frame["x0"], np.zeros(-HOURS % 24)].reshape(-1, 24)
        surrogate = frame.assign(x0=rng.permuted(shuffled, axis=0).ravel()[:HOURS])
        pyEDM.CCM(surrogate, "y0", "x0", [HOURS - 1], sample=1, E=2, parallel=False)

    return np.median([seconds(call) for _ in range(PYEDM_CALLS)]) * DRIVERS * POLLUTANTS * (SURROGATES + 1)


def pyedm_curves(dimension):
    import pyEDM

    frame = station()[["x0", "y0"]].reset_index()
    return seconds(pyEDM.CCM, frame, "y0", "x0", SIZES, sample=SAMPLES, E=dimension, seed=1)


def kedm_curves(dimension):
    """One direction, doubled."""
    import kedm

    x, y = station()[["x0", "y0"]].to_numpy().T
    return 2 * seconds(kedm.ccm, y, x, lib_sizes=SIZES, sample=SAMPLES, E=dimension, seed=1)


def apart(function, *arguments):
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def row(task, ours, peers, megabytes=None):
    others = ", ".join(f"{name} {taken:,.1f} s" for name, taken in peers.items())
    memory = f"{megabytes:,.0f} MB" if megabytes else ""
    print(f"| {task} | {ours:.2f} s | {others} | {min(peers.values()) / ours:,.1f}× | {memory} |", flush=True)


def main():
    peers = {"pyEDM": pyedm_curves} | ({"kEDM": kedm_curves} if find_spec("kedm") else {})
    print(", ".join(f"{name} {version(name)}" for name in peers), end="\n\n")
    print("| Task | airproof | Peers | Speed-up | Peak memory |\n|---|---|---|---|---|")
    loop = {"pyEDM": apart(pyedm_job)}
    for task, shape, options in [
        ("The paper's job: both methods, choice of E, curves, lags and sensitivity", {}, {}),
        ("The same with E = 2, as pyEDM has it", {}, {"dimensions": [2]}),
        ("The same with E chosen, and other gaps in each series", {"missing": 0.01}, {}),
    ]:
        taken, megabytes = apart(our_job, shape, options)
        row(task, taken, loop, megabytes)
    for dimension in (2, 4):
        task = f"Convergence both ways, {len(SIZES)} sizes × {SAMPLES} samples, E = {dimension}"
        row(task, apart(our_curves, dimension), {name: apart(run, dimension) for name, run in peers.items()})
    (short, _), (long, megabytes) = (
        apart(our_job, {"hours": hours, "drivers": 5, "pollutants": 1}, {}) for hours in (HOURS, 10 * HOURS)
    )
    print(
        f"\nTen times the rows, with 5 drivers and 1 pollutant: {long:.1f} s against {short:.2f} s, "
        f"{long / short:.1f} times as long, in {megabytes:,.0f} MB."
    )


if __name__ == "__main__":
    main()
