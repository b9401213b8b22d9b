"""The Istanbul study's network at its quick size, in PyTorch."""

from copy import deepcopy

import numpy as np
import torch
from torch import nn

WINDOW, EPOCHS = 24, 3


class Network(nn.Module):
    def __init__(self, inputs):
        super().__init__()
        self.convolutions = nn.ModuleList(nn.Conv1d(inputs, 8, size, padding="same") for size in (3, 5))
        self.local = nn.Sequential(nn.GELU(), nn.LayerNorm(16), nn.Dropout(0.3))
        self.lstm = nn.LSTM(16, 16, batch_first=True, bidirectional=True)
        self.states = nn.Sequential(nn.LayerNorm(32), nn.Dropout(0.3))
        self.attention = nn.MultiheadAttention(32, 8, batch_first=True)
        self.head = nn.Sequential(nn.LayerNorm(32), nn.Dropout(0.3), nn.Linear(32, 1))

    def forward(self, windows):
        local = self.local(torch.cat([one(windows) for one in self.convolutions], 1).mT)
        states = self.states(self.lstm(local)[0])
        last = states[:, -1:]
        return self.head(last + self.attention(last, states, states, need_weights=False)[0])[:, 0]


def windows_of(rows):
    values = torch.tensor(rows.to_numpy("float32"))
    return torch.cat([values[:1].expand(WINDOW - 1, -1), values]).unfold(0, WINDOW, 1)


def network(X, y, X_test, stop_from, loss):
    """The model, the training and test windows, and the predictions. Rows from `stop_from` choose the epoch."""
    seasons = {f"season{code}": lambda rows, code=code: 1.0 * (rows["season"] == code) for code in range(4)}
    X, X_test = (_one_hot(part.fillna(X.median()), seasons) for part in (X, X_test))
    windows, held_out = (windows_of((part - X.mean()) / X.std(ddof=0).replace(0, 1)) for part in (X, X_test))
    labels = torch.tensor(((y - y.mean()) / y.std(ddof=0)).to_numpy("float32"))[:, None]
    torch.manual_seed(0)
    model, kept = Network(X.shape[1]), {}
    optimiser = torch.optim.Adam(model.parameters(), 0.01)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, EPOCHS)
    for _ in range(EPOCHS):
        model.train()
        for batch in torch.randperm(stop_from).split(64):
            optimiser.zero_grad()
            loss(model(windows[batch]), labels[batch]).backward()
            optimiser.step()
        schedule.step()
        with torch.no_grad():
            kept[float(loss(model.eval()(windows[stop_from:]), labels[stop_from:]))] = deepcopy(model.state_dict())
    model.load_state_dict(kept[min(kept)])
    return model, windows, held_out, np.ravel(model(held_out).detach()) * y.std(ddof=0) + y.mean()


def _one_hot(rows, seasons):
    place = rows.columns.get_loc("season")
    return rows.assign(**seasons)[[*rows.columns[:place], *seasons, *rows.columns[place + 1 :]]]
