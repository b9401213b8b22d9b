"""Cross-validation: models, schemes and safeguards in, held-out predictions out.

A fit is keyed by its data, model and seed, so it is done once however many schemes and analyses need it.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from airproof.data.table import SITE, TIME, coordinate_columns
from airproof.models.base import FittedEnsemble, Model
from airproof.models.features import PROTOCOLS, Fold, FoldData, Pipeline, Safeguards
from airproof.runtime.errors import InputError, NotRunError
from airproof.runtime.fingerprint import digest, software_digest
from airproof.runtime.store import Store
from airproof.validation.baselines import LABELS, trained_baselines
from airproof.validation.fitting import Fit, Job, run_jobs
from airproof.validation.held_out import FOLD, OBSERVED, HeldOut, check_varies
from airproof.validation.shared_tuning import SharedTuning, Use
from airproof.validation.splits.base import MEASURED, Scheme


@dataclass(frozen=True)
class Request:
    """One cross-validation. `protocol` names it, and gives its safeguards unless they are set."""

    scheme: Scheme
    protocol: str
    safeguards: Safeguards | None = None
    models: Sequence[str] | None = None  # all that run under the scheme, unless set
    keep: Collection[str] = ()  # the models whose fitted estimators an analysis needs


@dataclass(frozen=True)
class FoldRun:
    fold: Fold
    n_train: int
    rows: pd.DataFrame  # as HeldOut.rows, indexed by position in the pipeline's rows
    baselines: pd.DataFrame
    keys: dict[str, str]
    part: int  # which of its job's held-out parts it is
    data: FoldData | None  # only where estimators are kept
    fits: dict[str, Fit] = field(default_factory=dict)

    def predictions(self, name: str) -> Any:
        if weights := self.fits[name].weights:
            return weights.apply({member: self.predictions(member) for member in weights.weights})
        return self.fits[name].predictions[self.part]

    def estimator(self, name: str) -> Any:
        if weights := self.fits[name].weights:
            members = {member: self.estimator(member) for member in weights.weights}
            return FittedEnsemble(members, weights.weights, weights.intercept)
        return self.fits[name].estimator


@dataclass(frozen=True)
class CrossValidation:
    request: Request
    held_out: HeldOut
    folds: Sequence[FoldRun]


Part = tuple[int, Fold]  # a request's position, and one of its folds


class Harness:
    def __init__(
        self, pipeline: Pipeline, models: Sequence[Model], *, seed: int = 0, store: Store | None = None
    ) -> None:
        self.pipeline, self.seed, self.store = pipeline, seed, store
        self.keys = pipeline.rows[[name for name in (SITE, TIME) if name in pipeline.rows]]
        self.models, self.unavailable = _available(models, self.keys)  # the second gives the reasons
        self.tuning = SharedTuning(self)
        self.places = pipeline.rows[[*self.keys, *(coordinate_columns(pipeline.rows) or ())]]
        self._measured = {MEASURED: pipeline.rows[pipeline.target].notna()}
        self.fingerprints = {name: self._fingerprint(name) for name in self.models}
        self._fits: dict[str, Fit] = {}
        _check(pipeline, self.models)

    def folds(self, scheme: Scheme) -> list[Fold]:
        """Of the rows that have a target; the same under every protocol."""
        usable = np.flatnonzero(self.pipeline.usable)
        folds = scheme.folds_of(self.places.assign(**self._measured).iloc[usable], self.seed)
        return [replace(fold, train=usable[fold.train], test=usable[fold.test]) for fold in folds]

    def run(self, requests: Sequence[Request], description: str = "Fitting") -> list[CrossValidation]:
        """Ask for many at once: their fits share the cores, and folds with the same training rows share a fit."""
        shared: dict[tuple[Any, ...], list[Part]] = {}
        for position, request in enumerate(requests):
            for fold in self.folds(request.scheme):
                guards = replace(_safeguards(request), measured_targets=False)  # it changes no training row
                training = (digest(fold.train.tobytes()), fold.forward, fold.spatial, guards)
                shared.setdefault(training, []).append((position, fold))
        self.tuning.prepare(use for parts in shared.values() for use in self._uses(requests, parts))
        runs: dict[tuple[int, str], FoldRun] = {}
        largest_first = sorted(shared.values(), key=lambda parts: -len(parts[0][1].train))
        promised: set[str] = set()
        jobs = (self._job(requests, parts, runs, promised) for parts in largest_first)
        self._fits |= run_jobs(jobs, len(shared), self.store, description)
        return [
            self._assemble(request, [runs[position, fold.name] for fold in self.folds(request.scheme)])
            for position, request in enumerate(requests)
        ]

    def models_of(self, request: Request) -> list[str]:
        if request.models is not None:
            return list(request.models)
        return [
            name for name, model in self.models.items() if request.scheme.id in (model.schemes or [request.scheme.id])
        ]

    def _with_members(self, names: Collection[str]) -> list[str]:
        """Members come before their ensemble."""
        members = (member for name in names for member in getattr(self.models[name], "members", ()))
        return list(dict.fromkeys([*members, *names]))

    def _uses(self, requests: Sequence[Request], parts: list[Part]) -> list[Use]:
        return [
            (name, requests[position].scheme, fold, _safeguards(requests[position]))
            for position, fold in parts
            for name in self._with_members(self.models_of(requests[position]))
        ]

    def _fingerprint(self, name: str) -> str:
        model = self.models[name]
        members = [self._fingerprint(member) for member in getattr(model, "members", ())]
        return digest(model.fingerprint(), members, software_digest("models", "runtime") if self.store else "")

    def _job(
        self,
        requests: Sequence[Request],
        parts: list[Part],
        runs: dict[tuple[int, str], FoldRun],
        promised: set[str],
    ) -> Job:
        """Build the features of folds that share their training rows, and list the fits that are not yet done."""
        asked = [requests[position] for position, _ in parts]
        scheme, where = asked[0].scheme, f"fold {parts[0][1].name} of the scheme {asked[0].scheme.id!r}"
        built = [self.pipeline.build(fold, _safeguards(requests[position])) for position, fold in parts]
        X, y, held_out = built[0].X_train, built[0].y_train, [data.X_test for data in built]
        if len(y) < 2:
            raise InputError(f"There is no measured target to train on in {where}. Use fewer folds, or more data.")
        training_rows = self.places.iloc[y.index]
        data_key = digest(X, y, training_rows, *held_out, scheme.inner(2), self.seed)
        names = self._with_members([name for request in asked for name in self.models_of(request)])
        keep = self._with_members([name for request in asked for name in request.keep])
        settled = self.tuning.settled(self.models, self._uses(requests, parts))
        tuned = {name: [settled[one].grid for one in self._with_members([name]) if one in settled] for name in names}
        keys = {name: digest(data_key, self.fingerprints[name], repr(tuned[name])) for name in names}
        for part, ((position, fold), data) in enumerate(zip(parts, built, strict=True)):
            rows = self.keys.iloc[data.y_test.index].assign(
                **{FOLD: fold.name, OBSERVED: data.y_test, "filled": data.filled}
            )
            baselines = trained_baselines(self.keys, y, data.history, rows.index)
            kept = data if requests[position].keep else None
            runs[position, fold.name] = FoldRun(fold, len(y), rows, baselines, keys, part, kept)
        missing = {name: key for name, key in keys.items() if not self._have(key, promised, name in keep)}
        promised.update(missing.values())
        models = {**self.models, **settled}
        return Job(where, scheme, training_rows, X, y, held_out, self.seed, models, missing, keep)

    def _have(self, key: str, promised: set[str], with_estimator: bool) -> bool:
        if key not in self._fits and self.store and (stored := self.store.get(key)):
            self._fits[key] = stored
        if (fit := self._fits.get(key)) is None:
            return key in promised and not with_estimator
        return not with_estimator or fit.weights is not None or fit.estimator is not None

    def _assemble(self, request: Request, runs: list[FoldRun]) -> CrossValidation:
        runs = [replace(run, fits={name: self._fits[key] for name, key in run.keys.items()}) for run in runs]
        names = self.models_of(request)
        predicted = pd.concat(_columns(run, names) for run in runs).reset_index(drop=True)
        rows = pd.concat(run.rows for run in runs).rename_axis("row").reset_index()
        if rows.empty:
            raise InputError(f"The scheme {request.scheme.id!r} holds out no measured target. Give it more data.")
        key = (self.pipeline.target, request.protocol, request.scheme.id)
        return CrossValidation(request, HeldOut(*key, rows, predicted, tuple(runs[0].baselines)), runs)


def _columns(run: FoldRun, names: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame({name: run.predictions(name) for name in names}, index=run.rows.index).join(run.baselines)


def _safeguards(request: Request) -> Safeguards:
    return request.safeguards or PROTOCOLS[request.protocol]


def _available(models: Sequence[Model], rows: pd.DataFrame) -> tuple[dict[str, Model], dict[str, str]]:
    ready, reasons = {}, {}
    for model in models:
        try:
            ready[model.name] = model.for_rows(rows)
        except NotRunError as reason:
            reasons[model.name] = str(reason)
    for model in models:
        for member in set(getattr(model, "members", ())) & set(reasons):
            reasons[model.name] = reasons[member]
    if reasons and set(ready) <= set(reasons):
        raise InputError(f"No model can run. {next(iter(reasons.values()))}")
    return {name: model for name, model in ready.items() if name not in reasons}, reasons


def _check(pipeline: Pipeline, models: dict[str, Model]) -> None:
    check_varies(pipeline.rows[pipeline.target], pipeline.target)
    if taken := set(models) & set(LABELS):
        raise InputError(f"The name {taken.pop()!r} belongs to a baseline that is always scored. Rename the model.")
    if not pipeline.groups:
        raise InputError("There is no feature to learn from. Name predictor columns that the data has, or add lags.")
