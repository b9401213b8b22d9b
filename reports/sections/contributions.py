"""SHAP values of several learners, side by side."""

from airproof.reports.document import Block, Figure, Paragraph, Section
from airproof.reports.figures.explain_shap import beeswarms
from airproof.reports.view import View
from airproof.reports.wording import listed
from airproof.validation.attribution import Contributions

TOP = 20


def contributions_section(view: View, result: Contributions) -> Section:
    unit, table = view.unit, result.to_frame()
    leaders = [
        f"{view.label(row.feature)} in {view.label(row.model)} ({view.amount(row.importance)} on average)"
        for row in table.drop_duplicates("model").itertuples()
    ]
    swarms = [(view.label(name), unit, found.values, found.X) for name, found in result.by_model.items()]
    method = (
        "A SHAP value is what one feature adds to one prediction. The learners are fitted on all the rows, and "
        f"{len(swarms[0][3]):,} of those are drawn at random. The values were checked to add up to each "
        "prediction. They describe the model, and not a cause."
    )
    caption = "SHAP values of the leading features, with a dot for each row."
    blocks: list[Block] = [
        Paragraph(f"What moves a prediction most is {listed(leaders)}.", lead=True),
        Paragraph(method),
        Figure(f"{view.target} shap by learner", caption, beeswarms(swarms, label=view.label, top=TOP)),
    ]
    return Section("What moves the predictions", blocks)
