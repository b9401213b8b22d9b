"""The rules that need no declaration: a claim's `ours` already says which score it is, and on which rows."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from airproof.validation.audit.rule import Rule
from airproof.validation.audit.scores import Errors, Variance
from airproof.validation.audit.statements import Same
from airproof.validation.claims import Claim, Lookup, printed_value

SLACK = 0.02  # nobody declared the rows to be the same, and a model with an input window loses the first few
OTHER_ROWS = "The scores may be on different rows, or R² may be a squared correlation."
OTHER_QUANTITIES = "They may be different quantities that the study file sets beside one result."


@dataclass(frozen=True)
class Score:
    """The claims about one model on one set of rows, by metric."""

    rows: str
    take: Any
    claims: dict[str, Claim]


def automatic_rules(claims: Sequence[Claim]) -> list[Rule]:
    numbers = [(claim, claim.ours) for claim in claims if claim.ours and claim.published]
    scores = _scores(numbers)
    return [*_repeats(numbers), *_errors(scores), *_variances(scores)]


def _repeats(numbers: Sequence[tuple[Claim, Lookup]]) -> Iterator[Rule]:
    by_lookup = defaultdict(list)
    for claim, ours in numbers:
        by_lookup[_key(ours.model_dump())].append(claim)
    for first, *others in by_lookup.values():
        if others:
            yield Same(
                id=f"same:{first.id}",
                what=f"{first.what or first.id}: the same each time",
                where=_places([first, *others]),
                values=[claim.id for claim in (first, *others)],
                unless="" if first.what and all(one.what == first.what for one in others) else OTHER_QUANTITIES,
            )


def _errors(scores: Sequence[Score]) -> Iterator[Rule]:
    rows = []
    for score in scores:
        # The order of MAE and RMSE survives a minimum or maximum over folds; the size of the bias does not.
        metrics = ("mae", "rmse") if score.take in ("min", "max") else ("bias", "mae", "rmse")
        if len(row := {name: score.claims[name] for name in metrics if name in score.claims}) > 1:
            rows.append(row)
    if rows:
        where = _places([claim for row in rows for claim in row.values()])
        ids = [{name: claim.id for name, claim in row.items()} for row in rows]
        yield Errors.model_validate({"id": "errors:all", "where": where, "rows": ids})


def _variances(scores: Sequence[Score]) -> Iterator[Rule]:
    by_rows = defaultdict(list)
    for score in scores:
        if {"rmse", "r2"} <= set(score.claims) and not isinstance(score.take, str):
            by_rows[score.rows].append((score.claims["rmse"], score.claims["r2"]))
    for pairs in by_rows.values():
        if len(pairs := [pair for pair in pairs if printed_value(pair[1].published or "") <= 1]) > 1:
            rmse, r2 = ([claim.id for claim in column] for column in zip(*pairs, strict=True))
            what = f"RMSE and R² imply one variance for all models scored like “{pairs[0][0].what or rmse[0]}”"
            where = _places([claim for pair in pairs for claim in pair])
            words = {"id": f"variance:{rmse[0]}", "what": what, "where": where, "unless": OTHER_ROWS}
            yield Variance.model_validate({**words, "rmse": rmse, "r2": r2, "slack": SLACK})


def _scores(numbers: Sequence[tuple[Claim, Lookup]]) -> list[Score]:
    scores: dict[tuple[str, str], Score] = {}
    for claim, ours in numbers:
        selection = dict(ours.model_extra or {})
        model = _key([selection.pop("model", None), selection.pop("weight", None)])
        metric = selection.pop("metric", None) if ours.column == "value" else ours.column
        in_its_unit = ours.times == 1 and not (claim.published or "").endswith("%")
        is_a_score = (ours.table, ours.column) == ("scores", "value") or ours.table == "weight_grid"
        if is_a_score and in_its_unit and isinstance(metric, str) and not ours.best and ours.take != "count":
            rows = _key([ours.table, selection, ours.take])
            scores.setdefault((rows, model), Score(rows, ours.take, {})).claims.setdefault(metric, claim)
    return list(scores.values())


def _key(content: Any) -> str:
    return json.dumps(content, sort_keys=True, default=str)


def _places(claims: Sequence[Claim]) -> str:
    return "; ".join(dict.fromkeys(claim.where for claim in claims if claim.where))
