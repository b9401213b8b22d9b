"""What was run on what: the data, the preparation, the departures from the paper and what was not run."""

from airproof.reports.document import Block, Bullets, Paragraph, Section, Table
from airproof.reports.view import View
from airproof.reports.wording import capitalised, counted, day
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


def departures_sections(result: Result) -> list[Section]:
    """Beside a study's departures, the long lists are appendices."""
    about, not_run, cuts = result.about, [], []
    if len(result.not_run):
        caption = "What was not run, and why. None of it counts as a pass."
        not_run.append(Table(caption, ["What", "Why"], _not_run_rows(result)))
    if not (about.departures or about.cuts):
        return [Section("Not run", not_run)]
    if about.cuts:
        rows = [[key.replace(".", ": ").replace("_", " "), *map(about.label, values)] for key, *values in about.cuts]
        caption = f"What this run ({about.profile} profile, on {about.data}) changes from the study as written."
        cuts.append(Table(caption, ["Setting", "As written", "This run"], rows))
    finding = f"This run has {counted(len(about.departures), 'departure')} in method."
    finding += f" It also changes {counted(len(about.cuts), 'setting')}, which an appendix lists." * bool(cuts)
    blocks: list[Block] = [Paragraph(finding + " Some of the study could not run on this data." * bool(not_run), True)]
    if about.departures:
        rows = [[one.text, one.basis] for one in about.departures]
        blocks.append(Table(f"Where this study goes beyond the paper's text. {BASES}", ["Departure", "Basis"], rows))
    return [
        Section("Departures from the paper" if about.citation else "Departures", blocks),
        Section("Changed settings", cuts, appendix=True),
        Section("Not run", not_run, appendix=True),
    ]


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
