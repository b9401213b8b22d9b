"""PDP with ICE and ALE, and two-way PDP."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from airproof.reports.figures.explain_shap import PALE, Label, name_categories, wrapped
from airproof.reports.figures.style import COLOURS, as_svg, panels
from airproof.reports.wording import with_unit
from airproof.validation.explain.effects import LocalEffects, PartialDependence, Surface
from airproof.validation.explain.rows import Array, as_numbers, is_quantity, sample

ICE_CURVES = 40
STYLES: dict[str, dict[str, Any]] = {
    "One row (ICE)": {"color": PALE, "linewidth": 0.5},
    "Partial dependence": {"color": COLOURS[0], "linewidth": 1.8},
    "Accumulated local effect": {"color": COLOURS[3], "linewidth": 1.3, "linestyle": "--"},
}
ICE, PDP, ALE = STYLES


@as_svg
def effect_curves(
    curves: Sequence[PartialDependence], effects: Sequence[LocalEffects], *, label: Label, unit: str
) -> Figure:
    """A panel for each feature. Every curve starts from zero at the left edge, so that shapes compare."""
    pdp, ale = {curve.grid.name: curve for curve in curves}, {effect.edges.name: effect for effect in effects}
    features = list({**pdp, **ale})
    figure, axes = panels(len(features), columns=4, height=1.8)
    for panel, feature in zip(axes, features, strict=True):
        if feature in pdp:
            _draw_dependence(panel, pdp[feature])
        if feature in ale:
            _draw_local_effects(panel, ale[feature], pdp[feature].grid if feature in pdp else ale[feature].edges)
        panel.set_xlabel(wrapped(label(feature), 22))
    figure.supylabel(with_unit("Change in the prediction", unit), fontsize=8)
    drawn = [ICE, PDP] * bool(pdp) + [ALE] * bool(ale)
    figure.legend([Line2D([], [], **STYLES[name]) for name in drawn], drawn, loc="outside upper center", ncols=3)
    return figure


def _draw_dependence(panel: Axes, curve: PartialDependence) -> None:
    across = _places(panel.xaxis, curve.grid)
    rows = curve.individual[sample(len(curve.individual), ICE_CURVES, seed=0)]
    lines = [np.column_stack([across, row - row[0]]) for row in rows]
    panel.add_collection(LineCollection(lines, rasterized=True, **STYLES[ICE]))
    marker = "" if is_quantity(curve.grid) else "o"
    panel.plot(across, curve.average - curve.average[0], marker=marker, markersize=3, **STYLES[PDP])


def _draw_local_effects(panel: Axes, effects: LocalEffects, grid: pd.Series) -> None:
    edges = as_numbers(effects.edges)
    across = np.unique(edges.clip(grid.min(), grid.max()))
    effect = np.interp(across, edges, effects.effect)
    panel.plot(across, effect - effect[0], **STYLES[ALE])


def _places(axis: Any, grid: pd.Series) -> Array:
    if is_quantity(grid):
        return as_numbers(grid)
    name_categories(axis, list(grid))
    return np.arange(len(grid))


@as_svg
def surfaces(pairs: Sequence[Surface], *, label: Label, unit: str) -> Figure:
    figure, axes = panels(len(pairs), columns=2, height=2.2)
    for panel, pair in zip(axes, pairs, strict=True):
        across, up = _places(panel.xaxis, pair.first), _places(panel.yaxis, pair.second)
        mesh = panel.pcolormesh(across, up, pair.average.T, shading="nearest", cmap="viridis", rasterized=True)
        figure.colorbar(mesh, ax=panel, label=with_unit("Prediction", unit))
        panel.set(xlabel=wrapped(label(pair.first.name), 36), ylabel=wrapped(label(pair.second.name), 28))
    return figure
