"""Training the network, and its integrated gradients."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import Tensor

from airproof.models.base import InnerFolds
from airproof.models.encoding import Encode
from airproof.models.grid_search import Array
from airproof.models.sequence import SequenceNetwork
from airproof.models.sequence.layers import Layers
from airproof.models.sequence.randomness import WeightsFrom
from airproof.models.sequence.windows import windows
from airproof.runtime.errors import InputError

LOSSES = {"squared": torch.nn.MSELoss(), "huber": torch.nn.HuberLoss()}
ROWS_AT_ONCE = 256
POINTS = (12, 48, 192)  # on the path of integration: a row takes more until its values add up
LARGEST_GAP = 0.005  # in standard deviations of the target


class SequenceRegressor:
    """X may hold gaps and text. Its index labels are those of `ticks`, which place each row in time."""

    def __init__(self, settings: SequenceNetwork, ticks: pd.Series, seed: int) -> None:
        self.settings, self.ticks, self.seed, self.inner_folds = settings, ticks, seed, settings.inner_folds

    def fit(self, X: pd.DataFrame, y: Any, folds: InnerFolds) -> Self:
        """Learns from the last fold's training rows, and keeps the epoch that does best on its held-out ones."""
        self.inputs_ = make_pipeline(Encode("one_hot", impute=True), StandardScaler()).fit(X)
        self.centre_, self.spread_ = float(np.mean(y)), float(np.std(y)) or 1.0
        rows, positions = self._encoded(X)
        target = torch.tensor((np.asarray(y) - self.centre_) / self.spread_, dtype=torch.float32)
        self.random_ = torch.Generator().manual_seed(self.seed)
        with WeightsFrom(self.random_):
            self.layers_ = Layers(rows.shape[1], self.settings, self.random_)
        with _one_thread():
            self._train(rows, positions, target, *map(torch.tensor, folds[-1]))
        return self

    def predict(self, X: pd.DataFrame) -> Array:
        with _one_thread():
            outputs = self._outputs(*self._encoded(X)).double().numpy()
        return np.asarray(self.centre_ + self.spread_ * outputs)

    def shap_contributions(self, X: pd.DataFrame) -> tuple[Array, float]:
        """Integrated gradients from the training mean, summed over the window."""
        values = np.vstack([by_step.sum(axis=1) for _, by_step in self.contributions_by_step(X)])
        return values, self.base

    def contributions_by_step(self, X: pd.DataFrame) -> Iterator[tuple[Any, Array]]:
        """For some rows at a time: their windows' positions in X, and rows x steps x columns of values."""
        rows, positions = self._encoded(X)
        categories = self.inputs_[0].categories_
        widths = [len(categories[name]) if name in categories else 1 for name in X]
        column_of_input = np.repeat(np.eye(X.shape[1]), widths, axis=0)
        for some in torch.split(positions, ROWS_AT_ONCE):
            with _one_thread():
                values = self._integrated_gradients(rows[some])
            yield some.numpy(), self.spread_ * values.numpy() @ column_of_input

    @property
    def base(self) -> float:
        """The prediction for a window of training means."""
        return self.centre_ + self.spread_ * self._output_at_the_mean()

    @property
    def best_params_(self) -> dict[str, int]:
        return {"epochs": int(np.argmin(self.losses_)) + 1}

    def _encoded(self, X: pd.DataFrame) -> tuple[Tensor, Tensor]:
        """The standardised inputs, and each row's window as positions among them."""
        if X.index.has_duplicates or not X.index.isin(self.ticks.index).all():
            raise InputError("The network finds each row's time by its index label. Keep the table's own labels.")
        positions = windows(self.ticks.loc[X.index].to_numpy(), self.settings.window)
        return torch.tensor(self.inputs_.transform(X), dtype=torch.float32), torch.tensor(positions)

    def _train(self, rows: Tensor, positions: Tensor, target: Tensor, train: Tensor, check: Tensor) -> None:
        settings, loss = self.settings, LOSSES[self.settings.loss]
        optimiser = torch.optim.Adam(self.layers_.parameters(), settings.learning_rate)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, settings.epochs)
        self.losses_: list[float] = []
        for epoch in range(settings.epochs):
            self.layers_.train()
            for batch in torch.split(train[torch.randperm(len(train), generator=self.random_)], settings.batch):
                optimiser.zero_grad()
                torch.autograd.backward(loss(self.layers_(rows[positions[batch]]), target[batch]))
                optimiser.step()
            schedule.step()
            self.losses_.append(float(loss(self._outputs(rows, positions[check]), target[check])))
            if not (since_best := epoch - np.argmin(self.losses_)):
                best = deepcopy(self.layers_.state_dict())
            elif since_best >= settings.patience:
                break
        self.layers_.load_state_dict(best)

    @torch.no_grad()
    def _outputs(self, rows: Tensor, positions: Tensor) -> Tensor:
        return torch.cat([self.layers_.eval()(rows[some]) for some in torch.split(positions, ROWS_AT_ONCE)])

    def _output_at_the_mean(self) -> float:
        mean = torch.zeros(1, self.inputs_[-1].n_features_in_)
        return float(self._outputs(mean, torch.zeros(1, self.settings.window, dtype=torch.long)))

    def _integrated_gradients(self, inputs: Tensor) -> Tensor:
        wanted = self.layers_.eval()(inputs).detach() - self._output_at_the_mean()
        values, rough = torch.zeros_like(inputs), torch.ones(len(inputs), dtype=torch.bool)
        for points in POINTS:
            values[rough] = inputs[rough] * self._mean_gradient(inputs[rough], points)
            if not (rough := (values.sum(dim=(1, 2)) - wanted).abs() > LARGEST_GAP).any():
                break
        return values

    def _mean_gradient(self, inputs: Tensor, points: int) -> Tensor:
        """Gauss-Legendre in the square root of the distance: layer normalisation bends the path most at its start."""
        mean = torch.zeros_like(inputs)
        for node, weight in zip(*np.polynomial.legendre.leggauss(points), strict=True):
            root = float(node + 1) / 2
            on_path = (root**2 * inputs).requires_grad_()
            mean += float(weight) * root * torch.autograd.grad(self.layers_(on_path).sum(), on_path)[0]
        return mean


@contextmanager
def _one_thread() -> Iterator[None]:
    """PyTorch's sums depend on the number of threads, and training magnifies the difference."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
