"""An H2O cluster of our own: started on first use, on loopback, and gone when this process is."""

import atexit
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from pydantic import Field

from airproof.runtime.errors import InputError
from airproof.runtime.h2o_client import Client, H2OError
from airproof.runtime.java import java_program
from airproof.runtime.parallel import threads_of_the_run
from airproof.runtime.progress import notice
from airproof.runtime.settings import Settings

LOOPBACK = "127.0.0.1"
USER = "airproof"
SECONDS_TO_START = 180


class Cluster(Settings):
    """`url` names a cluster that already runs. Without it we start one, with a heap of `memory_mb`."""

    url: str | None = Field(default=None, pattern=r"^https?://[^@]+$")  # a login belongs in ~/.netrc
    memory_mb: int = Field(default=1024, ge=256)


class LocalCluster:
    """A Java process under a watchdog. It looks for no other node, and answers only to its own password."""

    def __init__(self, memory_mb: int) -> None:
        java, jar = _java_and_jar()
        self.threads = threads_of_the_run()
        self.folder = Path(tempfile.mkdtemp(prefix="airproof-h2o-"))
        self.password = secrets.token_hex(16)
        self.log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by stop)
        watchdog = [
            sys.executable,
            "-I",
            "-S",
            str(Path(__file__).with_name("watchdog.py")),
            str(self.folder),
        ]
        self.watchdog = subprocess.Popen(
            [*watchdog, java, *self._java_options(memory_mb), "-jar", jar, *self._h2o_options()],
            stdin=subprocess.PIPE,
            stdout=self.log,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # a signal to our whole process group must leave it to clean up
        )
        atexit.register(self.stop)
        try:
            self.client = Client(f"http://{self._address()}", login=(USER, self.password))
        except BaseException:
            self.stop()
            raise

    @property
    def running(self) -> bool:
        return self.watchdog.poll() is None

    def stop(self) -> None:
        atexit.unregister(self.stop)
        if self.running:
            with suppress(BrokenPipeError):
                self.watchdog.communicate(b"stop")
        self.disown()

    def disown(self) -> None:
        """Let go of the watchdog's pipe, so that a forked child neither stops the cluster nor keeps it."""
        atexit.unregister(self.stop)
        for stream in filter(None, (self.watchdog.stdin, self.log)):
            stream.close()

    def _java_options(self, memory_mb: int) -> list[str]:
        return [
            f"-Xmx{memory_mb}m",
            "-XX:+UseParallelGC",
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:-UsePerfData",
            "-Djava.io.tmpdir=.",
            "-Dsys.ai.h2o.telemetry.disabled=true",
            "-Dsys.ai.h2o.ext.core.toggle.XGBoost=false",
            "-Dsys.ai.h2o.ext.rest.toggle.XGBoost=false",
        ]

    def _h2o_options(self) -> list[str]:
        """Paths are relative to our folder, since H2O refuses one with a space in it."""
        (self.folder / "logins").write_text(f"{USER}: {self.password}\n")
        (self.folder / "nodes").touch()  # a list of nodes, even an empty one, turns off multicast discovery
        options = {
            "name": self.folder.name,
            "ip": LOOPBACK,
            "web_ip": LOOPBACK,
            "baseport": _free_port(),  # H2O moves up from here if another program takes it first
            "flatfile": "nodes",
            "login_conf": "logins",
            "notify_local": "address",
            "ice_root": "spill",
            "flow_dir": "flows",
            "nthreads": self.threads,
            "log_level": "WARN",
        }
        pairs = [word for name, value in options.items() for word in (f"-{name}", str(value))]
        return [*pairs, "-hash_login", "-disable_flow"]

    def _address(self) -> str:
        deadline, file = time.monotonic() + SECONDS_TO_START, self.folder / "address"
        while self.running and time.monotonic() < deadline:
            with suppress(FileNotFoundError):
                if address := file.read_text().strip():
                    return address
            time.sleep(0.05)
        self.log.seek(0)
        raise H2OError(f"H2O did not start. {self.log.read().decode(errors='replace')[-600:].strip()}")


def require_h2o() -> Path:
    """The folder of the h2o package, which we need only for the Java program in it."""
    package = find_spec("h2o")
    if package is None or package.origin is None:
        raise InputError(
            "The H2O models need airproof's `h2o` extra, or pip install h2o. For the same stack on "
            "scikit-learn, add -sklearn to a built-in study's name (airproof run athens-sklearn), or use the "
            "model kinds random_forest, gradient_boosting, network and stack."
        )
    return Path(package.origin).parent


def _java_and_jar() -> tuple[Path, Path]:
    jar = require_h2o() / "backend" / "bin" / "h2o.jar"
    return java_program().absolute(), jar


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])


_lock = threading.Lock()
_ours: dict[tuple[int, int], LocalCluster] = {}  # by memory and threads
_named: dict[str, Client] = {}


def connect(cluster: Cluster | None = None) -> Client:
    """The client of this process for a cluster. One that is named by its URL is never stopped."""
    cluster = cluster or Cluster()
    with _lock:
        if cluster.url is not None:
            if cluster.url not in _named:
                _named[cluster.url] = Client(cluster.url)
            return _named[cluster.url]
        size = cluster.memory_mb, threads_of_the_run()
        ours = _ours.get(size)
        if ours is None or not ours.running:
            if ours:
                ours.stop()
            notice("Starting H2O.")
            ours = _ours[size] = LocalCluster(cluster.memory_mb)
        return ours.client


def stop() -> None:
    """Give back the memory of the clusters that we started. Their fitted models go with them."""
    with _lock:
        while _ours:
            _ours.popitem()[1].stop()


def _disown_all() -> None:
    _named.clear()
    while _ours:
        _ours.popitem()[1].disown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_all)
