"""The network: parallel convolutions, a bidirectional LSTM, and self-attention read at the last step."""

import torch
from torch import Tensor, nn

from airproof.models.sequence import SequenceNetwork
from airproof.models.sequence.randomness import Dropout


class Layers(nn.Module):
    def __init__(self, inputs: int, settings: SequenceNetwork, random: torch.Generator) -> None:
        super().__init__()
        channels, width = settings.filters * len(settings.kernels), 2 * settings.hidden
        dropout = Dropout(settings.dropout, random)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(inputs, settings.filters, size, padding=size // 2) for size in settings.kernels
        )
        # GELU is smooth, so integrated gradients need few points.
        self.after_convolutions = nn.Sequential(nn.GELU(), nn.LayerNorm(channels), dropout)
        self.lstm = nn.LSTM(channels, settings.hidden, batch_first=True, bidirectional=True)
        self.after_lstm = nn.Sequential(nn.LayerNorm(width), dropout)
        self.attention = nn.MultiheadAttention(width, settings.heads, batch_first=True)
        self.output = nn.Sequential(nn.LayerNorm(width), dropout, nn.Linear(width, 1))

    def forward(self, windows: Tensor) -> Tensor:
        """Rows x steps x inputs, to one number for each row."""
        local = torch.cat([convolve(windows.mT) for convolve in self.convolutions], dim=1).mT
        states = self.after_lstm(self.lstm(self.after_convolutions(local))[0])
        last = states[:, -1:]  # no other step's attention reaches the output, so none is computed
        predicted: Tensor = self.output(last + self.attention(last, states, states, need_weights=False)[0])
        return predicted.ravel()
