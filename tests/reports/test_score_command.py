import html
import json
import os
import shutil

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from sklearn.metrics import r2_score

from airproof.cli import main

SITES = ["<script>", "=1+1", "#let x", 'a"); q("', "Αθήνα", "İstanbul Şişli", "Šiauliai $x$"]
MODELS = ["<b>=1+1</b>", "=2+2", '#let x; a"); q("']
OBSERVED = "Kietosios dalelės"


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    keys = [SITES, pd.date_range("2020-10-01", periods=200)]
    frame = pd.MultiIndex.from_product(keys, names=["where", "when"]).to_frame(index=False)
    frame[OBSERVED] = random.gamma(4, 5, len(frame))
    for spread, model in enumerate(MODELS, start=2):
        frame[model] = frame[OBSERVED] + random.normal(0, spread, len(frame))
    frame.loc[:9, MODELS[1]] = np.nan
    return frame


@pytest.fixture(scope="module")
def out(table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("score")
    table.to_csv(folder / "predictions.csv", index=False)
    predicted = [f"--predicted={model}" for model in MODELS]
    keys = ["--site", "where", "--time", "when", "--out", str(folder / "out")]
    assert main(["score", str(folder / "predictions.csv"), "--observed", OBSERVED, *predicted, *keys]) == 0
    return folder / "out"


def test_the_folder_has_the_fixed_files_and_columns(out):
    starts = {
        "scores": "target,model,protocol,scheme,subset,metric,value,low,high,n",
        "comparison": "target,protocol,scheme,test,statistic,p",
        "claims": "study,id,published,ours,verdict,note",
        "leaks": "target,protocol,feature,kind",
    }
    for name, start in starts.items():
        assert (out / f"{name}.csv").read_text("utf-8").startswith(start)
    columns = ["target", "model", "protocol", "scheme", "fold", "site", "time", "observed", "predicted"]
    assert list(pd.read_parquet(out / "predictions.parquet")) == columns
    results = json.loads((out / "results.json").read_text("utf-8"))
    assert results["format"] == 1
    assert {"R", "mgcv", "numpy", "Python"} <= set(results["provenance"]["versions"])
    assert len(results["provenance"]["sources"][0]["sha256"]) == 64


def test_each_model_is_scored_on_its_own_rows(out, table):
    scores = pd.read_csv(out / "scores.csv").query("subset == 'all' and metric == 'r2'").set_index("model")
    known = table.dropna()
    assert scores.loc["'=2+2", "n"] == len(known)
    assert scores.loc["'=2+2", "value"] == pytest.approx(r2_score(known[OBSERVED], known["=2+2"]))
    assert scores.loc[MODELS[0], "n"] == len(table)


def test_text_is_shown_as_typed(out):
    page = (out / "report.html").read_text("utf-8")
    printed = " ".join(" ".join(sheet.extract_text() for sheet in PdfReader(out / "report.pdf").pages).split())
    figures = html.unescape("".join(path.read_text("utf-8") for path in (out / "figures").iterdir()))
    assert "<script>" not in page
    assert "<b>" not in page
    for text in (*SITES, *MODELS, OBSERVED):
        assert text in html.unescape(page)
        assert text in printed
    assert all(model in figures for model in MODELS)
    assert set(pd.read_parquet(out / "predictions.parquet")["site"]) == set(SITES)


def test_no_csv_cell_is_a_formula(out):
    for path in out.rglob("*.csv"):
        cells = pd.read_csv(path, header=None, dtype=str, keep_default_na=False).stack()
        assert not cells.str.startswith(("=", "@")).any(), path.name


@pytest.mark.parametrize("width", [1280, 375])
def test_a_browser_finds_no_error_no_request_and_nothing_cut_off(out, width):
    from playwright.sync_api import sync_playwright

    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if browser is None and not os.environ.get("CI"):
        pytest.skip("needs Chromium or Chrome on the PATH")
    events = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser).new_page(viewport={"width": width, "height": 800})
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(error.message))
        page.on("request", lambda request: request.url.startswith("data:") or events.append(request.url))
        page.goto((out / "report.html").as_uri())
        drawn = page.evaluate("[...document.images].map(image => image.naturalWidth > 0)")
        page_width = page.evaluate("document.documentElement.scrollWidth")
        cut_off = page.evaluate(
            "[...document.querySelectorAll('.scroll')].filter(t => t.scrollWidth > t.clientWidth).length"
        )
    assert events == [(out / "report.html").as_uri()]
    assert drawn == [True] * len(list((out / "figures").iterdir()))
    assert (page_width <= width, cut_off) == (True, 0)


def test_without_site_and_time_the_report_says_what_they_would_add(command, tmp_path):
    (tmp_path / "few.csv").write_text("o,p\n1,2\n1,2\n3,3\n5,4\n")
    assert command("score", tmp_path / "few.csv", "--observed", "o", "--predicted", "p", "--out", tmp_path).status == 0
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "No site column was named." in page
    assert "No time column was named." in page
    assert "R² 0.727" in page
