"""What it takes to repeat a run."""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from airproof.data.table import Source

# Recorded if installed, not if loaded: a fit on a cluster or from the cache loads nothing here.
LIBRARIES = (
    "airproof",
    "numpy",
    "pandas",
    "scipy",
    "scikit-learn",
    "statsmodels",
    "xgboost",
    "xgboost-cpu",
    "lightgbm",
    "catboost",
    "optuna",
    "torch",
    "pingouin",
    "numba",
    "h2o",
    "pyEDM",
)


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
    versions = {"Python": platform.python_version(), **_library_versions()}
    if used_r:
        from airproof.r_scripts import call

        versions |= {name: text[0] for name, text in call("gam", "versions").items()}
    return Provenance(datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"), seed, settings, sources, versions)


def _library_versions() -> dict[str, str]:
    versions = {}
    for name in LIBRARIES:
        try:
            versions[name] = version(name)
        except PackageNotFoundError:
            continue
    return versions
