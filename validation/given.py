"""Predictions that were made elsewhere: every analysis that needs no refit."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from airproof.data.reading import from_frame
from airproof.data.reading.units import unit_name
from airproof.data.table import DEGREES, KILOMETRES, SITE, TIME, Table
from airproof.runtime.errors import InputError
from airproof.validation.assessment import assess
from airproof.validation.baselines import LABELS, PERSISTENCE, SITE_MEAN, last_earlier
from airproof.validation.checks import Measured
from airproof.validation.extent import Extent, Overview
from airproof.validation.held_out import FOLD, GIVEN, OBSERVED, HeldOut, check_varies, why_no_series
from airproof.validation.provenance import record_provenance
from airproof.validation.result import About, Result, SchemeText

FEWEST_ROWS = 3
SCHEME = SchemeText(
    "As given",
    "predictions made elsewhere",
    "The scores tell of skill only if the models were not trained on these rows, which the table cannot show.",
)


def score(
    frame: pd.DataFrame,
    *,
    observed: str,
    predicted: str | Sequence[str],
    site: str | None = None,
    time: str | None = None,
    unit: str | None = None,
    pollutant: str | None = None,
    bands: Sequence[float] | None = None,
    seed: int = 0,
) -> Result:
    """Score, compare and calibrate the `predicted` columns of a frame against its `observed` column."""
    models = [predicted] if isinstance(predicted, str) else list(predicted)
    table = checked_table(frame, [observed, *models], site, time)
    return score_given(table, observed, models, unit=unit, pollutant=pollutant, bands=bands, seed=seed)


def checked_table(frame: pd.DataFrame, numeric: Sequence[str], site: str | None, time: str | None) -> Table:
    wanted = [name for name in frame if name in {*numeric, site, time, *DEGREES, *KILOMETRES}]
    enough = set(numeric) <= set(wanted) and {site, time} <= {None, *wanted, *frame.index.names}
    return from_frame(frame[wanted] if enough else frame, site=site, time=time, numeric=numeric)


def score_given(
    table: Table,
    observed: str,
    models: Sequence[str],
    *,
    unit: str | None = None,
    pollutant: str | None = None,
    bands: Sequence[float] | None = None,
    seed: int = 0,
) -> Result:
    held_out = given_predictions(table, observed, models)
    unit = _common_unit(table, [observed, *models], unit)
    overview = Overview(Extent.of(held_out.rows, OBSERVED))
    measured = Measured(pollutant or observed, unit, table.frame)
    found = replace(assess([held_out], held_out, measured, bands=bands, seed=seed), analyses={"overview": overview})
    labels = {name: LABELS[name.rstrip("_")] for name in held_out.baselines}
    about = About(
        title=f"Validation of predictions of {pollutant or observed}",
        data=", ".join(source.name for source in table.sources) or "the given table",
        labels=labels | ({observed: pollutant} if pollutant else {}),
        units={observed: unit},
        schemes={GIVEN: SCHEME},
        data_notes=[*table.notes, *_notes(table.frame, observed, models)],
    )
    settings = {
        "observed": observed,
        "predicted": list(models),
        "unit": unit,
        "pollutant": pollutant,
        "bands": bands,
    }
    provenance = record_provenance(seed=seed, settings=settings, sources=table.sources, used_r=bool(found.calibrations))
    return Result(about, [found], provenance)


def given_predictions(table: Table, observed: str, models: Sequence[str], *, baselines: bool = True) -> HeldOut:
    """The rows that have an observed value and at least one prediction."""
    frame = table.frame
    if not models or len({observed, *models}) <= len(models):
        raise InputError("Name one or more predicted columns, each once, and none of them the observed column.")
    check_varies(frame[observed], observed)
    for model in models:
        if (pairs := (frame[observed].notna() & frame[model].notna()).sum()) < FEWEST_ROWS:
            raise InputError(
                f"Only {pairs} rows have values in both {observed!r} and {model!r}; at least {FEWEST_ROWS} are needed."
            )
    kept = frame[observed].notna() & frame[list(models)].notna().any(axis=1)
    check_varies(frame[observed][kept], observed)
    trivial = _baselines(frame, observed, kept) if baselines else {}
    trivial = {name + "_" * (name in models): values for name, values in trivial.items()}
    rows = frame[[key for key in (SITE, TIME) if key in frame]].assign(
        **{FOLD: pd.Series(GIVEN, index=frame.index, dtype="category"), OBSERVED: frame[observed]}
    )
    predicted = frame[list(models)].astype(float).assign(**trivial)
    if not kept.all():
        rows, predicted = (part[kept].reset_index(drop=True) for part in (rows, predicted))
    return HeldOut(observed, GIVEN, GIVEN, rows, predicted, tuple(trivial))


def _baselines(frame: pd.DataFrame, observed: str, kept: pd.Series) -> dict[str, pd.Series]:
    """With no training rows to go by, the site mean is that of the scored rows: it has hindsight."""
    values, baselines = frame[observed].astype(float), {}
    if not why_no_series(frame) and (earlier := last_earlier(frame, values))[kept].count() >= FEWEST_ROWS:
        baselines[PERSISTENCE] = earlier
    if SITE in frame:
        baselines[SITE_MEAN] = values.where(kept).groupby(frame[SITE], observed=True).transform("mean")
    return baselines


def _common_unit(table: Table, columns: Sequence[str], declared: str | None) -> str:
    units = {table.units[name]: name for name in columns if table.units.get(name)}
    if len(units) > 1:
        found = " and ".join(f"{name!r} is in {unit}" for unit, name in units.items())
        raise InputError(f"The columns have different units: {found}. Convert them to one.")
    return unit_name(declared) if declared else next(iter(units), "")


def _notes(frame: pd.DataFrame, observed: str, models: Sequence[str]) -> list[str]:
    unmeasured = frame[observed].isna()
    gaps = {model: int((frame[model].isna() & ~unmeasured).sum()) for model in models}
    notes = [f"Rows without an observed value are left out: {unmeasured.sum():,}."] if unmeasured.any() else []
    notes += [
        f"Rows without a prediction from {model} are left out of its scores: {n:,}." for model, n in gaps.items() if n
    ]
    if len(models) > 1 and any(gaps.values()):
        notes.append("The models' own scores are thus on different rows. The tests use the rows that they share.")
    return notes
