"""Which rows make up each row's window. None reaches across a gap in time, or into another site."""

import numpy as np
import pandas as pd

from airproof.data.table import SITE, TIME, time_step
from airproof.models.features.fold import Rows


def ticks_of(rows: pd.DataFrame) -> pd.Series:
    """A number for each row. Two differ by 1 only if they are one time step apart at one site."""
    ordered = rows.sort_values([key for key in (SITE, TIME) if key in rows])
    follows = ordered[TIME].diff() == time_step(rows[TIME])
    if SITE in rows:
        follows &= ordered[SITE] == ordered[SITE].shift()
    return (2 - follows.astype(int)).cumsum()


def windows(ticks: Rows, length: int) -> Rows:
    """Rows x `length` positions, the oldest first. A window that meets a gap repeats the first row after it."""
    order, place = np.argsort(ticks), np.arange(len(ticks))
    starts_a_run = np.diff(ticks[order], prepend=-np.inf) != 1
    first = np.maximum.accumulate(np.where(starts_a_run, place, 0))
    in_order = np.maximum(place[:, None] + np.arange(1 - length, 1), first[:, None])
    return np.asarray(order[in_order][np.argsort(order)])
