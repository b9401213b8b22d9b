"""A paper's numbers against each other, with no data. docs/audit.md has the rules."""

from collections.abc import Sequence
from typing import Annotated

import pandas as pd
from pydantic import Field

from airproof.runtime.errors import InputError
from airproof.validation.audit.automatic import automatic_rules
from airproof.validation.audit.counts import Period, Total
from airproof.validation.audit.printed import Reader
from airproof.validation.audit.rule import Rule
from airproof.validation.audit.scores import Errors, Parabola, Pooled, PValue, Variance
from airproof.validation.audit.statements import Bound, Distinct, Extreme, Same
from airproof.validation.claims import COLUMNS, Claim

VERDICTS = ("inconsistent", "query", "consistent")
AnyRule = Annotated[
    Variance | Errors | Pooled | Parabola | PValue | Total | Period | Same | Extreme | Bound | Distinct,
    Field(discriminator="kind"),
]
TRUNCATED = "They agree if a number was cut off instead of rounded."


def audit(rules: Sequence[Rule], claims: Sequence[Claim] = (), *, study: str = "") -> pd.DataFrame:
    """As claims.csv: a row for each rule, and for those that the claims imply."""
    printed = {claim.id: claim.published for claim in claims if claim.published}
    declared = [(rule.kind, set(Reader(printed).names(rule.references()))) for rule in rules]
    further = [
        rule
        for rule in automatic_rules(claims)
        if not any(kind == rule.kind and names >= set(rule.references()) for kind, names in declared)
    ]
    rows = []
    for rule in (*rules, *further):
        try:
            rows.append((study, rule.id, *_judged(rule, printed), rule.what, rule.where))
        except InputError as error:
            raise InputError(f"The audit rule {rule.id!r} cannot be tested. {error}") from None
    return pd.DataFrame(rows, columns=COLUMNS)


def _judged(rule: Rule, printed: dict[str, str]) -> tuple[str, float, str, str]:
    """Numbers are inconsistent only if neither rounding, truncation nor a stated reading explains them."""
    found = rule.test(Reader(printed, counts=rule.counts))
    excuse = "" if found.agrees else rule.unless or found.unless
    if not (found.agrees or excuse) and rule.test(Reader(printed, counts=rule.counts, truncated=True)).agrees:
        excuse = TRUNCATED
    verdict = "consistent" if found.agrees else "query" if excuse else "inconsistent"
    return found.published, found.ours, verdict, " ".join(filter(None, [found.arithmetic, excuse, rule.note]))
