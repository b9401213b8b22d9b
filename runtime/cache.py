"""The folder that holds what airproof downloads."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("AIRPROOF_CACHE") or user_cache_path("airproof")).resolve()
