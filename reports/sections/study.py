"""The sections of a study's own analyses: blend weights, importances, annual means and the waterfall."""

from airproof.reports.document import Block, Figure, Paragraph, Section, Table
from airproof.reports.figures import study as figures
from airproof.reports.view import View
from airproof.reports.wording import capitalised, counted, listed, number, with_unit
from airproof.validation.analyses.annual_means import SiteYearMeans
from airproof.validation.analyses.importance import Importances
from airproof.validation.analyses.waterfall import Stages
from airproof.validation.analyses.weight_grid import BlendScores

MOST_FEATURES_DRAWN = 15
STAGES = {
    "published": "Published protocol",
    "past_targets": "Features read only earlier targets",
    "past_predictors": "Predictors look backwards only",
    "training_rows": "Steps learn from training rows only",
    "measured_targets": "Only measured values are scored",
}


def weight_grid_sections(view: View, grid: BlendScores) -> list[Section]:
    first, second = map(view.label, grid.members)
    under = f"{view.about.schemes[grid.key['scheme']].label.lower()}, {grid.key['protocol']}"
    finding = (
        f"The best blend gives {first} a weight of {grid.best['weight']:g} and {second} the rest, for an RMSE of "
        f"{view.amount(grid.best['rmse'])} ({under}). The weight is chosen on these rows, so that score is a little "
        "too good."
    )
    digits = view.digits("rmse") + 1
    rows = [
        [
            f"{row.weight:.2f}",
            f"{1 - row.weight:.2f}",
            number(row.mae, digits),
            number(row.rmse, digits),
            number(row.r2, 4),
        ]
        for row in grid.scores.itertuples()
    ]
    table = Table(
        f"The blend at each weight ({under}).",
        [first, second, *map(view.title, ("mae", "rmse", "r2"))],
        rows,
        range(5),
    )
    return [Section("Blend weights", [Paragraph(finding, lead=True), table])]


def importance_sections(view: View, found: Importances) -> list[Section]:
    shares = found.shares.pivot_table("value", "feature", "model", sort=False)
    model = view.model if view.model in shares else shares.columns[0]
    top = shares.nlargest(MOST_FEATURES_DRAWN, model).rename(index=view.label)
    leaders = listed(f"{name} ({share:.0%})" for name, share in top[model].head(3).items())
    groups = found.groups.pivot_table("value", "group", "model", sort=False)
    rows = [[capitalised(group), *(number(share, 3) for share in row)] for group, row in groups.iterrows()]
    caption = (
        f"The learners' own importances{view.under(view.leading)}. They show what a model uses, not what causes "
        "pollution."
    )
    blocks: list[Block] = [
        Paragraph(f"{view.label(model)} leans most on {leaders}.", lead=True),
        Figure(
            f"{view.target} importance",
            caption,
            figures.importances({view.label(name): top[name] for name in top}),
        ),
        Table(
            "Importance by group of features.",
            ["Group", *map(view.label, groups)],
            rows,
            range(1, groups.shape[1] + 1),
        ),
    ]
    return [Section("Feature importance", blocks)]


def annual_means_sections(view: View, found: SiteYearMeans) -> list[Section]:
    counts = found.overview()
    above = [
        f"{counts[f'above {limit.name}']:,} above {limit.annual:g} {view.unit} ({limit.name})" for limit in found.limits
    ]
    finding = (
        f"There {'is' if counts['site_years'] == 1 else 'are'} {counted(int(counts['site_years']), 'annual mean')}"
    )
    finding += f": {listed(above)}." if above else "."
    caption = (
        f"Measured annual mean {view.target} at each site. A year needs values on {found.coverage:.0%} of its days."
    )
    caption += " Lines on the scale mark the annual guideline and limits." * bool(above)
    figure = figures.annual_heat_map(found.means, found.limits, with_unit(view.target, view.unit))
    return [
        Section(
            "Annual means",
            [Paragraph(finding, lead=True), Figure(f"{view.target} annual means", caption, figure)],
        )
    ]


def waterfall_sentence(view: View, stages: Stages) -> str:
    scores = stages.scores
    largest = scores.loc[scores["change"].abs().idxmax()]
    first, last = (number(scores["r2"].iloc[row], 3) for row in (0, -1))
    model = view.label(stages.model)
    moved = f"Closing the published protocol's leaks takes the R² of {model} from {first} to {last}"
    if abs(largest["change"]) < 0.0005:
        return f"On this data, closing the published protocol's leaks leaves the R² of {model} at {last}."
    return f"{moved}; the largest step ({number(largest['change'], 3)}) comes when {STAGES[largest['stage']].lower()}."


def waterfall_sections(view: View, stages: Stages) -> list[Section]:
    scores = stages.scores
    names = [STAGES[stage] for stage in scores["stage"]]
    rows = [
        [
            name,
            f"{row.n:,}",
            number(row.r2, 3),
            number(row.rmse, view.digits("rmse")),
            number(row.persistence_r2, 3),
        ]
        for name, row in zip(names, scores.itertuples(), strict=True)
    ]
    figure = figures.waterfall([*names, "Strict protocol"], list(scores["r2"]), scores["persistence_r2"].iloc[-1])
    scheme = view.about.schemes[stages.scheme].label.lower()
    caption = (
        f"R² of {view.label(stages.model)} as each leak is closed in turn ({scheme}). A step's size depends on the "
        "order."
    )
    header = ["Stage", "Rows", "R²", view.title("rmse"), "Persistence R²"]
    blocks: list[Block] = [
        Paragraph(waterfall_sentence(view, stages), lead=True),
        Figure(f"{view.target} waterfall", caption, figure),
        Table(
            "The stages. Each includes those above it; the last is the strict protocol.",
            header,
            rows,
            range(1, 5),
        ),
    ]
    return [Section("From published to strict", blocks)]
