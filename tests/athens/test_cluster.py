"""The life of our H2O cluster. Each user here is a process of its own, and they start together."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import requests

from airproof.runtime import h2o_cluster
from airproof.runtime.errors import InputError
from airproof.runtime.h2o_client import H2OError
from airproof.runtime.h2o_cluster import Cluster, LocalCluster, connect

needs_h2o = pytest.mark.skipif(h2o_cluster.find_spec("h2o") is None, reason="needs the h2o extra")
posix = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
USER = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell has it ignored
from pathlib import Path
from airproof.runtime import h2o_cluster
if len(sys.argv) > 1:
    h2o_cluster._java_and_jar = lambda: (Path(sys.argv[1]), Path("h2o.jar"))
    h2o_cluster.Client.__init__ = lambda self, url, login: None
client = h2o_cluster.connect(h2o_cluster.Cluster(memory_mb=256))
print("ready", flush=True)
for line in sys.stdin:
    print(eval(line), flush=True)
"""
# Announces an address and waits, as H2O does. The ways to end do not depend on what the program is.
STAND_IN = """#!/bin/sh
while [ "$1" != -notify_local ]; do shift; done
echo 127.0.0.1:0 > "$2"
exec sleep 600
"""


class User:
    def __init__(self, folder, *arguments):
        self.scratch = folder
        folder.mkdir()
        self.process = subprocess.Popen(
            [sys.executable, "-c", USER, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            cwd=folder,
            env=os.environ | {"TMPDIR": str(folder)},
            start_new_session=True,
        )

    def wait_until_ready(self):
        assert self.process.stdout.readline() == "ready\n"
        self.watchdog, self.java = psutil.Process(self.process.pid).children(recursive=True)

    def ask(self, expression):
        print(expression, file=self.process.stdin, flush=True)
        return self.process.stdout.readline().strip()

    def left_nothing(self):
        deadline = time.monotonic() + 20
        while time.monotonic() < deadline:
            if not self.java.is_running() and not list(self.scratch.iterdir()):
                return True
            time.sleep(0.05)
        return False


@pytest.fixture
def start(tmp_path):
    users = []

    def start(*arguments):
        users.append(User(tmp_path / f"user {len(users)}", *arguments))
        return users[-1]

    yield start
    for user in users:
        user.process.kill()
        user.process.communicate()


def program(folder, text):
    (path := folder / "java").write_text(text)
    path.chmod(0o755)
    return path


@needs_h2o
@posix
def test_two_clusters_at_once_are_private_and_end_on_their_own(start):
    first, second = start(), start()
    first.wait_until_ready()
    second.wait_until_ready()
    for user in (first, second):
        sockets = user.java.net_connections()
        assert sockets and all(socket.laddr.ip.endswith("127.0.0.1") for socket in sockets)
        assert "-Dsys.ai.h2o.telemetry.disabled=true" in user.java.cmdline()
        assert user.ask("'h2o' in sys.modules") == "False"
    assert first.ask("client.url") != second.ask("client.url")
    assert requests.get(first.ask("client.url") + "/3/Cloud", timeout=10).status_code == 401

    first.process.kill()
    assert first.left_nothing()
    assert second.ask("client.request('GET', '3/Cloud').json()['cloud_size']") == "1"
    second.process.communicate()
    assert not second.java.is_running() and second.left_nothing()


@posix
@pytest.mark.parametrize(
    "end",
    [
        pytest.param(lambda user: user.ask("1 / 0"), id="error"),
        pytest.param(lambda user: os.killpg(user.process.pid, signal.SIGINT), id="ctrl-c"),
        pytest.param(lambda user: os.killpg(user.process.pid, signal.SIGKILL), id="group killed"),
    ],
)
def test_nothing_is_left_however_the_user_ends(start, tmp_path, end):
    user = start(program(tmp_path, STAND_IN))
    user.wait_until_ready()
    assert list(user.scratch.iterdir())
    end(user)
    assert user.left_nothing()


@posix
def test_a_java_that_fails_is_quoted(monkeypatch, tmp_path):
    java = program(tmp_path, "#!/bin/sh\necho Could not reserve the heap >&2\nexit 1")
    monkeypatch.setattr(h2o_cluster, "_java_and_jar", lambda: (java, Path("h2o.jar")))
    with pytest.raises(H2OError, match=r"did not start\. Could not reserve the heap"):
        LocalCluster(256)


def test_without_the_extra_the_message_names_it_and_the_other_stack(monkeypatch):
    monkeypatch.setattr(h2o_cluster, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"`h2o` extra.*scikit-learn"):
        connect(Cluster(memory_mb=300))
