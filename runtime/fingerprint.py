"""Digests of everything that a result depends on, so that a stored one is never stale."""

import hashlib
import sys
import sysconfig
from collections.abc import Iterable
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

import pandas as pd

PACKAGE = Path(__file__).parents[1]
LAYERS = ("cli", "studies", "reports", "validation", "models", "data", "r_scripts", "runtime")


def digest(*parts: object) -> str:
    """Of frames, series, bytes, and values whose `repr` says all there is to them."""
    total = hashlib.sha256()
    for part in parts:
        if isinstance(part, pd.DataFrame | pd.Series):
            frame = pd.DataFrame(part)
            total.update(repr([(name, str(kind)) for name, kind in frame.dtypes.items()]).encode())
            part = pd.util.hash_pandas_object(frame).to_numpy().tobytes()
        total.update(hashlib.sha256(part if isinstance(part, bytes) else repr(part).encode()).digest())
    return total.hexdigest()


def files_digest(paths: Iterable[Path]) -> str:
    return digest(*(path.read_bytes() for path in sorted(set(paths)) if path.is_file()))


@cache
def software_digest(*layers: str) -> str:
    """Of Python, every installed library, and our own files in these layers."""
    # A library's RECORD has the checksums of its files, which can change under one version number.
    libraries = sorted(digest(library.read_text("RECORD") or library.version) for library in distributions())
    files = (path for layer in layers for path in (PACKAGE / layer).rglob("*.*") if path.suffix != ".pyc")
    return digest(sys.version, libraries, files_digest(path for path in files if "__pycache__" not in path.parts))


def user_code_digest() -> str:
    """Of every loaded module that is no installed library, and of the Python files beside it."""
    ours = [PACKAGE / layer for layer in LAYERS]
    installed = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib", "scripts")]
    files = (vars(module).get("__file__") for module in list(sys.modules.values()) if hasattr(module, "__dict__"))
    folders = {Path(file).parent for file in files if isinstance(file, str)}
    own = [folder for folder in folders if not any(map(folder.is_relative_to, installed + ours))]
    # A module may import its neighbours only when it runs.
    return files_digest(path for folder in own for pattern in ("*.py", "*/*.py") for path in folder.glob(pattern))
