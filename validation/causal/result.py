from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

import pandas as pd

from airproof.data.table import Source
from airproof.validation.causal.settings import CausalSettings

TOLERANCE = 1e-9
NAMING_COLUMNS = ["cause", "effect", "variable"]


@dataclass(frozen=True)
class LeftOut:
    """A series, or a link as its cause and effect, and what kept it from being tested."""

    names: tuple[str, ...]
    fault: str

    def __str__(self) -> str:
        return f"{' → '.join(self.names)} {self.fault}."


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
    left_out: Sequence[LeftOut]
    notes: Sequence[str]  # on what checking the table changed
    sources: Sequence[Source]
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
        if self.left_out:
            tables["causal_left_out"] = pd.DataFrame({"reason": map(str, self.left_out)})
        return {name: table.copy() for name, table in tables.items()}

    def relabelled(self, label: Callable[[str], str]) -> "CausalResult":
        """With each series under the name that a reader should see."""

        def table(frame: pd.DataFrame) -> pd.DataFrame:
            return frame.assign(**{name: frame[name].map(label) for name in NAMING_COLUMNS if name in frame})

        roles = {role: tuple(map(label, getattr(self.settings, role))) for role in ("causes", "effects")}
        check = self.agreement
        if isinstance(check, Agreement):
            check = replace(check, cause=label(check.cause), effect=label(check.effect))
        return replace(
            self,
            links=table(self.links),
            details={name: table(frame) for name, frame in self.details.items()},
            agreement=check,
            left_out=[LeftOut(tuple(map(label, it.names)), it.fault) for it in self.left_out],
            settings=self.settings.model_copy(update=roles),
        )
