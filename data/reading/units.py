"""Units, as portals spell them."""

import re
import unicodedata
from functools import lru_cache

# A wrong code page can turn the µ or the ³ into another letter.
_PER_CUBIC_METRE = r"(?:[/ .·_-]|per)*(?:m\^?-?[3łі]|cubic ?met(?:er|re))"
_SPELLINGS = {
    "µg/m³": rf"(?:[uμ]g|micrograms?){_PER_CUBIC_METRE}",
    "mg/m³": rf"(?:mg|milligrams?){_PER_CUBIC_METRE}",
    "ng/m³": rf"(?:ng|nanograms?){_PER_CUBIC_METRE}",
    "ppb": r"ppbv?|parts per billion",
    "ppm": r"ppmv?|parts per million",
    "pphm": "pphm",
    "°C": r"°\s?c|deg(?:rees?)?[ .]?c(?:elsius)?",
    "°F": r"°\s?f|deg(?:rees?)?[ .]?f(?:ahrenheit)?",
    "°": r"°|deg(?:rees?)?",
    "%": "%|percent",
    "m/s": r"m/s|m[ .]?s-1",
    "km/h": "km/h|kph",
    "W/m²": r"w/m2|w[ .]?m-2",
    **{unit: unit.lower() for unit in ("hPa", "kPa", "mbar", "mmHg", "mm", "mph", "knots")},
}
CONCENTRATIONS = {"µg/m³", "mg/m³", "ng/m³", "ppb", "ppm", "pphm"}
_METHOD = r"(?:\s+(?:lc|stp)|\s*\(.*\))?"  # "ug/m3 LC", "ugm-3 (BAM)"


@lru_cache(maxsize=4096)
def known_unit(text: str) -> str | None:
    plain = unicodedata.normalize("NFKC", text).strip(" ()[]").lower().replace("−", "-")
    plain += ")" * (plain.count("(") - plain.count(")"))
    return next((unit for unit, form in _SPELLINGS.items() if re.fullmatch(f"(?:{form}){_METHOD}", plain)), None)


def unit_name(text: str) -> str:
    return known_unit(text) or text.strip()


@lru_cache(maxsize=65536)
def split_unit(name: str) -> tuple[str, str]:
    """`PM10 (ug/m3)` gives PM10 and µg/m³."""
    found = re.fullmatch(r"(.+?)\s*[(\[]([^()\[\]]+)[)\]]", name)
    unit = found and known_unit(found[2])
    return (found[1], unit) if found and unit else (name, "")
