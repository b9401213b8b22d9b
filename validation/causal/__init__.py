"""Convergent cross mapping: which series are coupled, and where the data show it, which drives which.

grid, cycles, screening           a table to series that can be embedded
simplex, neighbours, kernels      cross-map skill
dimension, surrogates, convergence, lags, groups, links the evidence on each link
methods, verdicts, agreement, analysis, result     the two methods, and what they conclude
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from airproof.validation.causal.settings import CausalSettings, checked_settings

if TYPE_CHECKING:
    import pandas as pd

    from airproof.validation.causal.result import CausalResult

__all__ = ["CausalSettings", "cross_map"]


def cross_map(
    frame: "pd.DataFrame",
    *,
    time: str,
    causes: str | Sequence[str],
    effects: str | Sequence[str],
    site: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> "CausalResult":
    """Test every cause against every effect, in both directions. `options` are those of `CausalSettings`."""
    from airproof.data.reading import from_frame
    from airproof.runtime.parallel import workers
    from airproof.validation.causal.analysis import analyse

    settings = checked_settings(causes=causes, effects=effects, **options)
    with workers(jobs, scheduler):
        return analyse(from_frame(frame, site=site, time=time, numeric=settings.variables), settings)
