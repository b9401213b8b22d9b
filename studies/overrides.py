"""Changes to a study by dotted keys, as in its quick profile: `"models.forest.trees" = 30`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from airproof.runtime.errors import InputError, suggest


@dataclass(frozen=True)
class Override:
    key: str
    written: Any
    used: Any


def flattened(changes: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Quoted or not, a dotted key means the same."""
    for key, value in changes.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def override(content: dict[str, Any], key: str, value: Any) -> None:
    """In a list of steps, a part of the key picks every step of that kind."""
    *path, last = key.split(".")
    for table in _tables(content, path, key):
        table[last] = value


def setting(content: dict[str, Any], key: str) -> Any:
    *path, last = key.split(".")
    return _tables(content, path, key)[0].get(last)


def _tables(content: Any, path: list[str], key: str) -> list[dict[str, Any]]:
    tables = [content]
    for part in path:
        named = [pair for table in tables for pair in _entries(table)]
        if not (tables := [entry for name, entry in named if name == part]):
            raise InputError(f"The setting {key!r} is not in the study. {suggest(part, dict(named))}")
    if not all(isinstance(table, dict) for table in tables):
        raise InputError(f"The setting {key!r} is not in the study: {path[-1]!r} has no keys.")
    return tables


def _entries(table: Any) -> list[tuple[str, Any]]:
    if isinstance(table, list):
        return [(entry.get("kind", ""), entry) for entry in table if isinstance(entry, dict)]
    return list(table.items()) if isinstance(table, dict) else []
