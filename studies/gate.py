"""The regression gate: our own numbers against a stored baseline."""

import json
import math
from fnmatch import fnmatchcase
from pathlib import Path

import pandas as pd

from airproof.runtime.errors import InputError
from airproof.studies.format import Gate
from airproof.validation.metrics import METRICS
from airproof.validation.result import Result

BASELINE_FORMAT = 1
LINES_SHOWN = 25
KEY = ["target", "protocol", "scheme", "model"]
Numbers = dict[str, tuple[float, float]]  # name -> value, and the scale that its tolerance is a share of


def gated_numbers(result: Result) -> Numbers:
    """Each pooled score with its interval and rows, each paired difference, calibration and claimed number."""
    tables = result.tables()
    numbers: Numbers = {}
    key: tuple[str, ...]
    pooled = tables["scores"].query("subset == 'all'")
    errors = pooled[pooled["metric"] == "rmse"].set_index(KEY)["value"].to_dict()
    for row in pooled.itertuples():
        key = (row.target, row.protocol, row.scheme, row.model)
        name = "/".join((*key, row.metric))
        scale = errors[key] if METRICS[row.metric].in_target_unit else max(1, abs(row.value))
        numbers |= {
            name: (row.value, scale),
            f"{name}/low": (row.low, scale),
            f"{name}/high": (row.high, scale),
        }
        numbers |= {f"{name}/n": (row.n, 0)} if row.metric == "r2" else {}
    for row in tables["comparison"].query("test == 'diebold_mariano'").itertuples():
        key = (row.target, row.protocol, row.scheme, row.first)
        numbers["/".join((*key, f"rmse minus {row.second}"))] = (row.difference, errors[key])
    for one in (one for found in result.targets for one in found.calibrations):
        key = (*one.key.values(), one.model)
        for direction, spline in one.splines.items():
            numbers["/".join((*key, direction))] = (spline.curve["fit"].iloc[:50].mean(), 10 * errors[key])
    numbers |= {f"claims/{row.id}": (row.ours, max(1, abs(row.ours))) for row in result.claims.itertuples()}
    return {name: pair for name, pair in numbers.items() if math.isfinite(pair[0])}


def baseline_text(result: Result) -> str:
    numbers = {name: float(f"{value:.9g}") for name, (value, _) in gated_numbers(result).items()}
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
    now, rows = gated_numbers(result), []
    for name in dict.fromkeys([*baseline, *now]):
        old, (new, scale) = baseline.get(name, math.nan), now.get(name, (math.nan, 0))
        tolerances = (value for pattern, value in gate.tolerances.items() if fnmatchcase(name, pattern))
        allowed = next(tolerances, gate.tolerance) * scale + 1e-8 * abs(old)
        if not abs(new - old) <= allowed:
            rows.append((name, old, new, new - old, allowed))
    table = pd.DataFrame(rows, columns=["number", "old", "new", "change", "allowed"])
    return table.iloc[(-table["change"].abs() / table["allowed"]).argsort(kind="stable")]


def describe_departures(moved: pd.DataFrame) -> list[str]:
    """A sentence, and then the lines of a table."""
    table = moved.head(LINES_SHOWN).to_string(index=False, float_format="{:.5g}".format, na_rep="absent")
    more = [f"... and {len(moved) - LINES_SHOWN:,} more"] if len(moved) > LINES_SHOWN else []
    return [f"{len(moved):,} of the numbers left the baseline.", *table.splitlines(), *more]
