"""Programs and data from conda-forge, installed into the cache on first use, without root."""

import asyncio
import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from airproof.runtime.cache import cache_folder
from airproof.runtime.errors import AirproofError
from airproof.runtime.progress import notice

CHANNEL = "conda-forge"


@dataclass(frozen=True)
class Environment:
    name: str
    title: str
    specs: tuple[str, ...]
    dependencies: bool = True  # a package that is wanted only for its data needs none

    @property
    def prefix(self) -> Path:
        digest = hashlib.sha256(" ".join(self.specs).encode()).hexdigest()[:8]
        return cache_folder() / "conda" / f"{self.name}-{digest}"

    @property
    def installed(self) -> bool:
        return self._marker.exists()

    @property
    def _marker(self) -> Path:
        # A prefix cannot be moved into place, since its files hold its path. So this is written last.
        return self.prefix / "airproof-complete"

    def ensure(self) -> Path:
        """The installed prefix. What an interrupted install left is started again."""
        if not self.installed:
            with _install_lock():
                if not self.installed:
                    self._install()
        return self.prefix

    def packages(self) -> list[str]:
        """With their versions."""
        return sorted(path.stem for path in self.ensure().glob("conda-meta/*.json"))

    def _install(self) -> None:
        notice(f"Installing {self.title} from {CHANNEL} into {self.prefix} (first use only).")
        shutil.rmtree(self.prefix, ignore_errors=True)
        try:
            # In a thread of its own, because a notebook already runs an event loop in this one.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(asyncio.run, _download_and_link(self)).result()
        except Exception as error:  # rattler's errors share no base class
            raise AirproofError(
                f"Could not install {self.title} from {CHANNEL}: {error}. "
                "Check the network and the free disk space, then run `airproof setup`."
            ) from error
        self._marker.touch()


def _install_lock() -> FileLock:
    lock = FileLock(cache_folder() / "conda" / "install.lock")
    try:
        lock.acquire(blocking=False)
        lock.release()
    except Timeout:
        notice("Waiting for another airproof to finish installing.")
    return lock


async def _download_and_link(environment: Environment) -> None:
    import rattler

    downloads = cache_folder() / "conda" / "downloads"
    gateway = rattler.Gateway(cache_dir=downloads / "index")
    if environment.dependencies:
        records = await rattler.solve(
            [CHANNEL], environment.specs, gateway, virtual_packages=rattler.VirtualPackage.detect()
        )
    else:
        platforms = [rattler.Subdir.current(), rattler.Subdir("noarch")]
        found = await gateway.query([CHANNEL], platforms, environment.specs, recursive=False)
        builds = [record for records in found for record in records]
        records = [max(builds, key=lambda record: record.file_name)]
    await rattler.install(records, environment.prefix, cache_dir=downloads / "packages")
