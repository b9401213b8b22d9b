"""What the text says, against what the tables print."""

from itertools import combinations
from typing import Literal

from pydantic import Field

from airproof.validation.audit.printed import Reader, exactly
from airproof.validation.audit.rule import Finding, Rule, in_step


class Same(Rule):
    kind: Literal["same"] = "same"
    what: str = "One quantity is printed alike each time"
    values: list[str] = Field(min_length=2)

    def references(self) -> list[str]:
        return self.values

    def test(self, read: Reader) -> Finding:
        values = read.each(self.values)
        highest, lowest = max(values, key=lambda one: one.low), min(values, key=lambda one: one.high)
        # 0.84 and 0.85 share one point, which no single way of rounding sends to both.
        agrees = highest.low < lowest.high or highest.low == highest.high == lowest.low == lowest.high
        outcome = "One value can give" if agrees else "No one value gives"
        arithmetic = (
            f"It is printed as {' and as '.join(map(str, values))}. {outcome} {'both' if len(values) == 2 else 'all'}."
        )
        return Finding(agrees, arithmetic, values[0].text, values[-1].middle)


class Extreme(Rule):
    """A tie within the rounding counts in the paper's favour."""

    kind: Literal["largest", "smallest"]
    what: str = "The value that is called the best is so in its table"
    value: str
    others: dict[str, str] = Field(min_length=1)

    def test(self, read: Reader) -> Finding:
        value, others = read(self.value), {name: read(one) for name, one in self.others.items()}
        if self.kind == "largest":
            name, rival = max(others.items(), key=lambda one: one[1].low)
            agrees, beyond = value.may_reach(rival), "larger"
        else:
            name, rival = min(others.items(), key=lambda one: one[1].high)
            agrees, beyond = rival.may_reach(value), "smaller"
        outcome = f"the {self.kind} of the others is" if agrees else f"a {beyond} value is"
        return Finding(agrees, f"It is {value}, and {outcome} {rival} ({name}).", value.text, rival.middle)


class Bound(Rule):
    """Each value is above, or below, one exact threshold or its own printed counterpart."""

    kind: Literal["above", "below"]
    what: str = "The values keep to their stated bound"
    values: dict[str, str] = Field(min_length=1)
    than: float | list[str]

    def test(self, read: Reader) -> Finding:
        bounds = read.each(self.than) if isinstance(self.than, list) else [exactly(self.than)] * len(self.values)
        wrong, right = [], []
        for name, bound in in_step(values=list(self.values), than=bounds):
            value = read(self.values[name])
            if value.high > bound.low if self.kind == "above" else value.low < bound.high:
                right.append(f"{name}: {value} can be {self.kind} {bound}.")
            else:
                wrong.append(f"{name}: {value} is not {self.kind} {bound}.")
        return Finding(not wrong, " ".join(wrong or right))


class Distinct(Rule):
    kind: Literal["distinct"] = "distinct"
    what: str = "No two rows of the table are the same"
    rows: dict[str, list[str]] = Field(min_length=2)

    def test(self, read: Reader) -> Finding:
        rows = {name: [one.text for one in read.each(row)] for name, row in self.rows.items()}
        in_step(**rows)
        copies = [
            f"{a} and {b} both read {', '.join(rows[a])}." for a, b in combinations(rows, 2) if rows[a] == rows[b]
        ]
        arithmetic = " ".join(copies) or f"All {len(rows)} rows differ."
        return Finding(not copies, arithmetic, unless="Equal rows are possible; one may also be a copy.")
