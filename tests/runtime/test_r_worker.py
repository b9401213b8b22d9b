import numpy as np
import pytest

from airproof.r_scripts import call, session


def test_an_r_error_carries_rs_message_and_the_worker_lives_on():
    with pytest.raises(session.RError, match="insufficient unique values"):
        call("gam", "fit_spline", x=np.resize([1, 2, 3], 60), y=np.arange(60), k=10)
    assert call("gam", "versions")["mgcv"][0].startswith("1.")


def test_a_dead_worker_is_named_and_then_replaced():
    call("gam", "versions")
    session._worker.process.kill()
    with pytest.raises(session.RError, match="died with status -9"):
        call("gam", "versions")
    assert call("gam", "versions")["R"][0].startswith("4.")
