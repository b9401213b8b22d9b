"""A study's data set as a table whose columns are roles."""

from dataclasses import replace
from glob import glob
from pathlib import Path

import pandas as pd

from airproof.data import catalogue
from airproof.data.reading import read
from airproof.data.table import SITE, TIME, Table
from airproof.runtime.errors import InputError, suggest
from airproof.studies.format import DataSet
from airproof.studies.grids import grid_loader
from airproof.studies.loading import Plan


def load_data(plan: Plan) -> Table:
    data = plan.data
    table = catalogue.load(data.catalogue) if data.catalogue else _read_files(plan)
    table = replace(_with_roles(table, data), grid=grid_loader(plan))
    frame = _in_period(_at_sites(table.frame, data), data)
    target = next((name for name in plan.study.targets if name in frame), None)
    if target is None:
        wanted = plan.study.targets[0]
        raise InputError(
            f"The data has no column {wanted!r} to predict. {suggest(wanted, frame.columns)} "
            f'To map a column to it, write roles.{wanted} = "COLUMN".'
        )
    return _well_covered(replace(table, frame=frame.reset_index(drop=True)), target, data.coverage)


def data_files(plan: Plan) -> list[Path]:
    files = []
    for pattern in plan.data.files:
        path = plan.data_folder / pattern
        matches = [] if path.exists() else sorted(glob(pattern, root_dir=plan.data_folder))  # noqa: PTH207
        files += [plan.data_folder / match for match in matches] or [path]
    return files


def _read_files(plan: Plan) -> Table:
    """A built-in study's predictors are optional roles. In the user's own study, a missing one is a mistake."""
    data, study = plan.data, plan.study
    named = [*study.targets, *(name for group in study.predictors.values() for name in group)]
    columns = [*data.roles.values(), *(() if plan.built_in or data.roles else named)]
    numeric = [data.roles.get(target, target) for target in study.targets if target in (*data.roles, *columns)]
    uses_any_column = any(step.kind == "custom" for step in study.steps)
    only = None if uses_any_column or not data.roles else [name for name in columns if name not in (SITE, TIME)]
    table = read(data_files(plan), data.read_options(), columns=only, numeric=numeric).table
    for name in columns:
        if name not in table.frame:
            raise InputError(f"The data has no column {name!r}. {suggest(name, table.frame.columns)}")
    return table


def _with_roles(table: Table, data: DataSet) -> Table:
    for column in data.roles.values():
        if column not in table.frame:
            raise InputError(f"The data has no column {column!r}. {suggest(column, table.frame.columns)}")
    others = table.frame.drop(columns=[name for name in data.roles.values() if name not in (SITE, TIME)])
    frame = others.assign(**{role: table.frame[column] for role, column in data.roles.items()})
    units = {role: table.units.get(column, "") for role, column in data.roles.items()}
    return replace(table, frame=frame, units={**table.units, **units, **data.units})


def _at_sites(frame: pd.DataFrame, data: DataSet) -> pd.DataFrame:
    if data.sites is None:
        return frame
    known = list(frame[SITE].unique()) if SITE in frame else []
    for site in data.sites:
        if site not in known:
            raise InputError(f"The data has no site {site!r}. {suggest(site, known)}")
    return frame[frame[SITE].isin(data.sites)]


def _in_period(frame: pd.DataFrame, data: DataSet) -> pd.DataFrame:
    if data.period is None or TIME not in frame:
        return frame
    first, last = map(pd.Timestamp, data.period)
    if not (inside := frame[TIME].dt.normalize().between(first, last)).any():
        raise InputError(f"The data has no rows from {first.date()} to {last.date()}. Change `period`.")
    return frame[inside]


def _well_covered(table: Table, target: str, coverage: float) -> Table:
    frame = table.frame
    if not coverage or not {SITE, TIME} <= set(frame):
        return table
    shares = frame.groupby(SITE, observed=True)[target].count() / frame[TIME].nunique()
    if not len(kept := shares.index[shares > coverage]):
        raise InputError(f"No site has over {coverage:.0%} of its {target} values. Lower `coverage`.")
    note = f"Of {len(shares)} sites, the {len(kept)} with over {coverage:.0%} of their values in the period are used."
    return replace(table, frame=frame[frame[SITE].isin(kept)].reset_index(drop=True), notes=(*table.notes, note))
