"""Work that folds share is done once."""

import hashlib
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

Result = TypeVar("Result")


class Memo:
    """The latest results of pure functions. Arrays count by content, so a result is never stale.

    It keeps `size` results, of which an array counts once for each megabyte.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._results: dict[Hashable, Any] = {}

    def __call__(self, function: Callable[..., Result], *arguments: Any) -> Result:
        key = (function, *map(_fingerprint, arguments))
        result: Result | None = self._results.pop(key, None)
        if result is None:
            result = function(*arguments)
        self._results[key] = result
        room = self._size
        for older, kept in reversed(list(self._results.items())[:-1]):
            if (room := room - max(1, getattr(kept, "nbytes", 0) >> 20)) <= 0:
                self._results.pop(older, None)
        return result


def _fingerprint(argument: Any) -> Any:
    if not isinstance(argument, np.ndarray):
        return argument
    digest = hashlib.sha1(np.ascontiguousarray(argument).data, usedforsecurity=False).digest()
    return argument.shape, argument.dtype.str, digest
