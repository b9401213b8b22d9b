"""What an ensemble is made of, and what it gains over the best of its members."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from airproof.data.table import TIME
from airproof.models.features.fold import Rows
from airproof.validation.harness import CrossValidation
from airproof.validation.held_out import HeldOut
from airproof.validation.scores import paired_difference, pooled
from airproof.validation.subsets import ALL, groups

INTERCEPT = "(intercept)"


@dataclass(frozen=True)
class StackGain:
    model: str
    weights: pd.DataFrame  # protocol, scheme, fold, member, weight
    gains: pd.DataFrame  # protocol, scheme, subset, best, metric, member_value, value, change, low, high

    def to_frame(self) -> pd.DataFrame:
        return self.gains.assign(model=self.model)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"stack_gain": self.to_frame(), "stack_weights": self.weights, "stack_wins": self.wins()}

    def wins(self) -> pd.DataFrame:
        """The share of years in which each member is the best one."""
        years = self.gains[self.gains["subset"] != ALL].groupby(["protocol", "scheme"])["best"]
        members = self.weights["member"][self.weights["member"] != INTERCEPT].unique()
        rows = [(*key, member, best.eq(member).mean()) for key, best in years for member in members]
        return pd.DataFrame(rows, columns=["protocol", "scheme", "model", "share"])


def stack_gain(runs: Sequence[CrossValidation], model: str, members: Sequence[str], seed: int = 0) -> StackGain:
    weights, gains = [], []
    for run in runs:
        key = {"protocol": run.held_out.protocol, "scheme": run.held_out.scheme}
        gains += [key | gain for gain in _gains(run.held_out, model, members, seed)]
        for fold in run.folds:
            where, found = key | {"fold": fold.fold.name}, fold.fits[model].weights
            terms = {**found.weights, INTERCEPT: found.intercept} if found else {}
            weights += [where | {"member": member, "weight": weight} for member, weight in terms.items()]
    return StackGain(model, pd.DataFrame(weights), pd.DataFrame(gains))


def _gains(held_out: HeldOut, model: str, members: Sequence[str], seed: int) -> Iterator[dict[str, object]]:
    """The best member is picked on the same held-out rows, which favours it over the ensemble."""
    subsets: list[tuple[str, Rows | slice]] = [(ALL, slice(None))]
    if TIME in held_out.rows:
        subsets += groups("year", *pd.factorize(held_out.rows[TIME].dt.year, sort=True))
    for subset, rows in subsets:
        observed, moments = held_out.observed[rows], held_out.moments[rows]
        predicted = {name: held_out.predicted[name].to_numpy(float)[rows] for name in (model, *members)}
        scores = {name: pooled(observed, values) for name, values in predicted.items()}
        best = min(members, key=lambda name: scores[name]["rmse"])
        for metric in ("r2", "rmse"):
            change = paired_difference(observed, predicted[model], predicted[best], moments, metric=metric, seed=seed)
            values = {"member_value": scores[best][metric], "value": scores[model][metric]}
            interval = dict(zip(("change", "low", "high"), change, strict=True))
            yield {"subset": subset, "best": best, "metric": metric, **values, **interval}
