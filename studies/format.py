"""What a study file may say. docs/studies.md explains each key."""

from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from airproof.data.reading import ReadOptions
from airproof.data.resampling import CoarseField
from airproof.models.features import Step
from airproof.models.kinds import AnyModel
from airproof.runtime.errors import suggest
from airproof.runtime.h2o_cluster import Cluster
from airproof.runtime.settings import Settings
from airproof.validation.analyses import AnyAnalysis
from airproof.validation.audit import AnyRule
from airproof.validation.claims import Claim
from airproof.validation.experiment import Lead
from airproof.validation.splits import AnyScheme
from airproof.validation.splits.base import Protocol

FORMAT = 1


class DataSet(ReadOptions):
    """One table `[data.NAME]`, or a whole mapping file. The reading options apply to `files`."""

    format: Literal[1] = 1
    catalogue: str | None = None
    files: list[str] = Field(default_factory=list)
    description: str = ""
    papers_own: bool = False
    roles: dict[str, str] = Field(default_factory=dict)  # role -> column
    units: dict[str, str] = Field(default_factory=dict)  # by role
    grid: str | None = None  # a file of cells to map, in place of the catalogue's
    fields: list[CoarseField] = Field(default_factory=list)  # further predictors for that grid
    period: tuple[date, date] | None = None
    sites: list[str] | None = None
    coverage: float = Field(0, ge=0, le=1)  # keep the sites with this share of the first target in the period
    settings: dict[str, Any] = Field(default_factory=dict)  # changes to the study on this data
    skip: list[str] = Field(default_factory=list)  # schemes and analyses that this data cannot support

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.catalogue) == bool(self.files):
            raise ValueError("give either `files` or `catalogue`")
        if self.catalogue and self.papers_own:
            raise ValueError("the catalogue holds stand-in data, never a paper's own")
        return self

    def read_options(self) -> ReadOptions:
        return ReadOptions(**{key: getattr(self, key) for key in ReadOptions.model_fields})


class Departure(Settings):
    text: str
    basis: Literal["stated", "inferred", "assumed", "ours"] = "ours"


class Gate(Settings):
    """A number may move by `tolerance` times its scale. `tolerances` sets others, by patterns on its name."""

    baseline: str | None = None
    tolerance: float = Field(default=0.002, ge=0)
    tolerances: dict[str, float] = Field(default_factory=dict)


def _keyed(*, named: bool) -> BeforeValidator:
    """In `[models.linear]` the key is the name, and also the kind unless that is given."""

    def with_keys(tables: Any) -> Any:
        if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
            return tables
        return {
            key: {"kind": "own" if "estimator" in table else key, **table, **({"name": key} if named else {})}
            for key, table in tables.items()
        }

    return BeforeValidator(with_keys)


class Study(Settings):
    format: Literal[1]
    name: str
    title: str = ""
    citation: str = ""
    targets: list[str] = Field(min_length=1)
    protocols: list[Protocol] = Field(["strict"], min_length=1)
    seed: int = Field(0, ge=0, lt=2**31)
    bands: list[float] | None = None
    ranked: list[str] | None = None
    lead: Lead = Lead()
    labels: dict[str, str] = Field(default_factory=dict)
    data: dict[str, DataSet] = Field(default_factory=dict)
    predictors: dict[str, list[str]] = Field(default_factory=dict)
    steps: list[Step] = Field(default_factory=list)
    models: Annotated[dict[str, AnyModel], _keyed(named=True)] = Field(default_factory=dict)
    schemes: Annotated[dict[str, AnyScheme], _keyed(named=True)] = Field(default_factory=dict)
    analyses: Annotated[dict[str, AnyAnalysis], _keyed(named=False)] = Field(default_factory=dict)
    departures: list[Departure] = Field(default_factory=list)
    claims: list[Claim] = Field(default_factory=list)
    audit: list[AnyRule] = Field(default_factory=list)
    quick: dict[str, Any] = Field(default_factory=dict)
    gate: Gate = Gate()
    h2o: Cluster = Cluster()

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        learners = [name for name, model in self.models.items() if not hasattr(model, "members")]
        uses: list[tuple[str, Any, Any]] = [
            ("lead.model", [self.lead.model], self.models),
            ("lead.scheme", [self.lead.scheme], self.schemes),
            ("lead.protocol", [self.lead.protocol], self.protocols),
            ("ranked", self.ranked, self.models),
        ]
        for name, model in self.models.items():
            uses.append((f"models.{name}.members", getattr(model, "members", ()), learners))
            uses.append((f"models.{name}.schemes", model.schemes, self.schemes))
        for key, names, known in uses:
            for name in names or ():
                if name is not None and name not in known:
                    raise ValueError(f"{key} names {name!r}, which the study does not have. {suggest(name, known)}")
        return self

    @model_validator(mode="after")
    def _nothing_is_repeated(self) -> Self:
        lists: dict[str, list[Any]] = {
            "target": self.targets,
            "protocol": self.protocols,
            "claim id": [one.id for one in (*self.claims, *self.audit)],
            "analysis": [analysis.kind for analysis in self.analyses.values()],
        }
        for what, names in lists.items():
            if repeated := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"the {what} {repeated[0]!r} appears twice")
        return self
