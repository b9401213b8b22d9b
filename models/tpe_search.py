"""Optuna's TPE with median pruning, on the inner folds that the harness hands over.

Trials go in batches of a fixed size, fold by fold, so the number of cores changes no result.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import optuna
import pandas as pd

from airproof.models.base import InnerFolds
from airproof.models.grid_search import Array, Search
from airproof.runtime.parallel import run_all

if TYPE_CHECKING:
    from airproof.models.tuning import Span

BATCH = 4
MOST_RANDOM_TRIALS = 12
Build = Callable[[dict[str, Any]], Any]


class TpeSearch(Search):
    """Refits the settings with the least RMSE over all the inner folds' held-out rows.

    `build` turns settings into an estimator. After each fold, a trial that is worse than the median of the
    finished ones is dropped. `trials_` lists them all, with the number of folds that each ran.
    """

    def __init__(self, build: Build, spans: Mapping[str, "Span"], trials: int, seed: int) -> None:
        self.build, self.spans, self.trials, self.seed = build, spans, trials, seed

    def fit(self, X: pd.DataFrame, y: Any, folds: InnerFolds) -> Self:
        study = self._study()
        for done in range(0, self.trials, BATCH):
            self._race(study, min(BATCH, self.trials - done), X, np.asarray(y, float), folds)
        rows = [{**one.params, "folds": len(one.intermediate_values), "rmse": one.value} for one in study.trials]
        self.trials_, self.best_params_ = pd.DataFrame(rows), study.best_params
        self.best_estimator_ = self.build(self.best_params_).fit(X, y)
        return self

    def _study(self) -> optuna.Study:
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        at_random = int(np.clip(self.trials // 4, BATCH, MOST_RANDOM_TRIALS))
        sampler = optuna.samplers.TPESampler(n_startup_trials=at_random, seed=self.seed)
        return optuna.create_study(sampler=sampler, pruner=optuna.pruners.MedianPruner(n_startup_trials=BATCH))

    def _race(self, study: optuna.Study, count: int, X: pd.DataFrame, y: Array, folds: InnerFolds) -> None:
        distributions = {name: _distribution(span) for name, span in self.spans.items()}
        errors: dict[optuna.Trial, list[float]] = {study.ask(distributions): [] for _ in range(count)}
        for step, (train, test) in enumerate(folds):
            for trial in [trial for trial in errors if step and trial.should_prune()]:
                study.tell(trial, state=optuna.trial.TrialState.PRUNED)
                del errors[trial]
            attempt = partial(_errors, self.build, X.iloc[train], y[train], X.iloc[test], y[test])
            outcomes = list(run_all(attempt, [trial.params for trial in errors], len(errors)))
            for trial, outcome in zip(errors, outcomes, strict=True):
                errors[trial].extend(outcome)
                trial.report(_rmse(errors[trial]), step)
        for trial, own in errors.items():
            study.tell(trial, _rmse(own))


def _errors(build: Build, X: pd.DataFrame, y: Array, X_test: pd.DataFrame, y_test: Array, settings: Any) -> Array:
    return np.asarray(np.ravel(build(settings).fit(X, y).predict(X_test)) - y_test)


def _rmse(errors: list[float]) -> float:
    return float(np.nan_to_num(np.sqrt(np.mean(np.square(errors))), nan=np.inf))


def _distribution(span: "Span") -> optuna.distributions.BaseDistribution:
    if isinstance(span.low, int) and isinstance(span.high, int):
        return optuna.distributions.IntDistribution(span.low, span.high, log=span.log)
    return optuna.distributions.FloatDistribution(span.low, span.high, log=span.log)
