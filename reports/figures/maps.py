"""Maps by year, and the predicted series by day, month and region."""

import calendar
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.dates import ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from airproof.data.grid import REGION
from airproof.data.table import DEGREES
from airproof.reports.figures.style import COLOURS, GREY, as_svg, panels
from airproof.reports.wording import day
from airproof.validation.maps.result import Maps

MOSTLY = 0.5
HATCH = "//////"
LIMIT_STYLES = (":", "--", "-.")


def period(first: pd.Timestamp, last: pd.Timestamp) -> str:
    """The shortest true name: a year, a month, or two dates."""
    if first.is_year_start and last.is_year_end:
        return str(first.year) if first.year == last.year else f"{first.year} to {last.year}"
    if first.is_month_start and last.is_month_end and first.to_period("M") == last.to_period("M"):
        return f"{first.month_name()} {first.year}"
    return day(first) if first == last else f"{day(first)} to {day(last)}"


@as_svg
def yearly_maps(maps: Maps, years: pd.DataFrame, label: str) -> Figure:
    """The colour scale spans all the years, whichever of them are drawn."""
    means, columns = maps.summaries.cell_means, 2 if len(years) == 4 else min(len(years), 3)
    figure, axes = panels(len(years), columns=columns, height=4.4 if len(years) == 1 else 3.1)
    scale = Normalize(np.nanmin(means), np.nanmax(means))
    for ax, (_, year) in zip(axes, years.iterrows(), strict=True):
        image = _draw_map(ax, maps, year["year"], scale)
        ax.set_title(period(year["first"], year["last"]).replace(" to ", " to\n" if columns > 2 else " to "))
    figure.colorbar(image, ax=list(axes), label=label, shrink=0.8, aspect=30)
    handles: list[Any] = [Line2D([], [], ls="", marker="^", mfc="white", mec="black", label="Monitor")]
    if (maps.summaries.cell_outside > MOSTLY).any(axis=None):
        handles.append(Patch(fc="none", hatch=HATCH, label="Outside the area of applicability on most days"))
    figure.legend(handles=handles, loc="outside lower center", ncols=2)
    return figure


def _draw_map(ax: Any, maps: Maps, year: int, scale: Normalize) -> Any:
    raster, summaries = maps.raster, maps.summaries
    x, y = _edges(raster.x), _edges(raster.y)
    values = raster.image(summaries.cell_means[year].to_numpy())
    image = ax.pcolormesh(x, y, values, norm=scale, cmap="YlOrRd", rasterized=True)
    outside = raster.image(summaries.cell_outside[year].to_numpy()) > MOSTLY
    if outside.any():
        _hatch(ax, x, y, outside)
    ax.add_collection(LineCollection(maps.outlines, colors=GREY, linewidths=0.4))
    ax.plot(*maps.monitors.to_numpy().T, ls="", marker="^", ms=4, mfc="white", mec="black", mew=0.6)
    in_degrees = raster.coordinates == DEGREES
    ax.set_aspect(1 / np.cos(np.radians(y.mean())) if in_degrees else 1)
    ax.set(xlim=_padded(x), ylim=_padded(y))
    ax.set_xlabel("Longitude (°)" if in_degrees else "x (km)")
    if ax.get_subplotspec().is_first_col():
        ax.set_ylabel("Latitude (°)" if in_degrees else "y (km)")
    return image


def _hatch(ax: Any, x: Any, y: Any, mask: Any) -> None:
    """One shape for all the masked pixels. Doubling each edge keeps the contour square."""
    corners = [np.repeat(edges, 2)[1:-1] for edges in (x, y)]
    doubled = mask.repeat(2, axis=0).repeat(2, axis=1).astype(float)
    ax.contourf(*corners, doubled, levels=[0.5, 1.5], colors="none", hatches=[HATCH]).set_hatch_linewidth(0.4)


def _edges(centres: Any) -> Any:
    half = (centres[1] - centres[0]) / 2
    return np.append(centres - half, centres[-1] + half)


def _padded(edges: Any) -> tuple[float, float]:
    margin = 0.03 * np.ptp(edges)
    return edges[0] - margin, edges[-1] + margin


@as_svg
def daily_series(daily: pd.DataFrame, label: str) -> Figure:
    figure, (ax,) = panels()
    ax.plot(daily["time"], daily["mean"], lw=0.6 if len(daily) > 100 else 1.2, label="Mean over the grid")
    if daily["trend"].notna().any():
        ax.plot(daily["time"], daily["trend"], color=COLOURS[3], lw=1.8, label="GAM trend")
    ax.xaxis.set_major_formatter(ConciseDateFormatter(ax.xaxis.get_major_locator()))  # type: ignore[no-untyped-call]
    ax.set_ylabel(label)
    figure.legend(loc="outside upper center", ncols=2)
    return figure


@as_svg
def monthly_means(maps: Maps, label: str) -> Figure:
    figure, (ax,) = panels()
    monthly = maps.summaries.monthly
    for colour, (year, months) in zip(_year_colours(monthly["year"].nunique()), monthly.groupby("year"), strict=True):
        ax.plot(months["month"], months["mean"], marker="o", ms=3, color=colour, label=str(year))
    _draw_limits(ax.axhline, maps)
    ax.set_xticks(range(1, 13), calendar.month_abbr[1:])
    ax.set_ylabel(label)
    figure.legend(loc="outside right upper")
    return figure


@as_svg
def regional_means(maps: Maps, label: str) -> Figure:
    table = maps.summaries.regional.pivot(index=REGION, columns="year", values="mean")
    table = table.loc[table.mean(axis=1).sort_values().index]
    figure, (ax,) = panels(height=min(8.5, max(2.2, 0.8 + 0.17 * len(table))))
    for colour, year in zip(_year_colours(table.shape[1]), table, strict=True):
        ax.plot(table[year], range(len(table)), ls="", marker="o", ms=4, color=colour, label=str(year))
    _draw_limits(ax.axvline, maps)
    ax.set_yticks(range(len(table)), table.index.astype(str))
    ax.grid(axis="y", lw=0.3)
    ax.set_xlabel(label)
    figure.legend(loc="outside right upper")
    return figure


def _year_colours(count: int) -> Sequence[Any]:
    from matplotlib import colormaps

    return COLOURS[:count] if count <= 5 else list(colormaps["viridis"](np.linspace(0, 0.95, count)))


def _draw_limits(line: Any, maps: Maps) -> None:
    for style, limit in zip(LIMIT_STYLES, maps.limits, strict=False):
        line(limit.annual, color=GREY, lw=0.9, ls=style, label=f"{limit.name}, annual")
