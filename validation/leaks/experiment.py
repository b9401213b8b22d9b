"""Change some targets, rebuild the features, and see which moved where none should."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from airproof.data.table import SITE, TIME
from airproof.models.features.fold import Rows
from airproof.models.features.timeline import Mask, Numbers
from airproof.runtime.errors import NotRunError
from airproof.validation.leaks.result import LATER, OWN, UNSTEADY, Leak, Leaks

ROUNDING = 1e-6  # of a feature's spread: running sums carry rounding errors from row to row
ABOVE_NOISE = 10


class Experiment:
    """`build` turns one target for each of `rows` into features, indexed by position in `rows`."""

    def __init__(self, build: Callable[[Numbers], pd.DataFrame], rows: pd.DataFrame, target: str, seed: int) -> None:
        self.build, self.rows, self.random = build, rows, np.random.default_rng(seed)
        self.values = rows[target].to_numpy(dtype=float, na_value=np.nan)
        if np.isnan(self.values).all():
            raise NotRunError(f"The target {target!r} has no values to change.")
        self.spread = float(np.nanstd(self.values)) or 1.0
        self.before = build(self.values)
        self.rounding = self.before.apply(_rounding)
        self.noise = self.rounding * 0
        self.findings: list[Leak] = []
        self.checks: list[str] = []
        self._repeat()

    def result(self) -> Leaks:
        evidence = "It differs between two builds from the same data, so small leaks cannot be seen. Seed it."
        unsteady = [Leak(str(name), UNSTEADY, False, evidence) for name in self.noise.index[self.noise > 0]]
        return Leaks.of(self.findings + unsteady, self.before.columns, self.checks)

    def anchor(self, candidates: Rows, *, after_gap: bool = False) -> int | None:
        """A row to change: with an ordinary value, the most features, and times on both sides if possible."""
        rows = np.intersect1d(candidates, self.before.index)
        rows = rows[~np.isnan(self.values[rows])]
        if after_gap:
            rows = rows[np.isnan(self.values[rows - 1]) & (rows > 0)]
        if not len(rows):
            return None
        if len(rows) > 2000:
            rows = self.random.choice(rows, 2000, replace=False)
        rows = _middle(rows, self.rows[TIME].iloc[rows]) if TIME in self.rows else rows
        rows = _middle(rows, pd.Series(self.values[rows]))
        present = self.before.loc[rows].count(axis=1).to_numpy()
        return int(self.random.choice(rows[present == present.max()]))

    def change_one(self, row: int, *, upward: bool) -> None:
        """To beyond every other value, so that a maximum or a minimum moves too."""
        low, high, values = np.nanmin(self.values), np.nanmax(self.values), self.values.copy()
        values[row] = high + self.spread if upward else low / 2 if low >= 0 else low - self.spread
        watched = {OWN: np.arange(len(values)) == row}
        if TIME in self.rows:
            watched[LATER] = (self.rows[TIME] < self.rows[TIME].iloc[row]).to_numpy()
        self._run(values, watched, f"the target {self._place(row)}", "changing the target of one row")

    def change_later(self, row: int) -> None:
        if TIME in self.rows:
            time = self.rows[TIME].iloc[row]
            later = (self.rows[TIME] > time).to_numpy()
            self.change(later, LATER, f"all targets after {_moment(time)}", "changing all later targets")

    def change(self, changed: Mask, kind: str, what: str, check: str, *, proves: bool = True) -> None:
        """Change many targets, and watch all other rows."""
        shift = self.spread * self.random.uniform(1, 3, len(changed))
        self._run(self.values + changed * shift, {kind: ~changed}, what, check, proves)

    def _run(self, values: Numbers, watched: dict[str, Mask], what: str, check: str, proves: bool = True) -> None:
        self.checks.append(check)
        moved = self._moved(values, np.logical_or.reduce(list(watched.values())))
        known = {(leak.feature, leak.kind) for leak in self.findings}
        if not (counts := {pair: n for pair, n in _counts(moved, watched).items() if pair not in known}):
            return
        self._repeat()
        if self.noise.any():  # chance does not move the same value twice
            again = self._moved(values, np.logical_or.reduce(list(watched.values())))
            counts = _counts(moved & again.reindex_like(moved).eq(True), watched)
        for (feature, kind), count in counts.items():
            rows = {OWN: "that same row", LATER: f"{count:,} earlier row{'s' * (count > 1)}"}
            where = rows.get(kind, f"{count:,} {'training' if proves else 'other'} row{'s' * (count > 1)}")
            self.findings.append(Leak(feature, kind, proves, f"Changing {what} moved it in {where}."))

    def _repeat(self) -> None:
        apart = _distances(self.before, self.build(self.values)).max()
        self.noise = np.maximum(self.noise, apart.where(apart > self.rounding, 0))

    def _moved(self, values: Numbers, watched: Mask) -> pd.DataFrame:
        apart = _distances(self.before[watched[self.before.index]], self.build(values))
        return apart > np.maximum(self.rounding, ABOVE_NOISE * self.noise)

    def _place(self, row: int) -> str:
        site = [f"at {self.rows[SITE].iloc[row]}"] if SITE in self.rows else []
        return " ".join([*site, f"on {_moment(self.rows[TIME].iloc[row])}" if TIME in self.rows else "of one row"])


def _counts(moved: pd.DataFrame, watched: dict[str, Mask]) -> dict[tuple[str, str], int]:
    sums = {kind: moved[rows[moved.index]].sum() for kind, rows in watched.items()}
    return {(str(name), kind): int(count) for kind in sums for name, count in sums[kind].items() if count}


def _distances(before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    """On the rows that both have. Other text, or a value that comes or goes, is infinitely far."""
    rows = before.index[before.index.isin(after.index)]
    after = after.reindex(index=rows, columns=before.columns)
    return pd.DataFrame({name: _distance(old, after[name]) for name, old in before.loc[rows].items()}, rows)


def _distance(before: pd.Series, after: pd.Series) -> Numbers:
    if not all(map(pd.api.types.is_numeric_dtype, (before, after))):
        codes = pd.factorize(pd.concat([before, after]))[0].reshape(2, -1)
        return np.where(codes[0] == codes[1], 0, np.inf)
    old, new = (values.to_numpy(dtype=float, na_value=np.nan) for values in (before, after))
    same = (old == new) | (np.isnan(old) & np.isnan(new))
    return np.where(same, 0, np.nan_to_num(np.abs(np.where(same, 0, old) - new), nan=np.inf, posinf=np.inf))


def _rounding(feature: pd.Series) -> float:
    if not pd.api.types.is_numeric_dtype(feature):
        return 0
    values = feature.to_numpy(dtype=float, na_value=np.nan)
    values = values[np.isfinite(values)]
    return float(ROUNDING * (values.std() + 1e-3 * np.abs(values).max())) if len(values) else 0


def _middle(rows: Rows, values: pd.Series) -> Rows:
    low, high = (values.quantile(share, interpolation="nearest") for share in (0.25, 0.75))
    return np.extract(values.between(low, high), rows)


def _moment(time: pd.Timestamp) -> str:
    return f"{time.day} {time.month_name()} {time.year}" + (f" {time:%H:%M}" if time != time.normalize() else "")
