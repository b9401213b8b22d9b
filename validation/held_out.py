"""Held-out predictions: all that scores, tests, calibration and plots read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from airproof.data.table import SITE, TIME
from airproof.runtime.errors import InputError

FOLD, OBSERVED = "fold", "observed"
GIVEN = "given"  # the protocol and the scheme of predictions that were made elsewhere
ROWS_IN_A_PART = 500_000


@dataclass(frozen=True)
class HeldOut:
    """The predictions of one target under one protocol and scheme.

    `rows` has `fold` and `observed`, and `site` and `time` where known. `predicted` has a column for each
    model on the same index, so models are always compared on the same folds.
    """

    target: str
    protocol: str
    scheme: str
    rows: pd.DataFrame
    predicted: pd.DataFrame
    baselines: Sequence[str] = ()

    @property
    def key(self) -> dict[str, str]:
        return {"target": self.target, "protocol": self.protocol, "scheme": self.scheme}

    @property
    def models(self) -> list[str]:
        """Without the baselines."""
        return [name for name in self.predicted if name not in self.baselines]

    @cached_property
    def observed(self) -> NDArray[np.float64]:
        return np.asarray(self.rows[OBSERVED], dtype=float)

    @cached_property
    def moments(self) -> NDArray[np.intp]:
        """For each row, the rank of its time. Without times, the order of the rows stands in."""
        if TIME not in self.rows:
            return np.arange(len(self.rows))
        return np.asarray(pd.factorize(self.rows[TIME], sort=True)[0])

    def long_parts(self) -> Iterator[pd.DataFrame]:
        """The prediction table, in parts small enough that it never has to fit in memory."""
        for model in self.predicted:
            for start in range(0, len(self.rows), ROWS_IN_A_PART):
                yield self._long(model, slice(start, start + ROWS_IN_A_PART))

    def _long(self, model: str, part: slice) -> pd.DataFrame:
        predicted = self.predicted[model].iloc[part]
        rows, predicted = self.rows.iloc[part][predicted.notna()], predicted.dropna()
        columns = {
            "target": self.target,
            "model": model,
            "protocol": self.protocol,
            "scheme": self.scheme,
            FOLD: rows[FOLD].astype("str"),
            SITE: pd.Series(rows.get(SITE), index=rows.index, dtype="str"),
            TIME: pd.Series(rows.get(TIME), index=rows.index, dtype="datetime64[us]"),
            OBSERVED: rows[OBSERVED].astype(float),
            "predicted": predicted.astype(float),
        }
        return pd.DataFrame(columns).reset_index(drop=True)

    def to_frame(self) -> pd.DataFrame:
        return pd.concat(self.long_parts(), ignore_index=True)


def why_no_series(rows: pd.DataFrame) -> str:
    """Empty if each site's rows can be read as one series in time."""
    if TIME not in rows:
        return "No time column was named."
    mixed = SITE not in rows and not rows[TIME].is_unique
    return "Several rows share a time, and no site column was named." if mixed else ""


def check_varies(observed: pd.Series, name: str) -> None:
    if not observed.notna().any():
        raise InputError(f"The column {name!r} has no values. Choose the column that holds the measurements.")
    if observed.min() == observed.max():
        raise InputError(
            f"The target {name!r} is constant (always {observed.min():g}), so R² is undefined. "
            "Choose the column that holds the measurements."
        )
