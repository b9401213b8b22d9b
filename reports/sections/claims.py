"""The published numbers and findings beside ours."""

import re

import pandas as pd

from airproof.reports.document import Block, Paragraph, Section, Table
from airproof.reports.wording import NO_VALUE, counted, listed, number
from airproof.validation.claims import VERDICTS
from airproof.validation.result import Result

MOST_ROWS_IN_THE_MAIN_TEXT = 12
ORDER = {"differs": -1, "not run": 1}  # in the main text; the others keep their order between these


def claims_sentence(result: Result) -> str:
    counts, data = result.claims["verdict"].value_counts(), result.about.data
    words = {
        "reproduced": "reproduced",
        "differs": "different",
        "other data": "shown beside a number from other data and not judged",
        "holds": f"found to hold on {data}",
        "fails": f"found to fail on {data}",
        "not run": "not run",
    }
    parts = [f"{counts[one]:,} {'is' if counts[one] == 1 else 'are'} {words[one]}" for one in VERDICTS if one in counts]
    return f"Of {counted(len(result.claims), 'published claim')}, {listed(parts)}." if parts else ""


def claims_sections(result: Result) -> list[Section]:
    claims = result.claims
    if claims.empty:
        return []
    claims = claims.assign(note=claims["note"].map(result.about.spelled))
    numbers, findings = claims[claims["published"] != ""], claims[claims["published"] == ""]
    blocks: list[Block] = [Paragraph(claims_sentence(result), lead=True)]
    every: list[Block] = []
    data, most = result.about.data, MOST_ROWS_IN_THE_MAIN_TEXT
    for table, rows, caption, caption_of_all in (
        (_numbers, numbers, "Published numbers beside ours.", "Every published number beside ours."),
        (_findings, findings, f"Published findings, tested on {data}.", f"Every published finding, tested on {data}."),
    ):
        long = len(rows) > most
        first = rows.sort_values("verdict", key=lambda verdicts: verdicts.map(ORDER).fillna(0), kind="stable")
        blocks += [table(caption + " The appendix has them all." * long, first.head(most), data)] if len(rows) else []
        every += [table(caption_of_all, rows, data)] if long else []
    return [Section("Published beside ours", blocks), Section("All published claims", every, appendix=True)]


def _findings(caption: str, claims: pd.DataFrame, data: str) -> Table:
    rows = [[row.what or row.id, row.where, row.verdict, row.note] for row in claims.itertuples()]
    return Table(caption, ["Finding", "Where", "Verdict", "Evidence"], rows)


def _numbers(caption: str, claims: pd.DataFrame, data: str) -> Table:
    rows = [
        [
            row.what or row.id,
            row.where,
            row.published,
            _like(row.ours, row.published),
            _verdict(row.verdict, row.note),
        ]
        for row in claims.itertuples()
    ]
    return Table(caption, ["Quantity", "Where", "Published", f"Ours, on {data}", "Verdict"], rows, (2, 3))


def _verdict(verdict: str, note: str) -> str:
    return verdict if verdict == "other data" else f"{verdict}: {note}"


def _like(ours: float, published: str) -> str:
    """With as many decimals as the paper prints."""
    decimals = re.search(r"\.(\d+)", published)
    digits = len(decimals[1]) if decimals else 0 if ours % 1 == 0 else None
    shown = number(ours, digits) + "%" * published.endswith("%")
    is_like_a_year = re.fullmatch(r"\d{4}", published) and ours < 10_000
    return NO_VALUE if pd.isna(ours) else shown.replace(",", "") if is_like_a_year else shown
