"""The H2O models that a study file can name."""

from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, PositiveInt, field_validator

from airproof.models.base import Model
from airproof.models.stacking import Stack
from airproof.models.tuning import Tunable
from airproof.runtime.h2o_cluster import Cluster

# Left out of dumps, and so of fingerprints: it changes no fit.
Where = Annotated[Cluster, Field(exclude=True)]
NOT_REPEATABLE = ("max_runtime_secs", "reproducible", "train_samples_per_iteration", "seed")


class H2OLearner(Tunable):
    """`h2o` passes further parameters under H2O's own names."""

    h2o: dict[str, Any] = Field(default_factory=dict)
    cluster: Where = Cluster()

    algorithm: ClassVar[str]
    h2o_names: ClassVar[dict[str, str]]

    @field_validator("h2o")
    @classmethod
    def _fits_repeat(cls, parameters: dict[str, Any]) -> dict[str, Any]:
        if refused := [name for name in NOT_REPEATABLE if name in parameters]:
            raise ValueError(f"leave out {refused[0]!r}: a fit must follow from the study's seed, not the clock")
        return parameters

    def build(self, seed: int) -> Any:
        from airproof.models.h2o_learners import H2ORegressor, H2OTrees

        parameters = {theirs: getattr(self, ours) for ours, theirs in self.h2o_names.items()} | self.h2o
        estimator = H2ORegressor if self.algorithm == "deeplearning" else H2OTrees
        return estimator(self.algorithm, parameters, seed, self.cluster)


TREE_NAMES = {"trees": "ntrees", "depth": "max_depth", "leaf_rows": "min_rows", "row_share": "sample_rate"}


class H2OForest(H2OLearner):
    kind: Literal["h2o_forest"] = "h2o_forest"
    trees: PositiveInt = 50
    depth: PositiveInt = 20
    leaf_rows: PositiveInt = 1
    row_share: float = Field(0.632, gt=0, le=1)
    feature_share: float = Field(1 / 3, gt=0, le=1)

    title = "H2O forest"
    algorithm = "drf"
    h2o_names = TREE_NAMES | {"feature_share": "mtries"}


class H2OBoosting(H2OLearner):
    kind: Literal["h2o_boosting"] = "h2o_boosting"
    trees: PositiveInt = 50
    depth: PositiveInt = 5
    leaf_rows: PositiveInt = 10
    row_share: float = Field(1.0, gt=0, le=1)
    feature_share: float = Field(1.0, gt=0, le=1)
    learning_rate: float = Field(0.1, gt=0, le=1)

    title = "H2O boosting"
    algorithm = "gbm"
    h2o_names = TREE_NAMES | {"feature_share": "col_sample_rate", "learning_rate": "learn_rate"}


class H2ONetwork(H2OLearner):
    kind: Literal["h2o_network"] = "h2o_network"
    layers: tuple[PositiveInt, ...] = Field((200, 200), min_length=1)
    epochs: PositiveInt = 10
    l2: float = Field(0, ge=0)

    title = "H2O network"
    algorithm = "deeplearning"
    h2o_names: ClassVar[dict[str, str]] = {"layers": "hidden", "epochs": "epochs", "l2": "l2"}


class H2OStack(Stack):
    kind: Literal["h2o_stack"] = "h2o_stack"  # type: ignore[assignment]
    cluster: Where = Cluster()

    title = "H2O stack"

    def meta_learner(self, penalty: float) -> Any:
        from airproof.models.h2o_learners import H2ORegressor

        parameters = {"family": "gaussian", "non_negative": True, "alpha": [0], "lambda": [penalty]}
        return H2ORegressor("glm", parameters, cluster=self.cluster)


def on_cluster(models: Iterable[Model], cluster: Cluster) -> list[Model]:
    """The models, with a study's cluster for each H2O model that names none of its own."""
    return [
        model.model_copy(update={"cluster": cluster})
        if isinstance(model, H2OLearner | H2OStack) and "cluster" not in model.model_fields_set
        else model
        for model in models
    ]
