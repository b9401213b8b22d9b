"""How well the gap fillers do, and how far the features repeat each other."""

import math
from collections.abc import Callable
from dataclasses import replace

from airproof.reports.document import Block, Figure, Paragraph, Section, Table
from airproof.reports.figures.gap_filling import gap_errors
from airproof.reports.wording import counted, listed, number, with_unit
from airproof.validation.collinearity import HIGH, Collinearity
from airproof.validation.gap_scores import GapScore, GapScores

TIE = 0.01
TABLE_ROWS = 12
METHOD = (
    "Measured values were hidden in gaps as long as the real ones, then filled from both sides. Errors are "
    "over the hidden values that both the filler and a straight line could fill. Real gaps may be harder, "
    "since instruments often fail together."
)


def gap_filling_section(result: GapScores, label: Callable[[str], str] = str) -> Section:
    named = [replace(score, column=label(score.column)) for score in result.scores]
    units = {label(name): unit for name, unit in result.units.items()}
    scored = [score for score in named if math.isfinite(score.skill)]
    if not scored:
        return Section("Gap filling", [Paragraph("No filled values could be scored.", lead=True)])
    header = ["Filler", "Column", "Hidden", "Scored", "Mean gap", "RMSE", "Bias", "Straight line's RMSE"]
    rows = [_row(score, units.get(score.column, "")) for score in named]
    caption = "Each filler's error as a multiple of linear interpolation's. Under 1, the filler is better."
    return Section(
        "Gap filling",
        [
            Paragraph(_finding(scored), lead=True),
            Paragraph(METHOD),
            Figure("gap filling", caption, gap_errors(scored)),
            Table("Errors on hidden values. Gaps are counted in rows.", header, rows, [2, 3, 4, 5, 6, 7]),
        ],
    )


def collinearity_section(result: Collinearity, label: Callable[[str], str] = str) -> Section:
    features = counted(len(result.factors), "numeric feature")
    finding = f"None of the {features} has a variance inflation factor above {HIGH}."
    if result.high:
        finding = (
            f"The variance inflation factor is above {HIGH} for {len(result.high):,} of the {features}. "
            "They largely repeat other features, so their importances are shared and should be read together."
        )
    blocks: list[Block] = [Paragraph(finding, lead=True)]
    if exact := [label(name) for name, factor in result.factors.items() if math.isinf(factor)]:
        blocks.append(Paragraph(f"These follow exactly from other features: {listed(exact)}."))
    if rows := [[label(name), number(factor, 1)] for name, factor in result.factors.items()][len(exact) :]:
        caption = f"The largest finite variance inflation factors, on {counted(result.n, 'complete row')}."
        blocks.append(Table(caption, ["Feature", "Factor"], rows[:TABLE_ROWS], [1]))
    return Section("Collinearity", blocks, appendix=True)


def _finding(scores: list[GapScore]) -> str:
    better, worst = sum(score.skill > TIE for score in scores), min(scores, key=lambda score: score.skill)
    if len(scores) == 1:
        size = f"{abs(worst.skill):.0%} {'smaller' if worst.skill > 0 else 'larger'}"
        return f"Filling {worst.column} by {worst.method} has an error {size} than linear interpolation's."
    equal = sum(abs(score.skill) <= TIE for score in scores)
    finding = f"Gap filling beats linear interpolation in {better} of {counted(len(scores), 'case')}"
    finding += f" and equals it in {equal}." if equal else "."
    if worst.skill < -TIE:
        finding += f" The weakest is {worst.method} on {worst.column}, with an error {-worst.skill:.0%} larger."
    return finding


def _row(score: GapScore, unit: str) -> list[str]:
    counts = [f"{score.hidden:,}", f"{score.n:,}", number(score.mean_gap, 1)]
    errors = map(number, (score.rmse, score.bias, score.rmse_interpolation))
    return [score.method[0].upper() + score.method[1:], with_unit(score.column, unit), *counts, *errors]
