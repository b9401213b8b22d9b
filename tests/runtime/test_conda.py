import subprocess
import sys

import pytest

# A stand-in for the download that writes its prefix in two halves, and can be killed between them.
INSTALL = """
import os, sys, time
from airproof.runtime import conda

async def download(environment):
    environment.prefix.mkdir(parents=True)
    (environment.prefix / "first").touch(exist_ok=False)
    if sys.argv[1] == "die":
        os.kill(os.getpid(), 9)
    time.sleep(0.5)
    (environment.prefix / "second").touch()

conda._download_and_link = download
print(*sorted(path.name for path in conda.Environment("tool", "a tool", ("tool",)).ensure().glob("[fs]*")))
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setenv("AIRPROOF_CACHE", str(tmp_path))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return lambda mode: subprocess.Popen([sys.executable, "-P", "-c", INSTALL, mode], **pipes)


def test_an_interrupted_install_ends_whole(install):
    assert install("die").communicate()[0] == ""
    assert install("live").communicate()[0] == "first second\n"


def test_two_installs_at_once_make_one(install):
    outputs = [process.communicate() for process in [install("live"), install("live")]]
    assert [out for out, _ in outputs] == ["first second\n"] * 2
    assert sum("Installing a tool" in err for _, err in outputs) == 1
