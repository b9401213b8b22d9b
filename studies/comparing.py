"""What moved between two result folders."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from airproof.reports.folder import RESULTS_FORMAT
from airproof.reports.staging import RESULTS
from airproof.reports.wording import counted, listed
from airproof.runtime.errors import InputError
from airproof.studies.changes import Number, change_lines, changes, numbers_of
from airproof.studies.overrides import flattened

NOISE = 1e-9  # a relative change this small is the rounding of floating-point sums
MOST_NAMED = 8


@dataclass(frozen=True)
class Run:
    facts: dict[str, dict[str, Any]]  # what two runs must share to be alike, by topic
    tables: dict[str, pd.DataFrame]
    numbers: dict[str, Number]
    verdicts: dict[str, str]


@dataclass(frozen=True)
class Compared:
    unlike: list[str]  # sentences on how the two runs differ in kind
    numbers: int
    moved: pd.DataFrame  # number, old, new, change, the interval's low and high, and whether it is beyond it
    verdicts: list[str]  # those that changed
    tables: list[str]  # every table of results.json that differs

    def lines(self) -> list[str]:
        shared = self.moved["change"].notna()
        outcome = (
            f"Of {counted(self.numbers, 'number')}, {shared.sum():,} moved, {self.moved['beyond'].sum():,} of them by "
            "more than their 95% interval." + f" In one run only: {(~shared).sum():,}." * (not shared.all())
        )
        table = (
            [outcome, *change_lines(self.moved)]
            if len(self.moved)
            else [f"None of {counted(self.numbers, 'number')} moved."]
        )
        tables = [f"Tables that differ: {', '.join(self.tables)}."] if self.tables else []
        return [*self.unlike, *table, *self.verdicts, *tables]


def compare_results(old: str | Path, new: str | Path) -> Compared:
    """Each is a result folder, or its results.json."""
    before, after = _read(Path(old)), _read(Path(new))
    table = changes(before.numbers, after.numbers)
    moved = table[~np.isclose(table["old"], table["new"], rtol=NOISE, atol=1e-12)]
    moved = moved.iloc[(-moved["change"].abs() / (moved["high"] - moved["low"])).fillna(np.inf).argsort(kind="stable")]
    verdicts = [
        f"The verdict on {name} went from {verdict} to {after.verdicts[name]}."
        for name, verdict in before.verdicts.items()
        if after.verdicts.get(name, verdict) != verdict
    ]
    names = dict.fromkeys([*before.tables, *after.tables])
    tables = [name for name in names if not _alike(before.tables.get(name), after.tables.get(name))]
    return Compared(list(_unlike(before, after)), len(table), moved, verdicts, tables)


def _read(place: Path) -> Run:
    path = place / RESULTS if place.is_dir() else place
    remedy = "Name a folder that airproof wrote."
    try:
        content = json.loads(path.read_text("utf-8-sig"))
        if (version := content["format"]) == RESULTS_FORMAT:
            return _run(content)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. {remedy}") from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{path} does not hold airproof's results. {remedy}") from None
    raise InputError(
        f"{path} has format {version}, and this airproof reads {RESULTS_FORMAT}. Upgrade airproof, or run it again."
    )


def _run(content: dict[str, Any]) -> Run:
    rows, about, provenance = content["tables"], content.get("about", {}), content.get("provenance", content)
    tables = {name: pd.DataFrame(table).fillna(np.nan) for name, table in rows.items()}
    folds = {
        "/".join(row[key] for key in ("target", "protocol", "scheme", "fold")): row["fingerprint"]
        for row in rows.get("folds", ())
    }
    extents = {
        f"{row['target']} {key}": row[key]
        for row in rows.get("data", ())
        for key in ("rows", "measured", "sites", "first", "last")
    }
    facts = {
        "The study differs": {"name": about.get("study")},
        "The data differs": {"checksums": sorted(one["sha256"][:12] for one in provenance["sources"]), **extents},
        "The folds differ": folds,
        "The profile differs": {"profile": about.get("profile")},
        "The settings differ": {"seed": provenance["seed"], **dict(flattened(provenance["settings"]))},
        "The software differs": provenance["versions"],
    }
    verdicts = {row["id"]: row["verdict"] for row in rows.get("claims", ())}
    verdicts |= {
        f"{row['cause']} and {row['effect']} ({row['method']})": row["verdict"] for row in rows.get("causal", ())
    }
    return Run(facts, tables, numbers_of(tables), verdicts)


def _unlike(before: Run, after: Run) -> Iterator[str]:
    for topic, old in before.facts.items():
        new = after.facts[topic]
        if keys := [key for key in dict.fromkeys([*old, *new]) if old.get(key) != new.get(key)]:
            named = [f"{key} ({_short(old.get(key))}, then {_short(new.get(key))})" for key in keys[:MOST_NAMED]]
            yield f"{topic}: {listed(named + [f'{len(keys) - MOST_NAMED:,} more'] * (len(keys) > MOST_NAMED))}."


def _short(value: Any) -> str:
    text = ", ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)
    return text[:39] + "…" if len(text) > 40 else text or "none"


def _alike(old: pd.DataFrame | None, new: pd.DataFrame | None) -> bool:
    if old is None or new is None or old.shape != new.shape or list(old) != list(new):
        return False
    numeric = old.select_dtypes("number").columns.intersection(new.select_dtypes("number").columns)
    same_words = old.drop(columns=numeric).equals(new.drop(columns=numeric))
    return bool(same_words and np.allclose(old[numeric], new[numeric], rtol=NOISE, atol=1e-12, equal_nan=True))
