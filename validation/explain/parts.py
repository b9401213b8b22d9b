"""Blends, searches and pipelines, taken apart into the plain models inside them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from airproof.validation.explain.rows import Array, as_fitted, library_of, recombine, sample

PROBE_ROWS = 64


@dataclass(frozen=True)
class Part:
    """A model, the rows as it receives them, and what it counts for in the whole."""

    model: Any
    X: pd.DataFrame
    background: pd.DataFrame
    sources: Array  # for each of its columns, the position of the user's column that it comes from
    weight: float = 1.0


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
    if library_of(model) == "sklearn" and hasattr(model, "best_estimator_"):
        return _opened(replace(part, model=model.best_estimator_))
    if library_of(model) == "sklearn" and hasattr(model, "steps") and (inner := _last_step(part)):
        return _opened(inner)
    return [part], 0.0


def _last_step(part: Part) -> Part | None:
    """None where the earlier steps mix columns, as principal components do."""
    steps, last = part.model[:-1], part.model[-1]
    if not len(steps):
        return replace(part, model=last)
    X = _transformed(steps, part.X)
    sources = _sources(steps, part, X.columns)
    if sources is None:
        return None
    return Part(last, X, _transformed(steps, part.background), part.sources[sources], part.weight)


def _transformed(steps: Any, X: pd.DataFrame) -> pd.DataFrame:
    result = as_fitted(steps, X) if isinstance(X.columns, pd.RangeIndex) else X
    for _, step in steps.steps:
        result = result if step in (None, "passthrough") else step.transform(result)
    if hasattr(result, "toarray"):
        result = result.toarray()
    return pd.DataFrame(result)


def _sources(steps: Any, part: Part, outputs: pd.Index) -> Array | None:
    """The one input behind each output: the one that moves it or, where none does, the one in its name."""
    moves = _moves(steps, part)
    if (moves.sum(axis=0) > 1).any():
        return None
    sources = np.where(moves.any(axis=0), moves.argmax(axis=0), -1)
    if (sources < 0).any():
        inputs = list(map(str, part.X.columns))
        named = [_named_input(name, inputs) for name in _output_names(steps, outputs)]
        sources = np.where(sources < 0, named, sources) if named else sources
    return None if (sources < 0).any() else sources


def _moves(steps: Any, part: Part) -> Array:
    """Inputs x outputs: whether the output changes when that input alone takes other rows' values."""
    pool = part.background if len(part.background) > len(part.X) else part.X
    rows, width = sample(len(pool), PROBE_ROWS, seed=0), pool.shape[1]
    picks = np.tile(rows[None, :, None], (width + 1, 1, width))
    for column in range(width):
        picks[column + 1, :, column] = np.roll(rows, len(rows) // 2)
    outputs = _transformed(steps, recombine(pool, picks.reshape(-1, width)))
    codes = np.column_stack([pd.factorize(column)[0] for _, column in outputs.items()])
    codes = codes.reshape(width + 1, len(rows), -1)
    return np.asarray((codes[1:] != codes[0]).any(axis=1))


def _output_names(steps: Any, outputs: pd.Index) -> list[str]:
    if not isinstance(outputs, pd.RangeIndex):
        return list(map(str, outputs))
    try:
        return list(steps.get_feature_names_out())
    except AttributeError:
        return []


def _named_input(output: str, inputs: list[str]) -> int:
    """scikit-learn's names: an optional `step__`, the input's name, and an optional `_category`."""
    bare = output.partition("__")[2] or output
    for name in (output, bare, bare.removeprefix("missingindicator_")):
        if fitting := [given for given in inputs if f"{name}_".startswith((f"{given}_", f"{given}="))]:
            return inputs.index(max(fitting, key=len))
    return -1
