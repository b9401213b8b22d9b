"""From the evidence on every link to a verdict on each."""

import math

import numpy as np
import pandas as pd

from airproof.validation.causal.grid import Array

CONVERGENCE_LEVEL = 0.05
CLEAR_LEAD = 2  # standard errors


def surrogates_needed(tests: int, alpha: float) -> int:
    """With fewer, a lone true link could hardly survive false-discovery control."""
    return math.ceil(2 * tests / alpha)


def q_values(p: Array) -> Array:
    """Benjamini and Hochberg's adjustment."""
    order = np.argsort(p)[::-1]
    q = np.empty(len(p))
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return q


def judge(links: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """One method's links, with `q`, `converges` and `verdict`."""
    links = links.assign(
        q=q_values(links["p"].to_numpy()),
        converges=(links["convergence_p"] <= CONVERGENCE_LEVEL) & (links["gain"] > 0),
    )
    if links["method"].iloc[0] == "calibrated":
        found, needed = links["q"] <= alpha, surrogates_needed(len(links), alpha)
        leads = (links["lead"] - CLEAR_LEAD * links["lead_error"]).to_numpy()
        directed = links["converges"] & (leads > 0) & (_of_reverse(links, leads) <= 0)
        found &= links["rho"] > 0
    else:
        found, needed = links["p"] < alpha, math.ceil(1 / alpha)
        directed = links["rho"] > _of_reverse(links, links["rho"].to_numpy())
    conditions = [found & directed, found, links["surrogates"] < needed]
    return links.assign(verdict=np.select(conditions, ["drives", "coupled", "underpowered"], "no evidence"))


def _of_reverse(links: pd.DataFrame, values: Array) -> Array:
    """NaN, which fails every comparison, where the reverse was not tested."""
    by_link = dict(zip(zip(links["cause"], links["effect"], strict=True), values, strict=True))
    return np.array([by_link.get(link, np.nan) for link in zip(links["effect"], links["cause"], strict=True)])
