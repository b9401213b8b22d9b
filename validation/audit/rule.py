"""What all rules of the audit share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from airproof.runtime.errors import InputError
from airproof.runtime.settings import Settings
from airproof.validation.audit.printed import Reader


@dataclass(frozen=True)
class Finding:
    agrees: bool
    arithmetic: str
    published: str = ""  # the printed number that is put to the test
    ours: float = math.nan  # what the other numbers make of it
    unless: str = ""  # a reading under which numbers that disagree are still possible


class Rule(Settings):
    kind: str
    id: str
    what: str = ""  # what should be so
    where: str = ""
    counts: bool = False  # whole numbers are exact, not rounded
    unless: str = ""  # an innocent reading, which makes a disagreement a query
    note: str = ""

    def test(self, read: Reader) -> Finding:
        raise NotImplementedError

    def references(self) -> list[str]:
        """Of a rule that the claims can imply, so that declaring it does not report it twice."""
        return []


def in_step(**lists: Sequence[Any]) -> list[tuple[Any, ...]]:
    """The lists side by side."""
    if len(set(map(len, lists.values()))) > 1:
        lengths = ", ".join(f"`{name}` has {len(values)}" for name, values in lists.items())
        raise InputError(f"Its lists differ in length: {lengths}. Give one value for each row.")
    return list(zip(*lists.values(), strict=True))
