"""STL: the shares of the variance, and the features that go with each component."""

from collections.abc import Iterator, Mapping

import pandas as pd

from airproof.reports.document import Block, Bullets, Figure, Heading, Paragraph, Section, Table
from airproof.reports.figures.decomposition import component_features, component_series
from airproof.reports.figures.explain_shap import Label, share_bars
from airproof.reports.sections.explanation_detail import percent
from airproof.reports.wording import NO_VALUE, duration, listed
from airproof.validation.explain import Decomposition
from airproof.validation.explain.seasonal import COMPONENTS

TITLES = tuple(component.capitalize() for component in COMPONENTS)


def decomposition_sections(
    results: Mapping[str, Decomposition], label: Label = str, *, units: Mapping[str, str] | None = None
) -> list[Section]:
    """`results` and `units` go by target."""
    if not results:
        return []
    named = {label(target): result for target, result in results.items()}
    shares = pd.DataFrame({name: it.to_frame().set_index("component")["share"] for name, it in named.items()})
    blocks: list[Block] = [
        Paragraph(_finding(shares), lead=True),
        *map(Paragraph, dict.fromkeys(map(_method, named.values()))),
        Figure(
            "STL variance shares",
            "Each component's variance over the variance of the measured values. The components are "
            "correlated, so the shares need not add up to 100%.",
            share_bars(shares.loc[list(COMPONENTS)].set_axis(TITLES), "Share of the variance"),
        ),
        Paragraph(
            "A model was fitted to each component and explained with SHAP on later rows. STL sees the "
            "future, so these models describe and do not forecast: they are given no score."
        ),
        Table(
            "The feature that each component's model relies on most, with its share of the SHAP importance.",
            ("Target", *TITLES),
            [(name, *_leaders(result, label)) for name, result in named.items()],
        ),
    ]
    leaders = listed(f"{_leaders(result, label)[-1]} for {name}" for name, result in named.items())
    appendix: list[Block] = [Paragraph(f"The model of the residual relies most on {leaders}.", lead=True)]
    for target, result in results.items():
        appendix += _detail(label(target), result, label, (units or {}).get(target, ""))
    return [Section("Trend, cycle and residual", blocks), Section("STL in detail", appendix, appendix=True)]


def _finding(shares: pd.DataFrame) -> str:
    largest: dict[str, list[str]] = {}
    for name, column in shares.items():
        largest.setdefault(column.idxmax(), []).append(f"{name} ({percent(column.max())})")
    clauses = [f"the {component} component for {listed(names)}" for component, names in largest.items()]
    return f"The largest share of the variance is in {'; and in '.join(clauses)}."


def _method(result: Decomposition) -> str:
    settings, step = result.settings, next(iter(result.sites.values())).step
    return (
        f"STL ran with a period of {duration(settings.period * step)}, a trend window of "
        f"{duration(settings.trend_window * step)} and a seasonal window of {settings.seasonal_window} "
        f"periods, {'with' if settings.robust else 'without'} robust weights. The seasonal component is the "
        "cycle of that period. Gaps were filled with typical values "
        "for the fit, and are left out of the shares, the models and the figures."
    )


def _leaders(result: Decomposition, label: Label) -> list[str]:
    first = result.importance.groupby("component", sort=False).head(1).itertuples()
    return [f"{label(it.feature)} ({percent(it.share)})" if it.importance else NO_VALUE for it in first]


def _detail(name: str, result: Decomposition, label: Label, unit: str) -> Iterator[Block]:
    site, shown = max(result.sites.items(), key=lambda item: item[1].series["observed"].count())
    where = f" at {site}, the most complete of {len(result.sites)} sites" if len(result.sites) > 1 else ""
    yield Heading(name)
    if result.left_out:
        yield Bullets([f"Left out: {site}. {reason}" for site, reason in result.left_out.items()])
    series = component_series(shown.series, unit=unit)
    counts = f"Of {len(shown.series):,} time steps, {shown.series['observed'].count():,} were measured."
    yield Figure(f"STL {name}", f"{name}{where}: the series and its three components. {counts}", series)
    features = component_features(result.importance, label=label)
    yield Figure(f"STL features {name}", f"{name}: the leading features of each component's model.", features)
