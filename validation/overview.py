"""The overview of an experiment, gathered from its harness."""

from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from airproof.runtime.fingerprint import digest
from airproof.validation.extent import Extent, Overview
from airproof.validation.harness import CrossValidation, Harness


def overview(harness: Harness, validations: Sequence[CrossValidation]) -> Overview:
    pipeline = harness.pipeline
    runs = [({**one.held_out.key, "fold": run.fold.name}, run) for one in validations for run in one.folds]
    folds = [
        {
            **key,
            "n_train": run.n_train,
            "n_test": len(run.rows),
            "n_filled": int(run.rows["filled"].sum()),
            "fingerprint": digest(harness.keys.iloc[run.fold.train], harness.keys.iloc[run.fold.test])[:12],
        }
        for key, run in runs
    ]
    tuning = [
        {**key, "model": model, "setting": setting, "value": str(value)}
        for key, run in runs
        for model, fit in run.fits.items()
        for setting, value in (fit.chosen or {}).items()
    ]
    return Overview(
        Extent.of(pipeline.rows[pipeline.usable], pipeline.target),
        pipeline.groups,
        [(step.describe(), step.basis or "", step.note or "") for step in pipeline.applied],
        pd.DataFrame([asdict(change) for change in pipeline.changes]),
        pd.DataFrame(folds),
        pd.DataFrame(tuning),
        reads_target=bool(pipeline.from_target),
    )
