"""Hits and false alarms on the days over a limit."""

import numpy as np
import pandas as pd

from airproof.runtime.errors import NotRunError
from airproof.validation.checks.records import Records
from airproof.validation.limits import LIMITS, defined_for

OUTCOMES = ["correct_negatives", "false_alarms", "misses", "hits"]


def exceedance_table(records: Records, pollutant: str, unit: str) -> pd.DataFrame:
    """A row for each model and daily limit. A mean that equals the limit does not exceed it."""
    limits, days = defined_for(LIMITS, pollutant, unit), records.daily
    rows = []
    for model, values in days.predicted.items():
        known = ~np.isnan(days.observed + values)
        # Rounded, so that the error of a sum of hours cannot lift a mean over the limit.
        observed, predicted = days.observed[known].round(9), values[known].round(9)
        for limit in limits:
            if limit.daily is not None and known.any():
                counts = np.bincount(2 * (observed > limit.daily) + (predicted > limit.daily), minlength=4)
                rows.append((model, limit.name, limit.daily, len(observed), *counts))
    if not rows:
        raise NotRunError("No day has observed and predicted values in 75% of its hours.")
    table = pd.DataFrame(rows, columns=["model", "limit", "level", "days", *OUTCOMES])
    hits, misses, false_alarms = table["hits"], table["misses"], table["false_alarms"]
    return table.assign(
        hit_rate=hits / (hits + misses),
        false_alarm_ratio=false_alarms / (hits + false_alarms),
        critical_success=hits / (hits + misses + false_alarms),
    )
