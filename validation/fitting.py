"""One job: fit the models on one set of training rows and predict what is held out. It can run anywhere."""

import threading
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, cast

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from airproof.models.base import Ensemble, InnerFolds, Learner, Model, Weights
from airproof.runtime.errors import AirproofError
from airproof.runtime.parallel import on_a_cluster, run_all, threads
from airproof.runtime.store import Store
from airproof.validation.bootstrap import Floats
from airproof.validation.splits import Scheme

_one_at_a_time = threading.RLock()


@dataclass(frozen=True)
class Fit:
    """What is left of a fit. An ensemble has only `weights`."""

    predictions: Sequence[Floats] = ()  # for each held-out part
    importance: pd.Series | None = None
    chosen: Mapping[str, Any] | None = None  # what tuning settled on
    weights: Weights | None = None
    estimator: Any = None  # only where an analysis asked to keep it
    portable: bool = True  # whether the estimator can be stored

    def store_in(self, store: Store, key: str) -> None:
        store.put(key, self if self.portable else replace(self, estimator=None))


@dataclass(frozen=True)
class Job:
    where: str  # for messages
    scheme: Scheme
    training_rows: pd.DataFrame  # site, time and coordinates, for inner folds
    X: pd.DataFrame
    y: pd.Series
    held_out: Sequence[pd.DataFrame]
    seed: int
    models: Mapping[str, Model]
    keys: Mapping[str, str]  # the models to fit, with their keys in the store
    keep: Collection[str] = ()
    fitted: dict[str, Any] = field(default_factory=dict)

    def inner_folds(self, count: int) -> InnerFolds:
        folds = self.scheme.inner(count).folds_of(self.training_rows, self.seed)
        return [(fold.train, fold.test) for fold in folds]

    def estimator(self, name: str) -> Any:
        if name not in self.fitted:
            learner = cast(Learner, self.models[name])
            self.fitted[name] = learner.fit(self.X, self.y, self.inner_folds, self.seed)
        return self.fitted[name]


def run_jobs(jobs: Iterable[Job], count: int, store: Store | None, description: str) -> dict[str, Fit]:
    """The fits, by key. Each is stored as it ends, so a killed run loses at most those under way."""
    done: dict[str, Fit] = {}
    remote = on_a_cluster()  # its workers may not share our disk
    for fits in run_all(partial(_run_job, None if remote else store), jobs, count, description):
        done |= fits
        if store and remote:
            for key, fit in fits.items():
                fit.store_in(store, key)
    return done


def _run_job(store: Store | None, job: Job) -> dict[str, Fit]:
    fits = {}
    stacked = {name for model in job.models.values() if _stacks(model) for name in cast(Ensemble, model).members}
    for name, key in job.keys.items():
        model = job.models[name]
        with _failure_named(model, job.where), _turn(model, job), threadpool_limits(threads(), "openmp"):
            fits[key] = _weigh(model, job) if isinstance(model, Ensemble) else _learn(cast(Learner, model), job)
        if store:
            fits[key].store_in(store, key)
        if name not in stacked:
            job.fitted.pop(name, None)  # a full forest can take gigabytes
    job.fitted.clear()
    return fits


def _stacks(model: Model) -> bool:
    return isinstance(model, Ensemble) and model.inner_folds > 0


def _turn(model: Model, job: Job) -> Any:
    members = [job.models[name] for name in getattr(model, "members", ())]
    return nullcontext() if all(part.concurrent for part in (model, *members)) else _one_at_a_time


def _learn(model: Learner, job: Job) -> Fit:
    estimator = job.estimator(model.name)
    last = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
    return Fit(
        predictions=[_predict(estimator, model.readable(job.X, X)) for X in job.held_out],
        importance=_importance(last, job.X.columns),
        chosen=getattr(last, "best_params_", None),
        estimator=estimator if model.name in job.keep else None,
        portable=model.portable,
    )


def _weigh(model: Ensemble, job: Job) -> Fit:
    if not _stacks(model):
        return Fit(weights=model.weigh({}, job.X, job.y, []))
    members = {name: job.estimator(name) for name in model.members}
    return Fit(weights=model.weigh(members, job.X, job.y, job.inner_folds(model.inner_folds)))


def _predict(estimator: Any, X: pd.DataFrame) -> Floats:
    predicted = np.ravel(np.asarray(estimator.predict(X), dtype=float)) if len(X) else np.empty(0)
    if len(predicted) != len(X):
        raise ValueError(f"it gave {len(predicted):,} predictions for {len(X):,} rows")
    if unusable := np.sum(~np.isfinite(predicted)):
        raise ValueError(f"{unusable:,} of its {len(X):,} predictions are missing or infinite")
    return predicted


def _importance(estimator: Any, features: pd.Index) -> pd.Series | None:
    importance = np.asarray(getattr(estimator, "feature_importances_", ()), dtype=float)
    if len(importance) != len(features) or not importance.sum() > 0:
        return None
    return pd.Series(importance / importance.sum(), index=features)


@contextmanager
def _failure_named(model: Model, where: str) -> Iterator[None]:
    try:
        yield
    except AirproofError:
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise AirproofError(f"The model {model.name!r} failed in {where}. {cause}") from error
