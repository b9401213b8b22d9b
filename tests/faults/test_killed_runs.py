import os
import signal
import subprocess
import sys

import psutil
import pytest

WRITER = """
import json, pathlib, sys
from airproof.reports.staging import FILE_LIST, RESULTS, restore_folder

names = [f"{number:04}.csv" for number in range(3000)]
files = dict.fromkeys(names, sys.argv[2].encode()) | {RESULTS: json.dumps({FILE_LIST: names}).encode()}
restore_folder(pathlib.Path(sys.argv[1]), files)
"""


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL], ids=lambda blow: blow.name)
def test_a_killed_run_leaves_nothing_behind_and_resumes(blow, pausing, command, wait_for):
    assert command(*pausing.arguments, "--fresh").status == 0
    last_good = pausing.output()

    run = pausing.start("--jobs", "1")
    children = psutil.Process(run.pid).children(recursive=True)
    run.send_signal(blow)
    said = run.communicate(timeout=60)[1]
    assert children, "R should have been running"
    wait_for(lambda: not any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in children))
    assert ("Interrupted" in said, "Traceback" in said) == (blow == signal.SIGINT, False)
    assert pausing.output() == last_good

    assert pausing.start().wait() == 0  # with two fits to do, it never pauses
    assert len(pausing.fits()) == 2
    assert pausing.output()["scores.csv"] == last_good["scores.csv"]


def test_a_kill_while_the_files_move_in_mixes_no_two_runs(tmp_path, wait_for):
    subprocess.run([sys.executable, "-P", "-c", WRITER, tmp_path, "old"], check=True)
    writer = subprocess.Popen([sys.executable, "-P", "-c", WRITER, tmp_path, "new"], start_new_session=True)
    while (tmp_path / "0000.csv").read_text() == "old":
        assert writer.poll() in (None, 0)
    os.killpg(writer.pid, signal.SIGKILL)
    writer.wait()
    wait_for(lambda: not (tmp_path / ".airproof-staging").exists())
    assert {path.read_text() for path in tmp_path.glob("*.csv")} == {"new"}
