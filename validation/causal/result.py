from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

import pandas as pd

from airproof.validation.causal.settings import CausalSettings

TOLERANCE = 1e-9


@dataclass(frozen=True)
class Agreement:
    """Our rho and pyEDM's, on one gap-free stretch."""

    cause: str
    effect: str
    start: pd.Timestamp
    n: int
    dimension: int
    ours: float
    pyedm: float

    @property
    def difference(self) -> float:
        return abs(self.ours - self.pyedm)

    @property
    def agrees(self) -> bool:
        return self.difference <= TOLERANCE


@dataclass(frozen=True)
class CausalResult:
    """docs/causal.md lists the columns of the tables. Lags and `window` count time steps."""

    links: pd.DataFrame
    details: Mapping[str, pd.DataFrame]
    agreement: Agreement | str  # or why pyEDM was not asked
    left_out: Sequence[str]
    notes: Sequence[str]  # on what checking the table changed
    settings: CausalSettings
    step: pd.Timedelta
    period: tuple[pd.Timestamp, pd.Timestamp]
    sites: int
    window: int
    surrogates_needed: int

    @property
    def check_failed(self) -> bool:
        return isinstance(self.agreement, Agreement) and not self.agreement.agrees

    def to_frame(self) -> pd.DataFrame:
        return self.links.copy()

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"causal": self.links, **{f"causal_{name}": table for name, table in self.details.items()}}
        if isinstance(self.agreement, Agreement):
            row = asdict(self.agreement) | {"difference": self.agreement.difference}
            tables["causal_agreement"] = pd.DataFrame([row])
        return {name: table.copy() for name, table in tables.items()}
