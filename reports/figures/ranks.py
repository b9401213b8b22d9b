"""The critical-difference diagram."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from airproof.reports.figures.style import COLOURS, GREY, as_svg, panels


@as_svg
def critical_difference(mean_ranks: Mapping[str, float], distance: float) -> Figure:
    """Models on a scale of mean ranks; a bar joins those that are less than `distance` apart."""
    names = sorted(mean_ranks, key=mean_ranks.__getitem__)
    ranks, count = [mean_ranks[name] for name in names], len(names)
    groups = _groups(ranks, distance)
    half, first_label = (count + 1) // 2, 0.9 + 0.4 * len(groups)
    figure, (axes,) = panels(height=1.05 + 0.2 * (first_label + half))
    for position, (name, rank) in enumerate(zip(names, ranks, strict=True)):
        left = position < half
        edge, depth = (
            (0.9 if left else count + 0.1),
            first_label + (position if left else count - 1 - position),
        )
        axes.plot([rank, rank, edge], [0, depth, depth], color=GREY, linewidth=0.8, clip_on=False)
        axes.text(edge, depth, f" {name} ({rank:.2f}) ", ha="right" if left else "left", va="center")
    for level, (low, high) in enumerate(groups):
        axes.plot([low - 0.02, high + 0.02], [0.45 + 0.4 * level] * 2, color=COLOURS[0], linewidth=3)
    axes.set(xlim=(0.9, count + 0.1), ylim=(first_label + half - 0.5, 0), xticks=range(1, count + 1), yticks=[])
    axes.set_title(f"Mean rank (1 is best); critical difference {distance:.2f}")
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    return figure


def _groups(ranks: list[float], distance: float) -> list[tuple[float, float]]:
    """The longest runs of sorted ranks that lie within `distance`."""
    reach = {
        first: max(last for last, rank in enumerate(ranks) if rank - low < distance) for first, low in enumerate(ranks)
    }
    runs = [(first, last) for first, last in reach.items() if last > max(first, reach.get(first - 1, 0))]
    return [(ranks[first], ranks[last]) for first, last in runs]
