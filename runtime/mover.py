"""Moves files between two folders in a process of its own, which finishes even if the one that asked is killed.

This file is also that process's script, `mover.py SOURCE TARGET NAME...`, and imports nothing of airproof.
"""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def move_files(source: Path, target: Path, names: list[str]) -> None:
    """In the order given, and then `source` is removed. A name that `source` lacks is deleted from `target`."""
    command = [sys.executable, "-I", "-S", __file__, str(source), str(target), *names]
    with ThreadPoolExecutor(1) as beyond_interrupts:  # on Ctrl-C, subprocess.run would kill its child
        mover = beyond_interrupts.submit(
            subprocess.run, command, capture_output=True, text=True, start_new_session=True
        ).result()
    if mover.returncode:
        raise OSError(mover.stderr.strip() or "the process that moves the files in was killed")


def _move(source: Path, target: Path, names: list[str]) -> None:
    for name in names:
        if (source / name).exists():
            (source / name).replace(target / name)
        else:
            (target / name).unlink()
    shutil.rmtree(source)


if __name__ == "__main__":
    try:
        _move(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
    except OSError as error:
        sys.exit(error.strerror)
