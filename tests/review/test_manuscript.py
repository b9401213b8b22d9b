import shutil
import subprocess

import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from airproof.reports import write
from airproof.reports.document import Document, Table
from airproof.reports.folder import write_folder
from airproof.reports.sections.methods import methods_paragraph
from airproof.validation import score, validate

ODD_NAMES = ["=1+1", r"\undefined{x} 50% a_b & $#^~", "[1cm]", "*", "NO₂ ≤ 5 µg/m³, ρ → χ² × 2 °C"]


@pytest.fixture
def odd_tables(tmp_path):
    rows = [[name, "−1,234.5", "–"] for name in ODD_NAMES]
    tables = [Table("100% of {it}.", ["@name", "R²", "R²"], rows * repeats, (1, 2)) for repeats in (1, 9)]
    write_folder(tmp_path, Document("Title", "", tables, []), tables={}, csv=[], record={})
    return tmp_path / "tables"


def test_csv_has_plain_numbers_and_no_formula(odd_tables):
    lines = (odd_tables / "01-100-of-it.csv").read_text("utf-8").splitlines()
    assert lines[:2] == ["'@name,R²,R²", "'=1+1,-1234.5,"]


def test_latex_holds_no_command_of_the_users(odd_tables):
    text = (odd_tables / "01-100-of-it.tex").read_text("utf-8")
    assert r"\textbackslash{}undefined\{x\} 50\% a\_b \& \$\#\textasciicircum{}\textasciitilde{} &" in text
    assert r"\caption{100\% of \{it\}.}" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(odd_tables):
    body = "".join(rf"\input{{{path.name}}}" for path in odd_tables.glob("*.tex"))
    source = rf"\documentclass{{article}}\usepackage{{graphicx,longtable}}\begin{{document}}{body}\end{{document}}"
    (odd_tables / "paper.tex").write_text(source)
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=odd_tables, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout.decode(errors="replace")


def test_validate_runs_the_checks_and_writes_the_manuscripts_files(network, tmp_path):
    arguments = {"target": "pm10", "time": "date", "site": "station", "schemes": ["forward"], "unit": "µg/m³"}
    result = validate(LinearRegression(), network, **arguments)
    page = write(result, tmp_path).read_text("utf-8")
    methods = (tmp_path / "methods.txt").read_text("utf-8")
    assert all(words in page for words in ("Taylor diagram", "Target plot", "FAC2", "False alarms", "We fitted"))
    assert all(words in methods for words in ("LinearRegression", "forward", "modelling quality indicator"))
    assert not any(words in methods for words in ("Moran", "yearly means", "random", "Friedman"))
    tables = sorted((tmp_path / "tables").glob("*.csv"))
    assert len(tables) == len(list((tmp_path / "tables").glob("*.tex"))) == page.count("<table")
    r2 = result.scores.query("subset == 'all' and metric == 'r2'")["value"].iloc[0]
    assert pd.read_csv(tables[0])["R²"][0] == pytest.approx(r2, abs=0.0005)


def test_what_did_not_run_has_a_reason_and_is_not_among_the_methods(network):
    result = score(network.assign(mine=30 - 2 * network["wind"]), observed="pm10", predicted="mine")
    reasons = result.not_run.set_index("what")["reason"]
    assert "--units" in reasons["FAIRMODE's MQI"]
    assert "time" in reasons["autocorrelation in time"]
    assert not any(words in methods_paragraph(result) for words in ("FAIRMODE", "autocorrelation", "We fitted"))
