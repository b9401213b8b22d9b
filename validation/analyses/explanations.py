"""What a model relies on, and what the target's series is made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar, cast

import pandas as pd

from airproof.data.table import TIME
from airproof.models.base import InnerFolds, Learner
from airproof.models.features import PROTOCOLS, FoldData
from airproof.models.tuning import Tunable
from airproof.runtime.errors import NotRunError
from airproof.runtime.settings import Settings
from airproof.validation.analyses.base import Analysis, Context
from airproof.validation.explain.settings import DecompositionSettings, ExplainSettings
from airproof.validation.harness import CrossValidation, FoldRun, Request
from airproof.validation.splits import Forward
from airproof.validation.splits.base import Protocol

if TYPE_CHECKING:
    from airproof.validation.explain import Decomposition, Explanation

Part = TypeVar("Part", bound=Settings)


@dataclass(frozen=True)
class Explained:
    key: dict[str, str]  # protocol, scheme and model
    result: "Explanation"
    others: Mapping[str, "Explanation"]  # by model; SHAP only
    not_run: Sequence[tuple[str, str]]

    def models(self) -> pd.DataFrame:
        """Each further model's SHAP importances, with the rank correlation of them all with the main model's."""
        main = self.result.importance.set_index("feature")["importance"]
        tables = (
            one.importance.assign(
                model=name, rho=main.corr(one.importance.set_index("feature")["importance"], "spearman")
            )
            for name, one in self.others.items()
        )
        return pd.concat(tables, ignore_index=True)

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {name: table.assign(model=self.key["model"]) for name, table in self.result.tables().items()}
        return tables | ({"shap_models": self.models()} if self.others else {})


class Explanations(Analysis, ExplainSettings):
    """Of the last fold's model, on its held-out rows. By default the leading model, scheme and protocol."""

    kind: Literal["explanations"] = "explanations"
    model: str | None = None
    scheme: str | None = None
    protocol: Protocol | None = None
    stability: str | None = None  # the scheme whose folds' rankings are compared with it; its own by default
    also: tuple[str, ...] = ()  # further models, which get SHAP values only

    title = "the explanations"

    def requests(self, context: Context) -> list[Request]:
        model, protocol = context.model_named(self.model), self.protocol or context.leading.protocol
        models = list(dict.fromkeys([model, *(context.model_named(name) for name in self._available(context))]))
        main = Request(context.scheme(self.scheme), protocol, models=models, keep=models)
        if self.stability in (None, main.scheme.id, *context.skipped_schemes):
            return [main]
        return [main, Request(context.scheme(self.stability), protocol, models=[model], keep=[model])]

    def analyse(self, context: Context, validations: Sequence[CrossValidation]) -> Explained:
        main, *further = _with_leading_model(context, self.requests(context), validations)
        (model, *others), (*earlier, last) = main.held_out.models, main.folds
        settings = _only(ExplainSettings, self)
        folds = [_fitted(context, run, model) for run in (further[0].folds if further else earlier)]
        result = _explain(context, last, model, settings, other_folds=folds)
        shap_only = settings.model_copy(update={"methods": ()})
        found = {name: _explain(context, last, name, shap_only, slice(self.rows)) for name in others}
        absent = context.harness.unavailable
        not_run = [(f"SHAP values of “{name}”", absent[name]) for name in self.also if name in absent]
        key = {"protocol": main.held_out.protocol, "scheme": main.held_out.scheme, "model": model}
        return Explained(key, result, found, not_run)

    def _available(self, context: Context) -> list[str]:
        return [name for name in self.also if name not in context.harness.unavailable]


@dataclass(frozen=True)
class Decomposed:
    model: str
    result: "Decomposition"

    def tables(self) -> dict[str, pd.DataFrame]:
        return self.result.tables()


class Stl(Analysis, DecompositionSettings):
    """Of the measured target. The components' models take the features and settings of the leading fit."""

    kind: Literal["stl"] = "stl"
    model: str | None = None

    title = "STL"

    def requests(self, context: Context) -> list[Request]:
        name = context.model_named(self.model)
        return [replace(context.leading, models=[getattr(context.harness.models[name], "members", [name])[0]])]

    def analyse(self, context: Context, validations: Sequence[CrossValidation]) -> Decomposed:
        from airproof.validation.explain import decompose

        (validation,) = _with_leading_model(context, self.requests(context), validations)
        harness, pipeline, last = context.harness, context.harness.pipeline, validation.folds[-1]
        (name,) = validation.held_out.models
        learner = cast(Learner, harness.models[name])
        if isinstance(learner, Tunable):
            learner = learner.settled(last.fits[name].chosen or {})
        result = decompose(
            pipeline.rows,
            pipeline.target,
            pipeline.features(last.fold, PROTOCOLS[context.leading.protocol]).sort_index(),
            lambda: _Unfitted(learner, harness.keys, harness.seed),
            groups=pipeline.groups,
            settings=_only(DecompositionSettings, self),
            seed=harness.seed,
        )
        return Decomposed(name, result)


@dataclass
class _Unfitted:
    """A study's learner, with scikit-learn's `fit`."""

    learner: Learner
    keys: pd.DataFrame
    seed: int

    def fit(self, X: pd.DataFrame, y: pd.Series) -> Self:
        def splitter(count: int) -> InnerFolds:
            return list(Forward(folds=count).split(self.keys.loc[X.index]))

        self.best_estimator_ = self.learner.fit(X, y, splitter, self.seed)
        return self

    def predict(self, X: pd.DataFrame) -> Any:
        return self.best_estimator_.predict(X)

    def readable(self, X_train: pd.DataFrame, X_test: pd.DataFrame) -> pd.DataFrame:
        return self.learner.readable(X_train, X_test)


def _only(part: type[Part], analysis: Analysis) -> Part:
    return part(**{name: getattr(analysis, name) for name in part.model_fields})


def _with_leading_model(
    context: Context, requests: list[Request], answered: Sequence[CrossValidation]
) -> Sequence[CrossValidation]:
    """Where a study names no model, the best one is known only after the first requests were made."""
    return answered if requests == [one.request for one in answered] else context.harness.run(requests)


def _fitted(context: Context, run: FoldRun, name: str) -> tuple[Any, pd.DataFrame]:
    """The estimator, and its held-out rows as it was given them."""
    data, models = cast(FoldData, run.data), context.harness.models
    X = data.X_test
    for member in getattr(models[name], "members", [name]):
        X = cast(Learner, models[member]).readable(data.X_train, X)
    if X.empty:
        raise NotRunError(f"Fold {run.fold.name} holds out no measured target.")
    return run.estimator(name), X


def _explain(
    context: Context, run: FoldRun, name: str, settings: ExplainSettings, rows: slice = slice(None), **options: Any
) -> "Explanation":
    from airproof.validation.explain import explain

    (estimator, X), data = _fitted(context, run, name), cast(FoldData, run.data)
    options |= {"groups": data.groups, "settings": settings, "seed": context.harness.seed}
    times = run.rows[TIME].iloc[rows] if TIME in run.rows else None
    return explain(estimator, data.X_train, X.iloc[rows], data.y_test.iloc[rows], times=times, **options)
