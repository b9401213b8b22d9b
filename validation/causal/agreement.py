"""A check of our cross-map skill against pyEDM's, on a stretch of the data at hand."""

from importlib.util import find_spec

import numpy as np
import pandas as pd

from airproof.validation.causal.grid import Array
from airproof.validation.causal.methods import Method
from airproof.validation.causal.result import Agreement
from airproof.validation.causal.simplex import Embedder

SHORTEST, LONGEST = 50, 500
SCALE = 1000  # pyEDM treats distances under 1e-6 as equal


def check_against_pyedm(method: Method, links: pd.DataFrame) -> Agreement | str:
    """The comparison on the first link that has a gap-free stretch, or why there is none."""
    if find_spec("pyEDM") is None:
        return "pyEDM is not installed (it comes with airproof's edm extra)"
    for cause, effect, dimension in links[["cause", "effect", "dimension"]].itertuples(index=False):
        site, stretch = _longest_stretch(~np.isnan(method.series[cause] + method.series[effect]))
        if len(stretch) >= SHORTEST:
            # pyEDM orders tied neighbours by row, so both get the same untied copy.
            jitter = np.random.default_rng(method.seed).standard_normal((2, len(stretch)))
            x, y = SCALE * np.array([method.series[name][site, stretch] for name in (cause, effect)]) + jitter
            manifold = Embedder(y[None], window=0).embed(dimension)
            ours = float(manifold.project().skill(manifold.values([x[None]]))[0])
            start = method.grid.times[stretch[0]]
            return Agreement(cause, effect, start, len(stretch), dimension, ours, pyedm_skill(x, y, dimension))
    return f"no pair has {SHORTEST} values in a row"


def pyedm_skill(cause: Array, effect: Array, dimension: int, window: int = 0) -> float:
    import pyEDM

    frame = pd.DataFrame({"time": np.arange(len(cause)), "cause": cause, "effect": effect})
    rows = [1, len(frame)]
    estimates = pyEDM.Simplex(frame, "effect", "cause", rows, rows, E=dimension, Tp=0, exclusionRadius=window)
    return float(estimates["Observations"].corr(estimates["Predictions"]))


def _longest_stretch(known: Array) -> tuple[int, Array]:
    sites, edges = np.nonzero(np.diff(known, prepend=False, append=False))
    longest = 2 * (edges[1::2] - edges[::2]).argmax()
    return sites[longest], np.arange(edges[longest], edges[longest + 1])[:LONGEST]
