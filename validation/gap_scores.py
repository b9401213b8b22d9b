"""How good is a gap filler? Hide measured values, fill them, and compare with linear interpolation."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields

import numpy as np
import pandas as pd

from airproof.data.table import TIME, Table
from airproof.models.features import Pipeline
from airproof.models.features.interpolation import interpolate
from airproof.models.features.plan import Plan
from airproof.models.features.sheet import TARGET, Sheet
from airproof.models.features.step import Filler
from airproof.models.features.timeline import Mask, Numbers, Timeline
from airproof.runtime.errors import InputError, NotRunError

SHARE = 0.05
USUAL_GAPS = np.array([1, 1, 2, 3])  # for a column that has none
LONGEST = 0.02  # of a site's series, so that one long outage does not decide the score


@dataclass(frozen=True)
class GapScore:
    """The errors are over the `n` of the `hidden` values that both the filler and interpolation filled."""

    step: str
    method: str
    column: str
    hidden: int
    n: int
    mean_gap: float  # in rows
    rmse: float
    mae: float
    bias: float
    rmse_interpolation: float

    @property
    def skill(self) -> float:
        """The share of interpolation's error that the filler removes; below zero, it is worse."""
        return 1 - self.rmse / self.rmse_interpolation if self.rmse_interpolation else np.nan


@dataclass(frozen=True)
class GapScores:
    scores: tuple[GapScore, ...]
    units: Mapping[str, str]

    def to_frame(self) -> pd.DataFrame:
        rows = [asdict(score) | {"skill": score.skill} for score in self.scores]
        return pd.DataFrame(rows, columns=[*(field.name for field in fields(GapScore)), "skill"])


def score_gap_filler(
    step: Filler,
    table: Table,
    *,
    target: str = TARGET,
    predictors: Mapping[str, Sequence[str]] | None = None,
    share: float = SHARE,
    seed: int = 0,
) -> GapScores:
    """Hide about `share` of each column's values, in gaps as long as its own.

    `target` and `predictors` are needed where the step names them, or where a forest is to use them.
    """
    if not isinstance(step, Filler):
        raise InputError(f"This step fills no gaps, so it cannot be scored: {step.describe()}.")
    sheet = Plan(table.frame, target, predictors or {}, [], seed).run()
    step.check(sheet)
    return GapScores(_score(step, sheet, step.chosen(sheet), share), table.units)


def score_gap_fillers(pipeline: Pipeline, *, share: float = SHARE) -> GapScores:
    """Each filler that ran, on the columns in which it filled something, and on the data as it finds it."""
    filled = {(change.step, change.column) for change in pipeline.changes if change.filled}
    scores: list[GapScore] = []
    for step in pipeline.applied:
        if isinstance(step, Filler):
            sheet = pipeline.plan.run(until=step)
            names = [name for name in step.chosen(sheet) if (step.describe(), name) in filled]
            scores += _score(step, sheet, names, share) if names else ()
    return GapScores(tuple(scores), pipeline.units)


def _score(step: Filler, sheet: Sheet, names: list[str], share: float) -> tuple[GapScore, ...]:
    if not 0 < share < 1:
        raise InputError(f"share is {share}. Give the part of the values to hide, between 0 and 1.")
    if TIME not in sheet:
        raise NotRunError("Scoring a gap filler needs a time column.")
    random, flags, timeline = np.random.default_rng(sheet.seed), sheet.flags(), sheet.timeline
    truths, given = {}, {}
    for name in names:
        values = sheet.numbers(name)
        gaps = _gaps(timeline, values, getattr(step, "max_gap", None) or np.inf, share, random)
        # What an earlier step filled is no measurement, and may have been made from a hidden one.
        truths[name] = np.where(flags.get(name, False), np.nan, values)
        sheet.written[name] = given[name] = np.where(gaps, np.nan, truths[name])
    sheet.made = {name: group for name, group in sheet.made.items() if name in names}
    step.apply(sheet)
    return tuple(_compare(step, name, timeline, truths[name], given[name], sheet.numbers(name)) for name in names)


def _gaps(timeline: Timeline, values: Numbers, longest: float, share: float, random: np.random.Generator) -> Mask:
    lengths = _runs(np.isnan(values), timeline)
    lengths = lengths[lengths <= min(longest, max(3, LONGEST * len(values) / len(timeline.sites)))]
    lengths = lengths if len(lengths) else USUAL_GAPS[longest >= USUAL_GAPS]
    drawn = random.choice(lengths, int(np.ceil(share * len(values) / lengths.mean())))
    hidden = np.zeros(len(values), dtype=bool)
    for start, length in zip(random.integers(len(values), size=len(drawn)), drawn, strict=True):
        hidden[start : start + length] = True
    return hidden


def _runs(marked: Mask, timeline: Timeline) -> np.ndarray:
    """The length of each run of marked rows within a site."""
    return np.unique((np.cumsum(~marked) + timeline.site)[marked], return_counts=True)[1]


def _compare(step: Filler, name: str, timeline: Timeline, truth: Numbers, given: Numbers, filled: Numbers) -> GapScore:
    if name in step.directions:
        plain = step.degrees(*(interpolate(timeline, part) for part in step.components(given)))
        errors = (np.array([filled, plain]) - truth + 180) % 360 - 180
    else:
        errors = np.array([filled, interpolate(timeline, given)]) - truth
    hidden = np.isnan(given) & ~np.isnan(truth)
    scored = pd.DataFrame(errors.T[hidden]).dropna()
    rmse = np.sqrt((scored**2).mean())
    return GapScore(
        step=step.describe(),
        method=step.method_name(),
        column=name,
        hidden=int(hidden.sum()),
        n=len(scored),
        mean_gap=float(pd.Series(_runs(hidden, timeline)).mean()),
        rmse=float(rmse[0]),
        mae=float(scored[0].abs().mean()),
        bias=float(scored[0].mean()),
        rmse_interpolation=float(rmse[1]),
    )
