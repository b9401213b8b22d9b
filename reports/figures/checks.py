"""The field's own diagrams. Each is drawn from a small table, so it weighs the same at any size of data."""

from itertools import cycle
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator

from airproof.reports.figures.scores import MARKERS
from airproof.reports.figures.style import COLOURS, GREY, as_svg, panels
from airproof.reports.wording import with_unit

CORRELATIONS = (0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.99)
WIDEST_SPREAD = 3.0
MANY_POINTS = 300
FAINT = {"color": "#d5d9df", "linewidth": 0.6, "zorder": 0}


@as_svg
def taylor_diagram(models: pd.DataFrame, baselines: list[str]) -> Figure:
    """`models` has `r` and `sd_ratio`, indexed by label. The angle is the correlation, and the radius the spread."""
    figure, (axes,) = panels(height=3.2)
    r, ratio = models["r"].fillna(0), models["sd_ratio"].clip(upper=WIDEST_SPREAD)
    reach, negative = max(1.25, 1.1 * ratio.max()), bool((r * ratio < -0.02).any())
    _taylor_grid(axes, reach, negative)
    handles = [axes.plot(1, 0, "*", color="black", markersize=9, clip_on=False)[0]]
    for name, colour, marker in zip(models.index, cycle(COLOURS), cycle(MARKERS[:-1])):
        style = {"color": GREY, "markerfacecolor": "white"} if name in baselines else {"color": colour, "alpha": 0.85}
        place = ratio[name] * r[name], ratio[name] * np.sqrt(max(1 - r[name] ** 2, 0))
        handles += axes.plot(*place, marker, markersize=5, clip_on=False, **style)
    clipped = f" (over {WIDEST_SPREAD:g} is drawn at {WIDEST_SPREAD:g})" * bool(
        models["sd_ratio"].max() > WIDEST_SPREAD
    )
    axes.set_xlabel(f"Standard deviation, predicted / observed{clipped}")
    _legend_beside(axes, handles, ["Observed", *models.index])
    return figure


@as_svg
def quantile_bands(bins: pd.DataFrame, unit: str) -> Figure:
    figure, (axes,) = panels(height=2.7)
    x = bins["predicted"]
    axes.fill_between(
        x, bins["q10"], bins["q90"], color=COLOURS[5], alpha=0.3, linewidth=0, label="10th to 90th percentile"
    )
    axes.fill_between(
        x, bins["q25"], bins["q75"], color=COLOURS[5], alpha=0.7, linewidth=0, label="25th to 75th percentile"
    )
    axes.plot(x, bins["median"], ".-", color=COLOURS[0], linewidth=1.2, label="Median")
    axes.plot(x, x, "--", color="black", linewidth=0.8, label="1:1")
    axes.set(xlabel=with_unit("Predicted", unit), ylabel=with_unit("Observed", unit), box_aspect=0.8)
    _legend_beside(axes, *axes.get_legend_handles_labels())
    return figure


@as_svg
def target_plot(sites: dict[str, pd.DataFrame]) -> Figure:
    """For each model, its sites' `x` and `y`. The distance from the centre is the MQI."""
    columns = min(len(sites), 4 if len(sites) not in (5, 6) else 3)
    figure, axes = panels(len(sites), columns=columns, height=min(3.0, 0.9 + 5.2 / columns), sharex=True, sharey=True)
    reach = max(1.25, 1.08 * max(one[["x", "y"]].abs().max().max() for one in sites.values()))
    for panel, (name, one) in zip(axes, sites.items(), strict=True):
        panel.add_patch(Circle((0, 0), 1, facecolor="#e3f1f9", edgecolor=COLOURS[0], linewidth=0.8, zorder=0))
        for slope in (1, -1):
            panel.axline((0, 0), slope=slope, **FAINT)
        many = len(one) > MANY_POINTS
        panel.plot(
            one["x"],
            one["y"],
            ".",
            color="black",
            alpha=0.6,
            markersize=2 if many else 5,
            markeredgewidth=0,
            rasterized=many,
        )
        panel.set(xlim=(-reach, reach), ylim=(-reach, reach), box_aspect=1, title=fill(name, 80 // columns))
        panel.set_xlabel("Centred RMSE / 2U")
        panel.set_ylabel("Bias / 2U" if panel.get_subplotspec().is_first_col() else "")
    return figure


@as_svg
def correlograms(by_lag: pd.DataFrame | None, by_distance: pd.DataFrame | None) -> Figure:
    parts = []
    if by_lag is not None:
        in_days = by_lag["hours"].min() >= 24
        parts.append((by_lag["hours"] / (24 if in_days else 1), by_lag["r"], f"Lag ({'days' if in_days else 'hours'})"))
    if by_distance is not None:
        parts.append((by_distance["km"], by_distance["r"], "Distance between sites (km)"))
    figure, axes = panels(len(parts), columns=2, height=2.2, sharey=True)
    for panel, (x, r, title) in zip(axes, parts, strict=True):
        panel.axhline(0, color=GREY, linewidth=0.8)
        panel.plot(x, r, ".-", linewidth=1)
        panel.set(xlabel=title, xlim=(0, None))
    axes[0].set(ylabel="Correlation of residuals", ylim=(min(0, *(r.min() for _, r, _ in parts)) - 0.08, 1.02))
    return figure


def _taylor_grid(axes: Any, reach: float, negative: bool) -> None:
    angles = np.linspace(0, np.pi if negative else np.pi / 2, 60)
    for radius, style in ((reach, {"color": "black"}), (1, {"color": GREY, "linestyle": "--"})):
        axes.plot(radius * np.cos(angles), radius * np.sin(angles), linewidth=0.8, clip_on=False, **style)
    for r in (*CORRELATIONS, *((0, -0.4, -0.8, -0.95) if negative else ())):
        across, up = reach * r, reach * np.sqrt(1 - r * r)
        axes.plot([0, across], [0, up], **FAINT)
        axes.text(1.075 * across, 1.05 * up, f"{r:g}".replace("-", "−"), ha="center", va="center", fontsize=7)
    axes.text(0.85 * reach, 0.85 * reach, "Correlation", rotation=-45, ha="center", va="center")
    half = np.linspace(0, np.pi, 90)
    for error in MaxNLocator(5, steps=[1, 2.5, 5]).tick_values(0, reach)[1:-1]:
        x, y = 1 + error * np.cos(half), error * np.sin(half)
        axes.plot(np.where(np.hypot(x, y) <= reach, x, np.nan), y, ":", color=GREY, linewidth=0.6)
        if np.hypot(*(at := (1 - 0.7 * error, 0.714 * error))) < reach and (negative or at[0] > 0.05):
            axes.text(*at, f"{error:g}", color=GREY, fontsize=6.5, ha="right", va="bottom")
    axes.set(xlim=(-reach if negative else 0, reach), ylim=(0, reach), aspect="equal", yticks=[])
    axes.xaxis.set_major_formatter(lambda value, _: f"{abs(value):g}")
    axes.spines["left"].set_visible(not negative)


def _legend_beside(axes: Any, handles: list[Any], labels: list[str]) -> None:
    axes.legend(handles, [fill(label, 28) for label in labels], loc="center left", bbox_to_anchor=(1.12, 0.5))
