"""Page one: the answer, in plain sentences."""

from collections.abc import Sequence

from airproof.reports.document import Block, Bullets, Paragraph, Table
from airproof.reports.sections.audit import audit_sentence
from airproof.reports.sections.calibration import calibration_sentence
from airproof.reports.sections.claims import claims_sentence
from airproof.reports.sections.comparison import comparison_sentence
from airproof.reports.sections.leaks import labelled_leaks, leak_finding
from airproof.reports.sections.scores import headline_sentence
from airproof.reports.sections.setup import data_sentence
from airproof.reports.sections.study import waterfall_sentence
from airproof.reports.view import View
from airproof.reports.wording import counted, listed, number
from airproof.validation.held_out import GIVEN
from airproof.validation.result import Result

STAND_IN = "This is stand-in data, not the paper's own, so no published number can be confirmed or refuted here."
NEEDS_A_MONITOR = (
    "The features include earlier values of the target, so under any scheme a score is for a place with a "
    "monitor. It is not the accuracy of a map."
)


def summary(result: Result, views: Sequence[View], further: Sequence[str] = ()) -> list[Block]:
    """`further` holds the findings of analyses that have a place on page one."""
    view, about = views[0], result.about
    stand_in = not about.own_data and bool(about.citation or len(result.claims))
    waterfall = view.found.analyses.get("waterfall")
    findings = [
        claims_sentence(result),
        audit_sentence(result.audit),
        _between_schemes(view),
        _beaten_by_a_baseline(view),
        waterfall_sentence(view, waterfall) if waterfall else "",
        comparison_sentence(view),
        calibration_sentence(view),
        leak_finding(labelled_leaks(views)),
        *further,
        NEEDS_A_MONITOR if view.found.analyses["overview"].reads_target else "",
        about.schemes[GIVEN].question if GIVEN in about.schemes else "",
        _limits(result),
    ]
    return [
        *(Paragraph(f"Failed: {failure}", lead=True) for failure in result.failures),
        Paragraph(headline_sentence(view), lead=True),
        Paragraph(f"{data_sentence(view)} {STAND_IN if stand_in else ''}".strip()),
        Bullets([finding for finding in findings if finding]),
        *([_by_target(views)] if len(views) > 1 else _by_scheme(view)),
    ]


def _between_schemes(view: View) -> str:
    strict = [one for one in view.found.held_out if one.protocol == "strict" and view.model in one.models]
    scores = {
        view.about.schemes[one.scheme].label.lower(): view.score(one, view.model, "r2")["value"] for one in strict
    }
    if len(scores) < 2:
        return ""
    moves = listed(f"{number(r2, 2)} ({scheme})" for scheme, r2 in sorted(scores.items(), key=lambda pair: -pair[1]))
    matters = "The scheme changes the answer. " * bool(max(scores.values()) - min(scores.values()) > 0.02)
    return f"{matters}Under the strict protocol, the R² of {view.label(view.model)} is {moves}."


def _beaten_by_a_baseline(view: View) -> str:
    sentences = []
    for baseline in view.leading.baselines:
        panels = [one for one in view.found.held_out if one.protocol == "strict" and view.model in one.models]
        schemes = [
            view.about.schemes[one.scheme].label.lower()
            for one in panels
            if view.score(one, baseline, "r2")["value"] > view.score(one, view.model, "r2")["value"]
        ]
        if schemes:
            sentences.append(
                f"The trivial baseline “{view.label(baseline)}” scores higher than {view.label(view.model)} in "
                f"{len(schemes)} of {counted(len(panels), 'strict scheme')}: {listed(schemes)}."
            )
    return " ".join(sentences)


def _limits(result: Result) -> str:
    about, sentences = result.about, []
    if about.cuts:
        sentences.append(f"This is the {about.profile} profile, with {counted(len(about.cuts), 'setting')} changed.")
    if len(result.not_run):
        sentences.append("What this data could not support is listed under “Not run”.")
    return " ".join(sentences)


def _by_scheme(view: View) -> list[Block]:
    panels = view.found.held_out
    if len(panels) == 1:
        metrics = ("r2", "rmse", "mae", "bias")
        rows = [
            [view.label(model), *(view.shown(view.score(panels[0], model, m), m) for m in metrics)]
            for model in panels[0].predicted
        ]
        return [Table("The scores in brief.", ["Model", *map(view.title, metrics)], rows, range(1, 5))]
    others = sorted(view.leading.models, key=view.model.__ne__)[:5]
    models = [name for name in view.leading.predicted if name in (*others, *view.leading.baselines)]
    rows = [
        [view.setting(one), *(view.shown(view.score(one, model, "r2"), "r2") for model in models)] for one in panels
    ]
    caption = (
        "R² under each scheme. The schemes hold out different rows, so compare each model with the baselines in its "
        "row."
    )
    if len(others) < len(view.leading.models):
        caption += f" It shows {len(others)} of the {len(view.leading.models)} models."
    return [Table(caption, ["Scheme", *map(view.label, models)], rows, range(1, len(models) + 1))]


def _by_target(views: Sequence[View]) -> Table:
    settings = {views[0].setting(one): one for one in views[0].found.held_out}
    rows = [
        [setting, *(_with_persistence(view, one.protocol, one.scheme) for view in views)]
        for setting, one in settings.items()
    ]
    header = ["Scheme", *(f"{view.target}, {view.label(view.model)}" for view in views)]
    return Table("R² for each target, with that of persistence in brackets.", header, rows, range(1, len(header)))


def _with_persistence(view: View, protocol: str, scheme: str) -> str:
    panel = view.found.panel(protocol, scheme)
    model, persistence = (view.shown(view.score(panel, name, "r2"), "r2") for name in (view.model, "persistence"))
    return f"{model} ({persistence})"
