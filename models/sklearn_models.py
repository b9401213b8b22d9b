"""Boosting and a network from scikit-learn: with its forest, the members of a stack that needs no H2O."""

from typing import Any, Literal

from pydantic import Field, PositiveInt

from airproof.models.tuning import Tunable


class GradientBoosting(Tunable):
    kind: Literal["gradient_boosting"] = "gradient_boosting"
    trees: PositiveInt = 100
    depth: PositiveInt = 5
    leaf_rows: PositiveInt = 10
    row_share: float = Field(1.0, gt=0, le=1)
    feature_share: float = Field(1.0, gt=0, le=1)
    learning_rate: float = Field(0.1, gt=0, le=1)

    title = "Gradient boosting"

    def build(self, seed: int) -> Any:
        from sklearn.ensemble import GradientBoostingRegressor

        from airproof.models.encoding import encoded

        booster = GradientBoostingRegressor(
            n_estimators=self.trees,
            max_depth=self.depth,
            min_samples_leaf=self.leaf_rows,
            subsample=self.row_share,
            max_features=self.feature_share,
            learning_rate=self.learning_rate,
            random_state=seed,
        )
        return encoded(booster, impute=True)


class Network(Tunable):
    kind: Literal["network"] = "network"
    layers: tuple[PositiveInt, ...] = Field((200, 200), min_length=1)
    epochs: PositiveInt = 10
    l2: float = Field(0, ge=0)

    title = "Neural network"

    def build(self, seed: int) -> Any:
        from airproof.models.network import StandardisedNetwork

        return StandardisedNetwork(self.layers, self.epochs, self.l2, seed)
