"""The numbers behind the Taylor diagram and the conditional quantiles."""

import numpy as np
import pandas as pd

from airproof.runtime.errors import NotRunError
from airproof.validation.checks.records import Records
from airproof.validation.held_out import HeldOut
from airproof.validation.subsets import groups

QUANTILES = {"q10": 0.1, "q25": 0.25, "median": 0.5, "q75": 0.75, "q90": 0.9}
MOST_BINS, FEWEST_ROWS_A_BIN = 30, 20


def taylor_table(held_out: HeldOut) -> pd.DataFrame:
    """Spread and centred RMSE in units of the observed spread: centred² = 1 + ratio² - 2 ratio r (Taylor 2001)."""
    rows = []
    for model, column in held_out.predicted.items():
        known = column.notna().to_numpy()
        observed, predicted = held_out.observed[known], column.to_numpy(float)[known]
        if known.any() and np.ptp(observed) > 0:
            ratio = predicted.std() / observed.std() if np.ptp(predicted) > 0 else 0.0
            r = np.corrcoef(observed, predicted)[0, 1] if ratio else np.nan
            rows.append((model, r, ratio, (predicted - observed).std() / observed.std(), len(observed)))
    if not rows:
        raise NotRunError("The observed values do not vary on the predicted rows.")
    return pd.DataFrame(rows, columns=["model", "r", "sd_ratio", "centred_rmse", "n"])


def quantiles_by_prediction(records: Records, model: str) -> pd.DataFrame:
    """Quantiles of the observed values in bins of the predicted one, of equal width. Thin bins are left out."""
    known = ~np.isnan(records.predicted[model])
    observed, predicted = records.observed[known], records.predicted[model][known]
    if len(predicted) < FEWEST_ROWS_A_BIN or not np.ptp(predicted):
        raise NotRunError(f"It needs {FEWEST_ROWS_A_BIN} or more predictions that vary.")
    # One wild prediction must not squeeze all the others into a single bin.
    low, high = np.quantile(predicted, [0.001, 0.999], method="nearest")
    inside = (predicted >= low) & (predicted <= high)
    observed, predicted = observed[inside], predicted[inside]
    edges = np.linspace(low, high, min(MOST_BINS, max(len(predicted) // (2 * FEWEST_ROWS_A_BIN), 2)) + 1)
    bins = np.searchsorted(edges[1:-1], predicted, side="right")
    rows = [
        (
            model,
            *edges[bins[at[0]] :][:2],
            np.median(predicted[at]),
            *np.quantile(observed[at], list(QUANTILES.values())),
            len(at),
        )
        for _, at in groups("bin", bins, range(len(edges) - 1))
        if len(at) >= FEWEST_ROWS_A_BIN
    ]
    if len(rows) < 2:
        raise NotRunError(f"Fewer than two bins of the predicted value have {FEWEST_ROWS_A_BIN} rows.")
    return pd.DataFrame(rows, columns=["model", "from", "to", "predicted", *QUANTILES, "n"])
