"""Every kind of model that a study file can name."""

from typing import Annotated

from pydantic import Field

from airproof.models.blend import Blend
from airproof.models.boosters import CatBoost, LightGBM
from airproof.models.h2o_models import H2OBoosting, H2OForest, H2ONetwork, H2OStack
from airproof.models.learners import Linear, RandomForest, XGBoost
from airproof.models.own import Own
from airproof.models.sequence import Distilled, SequenceNetwork
from airproof.models.sklearn_models import GradientBoosting, Network
from airproof.models.stacking import Stack

AnyModel = Annotated[
    H2OForest
    | H2OBoosting
    | H2ONetwork
    | H2OStack
    | GradientBoosting
    | Network
    | Stack
    | Linear
    | RandomForest
    | XGBoost
    | LightGBM
    | CatBoost
    | SequenceNetwork
    | Distilled
    | Blend
    | Own,
    Field(discriminator="kind"),
]
