"""How the cross mapping of one run was done."""

import pandas as pd

from airproof.reports.document import Block, Bullets, Heading, Paragraph, Section, Table
from airproof.reports.sections.causal_findings import agreement_sentence
from airproof.reports.wording import NO_VALUE, counted, day, duration, listed, number
from airproof.validation.causal.result import CausalResult


def method_section(result: CausalResult) -> Section:
    start, end = result.period
    blocks: list[Block] = [
        Paragraph(agreement_sentence(result), lead=True),
        Paragraph(
            f"The record runs from {day(start)} to {day(end)} in steps of {duration(result.step)}, at "
            f"{counted(result.sites, 'site')}. “X → Y” is tested by estimating X from the E + 1 nearest "
            "states of Y, where a state is E successive values; ρ is the correlation of X with that "
            "estimate. No state reaches across a gap or a site, and ties among neighbours are broken by a "
            "seeded rule."
        ),
        *([_dimensions(result.details["dimensions"])] if len(result.details["dimensions"]) else []),
        Heading("The calibrated method"),
        Bullets(_calibrated(result)),
    ]
    if result.settings.published:
        blocks += [Heading("The published method, as we read it"), Bullets(_published(result))]
    return Section("How the cross mapping was done", blocks, appendix=True)


def _dimensions(skills: pd.DataFrame) -> Table:
    methods = list(skills["method"].unique())
    cells: dict[str, dict[str, str]] = {}
    for best in skills[skills["chosen"]].itertuples():
        cells.setdefault(best.variable, {})[best.method] = f"{best.dimension} ({number(best.rho, 3)})"
    return Table(
        f"The E, of {listed(map(str, sorted(set(skills['dimension']))))}, with which each series best "
        "forecasts its own next value by simplex projection, and the skill of that forecast.",
        ["Series", *(method.capitalize() for method in methods)],
        [[name, *(row.get(method, NO_VALUE) for method in methods)] for name, row in cells.items()],
        numeric=tuple(range(1, len(methods) + 1)),
    )


def _surrogates(result: CausalResult, method: str) -> str:
    counts = result.links.loc[result.links["method"] == method, "surrogates"]
    return " to ".join(f"{count:,}" for count in sorted({counts.min(), counts.max()}))


def _calibrated(result: CausalResult) -> list[str]:
    return [
        "At each site, each series is freed of its daily, weekly and yearly cycles and its trend, in level "
        "and in spread, wherever the timestamps show one. Normal scores replace its values if that leaves less "
        "skew.",
        f"No neighbour lies within {duration(result.window * result.step)} of the state that it stands for."
        if result.window
        else "The settings turn the exclusion window off, so only the state's own time is left out.",
        f"The {_surrogates(result, 'calibrated')} surrogates are the cause, shifted around the record. That "
        "keeps its autocorrelation. For steps under a day, their ρ is raised by whatever skill is left when the "
        "cause moves by whole weeks, since only cycles can explain that.",
        "ρ is measured at lag 0 or, where the cause leads by over five standard errors, at its best lag.",
        f"A link is significant where ρ is positive and q is at most {result.settings.alpha:g}. q is "
        "Benjamini and Hochberg's adjustment over every link tested, in both directions.",
    ]


def _published(result: CausalResult) -> list[str]:
    season = "time of day" if result.step < pd.Timedelta(days=1) else "calendar month"
    return [
        "Stated in the Istanbul paper: E by simplex projection, a delay of one step, and seasonally shuffled "
        f"surrogates with no adjustment of p. Here there are {_surrogates(result, 'published')}, and a link "
        f"needs p under {result.settings.alpha:g}.",
        f"Assumed, as the paper gives no period: the cause is shuffled among the values of the same {season}.",
        "Assumed: the series are used as measured, at the full library, with no exclusion window.",
        "Assumed, as the paper gives no rule for its arrows: a significant link “drives” if its ρ is the "
        "larger of the two directions.",
    ]
