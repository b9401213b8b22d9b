"""The look that all figures share."""

import io
import warnings
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

Arguments = ParamSpec("Arguments")

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000")
GREY = "#6b7280"
PAGE_WIDTH_INCHES = 6.7
STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 8.5,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": 8,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "airproof",
    "text.parse_math": False,  # a site called $x$ is shown as typed
}


def as_svg(draw: Callable[Arguments, Figure]) -> Callable[Arguments, str]:
    """Make a function that draws a figure use the house style and return SVG text."""

    @wraps(draw)
    def render(*arguments: Arguments.args, **options: Arguments.kwargs) -> str:
        text = io.StringIO()
        with mpl.rc_context(STYLE), warnings.catch_warnings():
            # Labels stay text, so the viewer's fonts supply the letters that ours lacks.
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
            draw(*arguments, **options).savefig(text, format="svg", dpi=150, metadata={"Date": None})
        return text.getvalue()

    return render


def panels(count: int = 1, *, columns: int = 1, height: float = 2.6, **sharing: Any) -> tuple[Figure, Any]:
    """A page-wide figure and its `count` axes as a flat array; `height` is inches for each row."""
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(PAGE_WIDTH_INCHES, height * rows), layout="constrained")
    axes = np.ravel(figure.subplots(rows, columns, squeeze=False, **sharing))
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]
