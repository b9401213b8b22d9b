"""Wall time and peak memory of a command, with all the processes that it starts."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

# With a cache of results of its own, so that a cold run is cold and the user's cache stays as it is.
WITH_OWN_STORE = """
import pathlib, sys
from airproof.cli import main
from airproof.runtime.store import Store
Store.default = lambda: Store(pathlib.Path(sys.argv[1]), 10**10)
sys.exit(main(sys.argv[2:]))
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float
    printed: str

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


def measure(*command, **variables):
    with tempfile.TemporaryFile("w+") as output:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(map(str, command), stdout=output, stderr=subprocess.STDOUT, env=os.environ | variables)
        while process.poll() is None:
            with suppress(psutil.Error, psutil.TimeoutExpired):
                peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))
                process.wait(0.1)
        seconds = time.perf_counter() - start
        output.seek(0)
        printed = output.read()
    if process.returncode:
        sys.exit(f"{command} failed:\n{printed[-3000:]}")
    return Cost(seconds, peak / 1e9, printed)


def airproof(*arguments, store=None):
    start = ["-c", WITH_OWN_STORE, store] if store else ["-m", "airproof.cli"]
    return measure(sys.executable, "-P", *start, *arguments)


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*titles):
    print()
    row(*titles)
    row(*["---"] * len(titles))
