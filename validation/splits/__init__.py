"""The ways to divide rows into folds. None depends on the order of the rows, where they have a site or time."""

from typing import Annotated

from pydantic import Field

from airproof.validation.splits.base import Random, Scheme
from airproof.validation.splits.in_space import NewSites, NewSitesInFuture, SpatialBlocks
from airproof.validation.splits.in_time import ByDate, Forward, Holdout, PerSite, Windows

AnyScheme = Annotated[
    Random | Forward | Holdout | ByDate | Windows | PerSite | NewSites | SpatialBlocks | NewSitesInFuture,
    Field(discriminator="kind"),
]

__all__ = [
    "AnyScheme",
    "ByDate",
    "Forward",
    "Holdout",
    "NewSites",
    "NewSitesInFuture",
    "PerSite",
    "Random",
    "Scheme",
    "SpatialBlocks",
    "Windows",
]
