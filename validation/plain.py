"""Each analysis on its own, for arrays. Values pair up by position; `site` and `time` are optional."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from airproof.data.table import SITE, TIME
from airproof.runtime.errors import InputError
from airproof.validation.calibration import Calibration, calibrate
from airproof.validation.comparison import Comparison, compare
from airproof.validation.given import checked_table, given_predictions
from airproof.validation.held_out import OBSERVED, HeldOut
from airproof.validation.scores import score_table

PREDICTED = "predicted"


def compute_scores(
    observed: Any,
    predicted: Any,
    *,
    site: Any = None,
    time: Any = None,
    bands: Sequence[float] = (),
    seed: int = 0,
) -> pd.DataFrame:
    """Every score with its 95% interval, indexed by subset and metric.

    >>> pooled = compute_scores([1, 2, 3, 4], [12, 14, 16, 18]).loc["all", "value"]
    >>> pooled[["r2_regression", "slope"]].tolist()
    [1.0, 2.0]
    """
    scores = score_table(held_out_of(observed, {PREDICTED: predicted}, site, time), bands=sorted(bands), seed=seed)
    return scores.set_index(["subset", "metric"])[["value", "low", "high", "n"]]


def compare_models(
    observed: Any,
    predicted: Mapping[str, Any] | pd.DataFrame,
    *,
    site: Any = None,
    time: Any = None,
    seed: int = 0,
) -> Comparison:
    """Friedman's test over ten blocks of time, and a paired test for each two models."""
    return compare(held_out_of(observed, dict(predicted.items()), site, time), seed=seed)


def calibration_curves(
    observed: Any, predicted: Any, *, site: Any = None, time: Any = None, seed: int = 0
) -> Calibration:
    """mgcv's splines in both directions: `to_frame()` sums them up, and `curves()` has them with their bands."""
    return calibrate(held_out_of(observed, {PREDICTED: predicted}, site, time), PREDICTED, seed=seed)


def held_out_of(observed: Any, predicted: Mapping[str, Any], site: Any, time: Any) -> HeldOut:
    keys = {name: values for name, values in ((SITE, site), (TIME, time)) if values is not None}
    columns = {OBSERVED: observed, **predicted, **keys}
    if len(columns) != 1 + len(predicted) + len(keys):
        raise InputError("A model cannot be called observed, site or time. Rename it.")
    series = {name: pd.Series(np.ravel(one) if np.ndim(one) > 1 else one) for name, one in columns.items()}
    if len(set(map(len, series.values()))) > 1:
        lengths = ", ".join(f"{name} has {len(one):,}" for name, one in series.items())
        raise InputError(f"The arrays differ in length: {lengths}.")
    frame = pd.DataFrame({name: one.reset_index(drop=True) for name, one in series.items()})
    table = checked_table(frame, [OBSERVED, *predicted], *(key if key in keys else None for key in (SITE, TIME)))
    return given_predictions(table, OBSERVED, list(predicted), baselines=False)
