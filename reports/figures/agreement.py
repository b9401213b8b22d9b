"""Predicted against observed. Points are drawn as a density, so a figure weighs the same at any size of data."""

from collections.abc import Mapping
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from airproof.reports.figures.style import COLOURS, GREY, as_svg, panels
from airproof.reports.wording import with_unit
from airproof.validation.bootstrap import Floats
from airproof.validation.calibration import Spline

COLUMNS = 4
BINS = 70
FEW_ROWS = 400


@as_svg
def scatter(observed: Floats, predicted: Mapping[str, Floats], unit: str) -> Figure:
    """For each model, the predictions above and the residuals below."""
    span = _span(observed, *predicted.values())
    reach = max(np.nanmax(np.abs(values - observed)) for values in predicted.values()) * 1.04 or 1
    figure, upper, lower = _paired_panels(list(predicted))
    scale = LogNorm(1, max(10, len(observed) / 40))
    for above, below, values in zip(upper, lower, predicted.values(), strict=True):
        image = _cloud(above, observed, values, span, span, scale)
        above.axline((span[0], span[0]), slope=1, color=COLOURS[3], linewidth=0.8)
        above.set(xlabel=with_unit("Observed", unit))
        _cloud(below, values, values - observed, span, (-reach, reach), scale)
        below.axhline(0, color=COLOURS[3], linewidth=0.8)
        below.set(xlabel=with_unit("Predicted", unit))
    _label_rows(upper, lower, with_unit("Predicted", unit), with_unit("Predicted − observed", unit))
    if image:
        figure.colorbar(image, ax=figure.axes, label="Rows", shrink=0.5, aspect=25, extend="max", format="%g")
    return figure


@as_svg
def splines(curves: Mapping[str, tuple[Spline, Spline]], unit: str) -> Figure:
    """For each model, predicted on observed above, and observed on predicted below."""
    figure, upper, lower = _paired_panels(list(curves))
    span = _span(*(spline.curve[["x", "fit"]].to_numpy() for pair in curves.values() for spline in pair))
    for pair, both in zip(curves.values(), zip(upper, lower, strict=True), strict=True):
        for spline, axes, title in zip(pair, both, ("Observed", "Predicted"), strict=True):
            curve = spline.curve
            axes.axline((span[0], span[0]), slope=1, color=GREY, linewidth=0.8, linestyle="--")
            axes.fill_between(curve["x"], curve["low"], curve["high"], color=COLOURS[5], alpha=0.45, linewidth=0)
            axes.plot(curve["x"], curve["fit"], color=COLOURS[0], linewidth=1.2)
            axes.set(xlim=span, ylim=span, xlabel=with_unit(title, unit))
    _label_rows(upper, lower, with_unit("Predicted", unit), with_unit("Observed", unit))
    return figure


def _paired_panels(titles: list[str]) -> tuple[Figure, list[Any], list[Any]]:
    """Two panels for each title: side by side for a single one, otherwise one above the other."""
    if len(titles) == 1:
        figure, axes = panels(2, columns=2, height=2.9)
        figure.suptitle(titles[0], fontsize=8.5)
        return figure, [axes[0]], [axes[1]]
    columns = min(len(titles), COLUMNS if len(titles) not in (5, 6) else 3)
    figure, axes = panels(2 * columns * -(-len(titles) // columns), columns=columns, height=0.9 + 3.4 / columns)
    upper, lower = (list(axes.reshape(-1, 2, columns)[:, row].ravel()) for row in (0, 1))
    for spare in upper[len(titles) :] + lower[len(titles) :]:
        spare.remove()
    for one, title in zip(upper, titles, strict=False):
        one.set_title(fill(title, 80 // columns))
    return figure, upper[: len(titles)], lower[: len(titles)]


def _label_rows(upper: list[Any], lower: list[Any], above: str, below: str) -> None:
    for row, title in ((upper, above), (lower, below)):
        for axes in row:
            if len(row) == 1 or axes.get_subplotspec().is_first_col():
                axes.set_ylabel(title)
            else:
                axes.tick_params(labelleft=False)


def _span(*series: Floats) -> tuple[float, float]:
    low, high = min(map(np.nanmin, series)), max(map(np.nanmax, series))
    return low - 0.02 * (high - low), high + 0.02 * (high - low)


def _cloud(axes: Any, x: Floats, y: Floats, across: tuple[float, float], up: tuple[float, float], scale: Any) -> Any:
    axes.set(xlim=across, ylim=up)
    if len(x) <= FEW_ROWS:
        axes.plot(x, y, ".", markersize=3, alpha=0.6, markeredgewidth=0)
        return None
    known = ~np.isnan(x + y)
    column, row = (
        ((one[known] - low) * (BINS / (high - low))).astype(int) for one, (low, high) in ((x, across), (y, up))
    )
    counts = np.bincount(row * BINS + column, minlength=BINS**2).reshape(BINS, BINS)
    options = {"origin": "lower", "aspect": "auto", "interpolation": "none", "cmap": "viridis", "norm": scale}
    return axes.imshow(np.ma.masked_equal(counts, 0), extent=(*across, *up), **options)
