"""What a study file can set. The defaults are those of the Istanbul paper, where it states one."""

from typing import Literal, get_args

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator

from airproof.runtime.settings import Settings

Method = Literal["interactions", "lime", "permutation", "pdp", "ale"]


class ExplainSettings(Settings):
    """SHAP always runs: it chooses the features for the other `methods`. Row counts are upper limits."""

    methods: tuple[Method, ...] = get_args(Method)
    rows: int | None = Field(default=None, ge=2)  # for SHAP, permutation and ALE; None is every held-out row
    sampled_rows: int = Field(default=200, ge=2)  # for SHAP where it must be estimated
    interaction_rows: int = Field(default=200, ge=2)
    lime_rows: int = Field(default=500, ge=2)
    lime_samples: int = Field(default=5000, ge=100)
    permutation_repeats: int = Field(default=5, ge=2)
    top_features: PositiveInt = 10
    curve_rows: int = Field(default=200, ge=2)  # for PDP, ICE and two-way PDP
    grid_points: int = Field(default=20, ge=4)  # half as many on each axis of a two-way PDP
    pairs: NonNegativeInt = 5
    pair_groups: tuple[str, str] = ("traffic", "weather")
    agreement: float = Field(default=0.7, ge=-1, le=1)


class DecompositionSettings(Settings):
    """The period and the windows count time steps."""

    period: int = Field(default=24, ge=2)
    trend_window: int = Field(default=721, ge=3)
    seasonal_window: int = Field(default=7, ge=3)  # in periods
    robust: bool = True
    held_out: float = Field(default=0.2, gt=0, lt=1)  # the latest share of the times, on which SHAP is computed
    rows: int = Field(default=1000, ge=2)

    @field_validator("trend_window", "seasonal_window")
    @classmethod
    def _odd(cls, window: int) -> int:
        if window % 2 == 0:
            raise ValueError(f"STL needs an odd window: use {window + 1}")
        return window
