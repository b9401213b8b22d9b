"""Notices and progress, on standard error."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.markup import escape
from rich.progress import track as rich_track

Item = TypeVar("Item")
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
SECONDS_BETWEEN_LOG_LINES = 10


def notice(message: str) -> None:
    console.print(message)


def track(items: Iterable[Item], description: str, count: int | None = None) -> Iterator[Item]:
    """Yield the items under a progress bar or, in a log, with a line now and then."""
    if count is None:
        items = list(items)
        count = len(items)
    if console.is_terminal:
        yield from rich_track(items, escape(description), count, console=console, transient=True)
        return
    last_line = time.monotonic()
    for done, item in enumerate(items, start=1):
        yield item
        if time.monotonic() - last_line > SECONDS_BETWEEN_LOG_LINES:
            notice(f"{description}: {done} of {count}")
            last_line = time.monotonic()
