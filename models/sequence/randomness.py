"""Weights and dropout from a network's own generator.

PyTorch's layers draw from one state for the whole process, so two fits at once would change each other's numbers.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode


class WeightsFrom(TorchFunctionMode):
    """Layers that this thread makes inside the block draw their first weights from `random`."""

    def __init__(self, random: torch.Generator) -> None:
        self.random = random

    def __torch_function__(self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        options = {name: self.random if name == "generator" else value for name, value in (kwargs or {}).items()}
        return function(*args, **options)


class Dropout(nn.Module):
    def __init__(self, share: float, random: torch.Generator) -> None:
        super().__init__()
        self.kept, self.random = 1 - share, random

    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        return values * torch.empty_like(values).bernoulli_(self.kept, generator=self.random).div_(self.kept)
