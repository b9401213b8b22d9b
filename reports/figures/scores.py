"""Scores with their intervals."""

from collections.abc import Mapping
from itertools import cycle
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from airproof.reports.figures.style import COLOURS, GREY, as_svg, panels

MARKERS = "osD^vP*"
LOWEST_R2_SHOWN = -1.0


@as_svg
def r2_by_scheme(scores: Mapping[str, pd.DataFrame], baselines: list[str]) -> Figure:
    """For each model, a frame of `value`, `low` and `high` with a row for each scheme."""
    schemes = next(iter(scores.values())).index
    figure, (axes,) = panels(height=1.1 + len(schemes) * (0.16 + 0.055 * len(scores)))
    offsets = np.linspace(-0.34, 0.34, len(scores) + 2)[1:-1] * (1 + 2 / len(scores))
    handles = []
    for (model, score), offset, colour, marker in zip(scores.items(), offsets, cycle(COLOURS), cycle(MARKERS)):
        style = {"color": GREY, "markerfacecolor": "white"} if model in baselines else {"color": colour}
        handles.append(_dots(axes, score.clip(lower=LOWEST_R2_SHOWN), np.arange(len(schemes)) + offset, marker, style))
    for row in range(0, len(schemes), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f1f4f7", zorder=0, linewidth=0)
    axes.set_yticks(range(len(schemes)), [fill(name, 30) for name in schemes])
    clipped = any((score["value"] < LOWEST_R2_SHOWN).any() for score in scores.values())
    axes.set(ylim=(len(schemes) - 0.5, -0.5), xlabel="R²" + " (values under −1 are drawn at −1)" * clipped)
    figure.legend(handles, [fill(name, 24) for name in scores], loc="outside upper center", ncols=min(len(scores), 4))
    return figure


@as_svg
def scores_by_subset(scores: Mapping[str, pd.DataFrame]) -> Figure:
    """A panel for each metric, from frames of `value`, `low` and `high` with a row for each subset."""
    subsets = next(iter(scores.values())).index
    figure, axes = panels(len(scores), columns=len(scores), height=0.7 + 0.135 * len(subsets), sharey=True)
    for one, (title, score) in zip(axes, scores.items(), strict=True):
        _dots(one, score, np.arange(len(subsets)), "o", {"color": COLOURS[0]})
        one.set_xlabel(title)
        one.grid(axis="y", color="#e8ebef")
    axes[0].set_yticks(range(len(subsets)), [_shortened(name) for name in subsets], fontsize=7)
    axes[0].set_ylim(len(subsets) - 0.4, -0.6)
    return figure


def _dots(axes: Any, score: pd.DataFrame, rows: Any, marker: str, style: dict[str, str]) -> Any:
    axes.hlines(rows, score["low"], score["high"], color=style["color"], linewidth=1)
    return axes.plot(score["value"], rows, marker, markersize=3.8, **style)[0]


def _shortened(name: str) -> str:
    return name if len(name) <= 40 else f"{name[:39]}…"
