"""From a result to its document: which sections there are, and in what order."""

from collections.abc import Callable, Sequence
from typing import Any

from airproof.reports.document import Block, Document, Heading, Section
from airproof.reports.sections import study
from airproof.reports.sections.all_targets import all_targets_sections, cross_mapping_finding, explanation_finding
from airproof.reports.sections.audit import audit_sections
from airproof.reports.sections.calibration import calibration_section
from airproof.reports.sections.checks import checks_sections
from airproof.reports.sections.claims import claims_sections
from airproof.reports.sections.comparison import comparison_section
from airproof.reports.sections.contributions import contributions_section
from airproof.reports.sections.gap_filling import collinearity_section, gap_filling_section
from airproof.reports.sections.leaks import labelled_leaks, leak_sections
from airproof.reports.sections.maps import maps_finding, maps_section
from airproof.reports.sections.methods import methods_section
from airproof.reports.sections.provenance import provenance_section
from airproof.reports.sections.scores import scores_section
from airproof.reports.sections.sensitivity import sensitivity_section
from airproof.reports.sections.setup import data_section, departures_sections
from airproof.reports.sections.stack import stack_finding, stack_section
from airproof.reports.sections.subsets import all_scores_section, subsets_sections
from airproof.reports.sections.summary import summary
from airproof.reports.view import View
from airproof.validation.result import Result

# For each kind of analysis, in the order of the report: its sections, and its sentence for page one.
SECTIONS: dict[str, Callable[[View, Any], list[Section]]] = {
    "waterfall": study.waterfall_sections,
    "weight_grid": study.weight_grid_sections,
    "stacking": lambda view, found: [stack_section(view, found)],
    "importance": study.importance_sections,
    "contributions": lambda view, found: [contributions_section(view, found)],
    "sensitivity": lambda view, found: [sensitivity_section(view, found)],
    "maps": lambda view, found: [maps_section(view, found)],
    "annual_means": study.annual_means_sections,
    "gap_filling": lambda view, found: [gap_filling_section(found.result, view.label)],
    "collinearity": lambda view, found: [collinearity_section(found.result, view.label)],
}
FINDINGS: dict[str, Callable[[View, Any], str]] = {
    "stacking": stack_finding,
    "maps": maps_finding,
    "explanations": explanation_finding,
    "cross_mapping": cross_mapping_finding,
}


def compose(result: Result) -> Document:
    """The first target has the main text, and each further one an appendix."""
    about = result.about
    first, *others = views = [View(about, found) for found in result.targets]
    analyses = {**first.found.analyses, **result.analyses}
    leaks = labelled_leaks(views)
    sections = [
        *claims_sections(result),
        *audit_sections(result.audit),
        *_of_target(first, analyses),
        *all_targets_sections(views, analyses),
        *(leak_sections(leaks) if leaks else []),
        *departures_sections(result),
        *(_as_one_appendix(view.target, _of_target(view, view.found.analyses)) for view in others),
        data_section(first),
        methods_section(result),
        provenance_section(result.provenance),
    ]
    findings = [finding(first, analyses[kind]) for kind, finding in FINDINGS.items() if kind in analyses]
    subtitle = f"Against: {about.citation}" if about.citation else f"airproof report, {result.provenance.created}"
    return Document(about.title, subtitle, summary(result, views, findings), [one for one in sections if one.blocks])


def _of_target(view: View, analyses: Any) -> list[Section]:
    return [
        scores_section(view),
        *subsets_sections(view),
        comparison_section(view),
        calibration_section(view),
        *checks_sections(view),
        *(
            section
            for kind, sections in SECTIONS.items()
            if kind in analyses
            for section in sections(view, analyses[kind])
        ),
        *([all_scores_section(view)] if len(view.found.held_out) > 1 else []),
    ]


def _as_one_appendix(title: str, sections: Sequence[Section]) -> Section:
    blocks: list[Block] = [block for one in sections if one.blocks for block in (Heading(one.title), *one.blocks)]
    return Section(title, blocks, appendix=True)
