"""What was modelled: the rows, the features, the steps' changes and the folds."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

import pandas as pd

from airproof.data.table import SITE, TIME


@dataclass(frozen=True)
class Extent:
    rows: int
    measured: int
    sites: int | None
    first: pd.Timestamp | None
    last: pd.Timestamp | None

    @classmethod
    def of(cls, rows: pd.DataFrame, target: str) -> "Extent":
        sites = rows[SITE].nunique() if SITE in rows else None
        period = (rows[TIME].min(), rows[TIME].max()) if TIME in rows else (None, None)
        return cls(len(rows), int(rows[target].notna().sum()), sites, *period)


@dataclass(frozen=True)
class Overview:
    extent: Extent
    groups: Mapping[str, str] = field(default_factory=dict)  # feature -> group
    steps: Sequence[tuple[str, str, str]] = ()  # what, basis, note
    changes: pd.DataFrame = field(default_factory=pd.DataFrame)
    folds: pd.DataFrame = field(default_factory=pd.DataFrame)
    tuning: pd.DataFrame = field(default_factory=pd.DataFrame)
    reads_target: bool = False  # whether features are made from earlier values of the target

    def tables(self) -> dict[str, pd.DataFrame]:
        data = pd.DataFrame([{**asdict(self.extent), "features": len(self.groups)}])
        tables = {"data": data, "changes": self.changes, "folds": self.folds, "tuning": self.tuning}
        return {name: table for name, table in tables.items() if len(table)}
