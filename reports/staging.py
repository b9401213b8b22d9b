"""Putting files into an output folder. They are written aside and then moved in, so a failed run leaves the
last one whole, and a file that airproof did not write is never replaced."""

import json
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from airproof.runtime.cache import cache_folder
from airproof.runtime.errors import AirproofError, InputError
from airproof.runtime.fingerprint import digest
from airproof.runtime.mover import move_files

RESULTS = "results.json"
FILE_LIST = "airproof_files"  # the key in results.json that names the other files


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """An empty folder, whose files replace the last run's when the block ends without an error."""
    check_folder(folder)
    staging = folder / ".airproof-staging"
    try:
        with FileLock(cache_folder() / "locks" / digest(str(folder.resolve()))):
            shutil.rmtree(staging, ignore_errors=True)  # a killed run may have left it
            staging.mkdir(parents=True)
            try:
                yield staging
                _move_in(staging, folder)
            finally:
                shutil.rmtree(staging, ignore_errors=True)
    except OSError as error:
        raise AirproofError(f"Could not write to {folder}: {error.strerror or error}.") from error


def check_folder(folder: Path) -> None:
    """Refuse a place where writing would fail, or would replace a file that airproof did not write."""
    if not next(place for place in (folder, *folder.parents) if place.exists()).is_dir():
        raise InputError(f"{folder} is not a folder. Choose another output folder.")
    _refuse_to_replace(folder, ["report.html", "report.pdf", RESULTS])


def read_folder(folder: Path) -> dict[str, bytes]:
    """The files of the last run, by name."""
    return {name: (folder / name).read_bytes() for name in _our_files(folder)}


def restore_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    with staged(folder) as staging:
        for name, content in files.items():
            (staging / name).parent.mkdir(exist_ok=True)
            (staging / name).write_bytes(content)


def files_in(folder: Path) -> list[str]:
    paths = (*folder.glob("*"), *folder.glob("figures/*"), *folder.glob("tables/*"))
    return sorted(path.relative_to(folder).as_posix() for path in paths if path.is_file())


def _move_in(staging: Path, folder: Path) -> None:
    names = files_in(staging)
    _refuse_to_replace(folder, names)
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
    outdated = _our_files(folder).intersection(files_in(folder)).difference(names)
    # The list goes before the files that it names, so that they are known as ours even after a power cut.
    move_files(staging, folder, [*outdated, *sorted(names, key=RESULTS.__ne__)])


def _refuse_to_replace(folder: Path, names: Iterable[str]) -> None:
    for name in sorted(set(names) - _our_files(folder)):
        if (folder / name).exists():
            raise InputError(
                f"{folder / name} exists and is not from airproof. Move it, or choose another output folder."
            )


def _our_files(folder: Path) -> set[str]:
    try:
        return {RESULTS, *json.loads((folder / RESULTS).read_text("utf-8"))[FILE_LIST]}
    except (OSError, ValueError, KeyError, TypeError):
        return set()
