import json
import re
from dataclasses import replace

import pandas as pd
import pytest

from airproof.cli import main
from airproof.reports.document import Figure
from airproof.reports.sections.causal import sections, summary
from airproof.validation.causal import agreement


def words(blocks):
    return " ".join(str(block) for block in blocks if not isinstance(block, Figure))


def test_the_command_writes_what_the_function_finds(planted, result, tmp_path, capsys):
    planted().to_csv(tmp_path / "air.csv", index=False)
    options = ["--time", "date", "--cause", "wind", "--cause", "traffic", "--effect", "no2", "--out"]
    assert main(["causal", str(tmp_path / "air.csv"), *options, str(tmp_path / "out")]) == 0
    assert "wind drives no2" in capsys.readouterr().out
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out/causal.csv"), result.to_frame(), atol=1e-6)
    assert json.loads((tmp_path / "out/results.json").read_text("utf-8"))["tables"].keys() == result.tables().keys()
    assert len(list((tmp_path / "out/figures").iterdir())) == 5
    assert (tmp_path / "out/report.html").read_text("utf-8").count("measures skill") == 1


def test_the_command_refuses_a_constant_series(planted, tmp_path, capsys):
    planted().assign(wind=3).to_csv(tmp_path / "air.csv", index=False)
    options = ["--cause", "wind", "--effect", "no2", "--out", str(tmp_path / "out")]
    assert main(["causal", str(tmp_path / "air.csv"), *options]) == 2
    assert "wind is constant" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_link_that_can_be_tested_one_way_only_is_reported_under_its_labels(planted, run):
    frame = planted()
    result = run(frame.assign(wind=frame["wind"][::2]), ["wind", "no2"], ["no2", "wind"], sensitivity=(2, 3))
    text = words(block for section in sections(result, str.upper) for block in section.blocks)
    assert "WIND and NO2 are coupled, direction not established" in text
    assert "NO2 → WIND is too short" in text
    assert not re.search(r"\b(nan|no2)\b", text)


def test_an_underpowered_test_says_what_it_needs(planted, run):
    assert "need 80 surrogates, and had 9. Ask for more" in words(summary(run(planted(), surrogates=9)))


def test_a_disagreement_with_pyedm_reaches_page_one(result):
    pytest.importorskip("pyEDM")
    assert result.agreement.agrees
    assert "pyEDM" not in words(summary(result))
    off = replace(result, agreement=replace(result.agreement, pyedm=result.agreement.ours + 1e-8))
    assert off.check_failed
    assert "pyEDM FAILED" in words(summary(off))


def test_tied_data_agrees_with_pyedm(planted, run):
    pytest.importorskip("pyEDM")
    frame = planted(400, "D").set_index("date").round().reset_index()
    assert run(frame, check_pyedm=True).agreement.agrees


def test_without_pyedm_the_check_is_not_run(planted, run, monkeypatch):
    monkeypatch.setattr(agreement, "find_spec", lambda name: None)
    result = run(planted(400), check_pyedm=True)
    assert "not installed" in result.agreement
    assert "causal_agreement" not in result.tables()
