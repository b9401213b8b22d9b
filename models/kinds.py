"""Every kind of model that a study file can name."""

from typing import Annotated

from pydantic import Field

from airproof.models.blend import Blend
from airproof.models.learners import Linear, RandomForest, XGBoost
from airproof.models.own import Own

AnyModel = Annotated[Linear | RandomForest | XGBoost | Blend | Own, Field(discriminator="kind")]
