"""All the evidence on the links into one effect. "X drives Y" is tested by embedding Y and estimating X."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from airproof.validation.causal import convergence, lags
from airproof.validation.causal.dimension import forecast_skill
from airproof.validation.causal.grid import Array
from airproof.validation.causal.groups import FEWEST_TIMES, Group, grouped
from airproof.validation.causal.kernels import pearson
from airproof.validation.causal.methods import Calibrated, Method
from airproof.validation.causal.result import LeftOut
from airproof.validation.causal.settings import CausalSettings
from airproof.validation.causal.simplex import Embedder

CURVE_SURROGATES, CURVE_ROWS = 64, 1000
Row = dict[str, Any]


@dataclass
class Evidence:
    """Rows of tidy tables, by the table's name, and what could not be tested."""

    method: Method
    settings: CausalSettings
    effect: str
    rows: dict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))
    left_out: list[LeftOut] = field(default_factory=list)

    def gather(self, names: Sequence[str]) -> "Evidence":
        effect = Embedder(self.method.series[self.effect], self.method.window, self.settings.seed)
        dimension, causes = self._choose_dimension(effect), {name: self.method.series[name] for name in names}
        timing: dict[str, Row] = {name: {"lag": 0} for name in names}
        if isinstance(self.method, Calibrated):
            groups = self._long_enough(effect, causes, max(dimension, lags.SCAN_DIMENSION))
            timing = {name: self._scan(group, name) for group in groups for name in group.causes}
            causes = {name: lags.at_lag(causes[name], row["lag"]) for name, row in timing.items()}
        for group in self._long_enough(effect, causes, dimension):
            tests, gains = self._test(group, dimension), self._converge(group, dimension)
            for name, test, gain in zip(group.causes, tests, gains, strict=True):
                self._add("links", name, **test, **gain, **timing[name])
            self._rescore(group)
        return self

    def _choose_dimension(self, effect: Embedder) -> int:
        skills = forecast_skill(effect, self.settings.dimensions, FEWEST_TIMES // 2)
        best = max(skills, key=skills.__getitem__, default=self.settings.dimensions[0])
        for dimension, rho in skills.items():
            row = {"variable": self.effect, "dimension": dimension, "rho": rho, "chosen": dimension == best}
            self.rows["dimensions"].append({"method": self.method.name, **row})
        return best

    def _long_enough(self, effect: Embedder, causes: dict[str, Array], dimension: int) -> Iterator[Group]:
        groups = grouped(effect, causes)
        while groups:  # so that each group's neighbours are freed in turn
            group = groups.pop(0)
            if shortage := group.shortage(dimension):
                fault = f"is too short for the {self.method.name} method ({shortage})"
                self.left_out += [LeftOut((name, self.effect), fault) for name in group.causes]
            else:
                yield group

    def _scan(self, group: Group, name: str) -> Row:
        full = group.project(lags.SCAN_DIMENSION)
        scan = lags.scan(full, group.causes[name], self.settings.lag_steps, self.settings.seed)
        for lag, rho in zip(scan.lags, scan.rho, strict=True):
            self._add("lags", name, lag=lag, rho=rho)
        return {"lag": scan.delay, "best_lag": scan.best, "lead": scan.lead, "lead_error": scan.lead_error}

    def _test(self, group: Group, dimension: int) -> list[Row]:
        full, targets = group.project(dimension), group.targets(dimension)
        nulls = self.method.null_skill(full, list(group.causes.values()))
        return [
            {
                "rho": rho,
                "p": self.method.p_value(rho, null, full.manifold),
                "n": len(target),
                "dimension": dimension,
                "surrogates": len(null),
                "null_high": np.quantile(null, 0.95),
                "pearson": pearson(target, full.manifold.states[:, 0]),
            }
            for target, rho, null in zip(targets, full.skill(targets), nulls, strict=True)
        ]

    def _converge(self, group: Group, dimension: int) -> list[Row]:
        full, targets = group.project(dimension), group.targets(dimension)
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
        for name, curve, band in zip(group.causes, curves.rho, bands, strict=True):
            for size, rho, (low, high) in zip(curves.sizes, curve, band, strict=True):
                self._add("convergence", name, library=size, rho=rho, null_low=low, null_high=high)
        return [{"gain": gain, "convergence_p": p} for gain, p in zip(curves.gain, curves.p, strict=True)]

    def _rescore(self, group: Group) -> None:
        named = {name for name in group.causes if (name, self.effect) in self.settings.pairs}
        for dimension in self.settings.sensitivity:
            if named and not group.shortage(dimension):
                skills = group.project(dimension).skill(group.targets(dimension))
                for name, rho in zip(group.causes, skills, strict=True):
                    if name in named:
                        self._add("sensitivity", name, dimension=dimension, rho=rho)

    def _add(self, table: str, cause: str, **values: Any) -> None:
        self.rows[table].append({"cause": cause, "effect": self.effect, "method": self.method.name, **values})
