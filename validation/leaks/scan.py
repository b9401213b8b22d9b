"""Leaks in a ready-made table, whose features cannot be rebuilt. Only an exact match is a proof."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from airproof.data.table import TIME, time_step
from airproof.models.features.fold import Rows
from airproof.models.features.pipeline import check_target
from airproof.models.features.rows import check_columns, standard
from airproof.models.features.timeline import Numbers, Timeline
from airproof.runtime.errors import NotRunError
from airproof.validation.leaks.result import COPY, NEAR_COPY, TRANSFORM, Leak, Leaks
from airproof.validation.leaks.windows import (
    MIN_ROWS,
    REACH,
    Candidate,
    group_means,
    honest,
    leaking,
    surroundings,
)

SAMPLE = 600
SIMILAR = 0.95
MIN_LEVELS, MIN_TELLING_ROWS = 10, 5


def scan_features(
    frame: pd.DataFrame,
    *,
    target: str,
    features: Sequence[str] | None = None,
    time: str | None = None,
    site: str | None = None,
    seed: int = 0,
) -> Leaks:
    """Look for columns that are the target, a transform of it or a window that holds it."""
    check_target(frame, target)
    check_columns(frame, features or ())
    names = [name for name in frame if name not in (target, time, site)] if features is None else features
    names = [name for name in names if pd.api.types.is_numeric_dtype(frame[name])]
    scan = _Scan(frame, target, standard(frame, time, site, only=[target]), seed)
    found = (scan.examine(name) for name in names)
    return Leaks.of(filter(None, found), names, ["comparing each column with the target and its windows"])


class _Scan:
    def __init__(self, frame: pd.DataFrame, target: str, rows: pd.DataFrame, seed: int) -> None:
        self.frame, self.order, self.random = frame, rows.index.to_numpy(), np.random.default_rng(seed)
        self.timeline = Timeline(rows, time_step(rows[TIME]) if TIME in rows else None)
        self.target = self._values(target, self.order)
        if not len(measured := np.flatnonzero(~np.isnan(self.target))):
            raise NotRunError(f"The target {target!r} has no values to compare with.")
        self.sample = np.sort(self.random.choice(measured, min(SAMPLE, len(measured)), replace=False))

    @cached_property
    def near(self) -> list[Numbers]:
        return surroundings(self.timeline, self.target, self.sample)

    @cached_property
    def leaking(self) -> "_Candidates":
        windows = [candidate for near in self.near for candidate in leaking(near)]
        return _Candidates([*windows, *group_means(self.timeline, self.target, self.sample)])

    @cached_property
    def honest(self) -> "_Candidates":
        return _Candidates(candidate for near in self.near for candidate in honest(near))

    def examine(self, name: str) -> Leak | None:
        feature, target = self._values(name, self.order[self.sample]), self.target[self.sample]
        sparse = np.count_nonzero(~np.isnan(feature)) < MIN_ROWS
        pair = (self._values(name, self.order), self.target) if sparse else (feature, target)
        similarity = _similarity(*pair)
        proof = self._same_row(name) if similarity > 0.5 else None
        if not proof and (window := self.leaking.matching(feature)):
            proof = window.kind, f"In each row sampled it matches {window.name}, up to scale and rounding."
        # A target that repeats or only rises is also an exact function of its own past.
        if proof and (proof[0] == COPY or not self.honest.matching(feature)):
            return Leak(str(name), proof[0], True, proof[1])
        if similarity >= SIMILAR:
            evidence = f"Its correlation with the target is {similarity:.3f}. An honest predictor can be as close."
            return Leak(str(name), NEAR_COPY, False, evidence)
        return None

    def _same_row(self, name: str) -> tuple[str, str] | None:
        """Judged on all rows, once the sample gives no reason against it."""
        if _rises_together(self._values(name, self.order[self.sample]), self.target[self.sample]) is None:
            return None
        feature, target = _paired(self._values(name, self.order), self.target)
        if (rises := _rises_together(feature, target)) is None:
            return None
        levels = len(np.unique(target)), len(np.unique(feature))
        if min(levels) >= 5 and np.allclose(feature, target, rtol=1e-6, atol=0):
            return COPY, f"It equals the target in all {len(target):,} rows that have both."
        if min(levels) >= MIN_LEVELS and np.abs(feature - target).max() <= _unit(feature) * 0.500001:
            return COPY, f"It is the rounded target in all {len(target):,} rows that have both."
        one_to_one = levels == (rises + 1, rises + 1) and rises >= 5 and len(target) >= 100
        linear = rises >= 5 and np.corrcoef(feature, target)[0, 1] ** 2 > 1 - 1e-12
        trending = _rises_together(self.near[0][:, REACH - 1], self.near[0][:, REACH])
        if (rises >= MIN_ROWS or one_to_one or linear) and not trending:
            return (
                TRANSFORM,
                f"It puts all {len(target):,} rows in exactly the target's order, or its reverse.",
            )
        return None

    def _values(self, name: str, rows: Rows) -> Numbers:
        values = self.frame[name].iloc[rows].to_numpy(dtype=float, na_value=np.nan)
        return np.where(np.isfinite(values), values, np.nan)


class _Candidates:
    def __init__(self, candidates: Iterable[Candidate]) -> None:
        self.candidates = list(candidates)
        table = np.array([candidate.values for candidate in self.candidates])
        self.known = (~np.isnan(table)).astype(float)
        level = np.nansum(table, axis=1) / self.known.sum(axis=1).clip(1)
        self.centred = np.nan_to_num(table - level[:, None])
        self.squares = self.centred**2

    def matching(self, feature: Numbers) -> Candidate | None:
        known = ~np.isnan(feature)
        if len(np.unique(feature[known])) < MIN_LEVELS:
            return None
        fit = self._r_squared(np.nan_to_num(feature - feature[known].mean()), known.astype(float))
        best = np.argsort(-fit.round(9), kind="stable")[:10]
        close = (self.candidates[index] for index in best if fit[index] > 0.98)
        return next((candidate for candidate in close if _is_exactly(feature, candidate)), None)

    def _r_squared(self, feature: Numbers, known: Numbers) -> Numbers:
        """With every candidate, each on the rows that both have."""
        count, total, squares = np.array([known, feature, feature**2]) @ self.known.T
        their_total, products = np.array([known, feature]) @ self.centred.T
        spreads = (count * squares - total**2) * (count * (self.squares @ known) - their_total**2)
        enough = (count >= MIN_ROWS) & (spreads > 0)
        return np.asarray((count * products - total * their_total) ** 2 / np.where(enough, spreads, np.inf))


def _is_exactly(feature: Numbers, candidate: Candidate) -> bool:
    """A maximum that ends one step earlier agrees on most rows, so some rows must tell the two apart."""
    both = ~np.isnan(feature + candidate.values)
    difference = (candidate.values - candidate.innocent)[both]
    feature, values = feature[both], candidate.values[both] - candidate.values[both].mean()
    if min(len(np.unique(feature)), len(np.unique(values))) < MIN_LEVELS:
        return False
    slope = (values @ feature) / (values @ values)
    tolerance = 0.7 * _unit(feature) + 1e-5 * feature.std() + 2e-7 * np.abs(feature).max()
    matches = np.abs(feature - feature.mean() - slope * values).max() <= tolerance
    return bool(matches and np.sum(~(np.abs(slope * difference) <= 2 * tolerance)) >= MIN_TELLING_ROWS)


def _unit(values: Numbers) -> float:
    """The decimal place that the values were rounded to; 0 if none."""
    units = (10.0**-places for places in range(7))
    rounded = (unit for unit in units if np.allclose(values / unit, (values / unit).round(), rtol=0, atol=1e-4))
    return next((unit for unit in rounded if np.abs(values).max() >= unit), 0)


def _paired(first: Numbers, second: Numbers) -> tuple[Numbers, Numbers]:
    both = ~np.isnan(first + second)
    return first[both], second[both]


def _rises_together(feature: Numbers, target: Numbers) -> int | None:
    """How often both step up together, if no two rows are in opposite orders (or all are); otherwise None."""
    feature, target = _paired(feature, target)
    for signed in (feature, -feature):
        order = np.lexsort((signed, target))
        if (steps := np.diff(signed[order])).min(initial=0) >= 0:
            return int(np.sum((steps > 0) & (np.diff(target[order]) > 0)))
    return None


def _similarity(feature: Numbers, target: Numbers) -> float:
    """The larger of Pearson's and Spearman's correlations, without its sign."""
    pair = np.array(_paired(feature, target))
    if pair.shape[1] < 5 or not np.ptp(pair, axis=1).all():
        return 0
    ranks = pd.DataFrame(pair.T).rank().to_numpy().T
    return float(max(abs(np.asarray(np.corrcoef(table))[0, 1]) for table in (pair, ranks)))
