"""The result of `explain`, and its tidy tables."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from airproof.runtime.errors import NotRunError
from airproof.validation.explain.attribution import Attribution, group_shares
from airproof.validation.explain.effects import LocalEffects, PartialDependence, Surface
from airproof.validation.explain.interactions import Interactions
from airproof.validation.explain.ranking import Agreement, by_feature, consensus
from airproof.validation.explain.settings import ExplainSettings
from airproof.validation.explain.surrogates import Lime


@dataclass(frozen=True)
class Event:
    """The held-out row with the highest, the median or the lowest observed value."""

    name: str
    time: pd.Timestamp | None
    observed: float
    shap: Attribution  # of this one row
    lime: pd.DataFrame | None

    def values(self) -> pd.Series:
        """Its SHAP values, the largest in size first."""
        values = self.shap.to_frame().iloc[0].rename_axis("feature")
        return values.sort_values(key=abs, ascending=False, kind="stable")


@dataclass(frozen=True)
class Explanation:
    settings: ExplainSettings
    held_out_rows: int
    shap: Attribution
    importance: pd.DataFrame
    top: Sequence[str]
    events: Sequence[Event]
    interactions: Interactions | None
    lime: Lime | None
    permutation: pd.DataFrame | None
    curves: Sequence[PartialDependence]
    local_effects: Sequence[LocalEffects]
    surfaces: Sequence[Surface]
    stability: Agreement | None  # `fold_1` is the model explained
    not_run: Mapping[str, str]  # method -> reason

    def rankings(self) -> dict[str, pd.DataFrame]:
        """The importance table of each method that ranks features and ran."""
        tables = {
            "shap": self.importance,
            "lime": self.lime and self.lime.to_frame(),
            "permutation": self.permutation,
        }
        return {method: table for method, table in tables.items() if table is not None}

    @cached_property
    def consensus(self) -> Agreement | None:
        """None where there is one ranking only, or too few features to correlate."""
        rankings = {method: by_feature(table) for method, table in self.rankings().items()}
        try:
            return consensus(rankings, threshold=self.settings.agreement)
        except NotRunError:
            return None

    def tables(self) -> dict[str, pd.DataFrame]:
        """A method that did not run has no table."""
        tables = {
            "shap_summary": self._summary(),
            "shap_importance": self.importance,
            "shap_groups": group_shares(self.importance),
            "shap_events": _joined(map(self._event_values, self.events)),
            "shap_interactions": self.interactions and self._with_pair_groups(self.interactions.to_frame()),
            "lime": self.lime and self.lime.to_frame(),
            "lime_rules": self.lime and self.lime.rules().query("feature in @self.top").reset_index(drop=True),
            "lime_events": self.lime and _joined(map(self._event_weights, self.events)),
            "permutation": self.permutation,
            "pdp": _joined(curve.to_frame() for curve in self.curves),
            "ale": _joined(effects.to_frame() for effects in self.local_effects),
            "pdp_pairs": _joined(surface.to_frame() for surface in self.surfaces),
            "consensus": self.consensus and self.consensus.to_frame(),
            "consensus_pairs": self.consensus and self.consensus.pairs(),
            "stability": self.stability and self.stability.to_frame(),
            "stability_pairs": self.stability and self.stability.pairs(),
        }
        return {name: table for name, table in tables.items() if table is not None}

    def _summary(self) -> pd.DataFrame:
        shap = self.shap
        row = {
            "method": shap.method,
            "rows": len(shap.X),
            "features": shap.X.shape[1],
            "base": shap.base.mean(),
        }
        return pd.DataFrame([{**row, "additivity_error": shap.additivity_error}])

    def _event_values(self, event: Event) -> pd.DataFrame:
        values, predicted = event.values().reset_index(name="shap"), event.shap.predicted[0]
        return self._leading(values, event).assign(time=event.time, observed=event.observed, predicted=predicted)

    def _event_weights(self, event: Event) -> pd.DataFrame:
        return self._leading(event.lime, event)

    def _leading(self, table: pd.DataFrame, event: Event) -> pd.DataFrame:
        table = table.head(self.settings.top_features)
        group = self._group_of(table["feature"])
        return table.assign(event=event.name, group=group, rank=range(1, len(table) + 1))

    def _with_pair_groups(self, pairs: pd.DataFrame) -> pd.DataFrame:
        return pairs.assign(**{f"{side}_group": self._group_of(pairs[side]) for side in ("first", "second")})

    def _group_of(self, features: pd.Series) -> pd.Series:
        return features.map(self.importance.set_index("feature")["group"])


def _joined(tables: Iterable[pd.DataFrame]) -> pd.DataFrame | None:
    given = list(tables)
    return pd.concat(given, ignore_index=True) if given else None
