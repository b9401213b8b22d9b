"""An ensemble's weights, and its gain over the best of its members."""

import pandas as pd

from airproof.reports.document import Block, Paragraph, Section, Table
from airproof.reports.view import View
from airproof.reports.wording import interval, number, with_unit
from airproof.validation.held_out import HeldOut
from airproof.validation.result import About
from airproof.validation.stack_gain import INTERCEPT, StackGain
from airproof.validation.subsets import ALL

PANEL = ["protocol", "scheme"]
BY_YEAR = ("r2", "spatial_r2", "temporal_r2", "rmse")
METHOD = (
    "In each fold, the members are tuned and the weights learnt on inner folds of the training rows alone, so "
    "the score comes from rows that neither the members nor the weights saw. The best member is picked on those "
    "same held-out rows, which favours it."
)


def stack_section(view: View, result: StackGain) -> Section:
    about, unit, gains = view.about, view.unit, result.gains
    first = gains[(gains[PANEL] == gains[PANEL].iloc[0]).all(axis=1)]
    years, overall = first[first["subset"] != ALL], gains[gains["subset"] == ALL]
    blocks: list[Block] = [
        Paragraph(stack_finding(view, result), lead=True),
        Paragraph(METHOD),
        _weights(result.weights, about),
        _gains(
            "The gain over the best member, with paired 95% intervals.",
            "Folds",
            _panels(overall, about),
            overall,
            about,
            unit,
        ),
    ]
    if len(years):
        caption = f"The gain by year: {_panels(years, about).iloc[0].lower()}."
        blocks.append(_gains(caption, "Year", years["subset"].str.removeprefix("year="), years, about, unit))
        blocks.append(_by_year(view, result, view.found.panel(*years[PANEL].iloc[0])))
    return Section("What stacking adds", blocks)


def _by_year(view: View, result: StackGain, panel: HeldOut) -> Table:
    models = [name for name in panel.models if name == result.model or name in set(result.weights["member"])]
    scores = {name: view.scores(panel, name, "year") for name in models}
    rows = [
        [year, view.label(name), *(view.shown(scores[name].loc[year, metric], metric) for metric in BY_YEAR)]
        for year in scores[result.model].index
        for name in models
    ]
    header = ["Year", "Model", *map(view.title, BY_YEAR)]
    return Table(f"The stack and its members by year{view.under(panel)}.", header, rows, range(2, len(header)))


def _panels(rows: pd.DataFrame, about: About) -> pd.Series:
    return rows["scheme"].map(lambda scheme: about.schemes[scheme].label) + ", " + rows["protocol"]


def stack_finding(view: View, result: StackGain) -> str:
    about, unit, gains, model = view.about, view.unit, result.gains, result.model
    error = gains[(gains["subset"] == ALL) & (gains["metric"] == "rmse")].iloc[0]
    verb = "beats" if error["high"] < 0 else "is worse than" if error["low"] > 0 else "is not clearly different from"
    change = f"{interval(error['change'], error['low'], error['high'], 3)} {unit}".strip()
    return (
        f"Under {about.schemes[error['scheme']].label.lower()}, {about.label(model)} {verb} its best member, "
        f"{about.label(error['best'])}: RMSE changes by {change}."
    )


def _weights(weights: pd.DataFrame, about: About) -> Table:
    spread = weights.groupby([_panels(weights, about), "member"], sort=False)["weight"].agg(["mean", "min", "max"])
    members = list(weights["member"].unique())
    cells = {row.Index: interval(row.mean, row.min, row.max, 2) for row in spread.itertuples()}
    rows = [[panel, *(cells[panel, member] for member in members)] for panel in spread.index.unique(0)]
    header = ["Folds", *("Intercept" if name == INTERCEPT else about.label(name) for name in members)]
    return Table("The weights: their mean over the folds, and their range.", header, rows, range(1, len(header)))


def _gains(caption: str, title: str, names: pd.Series, gains: pd.DataFrame, about: About, unit: str) -> Table:
    fits, errors = (gains.assign(name=names)[gains["metric"] == metric].itertuples() for metric in ("r2", "rmse"))
    rows = [
        [
            fit.name,
            about.label(fit.best),
            number(fit.member_value, 3),
            number(fit.value, 3),
            *(interval(one.change, one.low, one.high, 3) for one in (fit, error)),
        ]
        for fit, error in zip(fits, errors, strict=True)
    ]
    header = [title, "Best member", "Its R²", "Stack's R²", "Change in R²", with_unit("Change in RMSE", unit)]
    return Table(caption, header, rows, range(2, len(header)))
