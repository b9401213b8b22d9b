"""The verdicts of cross mapping, as sentences."""

import pandas as pd

from airproof.reports.wording import counted, day, listed, number, p_clause
from airproof.validation.causal.result import TOLERANCE, CausalResult

STRONGEST_FIRST = ["drives", "coupled", "underpowered", "no evidence"]
SENTENCES = {
    "drives": "{} drives {}",
    "coupled": "{} and {} are coupled, direction not established",
    "underpowered": "The test of {} and {} is underpowered",
    "no evidence": "There is no evidence of coupling between {} and {}",
}
TALLIES = {
    "drives": "{} with a direction",
    "coupled": "{} coupled, direction not established",
    "underpowered": "{} underpowered",
    "no evidence": "{} with no evidence of coupling",
}


def pair_verdicts(result: CausalResult, method: str = "calibrated") -> pd.DataFrame:
    """For each pair of series, the link that says most, and those links in the same order."""
    links = result.links[result.links["method"] == method]
    links = links.assign(
        order=links["verdict"].map(STRONGEST_FIRST.index),
        pair=[frozenset(link) for link in zip(links["cause"], links["effect"], strict=True)],
    )
    links = links.sort_values(["order", "direction"], kind="stable").drop_duplicates("pair")
    return links.sort_values(["order", "rho"], ascending=[True, False])


def verdict_sentences(pairs: pd.DataFrame) -> list[str]:
    return [
        f"{SENTENCES[link.verdict].format(link.cause, link.effect)} "
        f"(ρ = {number(link.rho, 2)}{at_lag(link.lag)}, q{p_clause(link.q).removeprefix('p')})."
        for link in pairs.itertuples()
    ]


def at_lag(lag: int) -> str:
    return f" at lag {number(lag, 0)}" if lag else ""


def finding(result: CausalResult) -> str:
    pairs = pair_verdicts(result)
    if len(pairs) == 1:
        return verdict_sentences(pairs)[0]
    counts = pairs["verdict"].value_counts(sort=False)
    tally = "; ".join(TALLIES[verdict].format(count) for verdict, count in counts.items())
    return f"Cross mapping tested {len(pairs):,} pairs: {tally}."


def power_sentence(result: CausalResult) -> str:
    """Why some verdicts are `underpowered`; empty if none is."""
    weak = result.links.query("method == 'calibrated' and verdict == 'underpowered'")
    if weak.empty:
        return ""
    drawn, asked = int(weak["surrogates"].min()), result.settings.surrogates
    remedy = "Ask for more" if drawn == asked else "The record allows no more: give a longer one"
    return (
        f"Where the verdict is “underpowered”, no link was found, but a lone one could have been missed: "
        f"so many tests need {result.surrogates_needed:,} surrogates, and had {drawn:,}. "
        f"{remedy}, or test fewer pairs."
    )


def comparison_sentence(result: CausalResult) -> str:
    def tally(method: str) -> str:
        verdicts = pair_verdicts(result, method)["verdict"]
        found, arrows = verdicts.isin(["drives", "coupled"]).sum(), (verdicts == "drives").sum()
        pairs = counted(len(verdicts), "pair")
        return f"finds a link in {found:,} of {pairs} and draws {counted(arrows, 'arrow')}"

    return (
        f"The published method {tally('published')}; the calibrated one {tally('calibrated')}. In "
        "airproof's own tests the published method often finds links between series from different years, "
        "which cannot exist, so it is shown for comparison and gives no verdict here."
    )


def ranking_sentence(ranking: pd.DataFrame) -> str:
    """For the effects that have several causes."""
    changed = ranking.loc[~ranking["same_order"], "effect"]
    if changed.empty:
        return "The order of the causes is the same at every E."
    new_first = ranking.loc[~ranking["same_first"], "effect"]
    first = f"changes for {listed(new_first)}" if len(new_first) else "stays the same"
    return f"The order of the causes changes with E for {listed(changed)}. The strongest cause {first}."


def agreement_sentence(result: CausalResult) -> str:
    check = result.agreement
    if isinstance(check, str):
        return f"The check against pyEDM was not run: {check}."
    return (
        f"The check against pyEDM {'passed' if check.agrees else 'FAILED'}. For {check.cause} → "
        f"{check.effect}, on {check.n:,} gap-free values from {day(check.start)} with E = {check.dimension} "
        f"and the same seeded jitter given to both, ρ is {number(check.ours, 10)} here and "
        f"{number(check.pyedm, 10)} in pyEDM: a difference of {number(check.difference)}, where "
        f"{number(TOLERANCE)} is allowed."
    )
