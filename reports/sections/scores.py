"""The pooled scores, under every scheme and protocol."""

import pandas as pd

from airproof.reports.document import Block, Bullets, Figure, Heading, Paragraph, Section, Table
from airproof.reports.figures.agreement import scatter
from airproof.reports.figures.scores import r2_by_scheme
from airproof.reports.view import View
from airproof.reports.wording import counted
from airproof.validation.held_out import GIVEN, HeldOut

MAIN_METRICS = ("r2", "rmse", "mae", "bias")
FURTHER_METRICS = ("r2_regression", "slope", "intercept", "mape", "spatial_r2", "temporal_r2")
MOST_MODELS_DRAWN = 8
PROTOCOLS = (
    "The published protocol prepares the data as we read the paper. Under the strict one, no held-out value of the "
    "target reaches a fit, no feature sees its own row's target or a later one, and only measured values are scored."
)


def headline_sentence(view: View) -> str:
    panel, model = view.leading, view.model
    r2, rmse = (view.score(panel, model, metric) for metric in ("r2", "rmse"))
    return (
        f"{view.label(model)} predicts {view.target} with R² {view.shown(r2, 'r2', interval=True)} and an RMSE of "
        f"{view.amount(rmse['value'])}, on {counted(int(r2['n']), 'row')}{view.under(panel)}."
    )


def scores_section(view: View) -> Section:
    panel = view.leading
    drawn = sorted(panel.models, key=view.model.__ne__)[:MOST_MODELS_DRAWN]
    predicted = {view.label(model): panel.predicted[model].to_numpy() for model in panel.models if model in drawn}
    caption = (
        f"Predicted against observed {view.target}, and the residuals{view.under(panel)}. The line is perfect "
        "agreement."
    )
    blocks: list[Block] = [
        Paragraph(headline_sentence(view), lead=True),
        pooled_table(view, panel, MAIN_METRICS, intervals=True, what="Scores with 95% intervals"),
        pooled_table(view, panel, FURTHER_METRICS, intervals=False, what="Further scores"),
        Paragraph(_definitions(view)),
        Figure(f"{view.target} scatter", caption, scatter(panel.observed, predicted, view.unit)),
    ]
    return Section("Scores", blocks + (_by_scheme(view) if len(view.found.held_out) > 1 else []))


def pooled_table(view: View, panel: HeldOut, metrics: tuple[str, ...], *, intervals: bool, what: str) -> Table:
    scored = [name for name in metrics if any(view.score(panel, model, name)["n"] for model in panel.predicted)]
    rows = [
        [
            view.label(model),
            *([f"{view.score(panel, model, 'rmse')['n']:,.0f}"] if "rmse" in metrics else []),
            *(view.shown(view.score(panel, model, name), name, interval=intervals) for name in scored),
        ]
        for model in panel.predicted
    ]
    header = ["Model", *(["Rows"] if "rmse" in metrics else []), *map(view.title, scored)]
    return Table(f"{what} for {view.target}{view.under(panel)}.", header, rows, range(1, len(header)))


def _definitions(view: View) -> str:
    panel = view.leading
    blocks = "time" if "time" in panel.rows else "consecutive rows, since no time was named"
    zeros = view.score(panel, view.model, "rmse")["n"] - view.score(panel, view.model, "mape")["n"]
    site_mean = "the mean of the site's scored rows" if panel.scheme == GIVEN else "the site's training mean"
    baselines = {
        "persistence": "Persistence repeats the site's last earlier value.",
        "site_mean": f"Site mean is {site_mean}.",
    }
    sentences = [
        "R² is 1 − SSE/SST; regression R² is the squared correlation, which forgives a wrong slope or intercept.",
        "Bias is predicted minus observed.",
        f"Intervals come from resampling blocks of {blocks}.",
        *(baselines[name.rstrip("_")] for name in panel.baselines),
        *([f"MAPE leaves out {counted(int(zeros), 'row')} where the observed value is zero."] if zeros else []),
    ]
    return " ".join(sentences)


def _by_scheme(view: View) -> list[Block]:
    panels = view.found.held_out
    models = list(dict.fromkeys([*(m for one in panels for m in one.models), *view.leading.baselines]))
    scores = {
        view.label(model): pd.DataFrame({view.setting(one): view.score(one, model, "r2") for one in panels}).T
        for model in models
    }
    texts = (view.about.schemes[scheme] for scheme in dict.fromkeys(one.scheme for one in panels))
    questions = [f"{text.label} ({text.description}). {text.question}" for text in texts]
    figure = r2_by_scheme(scores, [view.label(name) for name in view.leading.baselines])
    return [
        Heading("What each scheme answers"),
        Bullets(questions),
        *([Paragraph(PROTOCOLS)] if any(one.protocol == "published" for one in panels) else []),
        Figure(f"{view.target} by scheme", f"R² of {view.target} under each scheme, with 95% intervals.", figure),
    ]
