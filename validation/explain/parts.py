"""Blends, searches and pipelines, taken apart into the plain models inside them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from airproof.runtime.errors import InputError
from airproof.validation.explain.rows import Array, library_of, predict, recombine, sample

PROBE_ROWS = 64


@dataclass(frozen=True)
class Part:
    """A model, the rows as it receives them, and what it counts for in the whole."""

    model: Any
    X: pd.DataFrame
    background: pd.DataFrame
    sources: Array  # for each of its columns, the position of the user's column that it comes from
    weight: float = 1.0

    def rows_to_compare(self) -> pd.DataFrame:
        if len(self.background) < 2:
            raise InputError("One row cannot be compared with itself. Pass the training rows as `background`.")
        return self.background


def take_apart(model: Any, X: pd.DataFrame, background: pd.DataFrame) -> tuple[list[Part], float]:
    """The parts whose weighted sum, plus the constant, is the model."""
    return _opened(Part(model, X, background, np.arange(X.shape[1])))


def _opened(part: Part) -> tuple[list[Part], float]:
    model = part.model
    if hasattr(model, "shap_contributions"):
        return [part], 0.0
    if hasattr(model, "members_") and hasattr(model, "weights_"):
        members = [
            _opened(replace(part, model=model.members_[name], weight=part.weight * weight))
            for name, weight in model.weights_.items()
            if weight
        ]
        constant = part.weight * model.intercept_ + sum(constant for _, constant in members)
        return [inner for parts, _ in members for inner in parts], constant
    if hasattr(model, "best_estimator_"):
        return _opened(replace(part, model=model.best_estimator_))
    if library_of(model) == "sklearn" and hasattr(model, "steps") and (rest := _after_first_step(part)):
        return _opened(rest)
    return [part], 0.0


def _after_first_step(part: Part) -> Part | None:
    """The rest of a pipeline. None where the step mixes columns, as principal components do."""
    step = part.model[0]
    if len(part.model) == 1:
        return replace(part, model=step)
    rest = part.model[1:] if len(part.model) > 2 else part.model[1]
    if step in (None, "passthrough"):
        return replace(part, model=rest)
    X = _transformed(step, part.X)
    sources = _sources(step, part, X)
    # XGBoost reads the zeros of a sparse matrix as missing, so our dense copy may mean something else to it.
    if sources is None or not np.allclose(predict(rest, X[:PROBE_ROWS]), predict(part.model, part.X[:PROBE_ROWS])):
        return None
    return Part(rest, X, _transformed(step, part.background), part.sources[sources], part.weight)


def _transformed(step: Any, X: pd.DataFrame) -> pd.DataFrame:
    result = step.transform(X.to_numpy() if isinstance(X.columns, pd.RangeIndex) else X)
    return pd.DataFrame(result.toarray() if hasattr(result, "toarray") else result)


def _sources(step: Any, part: Part, outputs: pd.DataFrame) -> Array | None:
    """The one input behind each output: the one that moves it or, where none does, the one in its name."""
    if outputs.shape == part.X.shape and pd.DataFrame(outputs.to_numpy()).equals(pd.DataFrame(part.X.to_numpy())):
        return np.arange(part.X.shape[1])
    moves = _moves(step, part.background if len(part.background) > len(part.X) else part.X)
    if (moves.sum(axis=0) > 1).any():
        return None
    inputs = [f"x{name}" if isinstance(name, int) else name for name in part.X.columns]
    named = [_named_input(name, inputs) for name in _output_names(step, outputs.columns, inputs)]
    sources = np.where(moves.any(axis=0), moves.argmax(axis=0), named or -1)
    return None if (sources < 0).any() else sources


def _moves(step: Any, pool: pd.DataFrame) -> Array:
    """Inputs x outputs: whether the output changes when that input alone takes other rows' values."""
    rows, width = sample(len(pool), PROBE_ROWS, seed=0), pool.shape[1]
    picks = np.tile(rows[None, :, None], (width + 1, 1, width))
    for column in range(width):
        picks[column + 1, :, column] = np.roll(rows, len(rows) // 2)
    outputs = _transformed(step, recombine(pool, picks.reshape(-1, width)))
    codes = np.column_stack([pd.factorize(column)[0] for _, column in outputs.items()])
    codes = codes.reshape(width + 1, len(rows), -1)
    return np.asarray((codes[1:] != codes[0]).any(axis=1))


def _output_names(step: Any, outputs: pd.Index, inputs: list[str]) -> list[str]:
    if not isinstance(outputs, pd.RangeIndex):
        return list(map(str, outputs))
    try:
        return list(step.get_feature_names_out(inputs))
    except AttributeError:
        return []


def _named_input(output: str, inputs: list[str]) -> int:
    """scikit-learn's names: an optional `step__`, the input's name, and an optional `_category`."""
    bare = output.partition("__")[2] or output
    for name in (output, bare, bare.removeprefix("missingindicator_")):
        if fitting := [given for given in inputs if f"{name}_".startswith((f"{given}_", f"{given}="))]:
            return inputs.index(max(fitting, key=len))
    return -1
