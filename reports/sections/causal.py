"""Cross mapping: the verdicts, the evidence for them, and the paper's method beside ours."""

from collections.abc import Callable

import pandas as pd

from airproof.reports.document import Block, Bullets, Figure, Heading, Paragraph, Section, Table
from airproof.reports.figures import causal as figures
from airproof.reports.figures.causal_graph import graph
from airproof.reports.sections import causal_findings as say
from airproof.reports.sections.causal_method import method_section
from airproof.reports.wording import NO_VALUE, duration, number, p_value
from airproof.validation.causal.result import CausalResult

SENTENCES_ON_PAGE_ONE, PANELS = 6, 9
LIMITS = (
    "Cross mapping reads only the two series. A third that acts on both, such as the weather or a holiday, "
    "makes them coupled, and if it reaches one of them sooner, that one can seem to drive the other. So can "
    "a clock that is off by a step. Effects faster than the time step show no direction, and those that act "
    "only through the regular cycles are removed with them. “No evidence” does not show that there is no "
    "effect, and ρ measures skill, not the size of an effect."
)


def summary(result: CausalResult, label: Callable[[str], str] = str) -> list[Paragraph | Bullets]:
    """The finding, with the links that were found and anything that qualifies it."""
    result = result.relabelled(label)
    pairs = say.pair_verdicts(result)
    found = say.verdict_sentences(pairs[pairs["verdict"].isin(["drives", "coupled"])]) if len(pairs) > 1 else []
    if (more := len(found) - SENTENCES_ON_PAGE_ONE) > 1:
        found[SENTENCES_ON_PAGE_ONE:] = [f"{more:,} more pairs are linked."]
    caveats = [
        say.power_sentence(result),
        f"Not tested: {' '.join(map(str, result.left_out))}" if result.left_out else "",
        say.agreement_sentence(result) if result.check_failed else "",
    ]
    return [
        Paragraph(say.finding(result), lead=True),
        *([Bullets(found)] if found else []),
        *(Paragraph(caveat) for caveat in caveats if caveat),
    ]


def sections(result: CausalResult, label: Callable[[str], str] = str) -> list[Section]:
    result = result.relabelled(label)
    return [Section("Cross mapping", [*overview(result), *evidence(result)]), method_section(result)]


def overview(result: CausalResult) -> list[Block]:
    picture = graph(result.links, _tested_pairs(result))
    caption = "The links found. Thicker lines have higher skill. Only the calibrated method gives verdicts."
    return [*summary(result), Figure("causal graph", caption, picture), Paragraph(LIMITS)]


def evidence(result: CausalResult) -> list[Block]:
    pairs = _tested_pairs(result)
    return [*_skill(result, pairs), *_direction(result, pairs), *_sensitivity(result)]


def _tested_pairs(result: CausalResult) -> list[tuple[str, str]]:
    tested = set(zip(result.links["cause"], result.links["effect"], strict=True))
    return [pair for pair in result.settings.pairs if {pair, pair[::-1]} & tested]


def _skill(result: CausalResult, pairs: figures.Pairs) -> list[Block]:
    forward = result.links[result.links["direction"] == "forward"]
    return [
        *([Paragraph(say.comparison_sentence(result), lead=True)] if result.settings.published else []),
        Figure(
            "cross-map skill",
            "Skill in both directions, with causes in rows and effects in columns. ▲ drives; ● coupled.",
            figures.heat_map(result.links, pairs),
        ),
        _side_by_side(result),
        Figure(
            "Pearson against cross-map skill",
            "Each cause → effect link, against the correlation of the same values. The dotted line is 1:1. "
            "A state holds several values, so ρ can exceed |r| even where the link is linear.",
            figures.pearson_against_rho(forward if len(forward) else result.links),
        ),
    ]


def _side_by_side(result: CausalResult) -> Table:
    calibrated, published = (result.links[result.links["method"] == m] for m in ("calibrated", "published"))
    theirs = {_arrow(link): [number(link.rho, 3), p_value(link.p), link.verdict] for link in published.itertuples()}
    absent = [NO_VALUE] * 3 if theirs else []
    rows = [
        [
            _arrow(link),
            number(link.rho, 3) + say.at_lag(link.lag),
            p_value(link.p),
            p_value(link.q),
            link.verdict,
            *theirs.get(_arrow(link), absent),
        ]
        for link in calibrated.itertuples()
    ]
    header = ["Link", "ρ", "p", "q", "Verdict", "Published ρ", "Published p", "Published reading"]
    caption = "Every link. q is the calibrated p, adjusted for the number of links tested."
    return Table(caption, header[: len(rows[0])], rows, numeric=(1, 2, 3, 5, 6) if theirs else (1, 2, 3))


def _arrow(link: pd.Series) -> str:
    return f"{link.cause} → {link.effect}"


def _direction(result: CausalResult, pairs: figures.Pairs) -> list[Block]:
    strongest = say.pair_verdicts(result)["pair"]
    shown = [next(pair for pair in pairs if set(pair) == names) for names in strongest[:PANELS]]
    which = f" The first {PANELS} of {len(strongest)} pairs, by verdict and skill." * (len(strongest) > PANELS)
    found = result.links.query("method == 'calibrated' and verdict in ['drives', 'coupled']")
    return [
        Heading("Convergence and time lags"),
        Paragraph(
            "A significant ρ shows coupling, and as a rule shows it both ways. “Drives” needs two things "
            "more. Skill must converge: grow with the library by more than it does for surrogates. And the "
            "cause must lead: its past must be estimated better than its present or future, by two "
            "standard errors, while the same is not so in reverse."
        ),
        Figure(
            "convergence",
            f"Calibrated skill by library size. The bands hold the middle 90% of surrogates.{which}",
            figures.convergence(result.details["convergence"].query("method == 'calibrated'"), shown),
        ),
        Figure(
            "time lags",
            f"Calibrated skill by lag, with E = 2. A driver peaks to the left of the dotted line.{which}",
            figures.lag_scan(result.details["lags"], shown, f"steps of {duration(result.step)}"),
        ),
        *([_direction_table(found)] if len(found) else []),
    ]


def _direction_table(found: pd.DataFrame) -> Table:
    rows = [
        [
            _arrow(link),
            f"{link.n:,}",
            number(link.gain, 3),
            p_value(link.convergence_p),
            number(link.best_lag, 0),
            f"{number(link.lead, 3)} ± {number(link.lead_error, 3)}",
            link.verdict,
        ]
        for link in found.itertuples()
    ]
    return Table(
        "The evidence on direction, for each significant link. Gain is the rise in ρ from the smallest "
        "library to the full one. Lead is the best ρ at a negative lag less the best at any other, ± its "
        "standard error.",
        ["Link", "Values", "Gain", "p of gain", "Best lag", "Lead", "Verdict"],
        rows,
        numeric=tuple(range(1, 6)),
    )


def _sensitivity(result: CausalResult) -> list[Block]:
    if "ranking" not in result.details:
        return []
    blocks: list[Block] = [Heading("Sensitivity to the embedding dimension E")]
    for method, own in result.details["sensitivity"].groupby("method"):
        ranking = result.details["ranking"].query("causes > 1")
        if len(ranking := ranking[ranking["method"] == method]):
            blocks.append(Paragraph(f"{str(method).capitalize()} method. {say.ranking_sentence(ranking)}"))
        dimensions = sorted(set(own["dimension"]))
        cells: dict[str, dict[int, str]] = {}
        for link in own.itertuples():
            cells.setdefault(_arrow(link), {})[link.dimension] = f"{number(link.rho, 3)} ({link.rank})"
        rows = [[name, *(row.get(dimension, NO_VALUE) for dimension in dimensions)] for name, row in cells.items()]
        caption = f"{str(method).capitalize()} ρ at each E, with the rank of the cause for its effect."
        header = ["Link", *(f"E = {dimension}" for dimension in dimensions)]
        blocks.append(Table(caption, header, rows, numeric=tuple(range(1, len(header)))))
    return blocks
