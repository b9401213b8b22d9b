import signal

import psutil
import pytest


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
