"""Runs a program in a folder for as long as standard input stays silent and open, then removes the folder.

A killed parent can clean up nothing, but the system closes its end of the pipe. This file is run as a script,
`watchdog.py FOLDER PROGRAM ARGUMENT...`, and imports nothing of airproof.
"""

import os
import shutil
import signal
import subprocess
import sys
import threading


def guard(folder: str, command: list[str]) -> int:
    program = subprocess.Popen(command, stdin=subprocess.DEVNULL, cwd=folder)

    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        program.kill()

    signal.signal(signal.SIGTERM, lambda *_: program.kill())
    threading.Thread(target=end_with_parent, daemon=True).start()
    status = program.wait()
    shutil.rmtree(folder, ignore_errors=True)
    return status


if __name__ == "__main__":
    sys.exit(guard(sys.argv[1], sys.argv[2:]))
