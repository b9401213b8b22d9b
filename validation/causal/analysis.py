"""Both methods, on every link."""

import pandas as pd

from airproof.data.table import Table
from airproof.runtime.errors import NotRunError
from airproof.runtime.parallel import run_all
from airproof.validation.causal.agreement import check_against_pyedm
from airproof.validation.causal.grid import Grid, on_grid
from airproof.validation.causal.links import Evidence
from airproof.validation.causal.methods import Calibrated, Method, Published
from airproof.validation.causal.ranking import ranking_stability
from airproof.validation.causal.result import CausalResult
from airproof.validation.causal.screening import Screened, screen
from airproof.validation.causal.settings import CausalSettings
from airproof.validation.causal.verdicts import judge, surrogates_needed

SURROGATES = 1000
FEWEST_EXCLUDED_STEPS = 7  # states of 8 values that are nearer than this share some
FIRST_COLUMNS = ["cause", "effect", "method", "rho", "p", "q", "verdict", "n"]


def analyse(table: Table, settings: CausalSettings) -> CausalResult:
    grid = on_grid(table.frame, settings.variables)
    screened = screen(grid)
    wanted = [link for link in settings.links if set(link) <= set(screened.measured)]
    methods = _methods(grid, screened, settings, len(wanted))
    evidence = _gather(methods, settings, wanted)
    left_out = screened.left_out + [link for part in evidence for link in part.left_out]
    if not any(part.rows["links"] for part in evidence if isinstance(part.method, Calibrated)):
        raise NotRunError(
            f"No pair can be cross-mapped. {' '.join(map(str, left_out[:3]))} Give other or longer series."
        )
    links = _judged(_table(evidence, "links"), settings)
    calibrated = links[links["method"] == "calibrated"]
    return CausalResult(
        links=links,
        details=_details(evidence),
        agreement=check_against_pyedm(methods[0], calibrated) if settings.check_pyedm else "the settings turn it off",
        left_out=left_out,
        notes=table.notes,
        sources=table.sources,
        settings=settings,
        step=grid.step,
        period=(grid.times[0], grid.times[-1]),
        sites=len(grid.sites),
        window=methods[0].window,
        surrogates_needed=surrogates_needed(len(calibrated), settings.alpha),
    )


def _methods(grid: Grid, screened: Screened, settings: CausalSettings, tests: int) -> list[Method]:
    window = settings.exclusion_steps
    window = max(grid.per_day, FEWEST_EXCLUDED_STEPS) if window is None else window
    enough = max(SURROGATES, surrogates_needed(tests, settings.alpha))
    calibrated = Calibrated(screened.anomalies, window, settings.surrogates or enough, grid, settings.seed)
    published = Published(screened.measured, 0, settings.surrogates or SURROGATES, grid, settings.seed)
    return [calibrated, published] if settings.published else [calibrated]


def _gather(methods: list[Method], settings: CausalSettings, links: list[tuple[str, str]]) -> list[Evidence]:
    causes: dict[str, list[str]] = {}
    for cause, effect in links:
        causes.setdefault(effect, []).append(cause)
    jobs = [Evidence(method, settings, effect) for method in methods for effect in causes]
    return list(run_all(lambda job: job.gather(causes[job.effect]), jobs, len(jobs), "Cross mapping"))


def _table(evidence: list[Evidence], name: str) -> pd.DataFrame:
    return pd.DataFrame([row for part in evidence for row in part.rows[name]])


def _judged(links: pd.DataFrame, settings: CausalSettings) -> pd.DataFrame:
    """In the order of the settings, each pair before its reverse."""
    order = pd.DataFrame(settings.links, columns=["cause", "effect"])
    order["direction"] = ["forward" if link in settings.pairs else "reverse" for link in settings.links]
    judged = pd.concat([judge(order.merge(part), settings.alpha) for _, part in links.groupby("method")])
    return judged[FIRST_COLUMNS + list(judged.columns.drop(FIRST_COLUMNS))].reset_index(drop=True)


def _details(evidence: list[Evidence]) -> dict[str, pd.DataFrame]:
    details = {name: _table(evidence, name) for name in ("dimensions", "convergence", "lags", "sensitivity")}
    if len(sensitivity := details["sensitivity"]):
        by_dimension = sensitivity.groupby(["method", "effect", "dimension"])["rho"]
        sensitivity["rank"] = by_dimension.rank(ascending=False, method="first").astype(int)
        details["ranking"] = ranking_stability(sensitivity)
    return details
