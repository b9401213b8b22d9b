"""What the leak probe and the scan find."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from typing import Self

import pandas as pd

OWN, LATER = "own target", "later target"
HELD_OUT, HELD_OUT_SITE, OTHER_SITE = "held-out target", "held-out site", "other site"
COPY, TRANSFORM, WINDOW = "copy of the target", "transform of the target", "window with the target"
NEAR_COPY, UNSTEADY = "near copy", "not repeatable"


@dataclass(frozen=True)
class Leak:
    """A finding that is not `proven` is a warning."""

    feature: str
    kind: str
    proven: bool
    evidence: str


@dataclass(frozen=True)
class Leaks:
    """`features` were examined by the `checks`. Add two results to report them as one."""

    findings: tuple[Leak, ...] = ()
    features: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()

    @classmethod
    def of(cls, findings: Iterable[Leak], features: Iterable[object], checks: Iterable[str]) -> Self:
        """Each feature and kind once, with its first evidence; proofs come first."""
        first: dict[tuple[str, str], Leak] = {}
        for leak in sorted(findings, key=lambda leak: not leak.proven):
            first.setdefault((leak.feature, leak.kind), leak)
        return cls(tuple(first.values()), tuple(dict.fromkeys(map(str, features))), tuple(dict.fromkeys(checks)))

    def __add__(self, other: "Leaks") -> Self:
        return self.of(self.findings + other.findings, self.features + other.features, self.checks + other.checks)

    @property
    def proven(self) -> tuple[Leak, ...]:
        return tuple(leak for leak in self.findings if leak.proven)

    @property
    def warnings(self) -> tuple[Leak, ...]:
        return tuple(leak for leak in self.findings if not leak.proven)

    def to_frame(self) -> pd.DataFrame:
        frame = pd.DataFrame(map(astuple, self.findings), columns=["feature", "kind", "proven", "evidence"])
        return frame.astype({"proven": bool})
