"""What a reading holds, in plain values."""

from typing import Any

import pandas as pd

from airproof.data.reading import Reading
from airproof.data.table import SITE, TIME, coordinate_columns


def summarise(reading: Reading) -> dict[str, Any]:
    table, frame = reading.table, reading.table.frame
    sites = frame[SITE].unique().tolist() if SITE in frame else []
    coordinates = coordinate_columns(frame) or ()
    variables = frame.drop(columns=[SITE, TIME, *coordinates], errors="ignore")
    return {
        "files": [vars(source) for source in table.sources],
        "rows": len(frame),
        "sites": len(sites) or 1,
        "site_names": sites,
        "coordinates": bool(coordinates),
        "period": [str(frame[TIME].min()), str(frame[TIME].max())] if TIME in frame else None,
        "step": _step_name(table.step) if table.step else None,
        "variables": {name: _variable(values, table.units.get(name)) for name, values in variables.items()},
        "notes": list(table.notes),
        "dropped": reading.dropped.to_dict("records"),
    }


def _variable(values: pd.Series, unit: str | None) -> dict[str, Any]:
    kind = {"f": "number", "M": "date"}.get(values.dtype.kind, "text")
    count = int(values.count())
    figures = {key: float(values.agg(key)) if count and kind == "number" else None for key in ("mean", "min", "max")}
    return {"kind": kind, "unit": unit, "n": count, "missing": 1 - count / len(values), **figures}


def _step_name(step: pd.Timedelta) -> str:
    seconds = step.total_seconds()
    sizes = {"day": 86_400, "hour": 3_600, "minute": 60}
    unit = next((unit for unit, size in sizes.items() if seconds % size == 0), "second")
    count = seconds / sizes.get(unit, 1)
    return f"{count:g} {unit}{'s' * (count != 1)}"
