"""The CNN-BiLSTM-attention network and its distilled form. PyTorch loads when one is built."""

from importlib.util import find_spec
from typing import Any, Literal, Self

import pandas as pd
from pydantic import Field, PositiveInt, model_validator

from airproof.data.table import TIME
from airproof.models.base import Learner
from airproof.models.boosters import CatBoost
from airproof.models.sequence.windows import ticks_of
from airproof.runtime.errors import NotRunError
from airproof.runtime.fingerprint import digest


class SequenceNetwork(Learner):
    """Reads each row with those before it at its site, `window` in all."""

    kind: Literal["cnn_lstm"] = "cnn_lstm"
    window: PositiveInt = 24
    kernels: tuple[PositiveInt, ...] = Field((3, 5), min_length=1)
    filters: PositiveInt = 32  # for each kernel size
    hidden: PositiveInt = 128  # in each direction
    heads: PositiveInt = 8
    dropout: float = Field(0.3, ge=0, lt=1)
    loss: Literal["squared", "huber"] = "squared"
    learning_rate: float = Field(0.001, gt=0)
    batch: PositiveInt = 64
    epochs: PositiveInt = 100
    patience: PositiveInt = 15
    inner_folds: int = Field(5, ge=2)  # the last one decides when to stop
    _ticks: pd.Series | None = None

    title = "CNN–BiLSTM–attention"

    @model_validator(mode="after")
    def _layers_fit(self) -> Self:
        if 2 * self.hidden % self.heads:
            raise ValueError("`heads` must divide twice `hidden`")
        if not all(size % 2 for size in self.kernels):
            raise ValueError("the sizes in `kernels` must be odd")
        return self

    def for_rows(self, rows: pd.DataFrame) -> Self:
        if find_spec("torch") is None:
            raise NotRunError("The network needs PyTorch. Install airproof with its `deep` extra.")
        if TIME not in rows:
            raise NotRunError("The network reads windows of time, so it needs a time column.")
        placed = self.model_copy()
        placed._ticks = ticks_of(rows)
        return placed

    def fingerprint(self) -> str:
        return digest(super().fingerprint(), self._ticks)

    def build(self, seed: int) -> Any:
        from airproof.models.sequence.regressor import SequenceRegressor

        return SequenceRegressor(self, self.ticks, seed)

    @property
    def ticks(self) -> pd.Series:
        if self._ticks is None:
            raise NotRunError("The network does not know the rows' times. Call `for_rows` first.")
        return self._ticks


class Distilled(SequenceNetwork):
    """The network with one more input: a teacher's prediction, made out of fold for the training rows."""

    kind: Literal["distilled"] = "distilled"  # type: ignore[assignment]
    loss: Literal["squared", "huber"] = "huber"
    teacher: CatBoost = Field(default_factory=lambda: CatBoost.model_validate({}))

    title = "Distilled network"

    @model_validator(mode="after")
    def _teacher_is_fixed(self) -> Self:
        if self.teacher.grid or self.teacher.search:
            raise ValueError("the teacher cannot be tuned: its settings would be chosen on the rows that it predicts")
        return self

    def build(self, seed: int) -> Any:
        from airproof.models.sequence.student import Student

        return Student(super().build(seed), self.teacher.build(seed))
