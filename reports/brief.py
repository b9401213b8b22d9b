"""The few lines that a command prints, and the index page of several studies."""

from collections.abc import Mapping
from pathlib import Path

from airproof.reports.html import render_template
from airproof.reports.sections.claims import claims_sentence
from airproof.reports.sections.scores import headline_sentence
from airproof.reports.view import View
from airproof.validation.result import Result


def brief(result: Result) -> list[str]:
    about = result.about
    run = f"{about.study} on {about.data}, {about.profile} profile" if about.study else about.data
    sentences = [
        *(headline_sentence(View(about, found)) for found in result.targets),
        claims_sentence(result),
    ]
    return [run, *filter(None, sentences), *(f"FAILED: {failure}" for failure in result.failures)]


def write_index(folder: Path, briefs: Mapping[str, list[str]]) -> Path:
    """`briefs` is keyed by the name of each study's folder."""
    (folder / "index.html").write_text(render_template("index.html", title="airproof studies", studies=briefs), "utf-8")
    return folder / "index.html"
