"""What the models rely on: a short section for all targets, and an appendix with each one's detail."""

from collections.abc import Iterator, Mapping

import pandas as pd

from airproof.reports.document import Block, Bullets, Figure, Heading, Paragraph, Section, Table
from airproof.reports.figures.explain_shap import Label, beeswarms, share_bars
from airproof.reports.sections.explanation_detail import METHODS, detail, percent
from airproof.reports.wording import NO_VALUE, counted, listed, number
from airproof.validation.explain import Explanation
from airproof.validation.explain.attribution import group_shares
from airproof.validation.explain.ranking import Agreement


def explanation_sections(
    results: Mapping[str, Explanation],
    label: Label = str,
    *,
    units: Mapping[str, str] | None = None,
    model: str = "the model",
) -> list[Section]:
    """`results` and `units` go by target. `model` names what was explained, as it reads within a sentence."""
    if not results:
        return []
    unit = {target: (units or {}).get(target, "") for target in results}
    named = {label(target): result for target, result in results.items()}
    swarms = [(label(target), unit[target], it.shap.values, it.shap.X) for target, it in results.items()]
    blocks: list[Block] = [
        Paragraph(_finding(named, label, model), lead=True),
        Paragraph(
            "A SHAP value is what one feature adds to a held-out prediction, or takes from it. The methods "
            "describe the model, not causes in the air, and correlated features share their credit."
        ),
        Figure(
            "SHAP beeswarm",
            "SHAP values of the leading features, one dot for each held-out row. "
            "Grey dots are missing values or categories.",
            beeswarms(swarms, label=label, top=10),
        ),
        *_groups(named),
        *_agreement(named),
    ]
    appendix: list[Block] = [Paragraph(_combined_finding(named, label), lead=True)]
    for target, result in results.items():
        name, flagged = label(target), list(_disagreements(label(target), result))
        appendix += [Heading(name), *([Bullets(flagged)] if flagged else [])]
        appendix += detail(name, result, label, unit[target])
    return [Section("What the model relies on", blocks), Section("Explanations in detail", appendix, True)]


def _finding(named: Mapping[str, Explanation], label: Label, model: str) -> str:
    leaders = {name: result.importance.iloc[0] for name, result in named.items()}
    clauses = [f"“{label(it.feature)}” for {name} ({percent(it.share)})" for name, it in leaders.items()]
    return f"By share of the mean absolute SHAP value, {model} relies most on {listed(clauses)}."


def _combined_finding(named: Mapping[str, Explanation], label: Label) -> str:
    rankings = {name: it.consensus.to_frame() if it.consensus else it.importance for name, it in named.items()}
    clauses = [f"“{label(table['feature'].iloc[0])}” for {name}" for name, table in rankings.items()]
    return f"By the mean rank over the methods that ran, the first feature is {listed(clauses)}."


def _groups(named: Mapping[str, Explanation]) -> Iterator[Block]:
    shares = {name: group_shares(it.importance).set_index("group")["share"] for name, it in named.items()}
    table = pd.concat(shares, axis=1, sort=False).rename(index=lambda group: group[:1].upper() + group[1:])
    if len(table) > 1:
        yield Figure(
            "SHAP shares by group",
            "Each group's share of the summed importance of the features. A larger group has more to sum.",
            share_bars(table, "Share of the mean absolute SHAP value"),
        )


def _agreement(named: Mapping[str, Explanation]) -> Iterator[Block]:
    if not any(result.consensus or result.stability for result in named.values()):
        return
    if flagged := [name for name, result in named.items() if any(_disagreements(name, result))]:
        yield Paragraph(
            f"Some rankings disagree for {listed(flagged)}, so do not lean on the order of the lesser features. "
            "The appendix says which."
        )
    rows = [(name, _rho_range(it.consensus), _rho_range(it.stability)) for name, it in named.items()]
    caption = "Agreement of the feature rankings: Spearman's ρ over all features, for each pair of rankings."
    yield Table(caption, ("Target", "Between methods", "Between folds"), rows, numeric=(1, 2))


def _disagreements(name: str, result: Explanation) -> Iterator[str]:
    limit = f"ρ ≥ {number(result.settings.agreement, 2)}"
    if result.consensus and len(pairs := result.consensus.pairs().query("flagged")):
        each = [f"{METHODS[it.first]} with {METHODS[it.second]} ({number(it.rho, 2)})" for it in pairs.itertuples()]
        yield f"{name}: short of {limit} for {listed(each)}."
        if result.lime and (faint := len(result.lime.to_frame().query("importance < 2 * noise"))):
            yield (
                f"{name}: LIME's weight is under twice its sampling noise for {counted(faint, 'feature')} "
                f"of {len(result.importance)}, whose order is partly chance."
            )
    if result.stability and (flags := result.stability.pairs()["flagged"]).any():
        yield f"{name}: short of {limit} for {flags.sum()} of {counted(len(flags), 'pair')} of folds."


def _rho_range(agreement: Agreement | None) -> str:
    if agreement is None:
        return NO_VALUE
    rho = agreement.pairs()["rho"]
    return " to ".join(dict.fromkeys([number(rho.min(), 2), number(rho.max(), 2)]))
