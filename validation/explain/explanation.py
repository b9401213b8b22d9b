"""Every method on one fitted model, as a study runs them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import product
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from airproof.runtime.errors import InputError, NotRunError
from airproof.validation.explain.attribution import Attribution, shap_attribution, shap_rows
from airproof.validation.explain.effects import (
    LocalEffects,
    PartialDependence,
    Surface,
    accumulated_local_effects,
    partial_dependence,
    two_way_dependence,
)
from airproof.validation.explain.interactions import Interactions, shap_interactions
from airproof.validation.explain.permutation import as_target, permutation_importance
from airproof.validation.explain.ranking import Agreement, by_feature, stability
from airproof.validation.explain.results import Event, Explanation
from airproof.validation.explain.rows import Array, RowByRow, as_frame, is_quantity, reads_rows_alone, sample
from airproof.validation.explain.settings import ExplainSettings
from airproof.validation.explain.surrogates import Lime, lime

Result = TypeVar("Result")
EVENTS = {"high": 1.0, "median": 0.5, "low": 0.0}  # quantiles of the observed value
PAIR_CANDIDATES = 3  # from each of the two groups, beside the top features


def explain(
    model: Any,
    X_train: Any,
    X_test: Any,
    y_test: Any,
    *,
    groups: Mapping[str, str] | None = None,
    settings: ExplainSettings | None = None,
    seed: int = 0,
    times: Any = None,
    other_folds: Sequence[tuple[Any, Any]] = (),
) -> Explanation:
    """Explain a fitted model on its held-out rows.

    `groups` maps a feature to its group. `y_test` and `times` follow the rows of `X_test`. `other_folds`
    holds a (fitted model, held-out rows) pair for each further fold. A method that does not apply is
    listed in the result's `not_run`.
    """
    X, settings = as_frame(X_test), settings or ExplainSettings()
    observed = as_target(y_test, X)
    if times is not None and len(times) != len(X):
        raise InputError(f"There are {len(times):,} times for {len(X):,} rows of features.")
    run = _Run(model, as_frame(X_train), X, settings, seed)
    positions = _event_positions(observed)
    shap, *event_shap = run.shap(list(positions.values()))
    importance = shap.importance(groups)
    top = _varying(X, importance.query("importance > 0")["feature"])[: settings.top_features]
    if not top:
        raise NotRunError("The model gives every held-out row the same prediction: there is nothing to explain.")
    interactions = run.attempt("interactions", run.interactions, importance, top)
    surrogates = run.attempt("lime", run.lime, sample(len(X), settings.lime_rows, seed))
    permutation = run.attempt("permutation", run.permutation, observed)
    event_lime = run.lime(list(positions.values())) if surrogates and positions else None
    events = [
        Event(
            name=name,
            time=None if times is None else pd.Series(times).iloc[position],
            observed=observed[position],
            shap=event_shap[place],
            lime=event_lime.local(place) if event_lime else None,
        )
        for place, (name, position) in enumerate(positions.items())
    ]
    return Explanation(
        settings=settings,
        held_out_rows=len(X),
        shap=shap,
        importance=importance,
        top=top,
        events=events,
        interactions=interactions,
        lime=surrogates,
        permutation=permutation,
        curves=run.attempt("pdp", run.curves, top) or [],
        local_effects=run.attempt("ale", run.local_effects, top) or [],
        surfaces=run.attempt("pdp", run.surfaces, importance, top, interactions) or [],
        stability=run.stability(importance, other_folds),
        not_run=run.not_run,
    )


@dataclass(frozen=True)
class _Run:
    model: Any
    train: pd.DataFrame
    X: pd.DataFrame
    settings: ExplainSettings
    seed: int
    not_run: dict[str, str] = field(default_factory=dict)

    @cached_property
    def box(self) -> Any:
        """The model, for the methods that only ask it for predictions."""
        return RowByRow(self.model) if reads_rows_alone(self.model, self.X) else self.model

    def attempt(self, method: str, compute: Callable[..., Result], *arguments: Any) -> Result | None:
        return self.or_reason(method, compute, *arguments) if method in self.settings.methods else None

    def or_reason(self, step: str, compute: Callable[..., Result], *arguments: Any) -> Result | None:
        try:
            return compute(*arguments)
        except NotRunError as reason:
            self.not_run[step] = str(reason)
            return None

    def rows(self, most: int | None) -> pd.DataFrame:
        return self.X.iloc[sample(len(self.X), most, self.seed)]

    def shap(self, events: list[int]) -> list[Attribution]:
        """The values of the sampled rows, and then of each event. Extremes must not tilt the sample."""
        rows = shap_rows(self.model, self.X, self.settings.rows, self.settings.sampled_rows, self.seed)
        both = np.union1d(rows, events).astype(int)
        shap = shap_attribution(self.model, self.X.iloc[both], background=self.train, seed=self.seed)
        return [shap.take(np.searchsorted(both, some)) for some in (rows, *np.reshape(events, (-1, 1)))]

    def interactions(self, importance: pd.DataFrame, top: list[str]) -> Interactions:
        features = list(dict.fromkeys(top + [name for group in self.pair_sides(importance) for name in group]))
        rows = self.rows(self.settings.interaction_rows)
        return shap_interactions(self.model, rows, features, background=self.train, seed=self.seed)

    def lime(self, positions: Any) -> Lime:
        rows = self.X.iloc[positions]
        return lime(self.box, self.train, rows, samples=self.settings.lime_samples, seed=self.seed)

    def permutation(self, observed: Array) -> pd.DataFrame:
        rows, repeats = sample(len(self.X), self.settings.rows, self.seed), self.settings.permutation_repeats
        X = self.X.iloc[rows]
        return permutation_importance(self.box, X, observed[rows], repeats=repeats, seed=self.seed)

    def curves(self, top: list[str]) -> list[PartialDependence]:
        rows, points = self.rows(self.settings.curve_rows), self.settings.grid_points
        return [partial_dependence(self.box, rows, name, points=points) for name in _varying(rows, top)]

    def local_effects(self, top: list[str]) -> list[LocalEffects]:
        rows, bins = self.rows(self.settings.rows), self.settings.grid_points
        numbers = [name for name in _varying(rows, top) if is_quantity(rows[name])]
        return [accumulated_local_effects(self.box, rows, name, bins=bins) for name in numbers]

    def pair_sides(self, importance: pd.DataFrame) -> list[list[str]]:
        """The leading features of the two `pair_groups`; nothing unless the model has both."""
        members = (importance["feature"][importance["group"] == group] for group in self.settings.pair_groups)
        sides = [_varying(self.X, names)[:PAIR_CANDIDATES] for names in members]
        return sides if all(sides) else []

    def surfaces(self, importance: pd.DataFrame, top: list[str], found: Interactions | None) -> list[Surface]:
        """The pairs that interact most: across the two `pair_groups`, or else among the top features."""
        rows, points = self.rows(self.settings.curve_rows), self.settings.grid_points // 2
        sides = [_varying(rows, side) for side in self.pair_sides(importance) or (top, top)]
        pairs = {frozenset(pair): pair for pair in product(*sides) if pair[0] != pair[1]}
        order = map(frozenset, found.to_frame()[["first", "second"]].to_numpy()) if found else pairs
        chosen = [pairs[pair] for pair in order if pair in pairs][: self.settings.pairs]
        return [two_way_dependence(self.box, rows, *pair, points=points) for pair in chosen]

    def stability(self, importance: pd.DataFrame, other_folds: Sequence[tuple[Any, Any]]) -> Agreement | None:
        tables = [importance]
        for model, X in ((model, as_frame(X)) for model, X in other_folds):
            rows = shap_rows(model, X, self.settings.rows, self.settings.sampled_rows, self.seed)
            tables.append(shap_attribution(model, X.iloc[rows], background=X, seed=self.seed).importance())
        compare = partial(stability, threshold=self.settings.agreement)
        return self.or_reason("stability", compare, list(map(by_feature, tables))) if other_folds else None


def _event_positions(observed: Array) -> dict[str, int]:
    order = np.argsort(observed, kind="stable")[: np.isfinite(observed).sum()]
    return {name: order[int(level * (len(order) - 1))] for name, level in EVENTS.items() if len(order)}


def _varying(X: pd.DataFrame, features: Iterable[str]) -> list[str]:
    return [name for name in features if X[name].nunique() > 1]
