"""Every analysis that needs only held-out predictions."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

import pandas as pd
from threadpoolctl import threadpool_limits

from airproof.data.table import SITE, TIME
from airproof.runtime.errors import NotRunError
from airproof.runtime.parallel import threads
from airproof.validation.calibration import Calibration, calibrate
from airproof.validation.checks import Measured, run_checks
from airproof.validation.comparison import compare
from airproof.validation.held_out import HeldOut, why_no_series
from airproof.validation.result import Headline, TargetResult
from airproof.validation.scores import FEWEST_SITES_A_YEAR, pooled, score_table
from airproof.validation.site_years import FEWEST_VALUES_A_SITE_YEAR
from airproof.validation.subsets import default_bands

NotRun = tuple[str, str]


def assess(
    held_out: Sequence[HeldOut],
    leading: HeldOut,
    measured: Measured,
    *,
    model: str | None = None,
    ranked: list[str] | None = None,
    bands: Sequence[float] | None = None,
    seed: int = 0,
) -> TargetResult:
    """`leading` is calibrated and checked, and heads the report, with `model` or else the one with the least error."""
    headline = Headline(leading.protocol, leading.scheme, model or best_model(leading))
    edges = sorted(set(default_bands(leading.observed) if bands is None else bands))
    # R works in its own process meanwhile. The matrices are too small for BLAS's threads to pay.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(1) as beside:
        calibrating = beside.submit(_calibrations, leading, seed)
        if threads() == 1:
            wait([calibrating])
        scores = pd.concat([score_table(one, bands=edges, seed=seed) for one in held_out], ignore_index=True)
        comparisons = [compare(one, ranked=_among(ranked, one), seed=seed) for one in held_out]
        calibrations, not_run = calibrating.result()
        checks, unchecked = run_checks(leading, headline.model, measured, seed)
    not_run += [*_scores_not_run(leading, scores), *unchecked]
    if all(one.friedman is None for one in comparisons):
        not_run.append(("Friedman's test", comparisons[0].why_no_friedman))
    return TargetResult(leading.target, headline, held_out, scores, comparisons, calibrations, not_run, checks=checks)


def best_model(held_out: HeldOut) -> str:
    """By RMSE on the rows that all predict, so that skipping the hard rows wins nothing."""
    predicted = held_out.predicted[held_out.models]
    shared = predicted.notna().all(axis=1).to_numpy()
    rows = shared if shared.any() else slice(None)
    return min(
        held_out.models, key=lambda name: pooled(held_out.observed[rows], predicted[name].to_numpy()[rows])["rmse"]
    )


def _among(ranked: list[str] | None, held_out: HeldOut) -> list[str] | None:
    return ranked and [name for name in ranked if name in held_out.models]


def _calibrations(held_out: HeldOut, seed: int) -> tuple[list[Calibration], list[NotRun]]:
    calibrations, not_run = [], []
    for model in held_out.models:
        try:
            calibrations.append(calibrate(held_out, model, seed=seed))
        except NotRunError as reason:
            not_run.append((f"calibration of {model}", str(reason)))
    return calibrations, not_run


def _scores_not_run(held_out: HeldOut, scores: pd.DataFrame) -> Iterator[NotRun]:
    if TIME not in held_out.rows:
        yield "spatial R² and scores by year and season", why_no_series(held_out.rows)
    if no_series := why_no_series(held_out.rows):
        yield "temporal R² and the persistence baseline", no_series
    if SITE not in held_out.rows:
        yield "spatial R² and scores by site", "No site column was named."
    enough = f"{FEWEST_VALUES_A_SITE_YEAR} held-out values"
    scored = set(scores["metric"])
    if not no_series and "temporal_r2" not in scored:
        yield "temporal R²", f"No site has {enough} in one year."
    if {SITE, TIME} <= set(held_out.rows) and "spatial_r2" not in scored:
        yield "spatial R²", f"No year has {FEWEST_SITES_A_YEAR} sites with {enough} each."
