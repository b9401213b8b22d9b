import json
from dataclasses import replace

import pytest

from airproof.reports import folder, write
from airproof.studies import compare_results, load_study, run_study
from airproof.studies.format import Gate
from airproof.studies.gate import baseline_text, departures, describe_departures

STUDY = """
format = 1
targets = ["pm10"]
data.mine = { files = ["network.csv"], units = { pm10 = "µg/m³" } }
predictors.weather = ["wind", "temperature"]
models.linear = {}
schemes.forward = { folds = 3 }
audit = [{ id = "folds", kind = "same", values = ["5", "3"] }]
"""
RMSE, MAE = (f"pm10/strict/forward/linear/{metric}" for metric in ("rmse", "mae"))


@pytest.fixture
def result(network, tmp_path):
    network.to_csv(tmp_path / "network.csv", index=False)
    (tmp_path / "study.toml").write_text(STUDY, "utf-8")
    return run_study(load_study(tmp_path / "study.toml"))


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """Writes a result's tables, without the time that drawing takes."""
    monkeypatch.setattr("airproof.reports.output.compose", lambda result: None)
    monkeypatch.setattr(folder, "_write_report", lambda staging, document: None)
    return lambda result, name: write(result, tmp_path / name).parent


def with_scores(result, **factors):
    (found,) = result.targets
    scores = found.scores.copy()
    scores["value"] *= scores["metric"].map(factors).where(scores["model"] == "linear").fillna(1)
    return replace(result, targets=[replace(found, scores=scores)])


def test_compare_and_the_gate_print_one_table(result, saved, command):
    old, worse = saved(result, "old"), with_scores(result, rmse=1.5, mae=1.01)
    same = command("compare", old, old)
    assert (same.status, same.out.startswith("None of")) == (0, True)
    compared = compare_results(old, saved(worse, "new"))
    assert compared.moved.set_index("number")["beyond"].to_dict() == {RMSE: True, MAE: False}
    assert (compared.unlike, compared.tables) == ([], ["scores"])
    baseline = json.loads(baseline_text(result))["numbers"]
    assert departures(result, baseline, Gate()).empty
    assert describe_departures(departures(worse, baseline, Gate()))[1:] == compared.lines()[1:4]
    assert not any(name.endswith(("/coe", "/mae/low")) or name.startswith("claims/") for name in baseline)
    assert "inconsistent" in (old / "claims.csv").read_text("utf-8")  # a run includes its audit


def test_a_number_that_is_new_or_gone_leaves_the_baseline(result):
    baseline = json.loads(baseline_text(result))["numbers"]
    baseline["gone"] = baseline.pop(MAE)
    moved = departures(result, baseline, Gate())
    assert set(moved["number"]) == {"gone", MAE}
    assert all("absent" in line for line in describe_departures(moved)[2:])


def test_unlike_runs_are_named_as_such(result, saved, network, tmp_path):
    network.iloc[:-60].to_csv(tmp_path / "network.csv", index=False)
    other = run_study(load_study(tmp_path / "study.toml", profile="quick"))
    unlike = " ".join(compare_results(saved(result, "old"), saved(other, "new")).unlike)
    assert all(words in unlike for words in ("data differs", "720, then 660", "folds differ", "full, then quick"))


@pytest.mark.parametrize(
    ("content", "words"),
    [(None, "Cannot read"), ("[1", "does not hold"), ('{"format": 1}', "does not hold"), ('{"format": 99}', "Upgrade")],
)
def test_a_folder_without_results_gets_one_message(command, tmp_path, content, words):
    if content:
        (tmp_path / "results.json").write_text(content)
    done = command("compare", tmp_path, tmp_path)
    assert (done.status, words in done.err) == (2, True)
