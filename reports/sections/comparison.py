"""Which model is better, and whether the data can tell."""

from typing import Any

from airproof.reports.document import Block, Figure, Paragraph, Section, Table
from airproof.reports.figures.ranks import critical_difference
from airproof.reports.view import View
from airproof.reports.wording import interval, listed, number, p_clause, p_value, with_unit
from airproof.validation.comparison import Comparison
from airproof.validation.friedman import Friedman

LEVEL = 0.05
PAIRED = (
    "The paired test is Diebold and Mariano's, on the mean squared error at each time, with a variance that allows for "
    "autocorrelation. Its p is Holm-adjusted over all pairs; the interval is not adjusted."
)
RANKED = (
    "Friedman's test ranks the models, without the baselines, by their error in each block. Its chi-square p is poor "
    "with few blocks, so go by the exact p. The blocks are not quite independent, which makes the test somewhat eager."
)


def contrasts(view: View) -> dict[str, Any]:
    """For each other model and baseline: the leading model's RMSE minus its own, with the test."""
    pairs = view.comparison(view.leading).pairs
    second = pairs[pairs["second"] == view.model]
    turned = second.assign(
        second=second["first"], difference=-second["difference"], low=-second["high"], high=-second["low"]
    )
    rows = [*turned.itertuples(), *pairs[pairs["first"] == view.model].itertuples()]
    return {row.second: row for row in rows}


def comparison_sentence(view: View) -> str:
    outcomes: dict[str, list[str]] = {
        "has a smaller error than": [],
        "has a larger error than": [],
        "cannot be told from": [],
    }
    for name, row in contrasts(view).items():
        outcome = list(outcomes)[2 if row.p > LEVEL else int(row.difference > 0)]
        outcomes[outcome].append(view.label(name))
    clauses = [f"{verb} {listed(names)}" for verb, names in outcomes.items() if names]
    return f"In paired tests at the 5% level, {view.label(view.model)} {'; it '.join(clauses)}." if clauses else ""


def comparison_section(view: View) -> Section:
    blocks: list[Block] = []
    if sentence := comparison_sentence(view):
        blocks += [Paragraph(sentence, lead=True), _paired_table(view), Paragraph(PAIRED)]
    ranked = {view.setting(one): view.comparison(one) for one in view.found.held_out if view.comparison(one).friedman}
    if ranked:
        blocks += [_friedman_table(ranked), Paragraph(RANKED)]
        setting = view.setting(view.leading) if view.setting(view.leading) in ranked else next(iter(ranked))
        if test := ranked[setting].friedman:
            blocks.append(_diagram(view, test, setting))
    return Section("Comparison of models", blocks)


def _paired_table(view: View) -> Table:
    rows = [
        [view.label(name), interval(row.difference, row.low, row.high, view.digits("rmse")), p_value(row.p)]
        for name, row in contrasts(view).items()
    ]
    caption = (
        f"The RMSE of {view.label(view.model)} minus that of each other, with 95% intervals{view.under(view.leading)}."
    )
    return Table(caption, ["Against", with_unit("Difference", view.unit), "p"], rows, (1, 2))


def _friedman_table(ranked: dict[str, Comparison]) -> Table:
    rows = [
        [
            setting,
            f"{test.blocks} {'folds' if one.blocks_are_folds else 'periods'}",
            number(test.statistic, 2),
            p_value(test.p),
            p_value(test.permutation_p) + ("" if test.exact else " (sampled)"),
            p_value(test.smallest_p),
            number(test.kendall_w, 2),
        ]
        for setting, one in ranked.items()
        if (test := one.friedman)
    ]
    header = ["Scheme", "Blocks", "χ²", "χ² p", "Exact p", "Smallest possible p", "Kendall's W"]
    return Table("Friedman's test.", header, rows, range(1, 7))


def _diagram(view: View, test: Friedman, setting: str) -> Figure:
    ranks = {view.label(name): rank for name, rank in test.mean_ranks.items()}
    caption = (
        f"Critical-difference diagram ({setting.lower()}; Friedman's {p_clause(test.permutation_p)}). "
        "A bar joins the models that Nemenyi's test cannot tell apart at 5%."
    )
    return Figure(f"{view.target} critical difference", caption, critical_difference(ranks, test.critical_difference))
