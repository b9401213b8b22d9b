"""Which Python and R the worker runs under."""

import os
import shutil
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from airproof.runtime.conda import Environment

MANAGED_R = Environment("r", "R, mgcv and rpy2 (0.4 GB)", ("r-base 4.5.*", "r-mgcv", "rpy2", "python 3.12.*"))
WORKER = str(Path(__file__).with_name("worker.py"))
# R's matrices here are tiny, and packages that it does not load need no time to start.
LIGHT_R = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "R_DEFAULT_PACKAGES": "stats,utils,methods"}


@cache
def has_own_r() -> bool:
    """Whether this Python has rpy2, and its R has mgcv."""
    if find_spec("rpy2") is None or (rscript := shutil.which("Rscript")) is None:
        return False
    check = [rscript, "-e", "quit(status = !nzchar(system.file(package = 'mgcv')))"]
    return subprocess.run(check, capture_output=True, check=False).returncode == 0


def worker_command() -> tuple[list[str], dict[str, str]]:
    """The command line and the environment variables."""
    if has_own_r():
        return [sys.executable, "-P", WORKER], {**os.environ, **LIGHT_R}
    prefix = MANAGED_R.ensure()
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("R_", "LD_"))}
    managed = {
        "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
        "R_HOME": str(prefix / "lib" / "R"),
        "R_LIBS_USER": str(prefix / "lib" / "R" / "library"),  # not packages built for another R
        "LC_ALL": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
    }
    return [str(prefix / "bin" / "python"), "-I", WORKER], {**inherited, **LIGHT_R, **managed}
