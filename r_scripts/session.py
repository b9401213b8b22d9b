"""Our end of the pipe to the R worker, which starts on first use and lives as long as this process."""

import atexit
import pickle
import subprocess
import tempfile
import threading
from array import array
from contextlib import suppress
from pathlib import PurePath
from typing import IO, Any, cast

import numpy as np

from airproof.r_scripts.installation import worker_command
from airproof.runtime.errors import AirproofError


class RError(AirproofError):
    """R raised an error, or died."""


class Worker:
    def __init__(self) -> None:
        command, variables = worker_command()
        self.log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by stop)
        self.process = subprocess.Popen(
            command, env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self.log
        )
        self.requests = cast(IO[bytes], self.process.stdin)
        self.replies = cast(IO[bytes], self.process.stdout)
        atexit.register(self.stop)

    def ask(self, request: tuple[Any, ...]) -> tuple[bool, Any]:
        try:
            pickle.dump(request, self.requests, protocol=5)
            self.requests.flush()
            return cast(tuple[bool, Any], pickle.load(self.replies))
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            status = self.process.wait()
            self.log.seek(0)
            last_words = self.log.read().decode(errors="replace")[-600:].strip()
            raise RError(f"The R worker died with status {status}. {last_words}".strip()) from None

    def stop(self) -> None:
        with suppress(BrokenPipeError):
            self.requests.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(timeout=1)  # an idle R removes its temporary folder as it leaves
        self.process.kill()
        self.process.wait()
        self.replies.close()
        self.log.close()


_lock = threading.Lock()
_worker: Worker | None = None


def call(script: str, function: str, /, **arguments: Any) -> Any:
    """Run one function of one of our R files."""
    global _worker
    request = (script, function, {name: _pack(value) for name, value in arguments.items()})
    with _lock:
        worker, _worker = _worker or Worker(), None
        try:
            succeeded, reply = worker.ask(request)
        except BaseException:
            worker.stop()  # after an interrupt, its next reply would answer the wrong question
            raise
        _worker = worker
    if not succeeded:
        raise RError(f"R failed in {function}: {reply}")
    return _unpack(reply)


def _pack(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return array("d", value.astype(float).tobytes())
    if isinstance(value, PurePath):
        return str(value)
    return value.item() if isinstance(value, np.generic) else value


def _unpack(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _unpack(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_unpack(item) for item in value]
    if isinstance(value, array):
        return np.where(np.isnan(value), np.nan, value)  # R's NA is a signalling NaN, which makes casts warn
    return value if value is None else np.array(value, dtype=object)
