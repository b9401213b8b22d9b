"""Air-quality limits, in µg/m³."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from airproof.runtime.errors import NotRunError

Entry = TypeVar("Entry")
NAMES = {"pm25": "PM2.5", "pm10": "PM10", "no2": "NO₂", "o3": "O₃"}


@dataclass(frozen=True)
class Limit:
    name: str
    annual: float
    daily: float | None


WHO, EU_NOW, EU_NEXT = "WHO 2021", "EU until 2030", "EU from 2030"
LIMITS = {
    "pm25": (Limit(WHO, 5, 15), Limit(EU_NEXT, 10, 25), Limit(EU_NOW, 25, None)),
    "pm10": (Limit(WHO, 15, 45), Limit(EU_NEXT, 20, 45), Limit(EU_NOW, 40, 50)),
    "no2": (Limit(WHO, 10, 25), Limit(EU_NEXT, 20, 50), Limit(EU_NOW, 40, None)),
}


def plain(name: str) -> str:
    """`PM₂.₅` gives `pm25`, and `µg/m³` gives `ugm3`."""
    return re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKC", name).lower().replace("μ", "u"))


def limits_of(target: str, unit: str) -> tuple[Limit, ...]:
    """The strictest first; none for another pollutant or unit."""
    return LIMITS.get(plain(target), ()) if plain(unit) == "ugm3" else ()


def defined_for(entries: Mapping[str, Entry], pollutant: str, unit: str) -> Entry:
    """The pollutant's entry in a table that holds for µg/m³. Neither a pollutant nor a unit is ever guessed."""
    if plain(pollutant) not in entries:
        known = ", ".join(NAMES[name] for name in entries)
        raise NotRunError(
            f"It is for {known} only, and the target is {pollutant!r}. If that is one of them, name it so "
            "(in score, with --pollutant)."
        )
    if plain(unit) != "ugm3":
        found = f"these are in {unit}" if unit else "no unit is known. Declare it (in score, with --units)"
        raise NotRunError(f"It is for values in µg/m³, and {found}.")
    return entries[plain(pollutant)]
