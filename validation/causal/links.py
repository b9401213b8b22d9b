"""All the evidence on the links into one effect. "X drives Y" is tested by embedding Y and estimating X."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from airproof.validation.causal import convergence, lags
from airproof.validation.causal.dimension import forecast_skill
from airproof.validation.causal.grid import Array
from airproof.validation.causal.kernels import pearson
from airproof.validation.causal.methods import Calibrated, Method
from airproof.validation.causal.settings import CausalSettings
from airproof.validation.causal.simplex import Embedder, Projection

FEWEST_TIMES, FEWEST_WINDOWS = 100, 8
CURVE_SURROGATES, CURVE_ROWS = 64, 1000


@dataclass
class Evidence:
    """Rows of tidy tables, by the table's name, and sentences on what could not be tested."""

    method: Method
    settings: CausalSettings
    effect: str
    rows: dict[str, list[dict[str, Any]]] = field(default_factory=lambda: defaultdict(list))
    left_out: list[str] = field(default_factory=list)

    def gather(self, causes: Sequence[str]) -> "Evidence":
        embedder = Embedder(self.method.series[self.effect], self.method.window, self.settings.seed)
        skills = forecast_skill(embedder, self.settings.dimensions, FEWEST_TIMES // 2)
        dimension = max(skills, key=skills.__getitem__, default=self.settings.dimensions[0])
        for tried, rho in skills.items():
            row = {"variable": self.effect, "dimension": tried, "rho": rho, "chosen": tried == dimension}
            self.rows["dimensions"].append({"method": self.method.name, **row})
        for group in self._by_gaps(causes):
            self._gather_group(embedder, dimension, group)
        return self

    def _by_gaps(self, causes: Sequence[str]) -> list[list[str]]:
        """A library holds only times when the cause is known, so causes with like gaps share a search."""
        groups = defaultdict(list)
        for cause in causes:
            groups[np.isnan(self.method.series[cause]).tobytes()].append(cause)
        return list(groups.values())

    def _gather_group(self, embedder: Embedder, dimension: int, causes: list[str]) -> None:
        known = ~np.isnan(self.method.series[causes[0]])
        fewest = max(FEWEST_TIMES, FEWEST_WINDOWS * self.method.window)

        def times(dimension: int) -> int:
            return int((embedder.complete(dimension) & known).any(axis=0).sum())

        project = cache(lambda dimension: embedder.embed(dimension, known).project())
        if (found := times(max(dimension, lags.SCAN_DIMENSION))) < fewest:
            self.left_out += [
                f"The record of {cause} → {self.effect} is too short: it has {found:,} usable times, and the "
                f"{self.method.name} method needs {fewest:,}."
                for cause in causes
            ]
            return
        tests, curves = self._test(project(dimension), causes), self._converge(project(dimension), causes)
        for cause, test, curve in zip(causes, tests, curves, strict=True):
            if isinstance(self.method, Calibrated):
                test |= self._scan(project(lags.SCAN_DIMENSION), cause)
            self._add("links", cause, **test, **curve)
        named = [cause for cause in causes if (cause, self.effect) in self.settings.pairs]
        for other in self.settings.sensitivity:
            if named and times(other) >= fewest:
                for cause, rho in zip(
                    named, project(other).skill(self._at(project(other), named)), strict=True
                ):
                    self._add("sensitivity", cause, dimension=other, rho=rho)

    def _test(self, full: Projection, causes: list[str]) -> list[dict[str, Any]]:
        manifold, targets = full.manifold, self._at(full, causes)
        nulls = full.surrogate_skill(self.method.null(manifold, targets, self.method.surrogates))
        return [
            {
                "rho": rho,
                "p": self.method.p_value(rho, null, manifold),
                "n": len(manifold),
                "dimension": manifold.dimension,
                "surrogates": len(null),
                "null_high": np.quantile(null, 0.95),
                "pearson": pearson(target, manifold.states[:, 0]),
            }
            for target, rho, null in zip(targets, full.skill(targets), nulls, strict=True)
        ]

    def _converge(self, full: Projection, causes: list[str]) -> list[dict[str, Any]]:
        targets = self._at(full, causes)
        curves = convergence.curves(
            full,
            targets,
            convergence.library_sizes(len(full.manifold), self.settings.library_sizes),
            samples=self.settings.library_samples,
            seed=self.settings.seed,
            scored=CURVE_ROWS,
            null=self.method.null(full.manifold, targets, CURVE_SURROGATES),
        )
        bands = np.moveaxis(np.quantile(curves.null, [0.05, 0.95], axis=2), 0, 2)
        for cause, curve, band in zip(causes, curves.rho, bands, strict=True):
            for size, rho, (low, high) in zip(curves.sizes, curve, band, strict=True):
                self._add("convergence", cause, library=size, rho=rho, null_low=low, null_high=high)
        return [{"gain": gain, "convergence_p": p} for gain, p in zip(curves.gain, curves.p, strict=True)]

    def _scan(self, full: Projection, cause: str) -> dict[str, Any]:
        scan = lags.scan(full, self.method.series[cause], self.settings.lag_steps, self.settings.seed)
        for lag, rho in zip(scan.lags, scan.rho, strict=True):
            self._add("lags", cause, lag=lag, rho=rho)
        return {"best_lag": scan.lags[scan.rho.argmax()], "lead": scan.lead, "lead_error": scan.lead_error}

    def _at(self, projection: Projection, causes: list[str]) -> Array:
        return projection.manifold.values([self.method.series[cause] for cause in causes])

    def _add(self, table: str, cause: str, **values: Any) -> None:
        self.rows[table].append({"cause": cause, "effect": self.effect, "method": self.method.name, **values})
