"""The names under which variables come back."""

from collections.abc import Collection, Container

from airproof.data.reading.grid import Job
from airproof.data.reading.vocabulary import matches
from airproof.data.table import DEGREES, SITE, TIME
from airproof.runtime.errors import InputError

RESERVED = (SITE, TIME, *DEGREES)


def names_for(names: Collection[str], job: Job, file: str = "The data") -> dict[str, list[str]]:
    """For each of a file's variables that is needed, what the caller calls it."""
    job.seen.extend(names)
    if job.wanted is None:
        return {name: [name or "unnamed"] for name in names}
    labels: dict[str, list[str]] = {}
    for wanted in job.wanted:
        found = matches(wanted, names)
        if len(found) > 1:
            listed = " and ".join(map(repr, found[:3]))
            raise InputError(f"{file} has several columns that {wanted!r} could mean: {listed}. Rename one.")
        for name in found:
            labels.setdefault(name, []).append(wanted)

    return labels


def free_name(name: str, taken: Container[str], job: Job, reserved: Container[str] = RESERVED) -> str:
    """The name itself or, where the table needs it for something else, that name with a number."""
    free, number = name, 1
    while free in taken or free in reserved:
        number += 1
        free = f"{name}_{number}"
    if free != name:
        job.note(f"The name {name!r} was taken, so that column is called {free!r}.")
    return free
