"""How far the score moves when one thing about the study changes."""

import pandas as pd

from airproof.reports.document import Block, Figure, Paragraph, Section, Table
from airproof.reports.figures.sensitivity import forest_plot
from airproof.reports.view import View
from airproof.reports.wording import counted, interval, number, with_unit
from airproof.validation.result import About
from airproof.validation.sensitivity import Sensitivity


def sensitivity_section(view: View, result: Sensitivity) -> Section:
    about, unit, digits = view.about, view.unit, view.digits("rmse")
    errors, fits = (result.changes[result.changes["metric"] == metric] for metric in ("rmse", "r2"))
    labels = dict(zip(errors["variant"], errors["label"], strict=True))
    names = [
        row.label + (f", against “{labels[row.against]}”" if row.against in labels else "")
        for row in errors.itertuples()
    ]
    rows = [
        [
            name,
            about.spelled(row.description),
            number(row.reference, digits),
            number(row.value, digits),
            interval(row.change, row.low, row.high, digits),
        ]
        for name, row in zip(names, errors.itertuples(), strict=True)
    ]
    columns = [(with_unit("Change in RMSE", unit), errors), ("Change in R²", fits)]
    header = ["Variant", "What changes", "Before", "After", "Change"]
    caption = "Each variant's change in score, with its paired 95% interval. A hollow dot's interval holds zero."
    blocks: list[Block] = [
        Paragraph(_finding(errors, about.label(result.key["model"]), unit), lead=True),
        Paragraph(_method(result, about)),
        *_supplement_note(result),
        Figure(f"{view.target} sensitivity", caption, forest_plot(names, columns)),
        Table(
            f"{with_unit('RMSE', unit)} under each variant, with the change's 95% interval.", header, rows, (2, 3, 4)
        ),
    ]
    return Section("Sensitivity analysis", blocks)


def _finding(errors: pd.DataFrame, model: str, unit: str) -> str:
    clear = errors[(errors["low"] > 0) | (errors["high"] < 0)]
    variants = counted(len(errors), "variant")
    if clear.empty:
        return f"No variant clearly changes the error of {model}."
    largest = clear.loc[clear["change"].abs().idxmax()]
    moves = "raises" if largest["change"] > 0 else "lowers"
    size = f"{number(abs(largest['change']))} {unit}".strip()
    if len(errors) == 1:
        return f"“{largest['label']}” {moves} the RMSE of {model} by {size}."
    return (
        f"Of {variants}, {len(clear)} clearly change{'s' * (len(clear) == 1)} the error of {model}. The largest "
        f"is “{largest['label']}”, which {moves} RMSE by {size}."
    )


def _method(result: Sensitivity, about: About) -> str:
    used, total = result.folds
    folds = "the same folds" if used == total else f"{used} of the {total} folds"
    return (
        f"Each variant is fitted anew on {folds} ({about.schemes[result.key['scheme']].label.lower()}, "
        f"{result.key['protocol']} protocol), and scored on the same {result.changes['n'].max():,} measured "
        "values. It is compared with the study as written, unless another variant is named. The intervals "
        "resample blocks of time, and leave out the chance in the fit itself, which another seed shows."
    )


def _supplement_note(result: Sensitivity) -> list[Block]:
    if result.supplemented.empty:
        return []
    count = result.supplemented.groupby("variant").size().max()
    text = (
        f"The supplemented values are ours, not the data's: {count:,} measurements were withheld at random and "
        "replaced by the estimates of a model fitted on each fold's other training rows. The table "
        "“supplemented” in results.json flags those rows. No estimate is ever scored."
    )
    return [Paragraph(text)]
