"""The figures of a study's own analyses: importances, annual means and the waterfall."""

from collections.abc import Mapping, Sequence
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from airproof.reports.figures.style import COLOURS, GREY, as_svg, panels
from airproof.reports.wording import number
from airproof.validation.limits import Limit


@as_svg
def importances(shares: Mapping[str, pd.Series]) -> Figure:
    """A panel for each model; all have the same features, in the same order."""
    features = next(iter(shares.values())).index
    figure, axes = panels(len(shares), columns=4, height=0.8 + 0.16 * len(features), sharex=True, sharey=True)
    for one, (model, share) in zip(axes, shares.items(), strict=True):
        one.barh(range(len(features)), share, height=0.7)
        one.set(title=fill(model, 20), xlabel="Share")
    axes[0].set_yticks(range(len(features)), features)
    axes[0].set_ylim(len(features) - 0.5, -0.5)
    return figure


@as_svg
def annual_heat_map(means: pd.DataFrame, limits: Sequence[Limit], title: str) -> Figure:
    figure, (axes,) = panels(height=max(2.4, 0.6 + 0.125 * min(len(means), 50)))
    marked = [limit.annual for limit in limits]
    low, high = min(means.min(axis=None), *marked, np.inf), max(means.max(axis=None), *marked, -np.inf)
    low, high = low - 0.03 * (high - low), high + 0.03 * (high - low)
    image = axes.imshow(means, aspect="auto", cmap="YlOrBr", vmin=low, vmax=high, interpolation="none")
    axes.set_xticks(range(means.shape[1]), means.columns, rotation=90 if means.shape[1] > 10 else 0)
    axes.set_yticks(*((range(len(means)), means.index) if len(means) <= 50 else ([], [])), fontsize=7)
    if len(means) <= 50 and means.shape[1] <= 14:
        for (row, column), value in np.ndenumerate(means.to_numpy()):
            colour = "white" if value > low + 0.6 * (high - low) else "black"
            axes.text(column, row, number(value), ha="center", va="center", fontsize=6.5, color=colour)
    bar = figure.colorbar(image, aspect=30)
    bar.ax.yaxis.set_ticks_position("left")
    bar.ax.set_title(fill(title, 14), fontsize=8)
    for limit in limits:
        bar.ax.axhline(limit.annual, color=COLOURS[0], linewidth=1.6)
        bar.ax.text(1.3, limit.annual, f"{limit.name}: {limit.annual:g}", va="center", fontsize=7)
    return figure


@as_svg
def waterfall(stages: Sequence[str], r2: Sequence[float], persistence: float) -> Figure:
    """`stages` names the first bar, each step, and the last bar."""
    figure, (axes,) = panels(height=2.7)
    axes.bar([0, len(r2)], [r2[0], r2[-1]], color=COLOURS[0], width=0.6)
    changes = np.diff(r2)
    colours = [COLOURS[3] if change < 0 else COLOURS[2] for change in changes]
    axes.bar(range(1, len(r2)), changes, bottom=r2[:-1], color=colours, width=0.6)
    axes.hlines(r2, np.arange(len(r2)) - 0.3, np.arange(len(r2)) + 1.3, color=GREY, linewidth=0.6)
    texts = [
        number(r2[0], 3),
        *(f"{change:+z.3f}".replace("-", "−") for change in changes),
        number(r2[-1], 3),
    ]
    for position, (text, top) in enumerate(zip(texts, [r2[0], *np.maximum(r2[:-1], r2[1:]), r2[-1]], strict=True)):
        box = {"facecolor": "white", "edgecolor": "none", "pad": 0.6}
        axes.annotate(text, (position, top), (0, 4), textcoords="offset points", ha="center", bbox=box)
    if np.isfinite(persistence):
        line = axes.axhline(persistence, color="black", linestyle="--", linewidth=0.9)
        figure.legend([line], [f"Persistence, strict: {number(persistence, 3)}"], loc="outside upper right")
    axes.set_xticks(range(len(stages)), [fill(stage, 16) for stage in stages], fontsize=7.5)
    axes.use_sticky_edges = False
    axes.margins(y=0.12)
    axes.set(ylabel="R²", ylim=(0, None) if min(*r2, np.nan_to_num(persistence)) >= 0 else (None, None))
    return figure
