"""The catalogue's files: from the folder that AIRPROOF_DATA names, or else downloaded, and always checked."""

import os
import tomllib
from pathlib import Path

from airproof.data.table import Source
from airproof.runtime.cache import cache_folder
from airproof.runtime.errors import AirproofError, InputError
from airproof.runtime.progress import notice

HOST = "https://raw.githubusercontent.com"
ORIGINS: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_name("origins.toml").read_text("utf-8"))


def fetch(name: str) -> Path:
    """The path of a file such as `berlin/df_marien_full.csv`."""
    import pooch

    folder = os.environ.get("AIRPROOF_DATA")
    if not folder or not (path := Path(folder) / name).is_file():
        return _download(name)
    if pooch.file_hash(path) != ORIGINS[name]["sha256"]:
        raise InputError(f"{path} is not the catalogue's file: its checksum differs. Replace or remove it.")
    return path


def sources(*names: str) -> tuple[Source, ...]:
    return tuple(Source(name, ORIGINS[name]["sha256"]) for name in names)


def _download(name: str) -> Path:
    import pooch

    path, url = cache_folder() / "data" / name, f"{HOST}/{ORIGINS[name]['origin']}"
    if not path.exists():
        notice(f"Downloading {name} (first use only).")
    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(url, f"sha256:{ORIGINS[name]['sha256']}", path.name, path.parent))
    except (OSError, ValueError) as error:
        problem = "its checksum differs" if type(error) is ValueError else type(error).__name__
        raise AirproofError(
            f"Could not download {url} ({problem}). "
            f"Try again, or save it as {name} in a folder and set AIRPROOF_DATA to that folder."
        ) from error
