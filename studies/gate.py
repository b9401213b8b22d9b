"""The regression gate: our own numbers against a stored baseline."""

import json
import math
from fnmatch import fnmatchcase
from pathlib import Path

import pandas as pd

from airproof.runtime.errors import InputError
from airproof.studies.changes import ABSENT, Number, change_lines, changes, numbers_of
from airproof.studies.format import Gate
from airproof.validation.result import Result

BASELINE_FORMAT = 1
WITH_INTERVAL_ENDS = ("/r2", "/rmse")  # all intervals come from one bootstrap, so these two stand for the rest


def gated_numbers(result: Result) -> dict[str, Number]:
    """Those that a baseline holds."""
    numbers = {name: number for name, number in numbers_of(result.tables()).items() if number.gated}
    ends = {
        f"{name}/{end}": Number(value, scale=number.scale)
        for name, number in numbers.items()
        for end, value in (("low", number.low), ("high", number.high))
        if name.endswith(WITH_INTERVAL_ENDS) and math.isfinite(value)
    }
    return numbers | ends


def baseline_text(result: Result) -> str:
    numbers = {name: float(f"{number.value:.9g}") for name, number in gated_numbers(result).items()}
    header = {"format": BASELINE_FORMAT, "data": result.about.data, "profile": result.about.profile}
    return json.dumps({**header, "numbers": numbers}, indent=0, ensure_ascii=False) + "\n"


def read_baseline(path: Path) -> dict[str, float]:
    remedy = "Run once with --renew-baseline to write it."
    try:
        stored = json.loads(path.read_text("utf-8-sig"))
        version, numbers = (
            int(stored["format"]),
            {name: float(value) for name, value in stored["numbers"].items()},
        )
    except OSError as error:
        raise InputError(f"Cannot read the baseline {path}: {error.strerror}. {remedy}") from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{path} is not a baseline. {remedy}") from None
    if version > BASELINE_FORMAT:
        raise InputError(f"{path} has format {version}, which this airproof cannot read. Upgrade airproof.")
    return numbers


def departures(result: Result, baseline: dict[str, float], gate: Gate) -> pd.DataFrame:
    """The numbers that left the baseline, the worst first. One that is new or gone has left it too."""
    stored = {
        name: Number(value, baseline.get(f"{name}/low", math.nan), baseline.get(f"{name}/high", math.nan))
        for name, value in baseline.items()
    }
    table = changes(stored, now := gated_numbers(result))
    allowed = [_tolerance(name, gate) * now.get(name, ABSENT).scale for name in table["number"]]
    table["allowed"] = allowed + 1e-8 * table["old"].abs()
    table = table[~(table["change"].abs() <= table["allowed"])]
    return table.iloc[(-table["change"].abs() / table["allowed"]).fillna(math.inf).argsort(kind="stable")]


def describe_departures(moved: pd.DataFrame) -> list[str]:
    """A sentence, and then the table of `airproof compare`."""
    return [f"{len(moved):,} of the numbers left the baseline.", *change_lines(moved)]


def _tolerance(name: str, gate: Gate) -> float:
    return next((value for pattern, value in gate.tolerances.items() if fnmatchcase(name, pattern)), gate.tolerance)
