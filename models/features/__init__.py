"""Preparation and features: the steps, and the pipeline that runs them inside each fold."""

from typing import Annotated

from pydantic import Field

from airproof.models.features.custom import Custom
from airproof.models.features.dates import Calendar
from airproof.models.features.fold import Fold
from airproof.models.features.forests import ForestFill, MissForest
from airproof.models.features.formulas import (
    Compass,
    Congestion,
    HeavyVehicleRatio,
    Interactions,
    MissingIndicator,
    Ndvi,
    Stability,
)
from airproof.models.features.gaussian_process import GaussianProcess
from airproof.models.features.idw import Idw
from airproof.models.features.interpolation import Interpolate, WeeklyMedian
from airproof.models.features.lags import Lags, Rolling
from airproof.models.features.outliers import Hampel, IqrFilter
from airproof.models.features.pipeline import FoldData, Pipeline
from airproof.models.features.prepare import prepare
from airproof.models.features.rows import CompleteCalendar, Daily, Validity
from airproof.models.features.safeguards import PROTOCOLS, Safeguards
from airproof.models.features.satellites import SatellitePair
from airproof.models.features.sheet import Change
from airproof.models.features.supplement import Supplement

Step = Annotated[
    Validity
    | Daily
    | CompleteCalendar
    | IqrFilter
    | Hampel
    | Interpolate
    | WeeklyMedian
    | Idw
    | GaussianProcess
    | SatellitePair
    | ForestFill
    | MissForest
    | Supplement
    | Lags
    | Rolling
    | Calendar
    | MissingIndicator
    | Ndvi
    | Compass
    | Congestion
    | HeavyVehicleRatio
    | Stability
    | Interactions
    | Custom,
    Field(discriminator="kind"),
]

__all__ = [
    "PROTOCOLS",
    "Calendar",
    "Change",
    "Compass",
    "CompleteCalendar",
    "Congestion",
    "Custom",
    "Daily",
    "Fold",
    "FoldData",
    "ForestFill",
    "GaussianProcess",
    "Hampel",
    "HeavyVehicleRatio",
    "Idw",
    "Interactions",
    "Interpolate",
    "IqrFilter",
    "Lags",
    "MissForest",
    "MissingIndicator",
    "Ndvi",
    "Pipeline",
    "Rolling",
    "Safeguards",
    "SatellitePair",
    "Stability",
    "Step",
    "Supplement",
    "Validity",
    "WeeklyMedian",
    "prepare",
]
