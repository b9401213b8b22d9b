"""Names for the features that steps make, from the names of the columns behind them."""

import re
from collections.abc import Mapping

ENDINGS = {"lag": "lag", "std": "rolling SD"} | {one: f"rolling {one}" for one in ("mean", "min", "max", "sum")}
MADE = re.compile(rf"(.+)_({'|'.join(ENDINGS)})(\d+)")
# A word of a sentence that can only be a name, such as wind_speed or 'pm10'. "day" might be English.
IDENTIFIER = re.compile(r"(?<![\w-])'?([a-z]+[_\d]\w*)'?")


def with_labels(text: str, labels: Mapping[str, str]) -> str:
    """A sentence of ours, with each name in it as the reader should see it."""
    return IDENTIFIER.sub(lambda word: word[0] if (shown := label_of(word[1], labels)) == word[1] else shown, text)


def label_of(name: str, labels: Mapping[str, str]) -> str:
    """Such as "PM10 lag 1" or "speed × wind". A name stays as it is unless its parts have labels."""
    if name in labels or not isinstance(name, str):
        return labels.get(name, name)
    if (made := MADE.fullmatch(name)) and made[1] in labels:
        return f"{labels[made[1]]} {ENDINGS[made[2]]} {made[3]}"
    factors = name.split("_x_")
    return " × ".join(labels[one] for one in factors) if set(factors) <= set(labels) else name
