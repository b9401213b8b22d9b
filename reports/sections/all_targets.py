"""The analyses that are reported once, with every target side by side."""

from collections.abc import Mapping, Sequence
from typing import Any

from airproof.reports.document import Block, Paragraph, Section, Table
from airproof.reports.sections import causal
from airproof.reports.sections.causal_findings import finding
from airproof.reports.sections.causal_method import method_section
from airproof.reports.sections.decomposition import decomposition_sections
from airproof.reports.sections.description import description_section
from airproof.reports.sections.explanation_detail import percent
from airproof.reports.sections.explanations import explanation_sections
from airproof.reports.view import View
from airproof.reports.wording import listed, number
from airproof.validation.analyses.explanations import Decomposed, Explained
from airproof.validation.analyses.series import CrossMapped


def all_targets_sections(views: Sequence[View], analyses: Mapping[str, Any]) -> list[Section]:
    """`analyses` holds those that ran once for the study."""

    def by_target(kind: str) -> dict[str, Any]:
        return {view.found.target: view.found.analyses[kind] for view in views if kind in view.found.analyses}

    view = views[0]
    return [
        *_explanations(view, by_target("explanations")),
        *_stl(view, by_target("stl")),
        *(_cross_mapping(view, analyses["cross_mapping"]) if "cross_mapping" in analyses else []),
        *([description_section(view, analyses["description"])] if "description" in analyses else []),
    ]


def explanation_finding(view: View, found: Explained) -> str:
    leader = found.result.importance.iloc[0]
    return (
        f"For {view.target}, {view.label(found.key['model'])} relies most on “{view.label(leader.feature)}”, with "
        f"{percent(leader.share)} of the mean absolute SHAP value."
    )


def cross_mapping_finding(view: View, found: CrossMapped) -> str:
    return finding(found.result.relabelled(view.label))


def _explanations(view: View, found: Mapping[str, Explained]) -> list[Section]:
    if not found:
        return []
    key = next(iter(found.values())).key
    model = listed(dict.fromkeys(view.label(one.key["model"]) for one in found.values()))
    setting = f"{view.about.schemes[key['scheme']].label.lower()}, {key['protocol']} protocol"
    results = {target: one.result for target, one in found.items()}
    main, detail = explanation_sections(results, view.label, units=view.about.units, model=f"{model} ({setting})")
    blocks = [*main.blocks[:1], *_leaked(view, key["protocol"]), *main.blocks[1:], *_other_models(view, found, model)]
    return [Section(main.title, blocks), detail]


def _leaked(view: View, protocol: str) -> list[Block]:
    leaks = view.found.leaks.get(protocol)
    text = f"Under the {protocol} protocol some features leak the target, and they are explained like any other."
    return [Paragraph(text)] if leaks is not None and leaks.proven else []


def _other_models(view: View, found: Mapping[str, Explained], model: str) -> list[Block]:
    rows = [
        [
            view.label(target),
            view.label(it.model),
            f"{view.label(it.feature)} ({percent(it.share)})",
            number(it.rho, 2),
            f"{number(one.others[it.model].shap.additivity_error)} {view.about.units.get(target, '')}".strip(),
        ]
        for target, one in found.items()
        if one.others
        for it in one.models().groupby("model", sort=False).head(1).itertuples()
    ]
    caption = (
        f"SHAP values of further models. ρ compares the ranking of all features with that of {model}. The gap is the "
        "largest between a prediction and the sum of its values."
    )
    return [Table(caption, ["Target", "Model", "Leading feature", "ρ", "Gap"], rows, (3, 4))] if rows else []


def _stl(view: View, found: Mapping[str, Decomposed]) -> list[Section]:
    results = {target: one.result for target, one in found.items()}
    return decomposition_sections(results, view.label, units=view.about.units)


def _cross_mapping(view: View, found: CrossMapped) -> list[Section]:
    result = found.result.relabelled(view.label)
    return [
        Section("Cross mapping", causal.overview(result)),
        Section("Cross mapping in detail", causal.evidence(result), appendix=True),
        method_section(result),
    ]
