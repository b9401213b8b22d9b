"""Variance inflation factors: 1 / (1 - R²) of each column's regression on the others, with an intercept."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from airproof.runtime.errors import NotRunError

HIGH = 10


@dataclass(frozen=True)
class Collinearity:
    """The largest factor first. It is infinite for a column that the others determine exactly."""

    factors: Mapping[str, float]
    n: int
    left_out: tuple[str, ...]  # text, constant or empty

    @property
    def high(self) -> tuple[str, ...]:
        return tuple(name for name, factor in self.factors.items() if factor > HIGH)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"feature": list(self.factors), "vif": list(self.factors.values())})


def vif(frame: pd.DataFrame) -> Collinearity:
    """On the rows in which every numeric column has a value."""
    numbers = frame.select_dtypes(["number", "bool"]).astype(float).replace([np.inf, -np.inf], np.nan)
    complete = numbers.dropna(axis=1, how="all").dropna()
    varying = complete.loc[:, complete.max() > complete.min()]
    if varying.shape[1] < 2 or len(varying) <= varying.shape[1]:
        raise NotRunError(
            "Variance inflation needs two numeric features that vary, and more complete rows than features. "
            f"There are {len(complete):,} complete rows."
        )
    variances, axes = np.linalg.eigh(np.corrcoef(varying.to_numpy(), rowvar=False))
    flat = variances < 1e-13 * variances.max()
    factors = (axes[:, ~flat] ** 2 / variances[~flat]).sum(axis=1)
    factors[(axes[:, flat] ** 2).sum(axis=1) > 1e-10] = np.inf
    ordered = pd.Series(factors, varying.columns).sort_values(ascending=False, kind="stable")
    return Collinearity(ordered.to_dict(), len(varying), tuple(name for name in frame if name not in varying))
