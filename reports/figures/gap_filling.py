"""The gap fillers' errors beside linear interpolation's."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from airproof.reports.figures.style import COLOURS, GREY, as_svg, panels
from airproof.validation.gap_scores import GapScore


@as_svg
def gap_errors(scores: Sequence[GapScore]) -> Figure:
    figure, (axes,) = panels(height=0.8 + 0.22 * len(scores))
    ratios, places = [1 - score.skill for score in scores], range(len(scores))
    bars = axes.barh(places, ratios, height=0.65, color=[COLOURS[0 if ratio <= 1 else 3] for ratio in ratios])
    axes.bar_label(bars, fmt="%.2f", padding=3, bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.5})
    axes.axvline(1, color=GREY, linestyle="--", linewidth=1)
    axes.set_yticks(places, [f"{score.column}: {score.method}" for score in scores])
    axes.set(xlim=(0, 1.12 * max(1, *ratios)), xlabel="RMSE ÷ RMSE of linear interpolation")
    axes.invert_yaxis()
    return figure
