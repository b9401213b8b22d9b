"""A report's table as CSV and as LaTeX, for a manuscript."""

import re
import unicodedata

import pandas as pd

from airproof.reports.document import Table
from airproof.reports.wording import NO_VALUE

PLAIN_NUMBER = re.compile(r"−?\d[\d,]*(\.\d+)?")
SYMBOLS = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # after a row's \\ they would be its arguments
    **{sign: f"${sign}$" for sign in "<>|"},
    **dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", (f"\\textsuperscript{{{sign}}}" for sign in [*"0123456789", "$-$"]), strict=True)),
    **dict(zip("₀₁₂₃₄₅₆₇₈₉ₓ", (f"\\textsubscript{{{sign}}}" for sign in "0123456789x"), strict=True)),
    **{"≤": r"$\leq$", "≥": r"$\geq$", "≈": r"$\approx$", "≠": r"$\neq$", "√": r"$\surd$", "µ": r"$\mu$"},
    **{"→": r"$\rightarrow$", "←": r"$\leftarrow$", "↔": r"$\leftrightarrow$"},
    **{
        letter: f"$\\{unicodedata.name(letter).split()[-1].lower().replace('lamda', 'lambda')}$"
        for letter in "αβγδεζηθκλμνπρστφχψω"
    },
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    '"': "''",
    "Δ": r"$\Delta$",
    "−": "$-$",
}
LONG_CELL, MOST_ROWS_ON_A_PAGE = 30, 25
CHARACTERS_A_LINE = 85
SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"


def as_frame(table: Table) -> pd.DataFrame:
    """The header is the first row. A cell that is one number becomes one that a program can read."""

    def cell(text: str, column: int) -> str:
        if column in table.numeric and PLAIN_NUMBER.fullmatch(text):
            return text.replace(",", "").replace("−", "-")
        return "" if column in table.numeric and text == NO_VALUE else text

    rows = [list(table.header), *([cell(text, column) for column, text in enumerate(row)] for row in table.rows)]
    return pd.DataFrame(rows).rename(columns=str)


def as_latex(table: Table) -> str:
    """For `\\input`. A long table needs the package longtable and any other graphicx, as its first line says."""
    header, *rows = (" & ".join(map(escaped, row)) + r" \\" for row in (table.header, *table.rows))
    caption, columns = f"\\caption{{{escaped(table.caption)}}}", _columns(table)
    if sum(-(-sum(map(len, row)) // CHARACTERS_A_LINE) for row in table.rows) > MOST_ROWS_ON_A_PAGE:
        start = [r"% Needs \usepackage{longtable}.", rf"{{\footnotesize\begin{{longtable}}{{{columns}}}"]
        lines = [*start, caption + r" \\", r"\hline", header, r"\hline\endhead", *rows, r"\hline", r"\end{longtable}}"]
    else:
        start = [r"% Needs \usepackage{graphicx}.", r"\begin{table}[htbp]", r"\centering\footnotesize", caption]
        body = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}}"]
        lines = [*start, SHRINK_TO_FIT, *body, r"\end{table}"]
    return "\n".join(lines) + "\n"


def escaped(text: str) -> str:
    """No character of the text can act as a command."""
    printable = "".join(sign if sign.isprintable() else " " for sign in text)
    return printable.translate(str.maketrans(SYMBOLS))


def _columns(table: Table) -> str:
    """Columns of long text wrap, and share the width that the others leave."""
    widths = [max(map(len, column)) for column in zip(table.header, *table.rows, strict=True)]
    long = {at: width**0.5 for at, width in enumerate(widths) if width > LONG_CELL and at not in table.numeric}
    taken = sum(3 if at in long else width + 3 for at, width in enumerate(widths))
    free = max(1 - taken / CHARACTERS_A_LINE, 0.2 * len(long))
    return "".join(
        f"p{{{free * long[at] / sum(long.values()):.2f}\\linewidth}}"
        if at in long
        else "r"
        if at in table.numeric
        else "l"
        for at in range(len(widths))
    )
