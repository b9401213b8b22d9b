"""Schemes that hold out whole sites."""

from collections.abc import Iterator
from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from airproof.data.distance import EARTH_RADIUS_KM, distances_km, site_positions
from airproof.data.table import DEGREES, SITE, TIME
from airproof.models.features.fold import Fold
from airproof.validation.bootstrap import Floats
from airproof.validation.splits.base import Scheme, dealt, fold_from
from airproof.validation.splits.in_time import Forward


class InSpace(Scheme):
    folds: int = Field(5, ge=2)

    needs: ClassVar[tuple[str, ...]] = (SITE,)

    def inner(self, folds: int) -> Scheme:
        return NewSites(folds=folds)

    def held_out_sites(self, rows: pd.DataFrame, random: np.random.Generator) -> list[np.ndarray]:
        """For each fold, a mask of the rows of its sites."""
        site, names = pd.factorize(rows[SITE], sort=True)
        self.require(len(names), self.folds, "sites")
        fold = dealt(len(names), self.folds, random)[site]
        return [fold == k for k in range(self.folds)]


class NewSites(InSpace):
    kind: Literal["site"] = "site"

    title = "New sites"
    question = "Interpolation in space: how well does the model do at a site that it was not trained on?"

    def describe(self) -> str:
        return f"{self.folds} folds of whole sites"

    def divide(self, rows: pd.DataFrame, random: np.random.Generator) -> Iterator[Fold]:
        for k, test in enumerate(self.held_out_sites(rows, random)):
            yield fold_from(k + 1, ~test, test, spatial=True)


class NewSitesInFuture(InSpace):
    """Fold k holds out the k-th group of sites in the k-th forward period, and trains on the others' past."""

    kind: Literal["site_forward"] = "site_forward"

    title = "New sites, later"
    question = "Transfer: how well does the model do at a new site in a later period?"
    needs = (SITE, TIME)

    def describe(self) -> str:
        return f"{self.folds} groups of sites, each in a later period"

    def divide(self, rows: pd.DataFrame, random: np.random.Generator) -> Iterator[Fold]:
        periods = Forward(name=self.id, folds=self.folds).divide(rows, random)
        for period, new in zip(periods, self.held_out_sites(rows, random), strict=True):
            train, test = period.train[~new[period.train]], period.test[new[period.test]]
            yield Fold(period.name, train, test, forward=True, spatial=True)


class SpatialBlocks(InSpace):
    """Square blocks are dealt into folds. Sites within the buffer of a held-out site do not train."""

    kind: Literal["block"] = "block"
    size_km: float = Field(gt=0)
    buffer_km: float = Field(0, ge=0)

    title = "Spatial blocks"
    question = "Extrapolation in space: how well does the model do in an area without training sites?"

    def describe(self) -> str:
        return f"{self.folds} folds of {self.size_km:g} km blocks with a {self.buffer_km:g} km buffer"

    def divide(self, rows: pd.DataFrame, random: np.random.Generator) -> Iterator[Fold]:
        positions = site_positions(rows)
        plane = _in_plane(positions)
        cells, block = np.unique((plane - plane.min(axis=0)) // self.size_km, axis=0, return_inverse=True)
        self.require(len(cells), self.folds, "blocks with sites in them")
        fold = dealt(len(cells), self.folds, random)[block]
        distances = distances_km(positions, positions)
        site = positions.index.get_indexer(rows[SITE])
        for k in range(self.folds):
            train = (fold != k) & (distances[fold == k].min(axis=0) >= self.buffer_km)
            yield fold_from(k + 1, train[site], (fold == k)[site], spatial=True)


def _in_plane(positions: pd.DataFrame) -> Floats:
    if tuple(positions.columns) != DEGREES:
        return np.asarray(positions, dtype=float)
    radians = np.radians(positions.to_numpy())
    return np.asarray(EARTH_RADIUS_KM * radians * [np.cos(radians[:, 1].mean()), 1])
