"""The analyses that a study file can ask for, beside those that always run."""

from typing import Annotated

from pydantic import Field

from airproof.validation.analyses.annual_means import AnnualMeans
from airproof.validation.analyses.explanations import Explanations, Stl
from airproof.validation.analyses.importance import Importance
from airproof.validation.analyses.maps import Mapping
from airproof.validation.analyses.preparation import Collinearity, GapFilling
from airproof.validation.analyses.sensitivity import SensitivityAnalysis
from airproof.validation.analyses.series import CrossMapping, DescriptiveStatistics
from airproof.validation.analyses.stacking import Contributions, Stacking
from airproof.validation.analyses.waterfall import Waterfall
from airproof.validation.analyses.weight_grid import WeightGrid

AnyAnalysis = Annotated[
    Contributions
    | CrossMapping
    | DescriptiveStatistics
    | Explanations
    | Stl
    | Mapping
    | SensitivityAnalysis
    | Stacking
    | AnnualMeans
    | Collinearity
    | GapFilling
    | Importance
    | Waterfall
    | WeightGrid,
    Field(discriminator="kind"),
]
