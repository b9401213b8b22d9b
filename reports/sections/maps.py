"""The mapped concentrations, how far they can be trusted, and how they stand against the limits."""

import calendar
import math
from collections.abc import Iterator

from airproof.reports.document import Block, Figure, Heading, Paragraph, Section, Table
from airproof.reports.figures.maps import MOSTLY, daily_series, monthly_means, period, regional_means, yearly_maps
from airproof.reports.view import View
from airproof.reports.wording import NO_VALUE, counted, number, with_unit
from airproof.validation.maps.result import Maps

MAPS_A_FIGURE = 6
MOST_REGIONS_DRAWN = 45


def maps_section(view: View, maps: Maps) -> Section:
    label = with_unit(f"Predicted {view.target}", maps.unit)
    blocks: list[Block] = [
        Paragraph(maps_finding(view, maps), lead=True),
        Paragraph(_method(view, maps)),
        *_maps(maps, label),
        Heading("How far the map can be trusted"),
        *_trust(view, maps),
        Heading("Through time"),
        *_through_time(maps, label),
        *_regions(maps, label),
        *_limits(maps),
    ]
    return Section("Maps", blocks)


def _amount(value: float, maps: Maps) -> str:
    return f"{number(value)} {maps.unit}".strip()


def maps_finding(view: View, maps: Maps) -> str:
    summaries = maps.summaries
    when = period(summaries.yearly["first"].min(), summaries.yearly["last"].max())
    low, high = summaries.cell_means.min(axis=None), summaries.cell_means.max(axis=None)
    finding = (
        f"Predicted {view.target} averages {_amount(summaries.mean, maps)} over the grid ({when}), "
        f"and the mapped means run from {number(low)} to {_amount(high, maps)}."
    )
    if math.isfinite(maps.threshold):
        finding += f" Of the cell-days, {summaries.outside:.1%} are outside the model's area of applicability."
    return finding


def _method(view: View, maps: Maps) -> str:
    cells, days = counted(len(maps.surface.cells), "cell"), counted(len(maps.summaries.daily), "day")
    pixels = "" if maps.raster.exact else " The cells are not on straight axes, so each pixel shows the nearest."
    return (
        f"{view.label(maps.model)} was fitted on all {counted(len(maps.monitors), 'monitor')}, and predicts {cells} "
        f"on {days}. The file {maps.file} holds every daily value.{pixels}"
    )


def _maps(maps: Maps, label: str) -> Iterator[Block]:
    yearly = maps.summaries.yearly
    for start in range(0, len(yearly), MAPS_A_FIGURE):
        years = yearly.iloc[start : start + MAPS_A_FIGURE]
        when = period(years["first"].min(), years["last"].max())
        scale = " All maps share one colour scale." * (len(yearly) > 1)
        yield Figure(
            f"map {when}", f"The mean prediction in each cell, {when}.{scale}", yearly_maps(maps, years, label)
        )


def _skill(view: View, maps: Maps) -> str:
    panel = view.found.panel(*maps.validated_under) if maps.validated_under else None
    if panel is None or maps.model not in panel.models:
        return "The model was not scored at new sites, so the map's error is unknown."
    r2, rmse, spatial = (view.score(panel, maps.model, name) for name in ("r2", "rmse", "spatial_r2"))
    skill = (
        f"At sites that it never saw, the model has R² {view.shown(r2, 'r2')} and RMSE {view.amount(rmse['value'])}."
    )
    if math.isfinite(spatial["value"]):
        weak = ", so most of the real pattern is missing from the map" * int(spatial["value"] < 0.5)
        shown = view.shown(spatial, "spatial_r2", interval=True)
        skill += f" For the differences between those sites' yearly means, its spatial R² is {shown}{weak}."
    return skill


def _trust(view: View, maps: Maps) -> Iterator[Block]:
    yield Paragraph(_skill(view, maps))
    if math.isfinite(maps.threshold):
        mostly = int((maps.summaries.cell_outside > MOSTLY).any(axis=1).sum())
        yield Paragraph(
            "A cell-day is outside the area of applicability (Meyer and Pebesma 2021) where its predictors are "
            "less like the training rows than those of the held-out sites were: its dissimilarity is over "
            f"{number(maps.threshold)}. The validated error says nothing about such a value. Hatching marks the "
            f"cells that are outside on most days: {mostly:,} of {len(maps.surface.cells):,}."
        )
    if found := maps.intervals:
        share, low, high = found.coverage
        spread = f" (95% interval {low:.1%} to {high:.1%})" if math.isfinite(low) else ""
        sites = found.by_site["coverage"]
        short = " So they are too narrow." if (high if math.isfinite(high) else share) < found.level else ""
        yield Paragraph(
            f"The {found.level:.0%} prediction intervals come from the errors at held-out sites, and are "
            f"{_amount(found.width, maps)} wide on average. At sites that played no part in setting them, they held "
            f"{share:.1%} of the daily values{spread}: from {sites.min():.0%} at the worst site to "
            f"{sites.max():.0%} at the best.{short} They are for one day in one cell, not for a mean."
        )


def _through_time(maps: Maps, label: str) -> Iterator[Block]:
    summaries = maps.summaries
    yield Figure(
        "daily series", "The daily mean over all cells, with its GAM trend.", daily_series(summaries.daily, label)
    )
    if len(monthly := summaries.monthly) > 1:
        top = monthly.loc[monthly["mean"].idxmax()]
        highest = f"{calendar.month_name[int(top['month'])]} {top['year']:.0f}, with {_amount(top['mean'], maps)}"
        yield Figure("monthly means", f"Means by month. The highest is {highest}.", monthly_means(maps, label))


def _regions(maps: Maps, label: str) -> Iterator[Block]:
    regional = maps.summaries.regional
    if 0 < regional["region"].nunique() <= MOST_REGIONS_DRAWN:
        yield Heading("By region")
        yield Figure(
            "regional means",
            "Means by region. A region without a cell's centre is absent.",
            regional_means(maps, label),
        )


def _limits(maps: Maps) -> Iterator[Block]:
    if not maps.limits:
        return
    table, regions = maps.against_limits(), not maps.summaries.regional.empty
    yield Heading("Against the limits")
    header = ["Period", with_unit("Mean", maps.unit), *(f"{limit.name}: {limit.annual:g}" for limit in maps.limits)]
    rows = []
    for year in maps.summaries.yearly.itertuples():
        checks = table[table["year"] == year.year].itertuples()
        cells = [
            f"{one.ratio:.2f}×"
            + f"; {one.regions_above:.0f} of {one.regions_above + one.regions_within:.0f} regions" * regions
            for one in checks
        ]
        rows.append([period(year.first, year.last), number(year.mean), *cells])
    part = (
        ""
        if maps.summaries.yearly["whole"].all()
        else " A part of a year cannot be judged by an annual limit: it is there for scale."
    )
    yield Table(
        f"The mean as a multiple of each annual limit{', and the regions above it' * regions}.{part}",
        header,
        rows,
        range(1, len(header)),
    )
    daily = [
        [limit.name, f"{limit.daily:g}", f"{maps.summaries.above[limit.daily]:.1%}"]
        if limit.daily
        else [limit.name, "none", NO_VALUE]
        for limit in maps.limits
    ]
    caption = (
        "Predicted cell-days above each daily limit. A model smooths peaks, and this is no test of legal compliance."
    )
    yield Table(caption, ["Limit", with_unit("Daily limit", maps.unit), "Cell-days above"], daily, (1, 2))
