"""One row for each site and time."""

from collections import defaultdict
from typing import NoReturn

import numpy as np
import pandas as pd

from airproof.data.reading.grid import INSTRUMENT, Job, Part
from airproof.data.reading.limits import check_size
from airproof.data.reading.options import option
from airproof.data.table import DEGREES, KILOMETRES, SITE, TIME
from airproof.runtime.errors import InputError


class Merger:
    """Merges parts that have the same keys. A `place` counts their rows, a `slot` those of the result."""

    def __init__(self, parts: list[Part], job: Job) -> None:
        self.parts, self.job = parts, job
        self.keys = pd.concat([part.frame[part.keys] for part in parts], ignore_index=True)
        self.starts = np.cumsum([0, *(len(part.frame) for part in parts)])
        self.slots = _slots(self.keys)
        self.size = int(self.slots.max(initial=-1)) + 1
        self.instruments = None
        if any(INSTRUMENT in part.frame for part in parts):
            labels = (p.frame.get(INSTRUMENT, pd.Series("", p.frame.index)).astype("str") for p in parts)
            self.instruments = pd.factorize(pd.concat(labels))[0]

    def frame(self) -> pd.DataFrame:
        holders, alike = defaultdict(list), defaultdict(list)
        for at, part in enumerate(self.parts):
            alike[frozenset(part.variables)].append(at)
            for name in part.variables:
                holders[name].append(at)
        check_size("The joined table", rows=self.size, columns=len(holders))
        one_place = np.empty(self.size, dtype=np.intp)
        one_place[self.slots] = np.arange(len(self.slots))
        columns = {key: values.array.take(one_place) for key, values in self.keys.items()}
        columns |= {name: self._column(name, members) for name, members in holders.items()}
        for members in alike.values() if self.size < len(self.slots) else ():
            self._record(self._places(members))
        return pd.DataFrame(columns, copy=False)

    def _places(self, members: list[int]) -> np.ndarray:
        return np.concatenate([np.arange(self.starts[at], self.starts[at + 1]) for at in members])

    def _column(self, name: str, members: list[int]) -> pd.api.extensions.ExtensionArray:
        pieces = [self.parts[at].frame[name] for at in members]
        if len({piece.dtype for piece in pieces}) > 1:  # text in one file; empty, or all digits, in another
            pieces = [piece.astype("str") for piece in pieces]
        values, places = pd.concat(pieces, ignore_index=True), self._places(members)
        slots, present = self.slots[places], values.notna().to_numpy()
        source = np.full(self.size, -1)
        source[slots[present]] = np.flatnonzero(present)
        column = pd.Series(values.array.take(source, allow_fill=True), copy=False)
        if np.count_nonzero(source >= 0) < present.sum() and name not in DEGREES + KILOMETRES:
            again = present & (np.bincount(slots[present], minlength=self.size)[slots] > 1)
            settled = self._settle(name, self._entries(places[again]).assign(value=values.array[again]))
            column = column.astype(settled.dtype)
            column.iloc[settled.index] = settled.array
        return column.array

    def _entries(self, places: np.ndarray) -> pd.DataFrame:
        instruments = 0 if self.instruments is None else self.instruments[places]
        return pd.DataFrame({"slot": self.slots[places], "instrument": instruments}, index=places)

    def _settle(self, name: str, entries: pd.DataFrame) -> pd.Series:
        """One value for each instrument, and then their mean."""
        rule, is_number = self.job.options.repeats, entries["value"].dtype.kind in "fiu"
        groups = entries.groupby(["slot", "instrument"])["value"]
        if rule is None and (differs := entries["value"] != groups.transform("first")).any():
            self._refuse(name, entries, differs.idxmax())
        values = groups.agg(rule if rule and (is_number or rule != "mean") else "first")
        if self.instruments is None:
            return values.droplevel("instrument")
        return values.groupby("slot").agg("mean" if is_number else "first")

    def _record(self, places: np.ndarray) -> None:
        entries, rule = self._entries(places), self.job.options.repeats
        keep = "last" if rule == "last" else "first"
        repeated = entries.duplicated(keep=keep)
        shared = entries[~repeated].duplicated("slot", keep=keep)
        for marked, reason in (
            (
                repeated,
                f"repeats the {' and '.join(self.keys)} of another row" + (f" ({rule} kept)" if rule else ""),
            ),
            (shared, "averaged with another instrument at its site"),
        ):
            gone = marked.index[marked].to_numpy()
            owners = np.searchsorted(self.starts, gone, side="right") - 1
            for at in np.unique(owners):
                part = self.parts[at]
                self.job.drop(part.file, part.frame.index[gone[owners == at] - self.starts[at]], reason)

    def _origin(self, place: int) -> tuple[str, int]:
        at = int(np.searchsorted(self.starts, place, side="right")) - 1
        return self.parts[at].file, self.parts[at].frame.index[place - self.starts[at]]

    def _refuse(self, name: str, entries: pd.DataFrame, second: int) -> NoReturn:
        same = entries[["slot", "instrument"]].eq(entries.loc[second, ["slot", "instrument"]]).all(axis=1)
        places = (same.idxmax(), second)
        files, rows = zip(*map(self._origin, places), strict=True)
        values = [f"{entries['value'][p]} ({f}, row {r})" for p, f, r in zip(places, files, rows, strict=True)]
        key = self.keys.iloc[second]
        remedies = [f"Choose with {option('repeats', 'mean|first|last')}."]
        if SITE not in key:
            how = option("site", "COLUMN") if files[0] == files[1] else option("site_per_file")
            remedies.append(f"If these are different sites, use {how}.")
        if TIME in key and key[TIME].month in (3, 4, 9, 10, 11) and 1 <= key[TIME].hour <= 3:
            remedies.append(f"If summer time ended then, use {option('timezone', 'ZONE')}.")
        raise InputError(
            f"{', '.join(map(str, key))} is repeated with different values of {name!r}: "
            f"{' and '.join(values)}. {' '.join(remedies)}"
        )


def _slots(keys: pd.DataFrame) -> np.ndarray:
    """The rank of each row's keys among the distinct ones."""
    combined = np.zeros(len(keys), dtype=np.int64)
    for _, values in keys.items():
        codes, distinct = pd.factorize(values, sort=True)
        combined = combined * len(distinct) + codes
    if (size := int(combined.max(initial=0)) + 1) > 8 * len(keys):
        return np.asarray(np.unique(combined, return_inverse=True)[1])
    used = np.zeros(size, dtype=bool)  # a nearly full calendar needs no sorting
    used[combined] = True
    return np.asarray((np.cumsum(used) - 1)[combined])
