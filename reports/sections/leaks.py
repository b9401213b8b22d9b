"""What the leak probe and the scan found."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from airproof.reports.document import Block, Bullets, Heading, Paragraph, Section, Table
from airproof.reports.view import View
from airproof.reports.wording import counted, listed
from airproof.validation.leaks import result as kinds
from airproof.validation.leaks.result import Leak, Leaks

Results = Mapping[tuple[str, str], Leaks]  # by target and protocol
NAMED, TABLE_ROWS = 3, 12
MEANINGS = {
    kinds.OWN: "the feature holds the very value that its row is to predict.",
    kinds.LATER: "the feature holds a value of the target that was measured after its row.",
    kinds.HELD_OUT: "training data holds a value on which the model is then scored.",
    kinds.HELD_OUT_SITE: "training data holds values from a site that is then scored as new.",
    kinds.OTHER_SITE: "the feature reads other sites' targets, which leaks if sites are held out afterwards.",
    kinds.COPY: "the column is the target under another name.",
    kinds.TRANSFORM: "the column is the target on another scale.",
    kinds.WINDOW: "the column is a statistic of several targets, its own row's among them.",
    kinds.NEAR_COPY: "the column follows the target closely. That proves nothing: check where it comes from.",
    kinds.UNSTEADY: "the feature is random, so only a leak well above its noise can be proven.",
}


def labelled_leaks(views: Sequence[View]) -> Results:
    """Those that tested any feature, with names in words."""

    def in_words(view: View, leak: Leak) -> Leak:
        labels = leak.feature == f"{view.found.target} (training values)"
        return replace(leak, feature=f"the training values of {view.target}" if labels else view.label(leak.feature))

    return {
        (view.target, protocol): replace(leaks, findings=tuple(in_words(view, leak) for leak in leaks.findings))
        for view in views
        for protocol, leaks in view.found.leaks.items()
        if leaks.features
    }


def leak_finding(results: Results) -> str:
    """One sentence for each protocol, `strict` first: fit for page one."""
    protocols = sorted({protocol for _, protocol in results}, key=lambda protocol: protocol != "strict")
    return " ".join(
        _finding(protocol, sum((leaks for (_, own), leaks in results.items() if own == protocol), Leaks()))
        for protocol in protocols
    )


def leak_sections(results: Results) -> list[Section]:
    """The first table stays in the main text, and those of `strict` come first."""
    everything = sum(results.values(), Leaks())
    blocks: list[Block] = [Paragraph(leak_finding(results) or "No features were tested for leaks.", lead=True)]
    if everything.checks:
        blocks.append(Paragraph(f"Features were tested by {listed(everything.checks)}."))
    tables = [
        _table(f"{title} for {target} under the {protocol} protocol.", findings)
        for (target, protocol), leaks in sorted(results.items(), key=lambda item: item[0][1] != "strict")
        for title, findings in (("Proven leaks", leaks.proven), ("Warnings", leaks.warnings))
        if findings
    ]
    if found := {leak.kind for leak in everything.findings}:
        meanings = [f"{kind.capitalize()}: {meaning}" for kind, meaning in MEANINGS.items() if kind in found]
        blocks += [tables[0], Heading("What the kinds mean"), Bullets(meanings)]
    return [Section("Leaks", blocks), Section("Further leaks", tables[1:], appendix=True)]


def _finding(protocol: str, leaks: Leaks) -> str:
    under = f"Under the {protocol} protocol" + ", as we read the paper" * (protocol == "published")
    if names := list(dict.fromkeys(leak.feature for leak in leaks.proven)):
        shown = names if len(names) <= NAMED + 1 else [*names[:NAMED], counted(len(names) - NAMED, "other")]
        verb = "leaks" if len(names) == 1 else "leak"
        return f"{under}, {listed(shown)} {verb} the target, which can inflate the scores."
    warned = len({leak.feature for leak in leaks.warnings})
    warnings = f", though {warned:,} drew a warning" if warned else ""
    return f"{under}, no leak was found in {counted(len(leaks.features), 'feature')}{warnings}."


def _table(caption: str, findings: Sequence[Leak]) -> Table:
    """One row for each feature, with the evidence for its gravest kind."""
    by_feature: dict[str, list[Leak]] = {}
    for leak in sorted(findings, key=lambda leak: list(MEANINGS).index(leak.kind)):
        by_feature.setdefault(leak.feature, []).append(leak)
    rows = [[name, ", ".join(leak.kind for leak in own), own[0].evidence] for name, own in by_feature.items()]
    if len(rows) > TABLE_ROWS:
        caption += f" The first {TABLE_ROWS} of {len(rows):,} features; leaks.csv lists them all."
    return Table(caption, ["Feature", "Kind", "Evidence"], rows[:TABLE_ROWS])
