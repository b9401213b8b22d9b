"""One target's explanations, method by method."""

from collections.abc import Iterator

import pandas as pd

from airproof.reports.document import Block, Bullets, Figure, Paragraph, Table
from airproof.reports.figures.explain_curves import effect_curves, surfaces
from airproof.reports.figures.explain_shap import EVENT_TITLES, Label, dependence, event_bars
from airproof.reports.wording import NO_VALUE, counted, day, interval, listed, number, with_unit
from airproof.validation.explain import Explanation
from airproof.validation.explain.results import Event

METHODS = {
    "shap": "SHAP",
    "interactions": "SHAP interactions",
    "lime": "LIME",
    "permutation": "permutation",
    "pdp": "partial dependence",
    "ale": "accumulated local effects",
    "stability": "stability across folds",
}
DEPENDENCE_PANELS = 6
PAIRS_SHOWN = 5


def percent(share: float) -> str:
    return NO_VALUE if pd.isna(share) else f"{number(100 * share, 1)}%"


def detail(name: str, result: Explanation, label: Label, unit: str) -> Iterator[Block]:
    shap = result.shap
    gap = "one part in a million" if shap.additivity_error < 1e-6 * abs(shap.predicted).max() else None
    yield Paragraph(
        f"SHAP values come from {shap.method}, on {len(shap.X):,} of the {result.held_out_rows:,} held-out "
        f"rows and {counted(shap.X.shape[1], 'feature')}. With the base value, they add up to each "
        f"prediction within {gap or f'{number(shap.additivity_error)} {unit}'.strip()}."
    )
    if result.not_run:
        yield Bullets([f"Not run: {METHODS[method]}. {reason}" for method, reason in result.not_run.items()])
    yield _ranking(name, result, label, unit)
    yield Figure(
        f"SHAP dependence {name}",
        f"{name}: each leading feature's SHAP value against the feature. Interactions scatter the dots.",
        dependence(shap.values, shap.X, result.top[:DEPENDENCE_PANELS], label=label, unit=unit),
    )
    for part in (_interactions, _rules, _events, _curves):
        yield from part(name, result, label, unit)


def _ranking(name: str, result: Explanation, label: Label, unit: str) -> Table:
    """A column of values for each method, in the order of the combined rank."""
    leading = result.consensus.to_frame() if result.consensus else result.importance
    features = leading["feature"].head(result.settings.top_features)
    columns = {"Feature": [label(feature) for feature in features]}
    for title, table in result.rankings().items():
        rows = table.set_index("feature").loc[features]
        header = METHODS[title][0].upper() + METHODS[title][1:]
        columns[header] = [f"{number(row.importance)} ({row.rank})" for row in rows.itertuples()]
    if result.stability:
        ranks = result.stability.ranks.loc[features].iterrows()
        spans = (dict.fromkeys([f"{folds.min():.0f}", f"{folds.max():.0f}"]) for _, folds in ranks)
        columns[f"SHAP rank in {result.stability.ranks.shape[1]} folds"] = [" to ".join(span) for span in spans]
    meanings = {
        "shap": "SHAP is the mean absolute value",
        "lime": "LIME the mean absolute weight",
        "permutation": "permutation the rise in RMSE when the feature is shuffled",
    }
    caption = (
        f"{name}: {with_unit('importance', unit)}, with the rank in brackets, in order of the mean rank. "
        f"{listed(meanings[method] for method in result.rankings())}."
    )
    return Table(caption, list(columns), list(zip(*columns.values(), strict=True)), list(range(1, len(columns))))


def _interactions(name: str, result: Explanation, label: Label, unit: str) -> Iterator[Block]:
    if not (found := result.interactions):
        return
    pairs = found.to_frame().query("strength > 0").head(PAIRS_SHOWN)
    scope = f"among {len(found.features)} leading features, on {counted(len(found.values), 'row')}"
    if pairs.empty:
        yield Paragraph(f"The model has no interactions {scope}.")
        return
    yield Table(
        f"{name}: the strongest SHAP interactions {scope} ({'exact' if found.exact else 'estimated'}).",
        ("Feature", "With", with_unit("Mean absolute effect", unit)),
        [(label(pair.first), label(pair.second), number(pair.strength)) for pair in pairs.itertuples()],
        numeric=(2,),
    )


def _rules(name: str, result: Explanation, label: Label, unit: str) -> Iterator[Block]:
    if not (lime := result.lime):
        return
    rules = lime.rules().head(result.settings.top_features).itertuples()
    yield Table(
        f"{name}: LIME's weightiest rules, from {counted(len(lime.fit), 'row')} with "
        f"{result.settings.lime_samples:,} samples each. The range is for 95% of the rows that meet it. "
        f"The local regressions fit the model with median R² {number(pd.Series(lime.fit).median(), 2)}.",
        ("If", with_unit("the prediction changes by", unit), "Rows"),
        [(f"{label(it.feature)} {it.condition}", interval(it.weight, it.low, it.high), f"{it.rows:,}") for it in rules],
        numeric=(1, 2),
    )


def _events(name: str, result: Explanation, label: Label, unit: str) -> Iterator[Block]:
    if result.events:
        caption = f"{name}: three single rows. {' '.join(map(_event_sentence, result.events))}"
        lines = " Lines are 95% intervals for LIME's sampling noise." if result.lime else ""
        yield Figure(f"Events {name}", caption + lines, event_bars(result.events, label=label, unit=unit))


def _event_sentence(event: Event) -> str:
    when = ""
    if isinstance(time := event.time, pd.Timestamp):
        when = f", {day(time)}" + ("" if time == time.normalize() else f" at {time:%H:%M}")
    return (
        f"{EVENT_TITLES[event.name]}{when}: {number(event.observed)} observed, "
        f"{number(event.shap.predicted[0])} predicted from a base of {number(event.shap.base[0])}."
    )


def _curves(name: str, result: Explanation, label: Label, unit: str) -> Iterator[Block]:
    if result.curves or result.local_effects:
        yield Figure(
            f"Feature effects {name}",
            f"{name}: each leading feature's effect on the prediction. Partial dependence also asks about "
            "combinations that never occur, so for correlated features trust the accumulated local effect.",
            effect_curves(result.curves, result.local_effects, label=label, unit=unit),
        )
    if result.surfaces:
        yield Figure(
            f"Two-way partial dependence {name}",
            f"{name}: the mean prediction with two features set at once.",
            surfaces(result.surfaces, label=label, unit=unit),
        )
