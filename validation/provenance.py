"""What it takes to repeat a run."""

import platform
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from airproof.data.table import Source

# Module -> the names under which it may be installed. Only those that this process loaded are recorded.
LIBRARIES = {
    "airproof": ["airproof"],
    "numpy": ["numpy"],
    "pandas": ["pandas"],
    "scipy": ["scipy"],
    "sklearn": ["scikit-learn"],
    "statsmodels": ["statsmodels"],
    "xgboost": ["xgboost-cpu", "xgboost"],
    "lightgbm": ["lightgbm"],
    "catboost": ["catboost"],
    "pingouin": ["pingouin"],
    "numba": ["numba"],
    "airproof.models.h2o_learners": ["h2o"],
    "pyEDM": ["pyEDM"],
}


@dataclass(frozen=True)
class Provenance:
    created: str
    seed: int
    settings: Mapping[str, Any]
    sources: Sequence[Source]
    versions: Mapping[str, str]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def record_provenance(
    *, seed: int, settings: Mapping[str, Any], sources: Sequence[Source] = (), used_r: bool = False
) -> Provenance:
    """Call it last, when the analyses have loaded their libraries."""
    versions = {"Python": platform.python_version(), **_library_versions()}
    if used_r:
        from airproof.r_scripts import call

        versions |= {name: text[0] for name, text in call("gam", "versions").items()}
    return Provenance(datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"), seed, settings, sources, versions)


def _library_versions() -> dict[str, str]:
    versions = {}
    for name in (name for module, names in LIBRARIES.items() if module in sys.modules for name in names):
        try:
            versions[name] = version(name)
        except PackageNotFoundError:
            continue
    return versions
