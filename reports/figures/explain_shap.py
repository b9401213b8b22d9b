"""SHAP values: beeswarms, dependence, shares by group, and single events beside LIME."""

import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from airproof.reports.figures.style import COLOURS, GREY, as_svg, panels
from airproof.reports.wording import number, with_unit
from airproof.validation.explain.results import Event
from airproof.validation.explain.rows import Array, as_numbers, is_quantity, sample

Label = Callable[[str], str]
LOWERS, RAISES, PALE = COLOURS[0], COLOURS[3], "#b8bcc4"
LOW_TO_HIGH = LinearSegmentedColormap.from_list("value", [LOWERS, COLOURS[4], COLOURS[1]]).with_extremes(bad=PALE)
MOST_POINTS = 3000
EVENT_FEATURES = 6
EVENT_TITLES = {"high": "Highest", "median": "Median", "low": "Lowest"}


def wrapped(text: str, width: int = 28, lines: int = 3) -> str:
    return textwrap.fill(text, width, max_lines=lines, placeholder="…")


def name_rows(axes: Axes, names: Sequence[str], width: int = 28) -> None:
    """Names down the side, the first on top."""
    axes.set_yticks(range(len(names)), [wrapped(name, width) for name in names], fontsize=7)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.axvline(0, color=GREY, linewidth=0.6, zorder=0)


def name_categories(axis: Any, categories: Sequence[object]) -> None:
    axis.set_ticks(range(len(categories)), [wrapped(str(name), 14, 1) for name in categories], fontsize=6.5)
    if axis.axis_name == "x" and len(categories) > 3:
        axis.set_tick_params(rotation=90)


def beeswarm(values: Any, X: pd.DataFrame, *, label: Label = str, unit: str = "", top: int = 12) -> str:
    """One dot for each row and leading feature, coloured by the feature's value."""
    return beeswarms([("", unit, values, X)], label=label, top=top)


@as_svg
def beeswarms(swarms: Sequence[tuple[str, str, Any, pd.DataFrame]], *, label: Label, top: int) -> Figure:
    """A panel for each (title, unit, values, X)."""
    shown = min(top, max(X.shape[1] for *_, X in swarms))
    figure, axes = panels(len(swarms), columns=2, height=1.1 + 0.25 * shown)
    for panel, (title, unit, values, X) in zip(axes, swarms, strict=True):
        values, rows = np.asarray(values), sample(len(X), MOST_POINTS, seed=0)
        order = np.argsort(-np.abs(values).mean(axis=0), kind="stable")[:top]
        for place, column in enumerate(order):
            across, shades = values[rows, column], _shades(X.iloc[rows, column])
            panel.scatter(across, place + _spread(across), s=3, c=shades, linewidths=0, rasterized=True)
        name_rows(panel, [label(name) for name in X.columns[order]], 50 if len(swarms) == 1 else 30)
        panel.set(title=title, xlabel=with_unit("SHAP value", unit))
    bar = figure.colorbar(ScalarMappable(cmap=LOW_TO_HIGH), ax=axes, fraction=0.02, aspect=40, pad=0.01)
    bar.set_ticks([0, 1], labels=["low", "high"])
    bar.set_label("Value of the feature", labelpad=-16)
    return figure


def _shades(column: pd.Series) -> Array:
    if not pd.api.types.is_numeric_dtype(column):
        return np.asarray(LOW_TO_HIGH(np.full(len(column), np.nan)))
    ranks = as_numbers(column.rank())
    low, high = np.nanmin(ranks, initial=len(ranks)), np.nanmax(ranks, initial=0)
    return np.asarray(LOW_TO_HIGH((ranks - low) / max(high - low, 1)))


def _spread(values: Array) -> Array:
    """Offsets across the row, wider where the dots are dense."""
    counts, edges = np.histogram(values, 60, (values.min() - 1e-9, values.max() + 1e-9))
    density = counts[np.digitize(values, edges[1:-1])] / counts.max()
    return np.asarray(np.random.default_rng(0).uniform(-0.4, 0.4, len(values)) * np.sqrt(density))


@as_svg
def dependence(values: Any, X: pd.DataFrame, features: Sequence[str], *, label: Label = str, unit: str = "") -> Figure:
    """Each feature's SHAP value against the feature. Rows where it is missing are left out."""
    figure, axes = panels(len(features), columns=3, height=1.9)
    rows = sample(len(X), MOST_POINTS, seed=0)
    for panel, feature in zip(axes, features, strict=True):
        column, effect = X[feature].iloc[rows], np.asarray(values)[rows, X.columns.get_loc(feature)]
        across = as_numbers(column) if is_quantity(column) else _jittered(panel, column)
        panel.scatter(across, effect, s=4, alpha=0.4, linewidths=0, rasterized=True)
        panel.axhline(0, color=GREY, linewidth=0.6)
        panel.set_xlabel(wrapped(label(feature), 32))
    for panel in axes[::3]:
        panel.set_ylabel(with_unit("SHAP value", unit))
    return figure


def _jittered(panel: Axes, column: pd.Series) -> Array:
    commonest = list(column.value_counts().index[:12])
    name_categories(panel.xaxis, commonest)
    places = as_numbers(column.astype(object).map({name: place for place, name in enumerate(commonest)}))
    return places + np.random.default_rng(0).uniform(-0.25, 0.25, len(places))


@as_svg
def share_bars(shares: pd.DataFrame, axis_title: str) -> Figure:
    """A cluster of bars for each row of `shares`, and a colour for each column."""
    figure, (panel,) = panels(height=0.9 + len(shares) * (0.12 + 0.13 * shares.shape[1]))
    thickness = 0.8 / shares.shape[1]
    for place, (_, column) in enumerate(shares.items()):
        centres = np.arange(len(shares)) - 0.4 + thickness * (place + 0.5)
        bars = panel.barh(centres, column.fillna(0), thickness * 0.9)
        panel.bar_label(bars, ["" if pd.isna(share) else f"{share:.1%}" for share in column], padding=2, size=7)
    name_rows(panel, list(shares.index))
    panel.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    panel.set_xlabel(axis_title)
    panel.margins(x=0.08)
    if shares.shape[1] > 1:
        figure.legend(panel.containers, shares.columns, loc="outside upper center", ncols=4)
    return figure


@as_svg
def event_bars(events: Sequence[Event], *, label: Label, unit: str) -> Figure:
    """A row for each event: its SHAP values and, where LIME ran, its weights with their intervals."""
    columns = 1 if events[0].lime is None else 2
    figure, axes = panels(len(events) * columns, columns=columns, height=2.6)
    for event, (left, *right) in zip(events, axes.reshape(-1, columns), strict=True):
        _event_values(left, event, label)
        left.set_title(f"{EVENT_TITLES[event.name]} observed value", loc="right")
        left.set_xlabel(with_unit("SHAP value", unit))
        for panel in right:
            _event_weights(panel, event.lime, label)
            panel.set_xlabel(with_unit("LIME weight", unit))
    return figure


def _event_values(panel: Axes, event: Event, label: Label) -> None:
    values, row = event.values(), event.shap.X.astype(object).iloc[0]
    shown = values.iloc[:EVENT_FEATURES]
    bars = [(f"{label(name)}: {_value_text(row[name])}", value) for name, value in shown.items()]
    if len(values) > len(shown):
        bars.append(("All other features", values.sum() - shown.sum()))
    _signed_bars(panel, *zip(*bars, strict=True))


def _event_weights(panel: Axes, weights: pd.DataFrame, label: Label) -> None:
    shown = weights.head(EVENT_FEATURES)
    names = [f"{label(rule.feature)} {rule.condition}" for rule in shown.itertuples()]
    _signed_bars(panel, names, list(shown["weight"]))
    panel.hlines(range(len(shown)), shown["low"], shown["high"], color="black", linewidth=1)


def _signed_bars(panel: Axes, names: Sequence[str], sizes: Sequence[float]) -> None:
    panel.barh(range(len(sizes)), sizes, 0.65, color=[RAISES if size > 0 else LOWERS for size in sizes])
    panel.xaxis.set_major_locator(MaxNLocator(4))
    name_rows(panel, names, 38)


def _value_text(value: object) -> str:
    if pd.isna(value):
        return "missing"
    if not isinstance(value, float):
        return str(value)
    value = round(value, 15)  # such as cos(π/2)
    return number(value, 0 if value.is_integer() else None)
