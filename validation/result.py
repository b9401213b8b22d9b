"""Everything that a run found, as the report reads it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import pandas as pd

from airproof.validation import claims, comparison
from airproof.validation.calibration import Calibration
from airproof.validation.held_out import HeldOut
from airproof.validation.labels import label_of, with_labels
from airproof.validation.provenance import Provenance

LEAK_COLUMNS = ["target", "protocol", "feature", "kind", "proven", "evidence"]
NOTEBOOK_METRICS = ["r2", "rmse", "mae", "bias", "spatial_r2", "temporal_r2"]


class Tabular(Protocol):
    def tables(self) -> dict[str, pd.DataFrame]: ...


@dataclass(frozen=True)
class OneTable:
    """For a result that is a single table."""

    name: str
    result: Any

    def tables(self) -> dict[str, pd.DataFrame]:
        return {self.name: self.result.to_frame()}


@dataclass(frozen=True)
class SchemeText:
    label: str
    description: str
    question: str


@dataclass(frozen=True)
class Departure:
    text: str
    basis: str = ""  # stated, inferred or assumed


@dataclass(frozen=True)
class About:
    """The words around the numbers."""

    title: str
    data: str  # a name
    labels: Mapping[str, str]  # of models, targets and features
    units: Mapping[str, str]
    schemes: Mapping[str, SchemeText]
    study: str = ""
    citation: str = ""
    data_description: str = ""
    data_notes: Sequence[str] = ()
    own_data: bool = True
    profile: str = ""
    cuts: Sequence[tuple[str, str, str]] = ()  # setting, as written, in this run
    departures: Sequence[Departure] = ()

    def label(self, name: str) -> str:
        return label_of(name, self.labels)

    def spelled(self, sentence: str) -> str:
        return with_labels(sentence, self.labels)


@dataclass(frozen=True)
class Headline:
    """The result that page one leads with."""

    protocol: str
    scheme: str
    model: str


@dataclass(frozen=True)
class TargetResult:
    target: str
    headline: Headline
    held_out: Sequence[HeldOut]
    scores: pd.DataFrame
    comparisons: Sequence[comparison.Comparison]
    calibrations: Sequence[Calibration]
    not_run: Sequence[tuple[str, str]]  # what, and why
    leaks: Mapping[str, Any] = field(default_factory=dict)  # by protocol
    analyses: Mapping[str, Any] = field(default_factory=dict)  # by kind; each is Tabular
    checks: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # the air-quality checks of the headline

    def panel(self, protocol: str | None = None, scheme: str | None = None) -> HeldOut:
        """The headline's predictions, or those under another protocol or scheme."""
        key = (protocol or self.headline.protocol, scheme or self.headline.scheme)
        return next(one for one in self.held_out if (one.protocol, one.scheme) == key)

    def tables(self) -> dict[str, pd.DataFrame]:
        leaks = [found.to_frame().assign(protocol=protocol) for protocol, found in self.leaks.items()]
        tables = {
            "scores": self.scores,
            "comparison": _stacked([one.to_frame() for one in self.comparisons], comparison.COLUMNS),
            "calibration": _stacked([one.to_frame() for one in self.calibrations]),
            "calibration_curves": _stacked([one.curves() for one in self.calibrations]),
            "leaks": _stacked(leaks, LEAK_COLUMNS)[LEAK_COLUMNS],
            **self.checks,
        }
        for analysis in self.analyses.values():
            tables |= analysis.tables()
        return {name: table.assign(target=self.target) for name, table in tables.items()}


@dataclass(frozen=True)
class Result:
    about: About
    targets: Sequence[TargetResult]
    provenance: Provenance
    analyses: Mapping[str, Any] = field(default_factory=dict)  # those about no single target
    claims: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=claims.COLUMNS))
    failures: Sequence[str] = ()  # checks that failed, as sentences; any makes the exit status 1
    audit: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=claims.COLUMNS))

    @property
    def scores(self) -> pd.DataFrame:
        """As scores.csv."""
        return pd.concat([one.scores for one in self.targets], ignore_index=True)

    @property
    def predictions(self) -> pd.DataFrame:
        """As predictions.parquet."""
        return pd.concat([panel.to_frame() for one in self.targets for panel in one.held_out], ignore_index=True)

    @property
    def comparison(self) -> pd.DataFrame:
        return self.tables()["comparison"]

    @property
    def leaks(self) -> pd.DataFrame:
        return self.tables()["leaks"]

    @property
    def not_run(self) -> pd.DataFrame:
        rows = [(one.target, what, reason) for one in self.targets for what, reason in one.not_run]
        return pd.DataFrame(rows, columns=["target", "what", "reason"])

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table of results.json."""
        by_target = [one.tables() for one in self.targets]
        names = dict.fromkeys(name for tables in by_target for name in tables)
        tables = {name: _stacked([one[name] for one in by_target if name in one]) for name in names}
        for analysis in self.analyses.values():
            tables |= analysis.tables()
        return tables | {"claims": _stacked([self.claims, self.audit]), "not_run": self.not_run}

    def summary(self) -> pd.DataFrame:
        """The pooled scores: a row for each protocol, scheme and model."""
        scores = self.scores
        pooled = scores[(scores["subset"] == "all") & scores["metric"].isin(NOTEBOOK_METRICS)]
        keys = [key for key in ("target", "protocol") if pooled[key].nunique() > 1]
        return pooled.pivot_table("value", [*keys, "scheme", "model"], "metric", sort=False)

    def _remarks(self) -> list[str]:
        return [*self.failures, *(f"Not run: {row.what}. {row.reason}" for row in self.not_run.itertuples())]

    def __repr__(self) -> str:
        return "\n".join([self.about.title, self.summary().to_string(float_format="{:.3f}".format), *self._remarks()])

    def _repr_html_(self) -> str:
        from html import escape

        questions = [f"{name}: {text.question}" for name, text in self.about.schemes.items()]
        remarks = "".join(f"<li>{escape(text)}</li>" for text in (*self._remarks(), *questions))
        table = self.summary().to_html(float_format="{:.3f}".format, na_rep="–")
        return f"<h4>{escape(self.about.title)}</h4>{table}<ul>{remarks}</ul>"


def _stacked(frames: Sequence[pd.DataFrame], columns: Sequence[str] = ()) -> pd.DataFrame:
    filled = [frame for frame in frames if len(frame)] or frames[:1]
    stacked = pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()
    return stacked.reindex(columns=list(dict.fromkeys([*columns, *stacked])))
