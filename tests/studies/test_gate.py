import importlib
import sys

import pytest

MODEL = """
from sklearn.linear_model import LinearRegression

class Mine(LinearRegression):
    def predict(self, X):
        return super().predict(X) * {factor}
"""


@pytest.fixture
def with_model(study, tmp_path, monkeypatch):
    """The study, on the user's own estimator, whose predictions are off by a factor."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(factor, added=""):
        (tmp_path / "my_model.py").write_text(MODEL.format(factor=factor))
        sys.modules.pop("my_model", None)
        importlib.invalidate_caches()
        return study("[models.linear]", '[models.mine]\nestimator = "my_model:Mine"', added=added)

    yield write
    sys.modules.pop("my_model", None)


def test_a_slightly_broken_model_trips_the_users_gate(with_model, command, tmp_path):
    gate, out = '[gate]\nbaseline = "baseline.json"', ["--out", tmp_path / "out"]
    missing = command("run", with_model(1, gate), *out)
    assert (missing.status, "--renew-baseline" in missing.err) == (2, True)
    assert command("run", with_model(1, gate), *out, "--renew-baseline").status == 0
    assert command("run", with_model(1.000001, gate), *out).status == 0
    broken = command("run", with_model(1.002, gate), *out)
    assert broken.status == 1
    assert "left the baseline" in broken.out
    assert "left the baseline" in (tmp_path / "out" / "report.html").read_text("utf-8")


def test_changed_model_code_never_gets_a_stale_result(with_model, command, tmp_path):
    printed = [command("run", with_model(factor), "--out", tmp_path / "out").out for factor in (1, 2)]
    assert "R² 0.8" in printed[0]
    assert "R² −" in printed[1]
