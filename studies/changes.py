"""The numbers of a result by name, and the table of those that moved. The gate and `compare` both print it."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import pandas as pd

from airproof.validation.audit import VERDICTS as AUDIT_VERDICTS
from airproof.validation.metrics import METRICS, OPENAIR

Tables = Mapping[str, pd.DataFrame]
KEY = ["target", "protocol", "scheme", "model"]
COLUMNS = ["number", "old", "new", "change", "low", "high", "beyond"]
LINES_SHOWN = 25
# Table -> the columns that name a row, and those whose numbers are followed.
FOLLOWED = {
    "mqi": (KEY, ["mqi_90"]),
    "exceedances": ([*KEY, "limit"], ["hit_rate", "false_alarm_ratio"]),
    "autocorrelation_time": ([*KEY, "lag"], ["r"]),
    "morans_i": (KEY, ["i"]),
    "causal": (["cause", "effect", "method"], ["rho"]),
}


class Number(NamedTuple):
    value: float
    low: float = math.nan
    high: float = math.nan
    scale: float = 1  # what the gate's tolerance is a share of
    gated: bool = True


ABSENT = Number(math.nan, scale=0)


def numbers_of(tables: Tables) -> dict[str, Number]:
    """Each pooled score, paired difference, calibration, air-quality check and claimed number."""
    numbers = dict([*_of_scores(tables), *_of_checks(tables), *_of_claims(tables)])
    return {name: number for name, number in numbers.items() if math.isfinite(number.value)}


def changes(old: Mapping[str, Number], new: Mapping[str, Number]) -> pd.DataFrame:
    """A row for every number. The interval is the old one or, where that is not known, the new one."""
    rows = []
    for name in dict.fromkeys([*old, *new]):
        before, after = old.get(name, ABSENT), new.get(name, ABSENT)
        ruler, other = (before, after) if math.isfinite(before.low) else (after, before)
        slack = 1e-8 * abs(ruler.value)
        beyond = other.value < ruler.low - slack or other.value > ruler.high + slack
        rows.append((name, before.value, after.value, after.value - before.value, ruler.low, ruler.high, beyond))
    return pd.DataFrame(rows, columns=COLUMNS).astype({**dict.fromkeys(COLUMNS[1:-1], float), "beyond": bool})


def change_lines(moved: pd.DataFrame) -> list[str]:
    """The lines of a table of rows of `changes`, with those beyond their interval first."""
    shown = moved.sort_values("beyond", ascending=False, kind="stable").head(LINES_SHOWN)
    rows: list[tuple[str, ...]] = [("number", "old", "new", "change", "95% interval", "beyond it")]
    for row in shown.itertuples():
        known = math.isfinite(row.low + row.change)
        values = ("absent" if math.isnan(value) else f"{value:.6g}" for value in (row.old, row.new))
        change = "-" if math.isnan(row.change) else f"{row.change:+.3g}"
        verdict = (f"{row.low:.4g} to {row.high:.4g}", "yes" if row.beyond else "no") if known else ("-", "-")
        rows.append((row.number, *values, change, *verdict))
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ["  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows]
    return lines + [f"... and {len(moved) - LINES_SHOWN:,} more"] * (len(moved) > LINES_SHOWN)


def _of_scores(tables: Tables) -> Iterator[tuple[str, Number]]:
    pooled = _rows(tables, "scores")
    errors = {_name(row, KEY): row["value"] for row in pooled if row["metric"] == "rmse"}
    for row in pooled:
        key, metric = _name(row, KEY), row["metric"]
        scale = errors[key] if metric in METRICS and METRICS[metric].in_target_unit else max(1, abs(row["value"]))
        yield f"{key}/{metric}", Number(row["value"], row["low"], row["high"], scale, metric not in OPENAIR)
        if metric == "r2":
            yield f"{key}/r2/n", Number(row["n"], scale=0)
    for row in _rows(tables, "comparison"):
        if row["test"] == "diebold_mariano":
            key = _name(row, [*KEY[:3], "first"])
            yield f"{key}/rmse minus {row['second']}", Number(row["difference"], row["low"], row["high"], errors[key])
    if len(curves := tables.get("calibration_curves", pd.DataFrame())):
        for (*names, direction), fit in curves.groupby([*KEY, "direction"], sort=False)["fit"]:
            key = "/".join(names)
            yield f"{key}/{direction}", Number(fit.iloc[:50].mean(), scale=10 * errors[key])


def _of_checks(tables: Tables) -> Iterator[tuple[str, Number]]:
    """Counts of days jump when a prediction crosses a limit, so only what varies smoothly is gated."""
    for table, (keys, columns) in FOLLOWED.items():
        for row in _rows(tables, table):
            for column in columns if row.get("lag", 1) == 1 else ():
                gated = table in ("mqi", "autocorrelation_time")
                yield f"{_name(row, keys)}/{table} {column}", Number(row[column], gated=gated)


def _of_claims(tables: Tables) -> Iterator[tuple[str, Number]]:
    for row in _rows(tables, "claims"):
        if row["verdict"] not in AUDIT_VERDICTS:
            yield f"claims/{row['id']}", Number(row["ours"], scale=max(1, abs(row["ours"])))


def _rows(tables: Tables, name: str) -> list[dict[str, Any]]:
    table = tables.get(name, pd.DataFrame())
    return list((table[table["subset"] == "all"] if "subset" in table else table).to_dict("records"))


def _name(row: Mapping[str, Any], keys: list[str]) -> str:
    return "/".join(str(row[key]) for key in keys)
