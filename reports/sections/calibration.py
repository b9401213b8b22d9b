"""Can a prediction be taken at face value?"""

from airproof.reports.document import Figure, Paragraph, Section, Table
from airproof.reports.figures.agreement import splines
from airproof.reports.sections.scores import MOST_MODELS_DRAWN
from airproof.reports.view import View
from airproof.reports.wording import NO_VALUE, number, p_value, with_unit
from airproof.validation.calibration import DIRECTIONS, NEAR, Spline

NAMES = {"predicted_on_observed": "Predicted on observed", "observed_on_predicted": "Observed on predicted"}
METHOD = (
    "The curves are penalised splines from R's mgcv. Predicted on observed is flatter than 1:1 for any imperfect "
    "model; "
    "observed on predicted shows whether a prediction can be taken at face value. The band and the test of a straight "
    "line come "
    f"from resampled blocks. A curve is near 1:1 where it is off by at most {NEAR:.0%} of the value, or of the mean if "
    "that is larger."
)


def calibration_sentence(view: View) -> str:
    own = [one.splines["observed_on_predicted"] for one in view.found.calibrations if one.model == view.model]
    if not own:
        return ""
    if not own[0].near_share:
        return (
            f"The predictions of {view.label(view.model)} cannot be taken at face value: nowhere is the mean observed "
            "value near them."
        )
    return (
        f"From {_stretch(own[0])} {view.unit}".strip() + f", which holds {_share(own[0])} of its predictions, "
        f"{view.label(view.model)} is right on average to within about {NEAR:.0%}."
    )


def calibration_section(view: View) -> Section:
    found = view.found.calibrations
    if not found:
        return Section("Calibration", [])
    rows = [
        [
            view.label(one.model),
            NAMES[direction],
            number(spline.edf, 1),
            p_value(spline.nonlinearity_p),
            _stretch(spline),
            _share(spline),
        ]
        for one in found
        for direction, spline in one.splines.items()
    ]
    header = ["Model", "Curve", "edf", "Straight line: p", with_unit("Near 1:1", view.unit), "Rows there"]
    curves = {
        view.label(one.model): (one.splines[DIRECTIONS[0]], one.splines[DIRECTIONS[1]])
        for one in found[:MOST_MODELS_DRAWN]
    }
    caption = f"Calibration in both directions, with 95% bands{view.under(view.leading)}. The dashed line is 1:1."
    return Section(
        "Calibration",
        [
            *([Paragraph(sentence, lead=True)] if (sentence := calibration_sentence(view)) else []),
            Figure(f"{view.target} calibration", caption, splines(curves, view.unit)),
            Table(
                "The curves. With one effective degree of freedom (edf), a curve is straight.",
                header,
                rows,
                range(2, 6),
            ),
            Paragraph(METHOD),
        ],
    )


def _share(spline: Spline) -> str:
    """The curve stops short of the extremes, so it never vouches for every row."""
    return "over 99%" if spline.near_share >= 0.995 else f"{spline.near_share:.0%}"


def _stretch(spline: Spline) -> str:
    return f"{number(spline.near_low)} to {number(spline.near_high)}" if spline.near_share else NO_VALUE
