"""Validate a model, or predictions made elsewhere. Each analysis is also a function of its own."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from airproof.validation.checks.plain import (
        conditional_quantiles,
        exceedances,
        fairmode_mqi,
        fairmode_objective,
        morans_i,
        spatial_autocorrelation,
        taylor_statistics,
        temporal_autocorrelation,
    )
    from airproof.validation.friedman import friedman_test
    from airproof.validation.given import score
    from airproof.validation.plain import calibration_curves, compare_models, compute_scores
    from airproof.validation.result import Result
    from airproof.validation.validating import validate

# Loaded on first use, so that a command pays only for the part that it needs.
_HOMES = {
    "Result": "result",
    "calibration_curves": "plain",
    "compare_models": "plain",
    "friedman_test": "friedman",
    "compute_scores": "plain",
    "score": "given",
    "validate": "validating",
    "conditional_quantiles": "checks.plain",
    "exceedances": "checks.plain",
    "fairmode_mqi": "checks.plain",
    "fairmode_objective": "checks.plain",
    "morans_i": "checks.plain",
    "spatial_autocorrelation": "checks.plain",
    "taylor_statistics": "checks.plain",
    "temporal_autocorrelation": "checks.plain",
}
__all__ = [
    "Result",
    "calibration_curves",
    "compare_models",
    "compute_scores",
    "conditional_quantiles",
    "exceedances",
    "fairmode_mqi",
    "fairmode_objective",
    "friedman_test",
    "morans_i",
    "score",
    "spatial_autocorrelation",
    "taylor_statistics",
    "temporal_autocorrelation",
    "validate",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
