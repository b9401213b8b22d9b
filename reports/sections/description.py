"""The measured series: their statistics, daily profiles and correlations."""

from collections.abc import Iterator

from airproof.reports.document import Block, Figure, Paragraph, Section, Table
from airproof.reports.figures.description import correlation_map, daily_profiles
from airproof.reports.sections.explanation_detail import percent
from airproof.reports.view import View
from airproof.reports.wording import capitalised, listed, number, with_unit
from airproof.validation.description import Description

HEADERS = {"mean": "Mean", "median": "Median", "std": "SD", "min": "Min.", "max": "Max.", "q1": "Q1", "q3": "Q3"}


def description_section(view: View, found: Description) -> Section:
    def title(name: str) -> str:
        return with_unit(capitalised(view.label(name)), view.about.units.get(name, ""))

    rows = [
        [
            title(name),
            *(number(row[key], 1 if row["std"] >= 5 else 2 if row["std"] >= 0.1 else None) for key in HEADERS),
            percent(row["missing"]),
            *(number(row[key], 1) for key in ("skewness", "kurtosis")),
        ]
        for name, row in found.statistics.iterrows()
    ]
    header = ["Variable", *HEADERS.values(), "Missing", "Skew", "Kurt."]
    caption = "The measured values, before any filter or filler. Kurtosis is the excess over a normal distribution's."
    blocks: list[Block] = [
        Paragraph(" ".join(_findings(view, found)), lead=True),
        Table(caption, header, rows, range(1, len(header))),
    ]
    if len(found.profiles):
        caption = "The mean at each hour of the day, by the data's own clock."
        blocks.append(Figure("daily profiles", caption, daily_profiles(found.profiles, title=title)))
    if len(found.pairs()):
        caption = "Correlations, each on the rows that have both values. A direction counts as a plain number."
        blocks.append(Figure("correlations", caption, correlation_map(found.correlations, label=view.label)))
    return Section("The measured series", blocks, appendix=True)


def _findings(view: View, found: Description) -> Iterator[str]:
    if len(pairs := found.pairs()):
        pair = pairs.loc[pairs["r"].abs().idxmax()]
        names = listed([view.label(pair["second"]), view.label(pair["first"])])
        yield f"The closest correlation is between {names} (r = {number(pair['r'], 2)})."
    if len(found.profiles):
        hours = found.profiles[found.profiles["days"] == "all"].reset_index(drop=True)
        peaks = hours.loc[hours.groupby("variable", sort=False)["mean"].idxmax()].groupby("hour")["variable"]
        clauses = [f"at {hour:02}:00 for {listed(map(view.label, names))}" for hour, names in peaks]
        yield f"The daily peak is {'; and '.join(clauses)}."
    missing = found.statistics["missing"]
    if missing.max() > 0:
        yield f"The most gaps are in {view.label(missing.idxmax())} ({percent(missing.max())})."
    else:
        yield "No value is missing."
