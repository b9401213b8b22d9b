"""The directed graph of the links that cross mapping found."""

from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from airproof.reports.figures.causal import VERDICT_COLOURS, Pairs, brief
from airproof.reports.figures.style import as_svg, panels

Places = dict[str, tuple[float, float]]
EDGES = {"coupled": ("-", "--", "coupled, direction not established"), "drives": ("-|>", "-", "drives")}


@as_svg
def graph(links: pd.DataFrame, pairs: Pairs) -> Figure:
    places = _places(pairs)
    figure, axes = panels(links["method"].nunique(), columns=2, height=min(5, 1.1 + 0.22 * len(places)))
    for ax, (method, own) in zip(axes, links.groupby("method"), strict=True):
        ax.set(title=str(method).capitalize(), xlim=(-2.3, 2.3), ylim=(-1.15, 1.15))
        ax.set_axis_off()
        _draw_edges(ax, own, places)
        for name, (x, y) in places.items():
            ax.plot(x, y, "o", color="black", markersize=4)
            side = -1 if x < 0 else 1
            ax.text(x + 0.1 * side, y, fill(brief(name), 14), ha="right" if side < 0 else "left", va="center")
    keys = [Line2D([], [], color=VERDICT_COLOURS[verdict], ls=edge[1]) for verdict, edge in EDGES.items()]
    figure.legend(keys, [edge[2] for edge in EDGES.values()], loc="outside lower center", ncols=2)
    return figure


def _places(pairs: Pairs) -> Places:
    """Causes on the left and effects on the right or, where a series is both, all on a ring."""
    causes, effects = (list(dict.fromkeys(names)) for names in zip(*pairs, strict=True))
    if set(causes) & set(effects):
        names = list(dict.fromkeys(causes + effects))
        angles = 2 * np.pi * (np.arange(len(names)) + 0.5) / len(names)
        return {name: (-np.sin(angle), np.cos(angle)) for name, angle in zip(names, angles, strict=True)}
    return {
        name: (x, 1 - (2 * index + 1) / len(names))
        for x, names in ((-1, causes), (1, effects))
        for index, name in enumerate(names)
    }


def _draw_edges(ax: Any, links: pd.DataFrame, places: Places) -> None:
    """One edge for each pair: its arrow if it has one, or else its stronger direction."""
    found = links[links["verdict"].isin(list(EDGES))].sort_values(["verdict", "rho"])
    for link in {frozenset((link.cause, link.effect)): link for link in found.itertuples()}.values():
        head, dashes, _ = EDGES[link.verdict]
        style = {"arrowstyle": head, "linestyle": dashes, "linewidth": 0.5 + 2 * max(0, link.rho)}
        style |= {"color": VERDICT_COLOURS[link.verdict], "shrinkA": 4, "shrinkB": 4}
        ax.annotate("", places[link.effect], places[link.cause], arrowprops=style)
