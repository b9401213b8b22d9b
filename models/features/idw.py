"""Inverse-distance weighting: sum(z / d^p) / sum(1 / d^p) over the nearest stations that have a value."""

from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import PositiveFloat, PositiveInt

from airproof.data.distance import distances_km, site_positions
from airproof.data.table import SITE, TIME
from airproof.models.features.sheet import Sheet
from airproof.models.features.step import Filler
from airproof.models.features.timeline import Mask, Numbers, Timeline

SAME_PLACE_KM = 1e-6


class Idw(Filler):
    """Fills a gap from other sites at the same time, by great-circle or projected distance."""

    kind: Literal["idw"] = "idw"
    title: ClassVar[str] = "inverse-distance weighting"
    neighbours: PositiveInt = 12
    power: PositiveFloat = 2
    needs: ClassVar[tuple[str, ...]] = (TIME, SITE)

    def describe(self) -> str:
        return (
            f"filling of {self.subject()} by inverse-distance weighting "
            f"of the {self.neighbours} nearest stations (power {self.power:g})"
        )

    def apply(self, sheet: Sheet) -> None:
        sheet.remember(_positions, sheet.timeline)  # without coordinates, the step is skipped
        super().apply(sheet)

    def estimate(self, sheet: Sheet, name: str, values: Numbers) -> Numbers:
        return sheet.remember(self._weighted, sheet.timeline, values, sheet.donors)

    def _weighted(self, timeline: Timeline, values: Numbers, donors: Mask) -> Numbers:
        giving = donors & ~np.isnan(values)
        stations, column = np.unique(timeline.site[giving], return_inverse=True)
        estimates = np.full(len(values), np.nan)
        if not len(stations):
            return estimates
        network = np.full((len(timeline.times), len(stations)), np.nan)
        network[timeline.moment[giving], column] = values[giving]
        positions = _positions(timeline)
        for rows, distance in zip(timeline.sites, distances_km(positions, positions.iloc[stations]), strict=True):
            gaps, order = np.isnan(values[rows]), np.argsort(distance, kind="stable")
            near = network[timeline.moment[rows][gaps]][:, order]
            estimates[rows][gaps] = self._mean(near, distance[order])
        return estimates

    def _mean(self, near: Numbers, distance: Numbers) -> Numbers:
        """`near` is times x stations, the nearest first."""
        used = ~np.isnan(near)
        used &= used.cumsum(axis=1) <= self.neighbours
        weights = used * np.maximum(distance, SAME_PLACE_KM) ** -self.power
        total = weights.sum(axis=1)
        return np.asarray((weights * np.nan_to_num(near)).sum(axis=1) / np.where(total > 0, total, np.nan))


def _positions(timeline: Timeline) -> pd.DataFrame:
    return site_positions(timeline.frame).loc[timeline.frame[SITE].unique()]
