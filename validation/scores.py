"""The score table: every metric for every model and subset, with 95% block-bootstrap intervals."""

import threading
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from airproof.data.table import SITE
from airproof.models.features.fold import Rows
from airproof.runtime.parallel import run_here
from airproof.validation.bootstrap import Floats, estimate, time_blocks
from airproof.validation.held_out import HeldOut, why_no_series
from airproof.validation.metrics import POOLED, SPATIAL, TEMPORAL, Metric, Sums, block_sums, evaluate
from airproof.validation.site_years import SiteYears, split_by_site_year
from airproof.validation.subsets import ALL, groups, subsets

COLUMNS = ["target", "model", "protocol", "scheme", "subset", "metric", "value", "low", "high", "n"]
FEWEST_SITES_A_YEAR = 3
_ONE_AT_A_TIME = threading.Lock()  # the anomalies take several copies of the rows
Score = tuple[str, str, str, float, float, float, int]  # model, subset, metric, value, low, high, n


def score_table(held_out: HeldOut, *, bands: Sequence[float] = (), seed: int = 0) -> pd.DataFrame:
    """As scores.csv. A score that is undefined on a subset has no row."""
    of_model = partial(_of_model, held_out, list(subsets(held_out, bands)), seed)
    scores = list(chain.from_iterable(run_here(of_model, held_out.predicted, held_out.predicted.shape[1])))
    table = pd.DataFrame(scores, columns=["model", *COLUMNS[4:]]).assign(**held_out.key)
    return table.loc[np.isfinite(table["value"]), COLUMNS].reset_index(drop=True)


def pooled(observed: Floats, predicted: Floats) -> dict[str, float]:
    """The pooled scores alone, without intervals."""
    sums = block_sums(observed, predicted, np.zeros(len(observed), np.intp))
    with np.errstate(divide="ignore", invalid="ignore"):
        return dict(zip(POOLED, evaluate(POOLED, sums)[0].tolist(), strict=True))


def paired_difference(
    observed: Floats, first: Floats, second: Floats, moments: Rows, *, metric: str, seed: int = 0
) -> tuple[float, float, float]:
    """The score of `first` minus that of `second` on the rows that both predict, with its 95% interval."""
    both = ~np.isnan(first + second)
    sums = np.stack([_time_block_sums(observed[both], one[both], moments[both]) for one in (first, second)], 1)
    formula = POOLED[metric].formula
    value, low, high = estimate(sums, lambda total: -np.diff(formula(Sums(total))), seed)
    return value.item(), low.item(), high.item()


def _of_model(held_out: HeldOut, named_rows: Sequence[tuple[str, Rows | slice]], seed: int, model: str) -> list[Score]:
    observed, predicted, moments = held_out.observed, held_out.predicted[model].to_numpy(float), held_out.moments
    scores: list[Score] = []
    for subset, rows in named_rows:
        scores += _scored(model, subset, POOLED, _time_block_sums(observed[rows], predicted[rows], moments[rows]), seed)
    if not why_no_series(held_out.rows):
        with _ONE_AT_A_TIME:
            site_years = split_by_site_year(held_out, predicted)
            scores += _temporal(model, site_years, seed)
            scores += _spatial(model, site_years, seed) if SITE in held_out.rows else []
    return scores


def _time_block_sums(observed: Floats, predicted: Floats, moments: Rows) -> Floats:
    return block_sums(observed, predicted, time_blocks(moments))


def _scored(model: str, subset: str, metrics: dict[str, Metric], sums: Floats, seed: int) -> Iterator[Score]:
    values, lows, highs = estimate(sums, partial(evaluate, metrics), seed)
    with np.errstate(divide="ignore", invalid="ignore"):
        total = Sums(sums.sum(axis=0))
    for metric, value, low, high in zip(metrics, values, lows, highs, strict=True):
        yield model, subset, metric, value, low, high, total.rows_of(metric)


def _temporal(model: str, parts: SiteYears, seed: int) -> Iterator[Score]:
    """Anomalies from each series' own site-year mean, pooled."""
    if not len(parts.anomaly_year):
        return
    named_rows: list[tuple[str, Rows | slice]] = [(ALL, slice(None)), *groups("year", parts.anomaly_year, parts.years)]
    for subset, rows in named_rows:
        observed, predicted = parts.anomalies[:, rows]
        yield from _scored(
            model, subset, TEMPORAL, _time_block_sums(observed, predicted, parts.anomaly_moment[rows]), seed
        )


def _spatial(model: str, parts: SiteYears, seed: int) -> Iterator[Score]:
    """Across the site means within each year, then the plain mean over years. Sites are resampled."""
    present = ~np.isnan(parts.means[0])
    years = np.flatnonzero(present.sum(axis=0) >= FEWEST_SITES_A_YEAR)
    if not len(years):
        return
    observed, predicted = parts.means[:, present[:, years].any(axis=1)]
    sites = np.arange(len(observed))
    by_year = [block_sums(observed[:, y], predicted[:, y], sites) for y in years]
    values, lows, highs = estimate(np.stack(by_year, axis=1), _mean_over_years, seed)
    for metric, value, low, high in zip(SPATIAL, values, lows, highs, strict=True):
        yield model, ALL, metric, value, low, high, int(present[:, years].sum())
    for year, sums in zip(years, by_year, strict=True):
        yield from _scored(model, f"year={parts.years[year]}", SPATIAL, sums[sums[:, 0] > 0], seed)


def _mean_over_years(sums: Floats) -> Floats:
    yearly = evaluate(SPATIAL, sums)
    return np.asarray(np.nansum(yearly, axis=1) / np.isfinite(yearly).sum(axis=1))
