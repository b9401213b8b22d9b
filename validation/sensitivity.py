"""Sensitivity analysis: each variant runs on the study's own folds, and is scored on measured rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from airproof.models.features import Fold
from airproof.runtime.errors import NotRunError
from airproof.validation.harness import CrossValidation, Harness, Request
from airproof.validation.held_out import FOLD, OBSERVED
from airproof.validation.scores import paired_difference, pooled
from airproof.validation.splits import Scheme
from airproof.validation.variants import Variant, VariedPipeline

METRICS = ("rmse", "r2")


@dataclass(frozen=True)
class Sensitivity:
    key: dict[str, str]  # protocol, scheme and model
    folds: tuple[int, int]  # those run, of all
    changes: pd.DataFrame  # variant, label, description, against, metric, reference, value, change, low, high, n
    supplemented: pd.DataFrame  # variant, site, time: the training targets that a model's estimates replaced
    not_run: Sequence[tuple[str, str]]

    def to_frame(self) -> pd.DataFrame:
        return self.changes.assign(**self.key)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"sensitivity": self.to_frame(), "supplemented": self.supplemented}


class _OnGivenFolds(Harness):
    """Another seed, or other rows, must not move the folds."""

    def __init__(self, study: Harness, variant: Variant, folds: list[Fold]) -> None:
        seed = study.seed if variant.seed is None else variant.seed
        self.varied, self.given = VariedPipeline(study.pipeline, variant, study.seed), folds
        super().__init__(self.varied, variant.models(study.models), seed=seed, store=study.store)
        self.tuning = study.tuning

    def folds(self, scheme: Scheme) -> list[Fold]:
        return self.given


def sensitivity(
    harness: Harness, request: Request, variants: Sequence[Variant], *, folds: int | None = None
) -> Sensitivity:
    """`request` names one model. `folds` runs only so many of the scheme's folds: the first ones."""
    (model,), all_folds = request.models or (), harness.folds(request.scheme)
    used = all_folds[:folds]
    runs: dict[str | None, pd.DataFrame] = {None: _measured(harness.run([request])[0], model)}
    changes, supplemented, not_run = [], [], []
    for variant in variants:
        try:
            if variant.against not in runs:
                raise NotRunError(f"It is compared with {variant.against!r}, which did not run.")
            varied = _OnGivenFolds(harness, variant, used)
            runs[variant.name] = _measured(varied.run([request], f"Variant {variant.name}")[0], model)
            changes += _changes(variant, runs[variant.name], runs[variant.against], harness.seed)
        except NotRunError as reason:
            not_run.append((f"the variant “{variant.label or variant.name}”", str(reason)))
            continue
        flagged = varied.varied.withheld & (variant.supplement is not None)
        supplemented.append(harness.keys[flagged].assign(variant=variant.name))
    if not changes:
        raise NotRunError(" ".join(reason for _, reason in not_run))
    key = {"protocol": request.protocol, "scheme": request.scheme.id, "model": model}
    return Sensitivity(key, (len(used), len(all_folds)), pd.DataFrame(changes), pd.concat(supplemented), not_run)


def _measured(run: CrossValidation, model: str) -> pd.DataFrame:
    held_out = run.held_out
    rows = held_out.rows.assign(predicted=held_out.predicted[model], moment=held_out.moments)
    return rows[~rows["filled"]].set_index([FOLD, "row"])


def _changes(variant: Variant, ours: pd.DataFrame, theirs: pd.DataFrame, seed: int) -> list[dict[str, object]]:
    ours, theirs = ours.align(theirs, join="inner", axis=0)
    if ours.empty:
        raise NotRunError("Its folds hold out no measured value.")
    observed, varied, reference = np.array([ours[OBSERVED], ours["predicted"], theirs["predicted"]], float)
    about = {
        "variant": variant.name,
        "label": variant.label or variant.name,
        "description": variant.describe(),
    }
    changes: list[dict[str, object]] = []
    for metric in METRICS:
        difference = paired_difference(observed, varied, reference, ours["moment"].to_numpy(), metric=metric, seed=seed)
        scores = {"reference": pooled(observed, reference)[metric], "value": pooled(observed, varied)[metric]}
        interval = dict(zip(("change", "low", "high"), difference, strict=True))
        changes.append({**about, "against": variant.against, "metric": metric, **scores, **interval, "n": len(ours)})
    return changes
