"""A commented study file, written from what a data file holds."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from airproof.data.reading import ReadOptions, read
from airproof.data.table import SITE, TIME, Table
from airproof.runtime.errors import InputError, suggest
from airproof.validation.held_out import check_varies
from airproof.validation.leaks import scan_features
from airproof.validation.leaks.result import NEAR_COPY
from airproof.validation.limits import plain

MOST_CATEGORIES = 50
FOLDS = 5


def write_starter(path: Path, files: Sequence[Path], target: str, options: ReadOptions) -> None:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    if path.exists():
        raise InputError(f"{path} exists. Name another file with --out, or move it.")
    table = read(files, options).table
    target = _target_column(table.frame, target)
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    templates.filters["toml"] = _toml
    text = templates.get_template("starter.toml.jinja").render(
        name=files[0].name.split(".")[0] or "data",
        target=target,
        files=[Path(os.path.relpath(file.resolve(), path.resolve().parent)).as_posix() for file in files],
        options=options.model_dump(mode="json", exclude_defaults=True),
        **_choices(table, target),
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def _target_column(frame: pd.DataFrame, name: str) -> str:
    alike = [name] if name in frame else [column for column in frame if plain(column) == plain(name)]
    if len(alike) != 1:
        raise InputError(f"The data has no column {name!r}. {suggest(name, frame.columns)}")
    if not pd.api.types.is_numeric_dtype(frame[alike[0]]):
        raise InputError(
            f"The column {alike[0]!r} does not hold only numbers. See what was read with `airproof inspect`."
        )
    check_varies(frame[alike[0]], alike[0])
    return alike[0]


def _choices(table: Table, target: str) -> dict[str, Any]:
    measured = table.frame.dropna(subset=target)
    left_out = _unfit_predictors(table.frame, target)
    predictors = [name for name in measured if name not in (target, SITE, TIME, *left_out)]
    times, sites = (measured[key].nunique() if key in measured else 0 for key in (TIME, SITE))
    if not predictors and times < 2:
        raise InputError(f"The data has nothing to predict {target!r} from: no other usable column, and no times.")
    return {
        "predictors": predictors,
        "left_out": left_out,
        "hourly": table.step is not None and table.step < pd.Timedelta("1D"),
        "random_folds": min(FOLDS, len(measured)),
        "forward_folds": min(FOLDS, times // 3),
        "site_folds": min(FOLDS, sites) if sites > 1 else 0,
        "timed": times > 1,
        "large": len(measured) > 50_000,
    }


def _unfit_predictors(frame: pd.DataFrame, target: str) -> dict[str, str]:
    """Each with the reason."""
    reasons = {}
    for name, column in frame.drop(columns=[target, SITE, TIME], errors="ignore").items():
        if column.nunique() < 2:
            reasons[name] = "it never varies"
        elif not pd.api.types.is_numeric_dtype(column) and (
            column.nunique() > MOST_CATEGORIES or column.dtype.kind == "M"
        ):
            reasons[name] = "it is free text or a time"
    others = [name for name in frame if name not in (target, SITE, TIME, *reasons)]
    keys: dict[str, Any] = {key: key for key in (SITE, TIME) if key in frame}
    for leak in scan_features(frame, target=target, features=others, **keys).findings if others else ():
        if leak.proven or leak.kind == NEAR_COPY:
            reasons.setdefault(leak.feature, f"it may give the target away ({leak.kind})")
    return reasons


def _toml(value: Any) -> str:
    """JSON's strings, numbers and arrays are TOML's too."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
