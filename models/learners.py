"""The plain learners that a study file can name. Their libraries load when they are built."""

from typing import Any, Literal

from pydantic import Field

from airproof.models.base import Learner
from airproof.models.tuning import Tunable
from airproof.runtime.parallel import threads


class Linear(Learner):
    kind: Literal["linear"] = "linear"

    title = "Linear regression"

    def build(self, seed: int) -> Any:
        from airproof.models.encoding import encoded
        from airproof.models.least_squares import LeastSquares

        return encoded(LeastSquares(), "one_hot", impute=True)


class RandomForest(Tunable):
    kind: Literal["random_forest"] = "random_forest"
    trees: int = Field(500, ge=1)
    depth: int | None = Field(None, ge=1)
    leaf_rows: int = Field(1, ge=1)
    feature_share: float = Field(1.0, gt=0, le=1)
    row_share: float = Field(1.0, gt=0, le=1)

    title = "Random forest"

    def build(self, seed: int) -> Any:
        from airproof.models.encoding import encoded
        from airproof.models.forest import Forest

        forest = Forest(
            self.trees,
            max_depth=self.depth,
            min_samples_leaf=self.leaf_rows,
            max_features=self.feature_share,
            max_samples=self.row_share,
            random_state=seed,
            n_jobs=threads(),
        )
        return encoded(forest)


class XGBoost(Tunable):
    kind: Literal["xgboost"] = "xgboost"
    rounds: int = Field(1000, ge=1)
    learning_rate: float = Field(0.05, gt=0)
    depth: int = Field(8, ge=1)
    row_share: float = Field(1.0, gt=0, le=1)
    feature_share: float = Field(1.0, gt=0, le=1)
    l1: float = Field(0, ge=0)
    l2: float = Field(1, ge=0)
    bins: int = Field(256, ge=2)

    title = "XGBoost"

    def build(self, seed: int) -> Any:
        from xgboost import XGBRegressor

        from airproof.models.encoding import encoded

        booster = XGBRegressor(
            n_estimators=self.rounds,
            learning_rate=self.learning_rate,
            max_depth=self.depth,
            subsample=self.row_share,
            colsample_bytree=self.feature_share,
            reg_alpha=self.l1,
            reg_lambda=self.l2,
            max_bin=self.bins,
            random_state=seed,
            n_jobs=threads(),
        )
        return encoded(booster).set_params(unname__bare=True)
