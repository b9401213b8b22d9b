"""Finished work, kept on disk under a digest of all that went into it. It is also how a killed run resumes."""

import hashlib
import os
import pickle
import shutil
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from airproof.runtime.cache import cache_folder
from airproof.runtime.errors import InputError
from airproof.runtime.progress import notice

CHECKSUM_BYTES = 32
DEFAULT_LIMIT_GB = 2


@dataclass(frozen=True)
class Store:
    folder: Path
    limit: int  # bytes; the entries that were used longest ago go first

    @classmethod
    def default(cls) -> "Store":
        gigabytes = os.environ.get("AIRPROOF_CACHE_GB") or DEFAULT_LIMIT_GB
        try:
            return cls(cache_folder() / "results", int(float(gigabytes) * 1e9))
        except (ValueError, OverflowError):
            raise InputError(f"AIRPROOF_CACHE_GB is {gigabytes!r}. Set it to a number of gigabytes.") from None

    def get(self, key: str) -> Any:
        """None where there is no whole entry."""
        path = self.folder / key
        try:
            stored = memoryview(path.read_bytes())
            os.utime(path)
        except OSError:
            return None
        if hashlib.sha256(stored[CHECKSUM_BYTES:]).digest() != stored[:CHECKSUM_BYTES]:
            notice(f"The cache entry {path} is damaged, so its work is done again.")
            path.unlink(missing_ok=True)
            return None
        return pickle.loads(stored[CHECKSUM_BYTES:])

    def put(self, key: str, value: object) -> None:
        content = pickle.dumps(value, protocol=5)
        if len(content) > self.limit / 4:
            return
        partial = self.folder / f"{uuid.uuid4()}.partial"
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            partial.write_bytes(hashlib.sha256(content).digest() + content)
            partial.replace(self.folder / key)
        except OSError as error:
            notice(f"Could not write to the cache in {self.folder}: {error.strerror}. The run goes on without.")
            with suppress(OSError):
                partial.unlink()

    def size(self) -> int:
        return sum(size for _, size, _ in self._entries())

    def trim(self) -> None:
        kept = 0
        for _, size, path in sorted(self._entries(), reverse=True):
            if (kept := kept + size) > self.limit:
                path.unlink(missing_ok=True)

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _entries(self) -> list[tuple[float, int, Path]]:
        entries = []
        for path in self.folder.glob("*"):
            with suppress(FileNotFoundError):  # another run may be trimming too
                entries.append((path.stat().st_mtime, path.stat().st_size, path))
        return entries
