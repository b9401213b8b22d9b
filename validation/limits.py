"""Air-quality limits, in µg/m³."""

import re
import unicodedata
from dataclasses import dataclass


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
