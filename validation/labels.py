"""Names for the features that steps make, from the names of the columns behind them."""

import re
from collections.abc import Mapping

ENDINGS = {"lag": "lag", "std": "rolling SD"} | {one: f"rolling {one}" for one in ("mean", "min", "max", "sum")}
MADE = re.compile(rf"(.+)_({'|'.join(ENDINGS)})(\d+)")


def label_of(name: str, labels: Mapping[str, str]) -> str:
    """Such as "PM10 lag 1" or "speed × wind". A name stays as it is unless its parts have labels."""
    if name in labels or not isinstance(name, str):
        return labels.get(name, name)
    if (made := MADE.fullmatch(name)) and made[1] in labels:
        return f"{labels[made[1]]} {ENDINGS[made[2]]} {made[3]}"
    factors = name.split("_x_")
    return " × ".join(labels[one] for one in factors) if set(factors) <= set(labels) else name
