"""A methods paragraph for a manuscript. Each sentence stands only if its analysis ran."""

from collections.abc import Iterator

from airproof.reports.document import Paragraph, Section
from airproof.reports.sections.setup import data_sentence
from airproof.reports.view import View
from airproof.reports.wording import counted, listed
from airproof.validation.bootstrap import RESAMPLES
from airproof.validation.held_out import GIVEN
from airproof.validation.result import Result

PROTOCOLS = {
    "strict": "Under the strict protocol, preparation was fitted within each fold, and only measured values scored.",
    "published": "Under the published protocol, the data was prepared as we read the original paper.",
}
BASELINES = {"persistence": "the site's last earlier value", "site_mean": "the site's mean"}
CHECKS = {
    "taylor": "a Taylor diagram",
    "conditional_quantiles": "conditional quantiles",
    "mqi": "FAIRMODE's modelling quality indicator (guidance version 3.3)",
    "mqi_years": "FAIRMODE's indicator for yearly means",
    "exceedances": "hits and false alarms on days over the WHO and EU daily limits",
    "autocorrelation_time": "the autocorrelation of the residuals in time",
    "autocorrelation_space": "the correlation of the residuals between sites",
    "morans_i": "Moran's I of the sites' mean residuals",
}


def methods_section(result: Result) -> Section:
    note = "This paragraph is also in methods.txt, and each table is under tables/ as CSV and LaTeX."
    return Section("A methods paragraph", [Paragraph(methods_paragraph(result)), Paragraph(note)], appendix=True)


def methods_paragraph(result: Result) -> str:
    view, *others = (View(result.about, found) for found in result.targets)
    further = [f"The models were also validated for {listed(one.target for one in others)}."] if others else []
    return " ".join([data_sentence(view), *_design(view), *_statistics(view), *further, *_software(result)])


def _design(view: View) -> Iterator[str]:
    panels, overview = view.found.held_out, view.found.analyses["overview"]
    models = listed(dict.fromkeys(view.label(model) for one in panels for model in one.models))
    if view.leading.scheme == GIVEN:
        yield f"We scored predictions that were made beforehand: {models}."
        return
    if overview.steps:
        steps = view.about.spelled("; ".join(what for what, _, _ in overview.steps))
        yield f"The preparation had {counted(len(overview.steps), 'step')}: {steps}."
    yield f"We fitted {models} on {counted(len(overview.groups), 'feature')}."
    if len(overview.tuning):
        yield f"Settings were tuned for {listed(map(view.label, overview.tuning['model'].unique()))}."
    for protocol in dict.fromkeys(one.protocol for one in panels):
        texts = [view.about.schemes[one.scheme] for one in panels if one.protocol == protocol]
        yield PROTOCOLS[protocol]
        yield f"It was run with {listed(f'{text.label.lower()} ({text.description})' for text in texts)}."


def _statistics(view: View) -> Iterator[str]:
    found, panel = view.found, view.leading
    scored = set(found.scores["metric"])
    further = {
        "spatial_r2": "spatial R² (of site-year means)",
        "temporal_r2": "temporal R² (of the anomalies from a site's yearly mean)",
    }
    names = ["R² (1 − SSE/SST)", "RMSE", "MAE", "bias", "openair's statistics"]
    names += [text for name, text in further.items() if name in scored]
    yield f"We computed {listed(names)}."
    if found.scores["low"].notna().any():
        blocks = ("time" if "time" in panel.rows else "consecutive rows") + " (of sites, for spatial R²)" * (
            "spatial_r2" in scored
        )
        yield f"The 95% intervals come from {RESAMPLES:,} bootstrap resamples of blocks of {blocks}."
    if panel.baselines:
        yield f"For comparison we also scored {listed(BASELINES[name.rstrip('_')] for name in panel.baselines)}."
    tests = {
        "Friedman's test": any(one.friedman for one in found.comparisons),
        "Diebold-Mariano tests on the squared errors, with Holm's adjustment": any(
            len(one.pairs) for one in found.comparisons
        ),
    }
    if ran := [name for name, has_run in tests.items() if has_run]:
        yield f"Predictions were compared by {' and by '.join(ran)}."
    checks = ["calibration by penalised splines in both directions"] * bool(found.calibrations)
    if checks := [*checks, *(text for name, text in CHECKS.items() if name in found.checks)]:
        yield f"We also examined {listed(checks)}{view.under(panel)}."


def _software(result: Result) -> Iterator[str]:
    about, provenance = result.about, result.provenance
    if about.cuts:
        yield f"This run ({about.profile} profile) changed {counted(len(about.cuts), 'setting')} of the study."
    versions = listed(f"{name} {version}" for name, version in provenance.versions.items())
    yield f"The environment held {versions}. The seed was {provenance.seed}."
    yield from (f"A check failed: {failure}" for failure in result.failures)
