"""Where the leading model does well and badly: by band, season, year, site and fold."""

import pandas as pd

from airproof.reports.document import Block, Figure, Paragraph, Section, Table
from airproof.reports.figures.scores import scores_by_subset
from airproof.reports.sections.scores import pooled_table
from airproof.reports.view import View
from airproof.reports.wording import number, with_unit
from airproof.validation.held_out import HeldOut

SEASONS = {
    "DJF": "December to February",
    "MAM": "March to May",
    "JJA": "June to August",
    "SON": "September to November",
}
METRICS = ("r2", "rmse", "mae", "bias")
MOST_ROWS_IN_A_TABLE = 12
MOST_ROWS_IN_A_FIGURE = 50


def subsets_sections(view: View) -> list[Section]:
    """Short tables stay in the main text; the long figures go to an appendix."""
    panel = view.leading
    parts = [
        *_breakdown(view, panel, "band", with_unit("Observed", view.unit), "by observed concentration", METRICS[1:]),
        *_breakdown(view, _with_most_seasons(view), "season", "Season", "by season"),
        *_breakdown(view, panel, "year", "Year", "by year", (*METRICS, "spatial_r2", "temporal_r2")),
        *_breakdown(view, panel, "site", "Site", "by site"),
    ]
    for one in view.found.held_out:
        if not one.rows["fold"].iloc[0].isdigit() and view.model in one.models:  # folds with names of their own
            parts += _breakdown(view, one, "fold", "Fold", "in each fold")
    tables, figures = ([part for part in parts if isinstance(part, kind)] for kind in (Table, Figure))
    lead = [Paragraph(_finding(view), lead=True)] if tables else []
    return [Section("Where the errors are", [*lead, *tables]), Section("Scores in detail", figures, appendix=True)]


def all_scores_section(view: View) -> Section:
    others = [one for one in view.found.held_out if one is not view.leading]
    metrics = (*METRICS, "spatial_r2", "temporal_r2")
    tables = [pooled_table(view, one, metrics, intervals=False, what="Scores") for one in others]
    note = Paragraph("The file scores.csv has every score with its interval, and by fold, site, year, season and band.")
    return Section("Scores under the other schemes", [note, *tables], appendix=True)


def _with_most_seasons(view: View) -> HeldOut:
    """A short test period may lie within one season."""
    alike = [one for one in view.found.held_out if one.protocol == view.leading.protocol and view.model in one.models]
    return max([view.leading, *alike], key=lambda one: len(view.scores(one, view.model, "season")))


def _finding(view: View) -> str:
    bands = view.scores(view.leading, view.model, "band")
    if len(bands) < 2:
        return f"These are the scores of {view.label(view.model)} on parts of the data."
    (low, lowest), (high, highest) = bands["bias", "value"].iloc[[0, -1]].items()
    return (
        f"{view.label(view.model)} is {_off_by(view, lowest)} in the lowest band ({low}) and {_off_by(view, highest)} "
        f"in the highest ({high}). Even a well-calibrated model shows some of this, since the bands go by the observed "
        "value."
    )


def _off_by(view: View, bias: float) -> str:
    return f"{view.amount(abs(bias))} too {'high' if bias > 0 else 'low'}"


def _breakdown(
    view: View, panel: HeldOut, kind: str, column: str, words: str, metrics: tuple[str, ...] = METRICS
) -> list[Block]:
    scores = view.scores(panel, view.model, kind).rename(index=SEASONS if kind == "season" else {})
    caption = f"{view.label(view.model)} {words}{view.under(panel)}."
    if len(scores) < 2:
        return []
    if len(scores) > MOST_ROWS_IN_A_TABLE:
        return [_figure(view, scores, f"{panel.scheme} by {kind}", caption)]
    scored = [name for name in metrics if scores[name, "value"].notna().any()]
    rows = [
        [name, number(row["rmse", "n"], 0), *(view.shown(row[metric], metric) for metric in scored)]
        for name, row in scores.iterrows()
    ]
    return [Table(caption, [column, "Rows", *map(view.title, scored)], rows, range(1, len(scored) + 2))]


def _figure(view: View, scores: pd.DataFrame, name: str, caption: str) -> Figure:
    r2 = scores["r2", "value"]
    low, high, mean = (number(value, 3) for value in (r2.min(), r2.max(), r2.mean()))
    caption += f" R² runs from {low} to {high}, with a mean of {mean}. Lines are 95% intervals."
    scores = scores.sort_values(("r2", "value"), ascending=False)
    if len(scores) > MOST_ROWS_IN_A_FIGURE:
        half = MOST_ROWS_IN_A_FIGURE // 2
        caption += f" The best and the worst {half} of {len(scores):,} are drawn."
        scores = pd.concat([scores.head(half), scores.tail(half)])
    return Figure(name, caption, scores_by_subset({view.title(metric): scores[metric] for metric in METRICS[:3]}))
