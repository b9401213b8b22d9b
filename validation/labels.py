"""Names for the features that steps make, from the names of the columns behind them."""

import re
from collections.abc import Mapping

ENDINGS = {"lag": "lag", "std": "rolling SD"} | {one: f"rolling {one}" for one in ("mean", "min", "max", "sum")}
MADE = re.compile(rf"(.+)_({'|'.join(ENDINGS)})(\d+)")
WORD = re.compile(r"(?<![\w-])(')?([a-z]\w*)(?(1)')")


def with_labels(text: str, labels: Mapping[str, str]) -> str:
    """A sentence of ours, with each name in it as the reader should see it."""

    def spelled(word: re.Match[str]) -> str:
        name, shown = word[2], label_of(word[2], labels)
        might_be_english = name.isalpha() and shown.lower() != name  # such as "day", but not "nox"
        return word[0] if shown == name or might_be_english else shown

    return WORD.sub(spelled, text)


def label_of(name: str, labels: Mapping[str, str]) -> str:
    """Such as "PM10 lag 1" or "speed × wind". A name stays as it is unless its parts have labels."""
    if name in labels or not isinstance(name, str):
        return labels.get(name, name)
    if (made := MADE.fullmatch(name)) and made[1] in labels:
        return f"{labels[made[1]]} {ENDINGS[made[2]]} {made[3]}"
    factors = name.split("_x_")
    return " × ".join(labels[one] for one in factors) if set(factors) <= set(labels) else name
