"""Rules that scores and test statistics obey on any data."""

import math
from typing import Literal

import numpy as np
from pydantic import Field
from scipy import special

from airproof.runtime.errors import InputError
from airproof.validation.audit.printed import Interval, Reader, exactly, shown
from airproof.validation.audit.rule import Finding, Rule, in_step


class Variance(Rule):
    """On the same rows, RMSE² / (1 - R²) is the variance of the observations, whatever the model."""

    kind: Literal["variance"] = "variance"
    what: str = "RMSE and R² on the same rows imply one variance"
    rmse: list[str] = Field(min_length=1)
    r2: list[str] = Field(min_length=1)
    slack: float = Field(0, ge=0)  # the share by which the variances may differ, where the rows are not quite the same

    def references(self) -> list[str]:
        return [*self.rmse, *self.r2]

    def test(self, read: Reader) -> Finding:
        rows = in_step(rmse=read.each(self.rmse), r2=read.each(self.r2))
        if len(rows) < 2:
            raise InputError("One row cannot disagree with itself. Give two or more.")
        implied = [(self._implied(rmse, r2), f"{rmse}² / (1 − {r2})") for rmse, r2 in rows]
        (most, of_most), (least, of_least) = (
            max(implied, key=lambda one: one[0].low),
            min(implied, key=lambda one: one[0].high),
        )
        if not least.may_reach(most):
            near = least.high * (1 + self.slack) >= most.low
            remark = f" They are within {100 * self.slack:g}%, which a few rows more or less can explain." * near
            return Finding(near, f"{of_most} gives a variance of {most}, and {of_least} gives {least}.{remark}")
        shared = Interval(most.low, least.high)
        return Finding(True, f"RMSE² / (1 − R²) allows {shared} in all {len(rows)} rows.", ours=shared.low)

    @staticmethod
    def _implied(rmse: Interval, r2: Interval) -> Interval:
        whole = 100 if r2.text.endswith("%") else 1
        if r2.low >= whole:
            raise InputError(f'An R² of {r2} is over 1. Write a percentage with its sign, as in "85%".')
        squared = rmse.squared()
        highest = squared.high / (1 - r2.high / whole) if r2.high < whole else math.inf
        return Interval(squared.low / (1 - r2.low / whole), highest)


class Errors(Rule):
    """|bias| <= MAE <= RMSE."""

    kind: Literal["errors"] = "errors"
    what: str = "MAE is at most RMSE, and the size of the bias at most MAE"
    rows: list[dict[Literal["bias", "mae", "rmse"], str]] = Field(min_length=1)

    def references(self) -> list[str]:
        return [name for row in self.rows for name in row.values()]

    def test(self, read: Reader) -> Finding:
        pairs = []
        for row in self.rows:
            named = (("|bias|", row.get("bias")), ("MAE", row.get("mae")), ("RMSE", row.get("rmse")))
            sizes = [(label, abs(read(name))) for label, name in named if name]
            if len(sizes) < 2:
                raise InputError("Each row needs two of bias, mae and rmse.")
            pairs += [(sizes[at - 1], sizes[at]) for at in range(1, len(sizes))]
        wrong = [f"{a} {small} exceeds {b} {large}." for (a, small), (b, large) in pairs if not large.may_reach(small)]
        (a, small), (b, large) = min(pairs, key=lambda pair: pair[1][1].middle - pair[0][1].middle)
        closest = f"It holds in all {len(pairs)} comparisons; the closest is " if len(pairs) > 1 else ""
        return Finding(not wrong, " ".join(wrong) or f"{closest}{a} {small} beside {b} {large}.")


class Pooled(Rule):
    """The subgroups' means, weighted by their rows, give the mean of all. RMSE pools as its square."""

    kind: Literal["pooled"] = "pooled"
    what: str = "The subgroups pool to their total"
    n: list[str] = Field(min_length=1)
    values: list[str] = Field(min_length=1)
    total: str
    squared: bool = False

    def test(self, read: Reader) -> Finding:
        rows, total = in_step(n=read.each(self.n), values=read.each(self.values)), read(self.total)
        if (size := sum(n.middle for n, _ in rows)) <= 0 or any(n.middle < 0 for n, _ in rows):
            raise InputError("`n` must hold the rows of each subgroup.")
        parts = (exactly(n.middle / size) * (value.squared() if self.squared else value) for n, value in rows)
        mean = sum(parts, exactly(0))
        terms = " + ".join(f"{n} × {value}{'²' * self.squared}" for n, value in rows)
        formula = f"({terms}) / {shown(size, 12)}"
        if self.squared:
            mean, formula = Interval(math.sqrt(mean.low), math.sqrt(mean.high)), f"√({formula})"
        return Finding(mean.meets(total), f"{formula} = {mean}; printed: {total}.", total.text, mean.middle)


class Parabola(Rule):
    """The error of a blend is w a + (1 - w) b, so its mean square is a parabola in w that opens upwards."""

    kind: Literal["parabola"] = "parabola"
    what: str = "The MSE of a blend of two models is a parabola in the weight"
    weights: list[float] = Field(min_length=4)
    rmse: list[str] = Field(min_length=1)

    def test(self, read: Reader) -> Finding:
        from scipy.optimize import linprog

        squares = [rmse.squared() for _, rmse in in_step(weights=self.weights, rmse=read.each(self.rmse))]
        scale = max(one.high for one in squares)
        powers, slack = np.vander(self.weights, 3), np.ones((len(squares), 1))
        ends = np.array([*(one.high for one in squares), *(-one.low for one in squares)]) / scale
        # The least distance by which a parabola must miss the rounding interval of some row.
        bounds = [(0, None), *[(None, None)] * 3]
        fit = linprog([0, 0, 0, 1], np.block([[powers, -slack], [-powers, -slack]]), ends, bounds=bounds)
        a, b, c, miss = fit.x * scale
        curve = f"{shown(a, 5)} w² {'−' if b < 0 else '+'} {shown(abs(b), 5)} w + {shown(c, 6)}"
        if miss <= 1e-7 * scale:
            return Finding(True, f"{curve} meets all {len(squares)} values of RMSE² within their rounding.")
        return Finding(False, f"The nearest parabola, {curve}, misses RMSE² by {shown(miss, 2)} beyond its rounding.")


class PValue(Rule):
    """For t and z, a one-sided p is accepted too."""

    kind: Literal["p_value"] = "p_value"
    what: str = "The statistic, its degrees of freedom and its p agree"
    distribution: Literal["chi2", "f", "t", "z"]
    statistic: str
    df: list[float] = Field(default_factory=list)
    p: str

    def test(self, read: Reader) -> Finding:
        symbol, needed, tail = {
            "chi2": ("χ²", 1, special.chdtrc),
            "f": ("F", 2, special.fdtrc),
            "t": ("t", 1, lambda df, t: 2 * special.stdtr(df, -t)),
            "z": ("z", 0, lambda z: 2 * special.ndtr(-z)),
        }[self.distribution]
        if len(self.df) != needed or min(self.df, default=1) <= 0:
            raise InputError(f"For {self.distribution}, `df` is a list of {needed} positive numbers.")
        statistic, printed = abs(read(self.statistic)), read(self.p)
        p, sides = Interval(float(tail(*self.df, statistic.high)), float(tail(*self.df, statistic.low))), ""
        if self.distribution in ("t", "z") and not p.meets(printed) and (half := p * exactly(0.5)).meets(printed):
            p, sides = half, ", one-sided"
        freedom = f" with {' and '.join(map(shown, self.df))} degrees of freedom" * bool(needed)
        arithmetic = f"{symbol} = {statistic}{freedom} gives p = {p}{sides}; printed: {printed}."
        return Finding(p.meets(printed), arithmetic, printed.text, p.middle)
