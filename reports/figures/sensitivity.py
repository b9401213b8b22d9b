"""Changes with their intervals, one under the other."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from airproof.reports.figures.explain_shap import name_rows
from airproof.reports.figures.style import COLOURS, as_svg, panels


@as_svg
def forest_plot(names: Sequence[str], columns: Sequence[tuple[str, pd.DataFrame]]) -> Figure:
    """A panel for each axis title and its `change`, `low` and `high`. A hollow dot's interval holds zero."""
    figure, axes = panels(len(columns), columns=len(columns), height=0.8 + 0.34 * len(names), sharey=True)
    for ax, (title, changes) in zip(axes, columns, strict=True):
        clear = (changes["low"] > 0) | (changes["high"] < 0)
        faces = [COLOURS[0] if one else "white" for one in clear]
        ax.hlines(range(len(names)), changes["low"], changes["high"], color=COLOURS[0], linewidth=1.2)
        ax.scatter(changes["change"], range(len(names)), s=22, c=faces, edgecolors=COLOURS[0], zorder=3)
        name_rows(ax, names, 44)
        ax.xaxis.set_major_locator(MaxNLocator(3))
        ax.set_xlabel(title)
    return figure
