"""LightGBM and CatBoost. Their libraries load when they are built."""

from typing import Any, Literal

from pydantic import Field

from airproof.models.tuning import Tunable
from airproof.runtime.parallel import threads


class LightGBM(Tunable):
    kind: Literal["lightgbm"] = "lightgbm"
    rounds: int = Field(1000, ge=1)
    learning_rate: float = Field(0.05, gt=0)
    leaves: int = Field(31, ge=2)
    leaf_rows: int = Field(20, ge=1)
    feature_share: float = Field(1.0, gt=0, le=1)
    l1: float = Field(0, ge=0)
    l2: float = Field(0, ge=0)
    goss: bool = False  # gradient-based one-side sampling of the rows
    bins: int = Field(255, ge=2)

    title = "LightGBM"

    def build(self, seed: int) -> Any:
        from lightgbm import LGBMRegressor

        from airproof.models.encoding import encoded

        booster = LGBMRegressor(
            n_estimators=self.rounds,
            learning_rate=self.learning_rate,
            num_leaves=self.leaves,
            min_child_samples=self.leaf_rows,
            colsample_bytree=self.feature_share,
            reg_alpha=self.l1,
            reg_lambda=self.l2,
            data_sample_strategy="goss" if self.goss else "bagging",
            max_bin=self.bins,
            importance_type="gain",
            random_state=seed,
            n_jobs=1 if self.goss else threads(),  # GOSS samples within each thread's share of the rows
            deterministic=True,
            force_col_wise=True,  # or else it chooses by a timing test
            verbose=-1,
        )
        return encoded(booster)


class CatBoost(Tunable):
    kind: Literal["catboost"] = "catboost"
    rounds: int = Field(1000, ge=1)
    learning_rate: float = Field(0.05, gt=0, le=1)
    depth: int = Field(6, ge=1, le=16)
    feature_share: float = Field(1.0, gt=0, le=1)
    l2: float = Field(3, ge=0)
    bins: int = Field(255, ge=2, le=65_536)

    title = "CatBoost"

    def build(self, seed: int) -> Any:
        from catboost import CatBoostRegressor

        from airproof.models.encoding import encoded

        booster = CatBoostRegressor(
            iterations=self.rounds,
            learning_rate=self.learning_rate,
            depth=self.depth,
            rsm=self.feature_share,
            l2_leaf_reg=self.l2,
            border_count=self.bins - 1,
            random_seed=seed,
            thread_count=threads(),
            allow_writing_files=False,
            logging_level="Silent",
        )
        return encoded(booster)
