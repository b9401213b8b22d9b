"""What was run on what: the data, the preparation, the departures from the paper and what was not run."""

from airproof.reports.document import Block, Bullets, Heading, Paragraph, Section, Table
from airproof.reports.view import View
from airproof.reports.wording import capitalised, counted, day, listed
from airproof.validation.extent import Overview
from airproof.validation.result import Result

MOST_FEATURES_NAMED = 14
BASES = (
    "Stated: the paper says so. Inferred: it follows from the paper's numbers. Assumed: the paper is silent. Ours: a "
    "choice of this study."
)


def data_sentence(view: View) -> str:
    about, extent = view.about, view.found.analyses["overview"].extent
    sites = f" at {counted(extent.sites, 'site')}" if extent.sites else ""
    period = f", from {day(extent.first)} to {day(extent.last)}" if extent.first else ""
    values = f"{counted(extent.measured, 'measured value')} of {view.target}{sites}{period}"
    description = f" It holds {about.data_description.removesuffix('.')}." if about.data_description else ""
    return f"The data is {about.data}: {values}.{description}"


def data_section(view: View) -> Section:
    overview: Overview = view.found.analyses["overview"]
    blocks: list[Block] = [Paragraph(data_sentence(view), lead=True)]
    blocks += [Bullets(view.about.data_notes)] if view.about.data_notes else []
    blocks += [_features(view, overview)] if overview.groups else []
    if overview.steps:
        stated = any(basis for _, basis, _ in overview.steps)
        rows = [
            [f"{capitalised(view.about.spelled(what))}. {note}".strip(), *([basis or "ours"] if stated else [])]
            for what, basis, note in overview.steps
        ]
        blocks.append(
            Table("The steps that prepare the data, in order.", ["Step", *(["Basis"] if stated else [])], rows)
        )
    blocks += _changes(view, overview)
    if len(overview.tuning):
        blocks.append(Paragraph("The settings that tuning chose in each fold are in results.json."))
    return Section("Data and preparation", blocks, appendix=True)


def departures_section(result: Result) -> Section:
    about, not_run = result.about, result.not_run
    blocks: list[Block] = []
    if about.departures:
        rows = [[one.text, one.basis] for one in about.departures]
        blocks += [Table(f"Where this study goes beyond the paper's text. {BASES}", ["Departure", "Basis"], rows)]
    if about.cuts:
        rows = [[key.replace(".", ": ").replace("_", " "), *values] for key, *values in about.cuts]
        caption = (
            f"Settings that this run ({about.profile} profile, on {about.data}) changes from the study as written."
        )
        blocks += [Table(caption, ["Setting", "As written", "This run"], rows)]
    if len(not_run):
        blocks += [Heading("Not run")] if blocks else []
        blocks.append(
            Table(
                "What was not run, and why. None of it counts as a pass.",
                ["What", "Why"],
                _not_run_rows(result),
            )
        )
    if not (about.departures or about.cuts):
        return Section("Not run", blocks)
    counts = [counted(len(about.departures), "departure"), counted(len(about.cuts), "changed setting")]
    lead = Paragraph(
        f"This run has {listed(counts)}." + " Some of the study could not run on this data." * bool(len(not_run)),
        lead=True,
    )
    return Section("Departures from the paper" if about.citation else "Departures", [lead, *blocks])


def _not_run_rows(result: Result) -> list[list[str]]:
    """Absent predictors make one row; so does all that has one reason."""
    by_reason: dict[str, list[str]] = {}
    for what, reason in result.not_run[["what", "reason"]].drop_duplicates().itertuples(index=False):
        if (name := what.removeprefix("the predictor ")) != what:
            what, reason = result.about.label(name), "The data does not have these predictors."
        by_reason.setdefault(reason, []).append(what)
    spelled = result.about.spelled
    return [[capitalised(spelled("; ".join(whats))), spelled(reason)] for reason, whats in by_reason.items()]


def _features(view: View, overview: Overview) -> Table:
    by_group: dict[str, list[str]] = {}
    for feature, group in overview.groups.items():
        by_group.setdefault(group, []).append(view.label(feature))
    rows = [
        [
            capitalised(group),
            f"{len(names):,}",
            ", ".join(names[:MOST_FEATURES_NAMED]) + ", …" * (len(names) > MOST_FEATURES_NAMED),
        ]
        for group, names in by_group.items()
    ]
    return Table("The features.", ["Group", "Count", "Features"], rows, (1,))


def _changes(view: View, overview: Overview) -> list[Block]:
    if overview.changes.empty:
        return []
    totals = overview.changes.groupby("column", sort=False)[["removed", "replaced", "filled"]].sum()
    rows = [[view.label(name), *(f"{count:,}" for count in row)] for name, row in totals.iterrows() if row.any()]
    caption = "Values that the steps change when they see all the data. Hourly steps count hours."
    return [Table(caption, ["Column", "Removed", "Replaced", "Filled"], rows, (1, 2, 3))] if rows else []
