"""The checks that air-quality reviewers ask for: the findings in the main text, the diagrams in an appendix."""

import pandas as pd

from airproof.reports.document import Block, Bullets, Figure, Paragraph, Section, Table
from airproof.reports.figures.checks import correlograms, quantile_bands, target_plot, taylor_diagram
from airproof.reports.sections.scores import MOST_MODELS_DRAWN, pooled_table
from airproof.reports.view import View
from airproof.reports.wording import NO_VALUE, counted, duration, number, p_clause
from airproof.validation.checks.agreement import FEWEST_ROWS_A_BIN
from airproof.validation.metrics import OPENAIR

DEFINITIONS = (
    "FAC2 is the share of predictions within a factor of two. NMB and NMGE are the bias and the MAE over the observed "
    "mean. COE is 0 for a model no better than that mean, and COE and IOA are 1 for a perfect one."
)
MQI = (
    "The MQI is a site's RMSE over twice the uncertainty U of its measurements. FAIRMODE's objective is met if the "
    "90th percentile over the sites with 75% coverage is at most 1. It is not the test of Directive 2024/2881, and "
    "says nothing of legal compliance."
)


def checks_sections(view: View) -> list[Section]:
    if not view.found.checks:
        return []
    findings = (_objective(view), _days_over(view), _within_factor_two(view), _in_time(view), _in_space(view))
    lead, *others = [*filter(None, findings)] or ["These are the statistics of the R package openair."]
    main: list[Block] = [
        Paragraph(lead, lead=True),
        *([Bullets(others)] if others else []),
        *_filled_values(view),
        pooled_table(view, view.leading, tuple(OPENAIR), intervals=False, what="openair's statistics"),
        Paragraph(DEFINITIONS),
    ]
    detail = [*_agreement(view), *_fairmode(view), *_exceedances(view), *_correlograms(view)]
    return [Section("Air-quality checks", main), Section("Air-quality checks in detail", detail, appendix=True)]


def _filled_values(view: View) -> list[Block]:
    filled = int(view.leading.rows["filled"].sum()) if "filled" in view.leading.rows else 0
    caution = (
        f"Under this protocol, {filled:,} of the observed values were filled in or replaced. Where a filter removed "
        "real peaks, these checks miss them."
    )
    return [Paragraph(caution)] if filled else []


def _leading(view: View, name: str) -> pd.DataFrame:
    """The rows of the leading model; none where the check did not run."""
    table = view.found.checks.get(name, pd.DataFrame({"model": []}))
    return table[table["model"] == view.model]


def _objective(view: View) -> str:
    return "".join(
        f"{view.label(view.model)} {'meets' if row.met else 'does not meet'} FAIRMODE's objective for {row.averaging}"
        f"{view.under(view.leading)}: the 90th percentile of the MQI over {counted(row.sites, 'site')} is "
        f"{_mqi(row.mqi_90)}, and at most 1 is asked for."
        for row in _leading(view, "mqi").itertuples()
    )


def _mqi(value: float) -> str:
    """Never 1.00 for a value that is over 1."""
    return number(value, next((digits for digits in range(2, 9) if value <= 1 or round(value, digits) > 1), 9))


def _days_over(view: View) -> str:
    if (limits := _leading(view, "exceedances")).empty:
        return ""
    row = limits.iloc[0]
    limit, over = f"the {row['limit']} daily level of {row['level']:g} {view.unit}", row["hits"] + row["misses"]
    alarms = counted(row["false_alarms"], "false alarm")
    if not over:
        return f"No observed day is over {limit}, and {view.label(view.model)} raises {alarms}."
    return (
        f"Of {counted(over, 'site-day')} over {limit}, {view.label(view.model)} catches {row['hits']:,} "
        f"({row['hit_rate']:.0%}), with {alarms}."
    )


def _within_factor_two(view: View) -> str:
    share = view.score(view.leading, view.model, "fac2")["value"]
    sentence = f"Of the predictions of {view.label(view.model)}, {share:.1%} are within a factor of two."
    return sentence if pd.notna(share) else ""


def _in_time(view: View) -> str:
    return "".join(
        f"A site's residuals {duration(pd.Timedelta(hours=row.hours).round('s'))} apart have a correlation of "
        f"{number(row.r, 2)}."
        for row in _leading(view, "autocorrelation_time").head(1).itertuples()
    )


def _in_space(view: View) -> str:
    sentences = []
    if len(bins := _leading(view, "autocorrelation_space")):
        ends = bins.iloc[[0, -1]] if len(bins) > 1 else bins
        parts = [number(row.r, 2) + f" at about {number(row.km)} km" * (len(bins) > 1) for row in ends.itertuples()]
        sentences.append(f"Two sites' residuals at the same time have a mean correlation of {' and '.join(parts)}.")
    sentences += [
        f"The mean residuals of {row.sites:,} sites {'cluster' if row.p <= 0.05 else 'show no clear clustering'} in "
        f"space (Moran's I {number(row.i, 2)}, {p_clause(row.p)})."
        for row in _leading(view, "morans_i").itertuples()
    ]
    return " ".join(sentences)


def _agreement(view: View) -> list[Block]:
    blocks: list[Block] = []
    under = view.under(view.leading)
    if (taylor := view.found.checks.get("taylor")) is not None:
        models = taylor.set_index("model").rename(index=view.label)
        caption = (
            f"Taylor diagram{under}. Dotted arcs give the centred RMSE over the observed spread. Bias does not show."
        )
        svg = taylor_diagram(models, [view.label(name) for name in view.leading.baselines])
        blocks.append(Figure(f"{view.target} Taylor diagram", caption, svg))
    if len(bins := _leading(view, "conditional_quantiles")):
        caption = (
            f"Conditional quantiles: what was observed for each prediction of {view.label(view.model)}{under}. Bins "
            f"with under {FEWEST_ROWS_A_BIN} rows, and the outer 0.1% of the predictions at each end, are left out."
        )
        blocks.append(Figure(f"{view.target} conditional quantiles", caption, quantile_bands(bins, view.unit)))
    return blocks


def _fairmode(view: View) -> list[Block]:
    checks = view.found.checks
    rows = [
        [view.label(row.model), row.averaging, *_against_objective(row)]
        for row in checks.get("mqi", pd.DataFrame()).itertuples()
    ]
    for model, years in checks["mqi_years"].groupby("model", sort=False) if "mqi_years" in checks else ():
        worst = next(years.nlargest(1, "mqi_90").itertuples())
        period = f"yearly means, {worst.year}" + f" (the worst of {len(years)} years)" * (len(years) > 1)
        rows.append([view.label(model), period, *_against_objective(worst)])
    if not rows:
        return []
    header = ["Model", "Values", "Sites", "With MQI ≤ 1", "90th percentile", "Objective"]
    blocks: list[Block] = [
        Table(f"FAIRMODE's objective{view.under(view.leading)}.", header, rows, (2, 3, 4)),
        Paragraph(MQI),
    ]
    if "mqi_sites" in checks:
        by_model = dict(iter(checks["mqi_sites"].groupby("model", sort=False)))
        drawn = sorted(by_model, key=view.model.__ne__)[:MOST_MODELS_DRAWN]
        caption = (
            "Target plot. Each point is a site, and those in the circle have an MQI of at most 1. On the left, poor "
            "correlation leads the centred error; on the right, a wrong spread."
        )
        svg = target_plot({view.label(model): by_model[model] for model in drawn})
        blocks.append(Figure(f"{view.target} target plot", caption, svg))
    return blocks


def _against_objective(row: pd.Series) -> list[str]:
    return [f"{row.sites:,}", f"{row.sites_within:,}", _mqi(row.mqi_90), "met" if row.met else "not met"]


def _exceedances(view: View) -> list[Block]:
    rows = [
        [
            f"{row.limit}: {row.level:g}",
            view.label(row.model),
            *(f"{count:,}" for count in (row.days, row.hits, row.misses, row.false_alarms)),
            *(f"{share:.0%}" if pd.notna(share) else NO_VALUE for share in (row.hit_rate, row.false_alarm_ratio)),
        ]
        for row in view.found.checks.get("exceedances", pd.DataFrame()).itertuples()
    ]
    header = [
        f"Limit ({view.unit})",
        "Model",
        "Site-days",
        "Hits",
        "Misses",
        "False alarms",
        "Hit rate",
        "Alarms that are false",
    ]
    caption = f"Days over the daily limits{view.under(view.leading)}. A mean of hours needs 75% of them."
    return [Table(caption, header, rows, range(2, 8))] if rows else []


def _correlograms(view: View) -> list[Block]:
    by_lag, by_distance = _leading(view, "autocorrelation_time"), _leading(view, "autocorrelation_space")
    if max(len(by_lag), len(by_distance)) < 2:
        return []
    caption = (
        f"Autocorrelation of the residuals of {view.label(view.model)}, less each site's mean"
        f"{view.under(view.leading)}. Where it is high, the rows hold less evidence than their number suggests."
    )
    if len(by_distance) > 1:
        caption += f" The distances are those among {counted(by_distance['sites'].iloc[0], 'site')}."
    svg = correlograms(*(table if len(table) > 1 else None for table in (by_lag, by_distance)))
    return [Figure(f"{view.target} residual autocorrelation", caption, svg)]
