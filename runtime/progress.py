"""Notices and progress, on standard error."""

import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

from rich.console import Console
from rich.progress import track as rich_track

Item = TypeVar("Item")
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
SECONDS_BETWEEN_LOG_LINES = 10


def notice(message: str) -> None:
    console.print(message)


def track(items: Sequence[Item], description: str) -> Iterator[Item]:
    """Yield the items under a progress bar or, in a log, with a line now and then."""
    if console.is_terminal:
        yield from rich_track(items, description, console=console, transient=True)
        return
    last_line = time.monotonic()
    for done, item in enumerate(items, start=1):
        yield item
        if time.monotonic() - last_line > SECONDS_BETWEEN_LOG_LINES:
            notice(f"{description}: {done} of {len(items)}")
            last_line = time.monotonic()
