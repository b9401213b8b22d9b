"""STL's components of a target, and what a model of each relies on.

STL uses later values, so these models describe the components and forecast nothing. They are never scored.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from airproof.data.table import SITE, TIME
from airproof.runtime.errors import InputError, NotRunError
from airproof.validation.explain.attribution import group_shares, shap_attribution, shap_rows
from airproof.validation.explain.rows import as_frame, column_of
from airproof.validation.explain.seasonal import COMPONENTS, Components, stl, variance_shares
from airproof.validation.explain.settings import DecompositionSettings, ExplainSettings


@dataclass(frozen=True)
class Decomposition:
    settings: DecompositionSettings
    sites: Mapping[str, Components]
    left_out: Mapping[str, str]  # site -> reason
    importance: pd.DataFrame  # of each feature for each component

    def to_frame(self) -> pd.DataFrame:
        """The variance shares. Sites are pooled about their own means."""
        return variance_shares(pd.concat(site.series - site.series.mean() for site in self.sites.values()))

    def tables(self) -> dict[str, pd.DataFrame]:
        by_component = self.importance.groupby("component", sort=False)
        groups = [group_shares(table).assign(component=component) for component, table in by_component]
        return {
            "stl_summary": self._summary(),
            "stl_shares": self.to_frame(),
            "stl_importance": self.importance,
            "stl_groups": pd.concat(groups, ignore_index=True),
        }

    def _summary(self) -> pd.DataFrame:
        measured = pd.concat(site.series["observed"] for site in self.sites.values()).notna()
        counts = {"sites": len(self.sites), "measured": measured.sum(), "filled": (~measured).sum()}
        return pd.DataFrame([{**self.settings.model_dump(), **counts}])


def decompose(
    frame: pd.DataFrame,
    target: str,
    X: pd.DataFrame,
    make_estimator: Callable[[], Any],
    *,
    groups: Mapping[str, str] | None = None,
    settings: DecompositionSettings | None = None,
    seed: int = 0,
) -> Decomposition:
    """Decompose the target at each site, then fit and explain a new estimator for each component.

    `frame` has the columns `time`, the target and, for several sites, `site`. X holds the features of some or
    all of its rows, under their index labels. Models learn from the earlier times; SHAP uses the rest.
    """
    X, settings = as_frame(X), settings or DecompositionSettings()
    if TIME not in frame:
        raise NotRunError("STL needs a time column.")
    if frame.index.has_duplicates or X.index.has_duplicates or not X.index.isin(frame.index).all():
        raise InputError("Each row of X needs the index label of its own row of the table.")
    sites, left_out, by_row = {}, {}, []
    for site, rows in frame.groupby(SITE, observed=True) if SITE in frame else [("", frame)]:
        try:
            sites[site] = stl(column_of(rows, target).set_axis(pd.Index(rows[TIME])), **settings.model_dump())
            by_row.append(sites[site].series.reindex(rows[TIME]).set_axis(rows.index))
        except NotRunError as reason:
            left_out[site] = str(reason)
    if not sites:
        raise NotRunError(next(iter(left_out.values())))
    components = pd.concat(by_row).reindex(X.index).dropna()
    times = frame[TIME].loc[components.index]
    late = times > times.quantile(1 - settings.held_out)
    if min(late.sum(), (~late).sum()) < 2:
        raise NotRunError("Too few rows have both features and a measured value to model STL's components.")
    train, test = X.loc[times.index[~late]], X.loc[times.index[late]]
    tables = []
    for component in COMPONENTS:
        model = make_estimator()
        model.fit(train, components[component][~late])
        test = model.readable(train, test) if hasattr(model, "readable") else test
        rows = shap_rows(model, test, settings.rows, ExplainSettings().sampled_rows, seed)
        shap = shap_attribution(model, test.iloc[rows], background=train, seed=seed)
        tables.append(shap.importance(groups).assign(component=component))
    return Decomposition(settings, sites, left_out, pd.concat(tables, ignore_index=True))
