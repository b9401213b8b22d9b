"""The published numbers and findings beside ours."""

import re

import pandas as pd

from airproof.reports.document import Block, Paragraph, Section, Table
from airproof.reports.wording import NO_VALUE, counted, listed, number
from airproof.validation.claims import VERDICTS
from airproof.validation.result import Result

MOST_NUMBERS_IN_THE_MAIN_TEXT = 12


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
    numbers, findings = claims[claims["published"] != ""], claims[claims["published"] == ""]
    blocks: list[Block] = [Paragraph(claims_sentence(result), lead=True)]
    first = numbers.sort_values("verdict", key=lambda verdicts: verdicts != "differs", kind="stable")
    long = len(numbers) > MOST_NUMBERS_IN_THE_MAIN_TEXT
    if len(numbers):
        caption = "Published numbers beside ours." + " The appendix has them all." * long
        blocks.append(_numbers(caption, first.head(MOST_NUMBERS_IN_THE_MAIN_TEXT), result.about.data))
    if len(findings):
        rows = [[row.what or row.id, row.where, row.verdict, row.note] for row in findings.itertuples()]
        blocks.append(
            Table(
                f"Published findings, tested on {result.about.data}.",
                ["Finding", "Where", "Verdict", "Evidence"],
                rows,
            )
        )
    every = [_numbers("Every published number beside ours.", numbers, result.about.data)] if long else []
    return [Section("Published beside ours", blocks), Section("All published numbers", every, appendix=True)]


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
    return NO_VALUE if pd.isna(ours) else number(ours, digits) + "%" * published.endswith("%")
