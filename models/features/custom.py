"""A user's own feature function."""

from collections.abc import Callable
from typing import ClassVar, Literal

import pandas as pd
from pydantic import field_serializer

from airproof.data.table import TIME
from airproof.models.features.rows import keys_of
from airproof.models.features.sheet import Sheet
from airproof.models.features.step import BaseStep
from airproof.runtime.errors import InputError
from airproof.runtime.imports import load_callable

FeatureFunction = Callable[[pd.DataFrame], pd.DataFrame]


class Custom(BaseStep):
    """`function`, or `module:callable`, takes the frame and returns it with new columns: the features.

    The rows come sorted by the columns `site` and `time`. Under `strict` the held-out targets are
    missing when it builds the training rows. Whether it looks ahead is for the leak probe to find.
    """

    kind: Literal["custom"] = "custom"
    function: str | FeatureFunction
    folder: str | None = None  # where to look for the module first
    group: str = "custom"
    needs: ClassVar[tuple[str, ...]] = ()

    @field_serializer("function", when_used="json")
    def _name(self, function: str | FeatureFunction) -> str:
        return function if isinstance(function, str) else getattr(function, "__name__", type(function).__name__)

    def describe(self) -> str:
        return f"features from the function {self._name(self.function)}"

    def apply(self, sheet: Sheet) -> None:
        function = load_callable(self.function, self.folder) if isinstance(self.function, str) else self.function
        frame = sheet.frame()
        result = aligned_result(function, frame, keys_of(frame) if TIME in frame else [])
        for name in result.columns.intersection(frame.columns):
            before, after = frame[name].loc[result.index], result[name]
            if (
                not before.equals(after)
                and (before.astype(object) != after.astype(object))[before.notna() | after.notna()].any()
            ):
                raise InputError(f"The feature function changed the column {name!r}. Give the result a new name.")
        if not len(new := result.columns.difference(frame.columns, sort=False)):
            raise InputError(f"The function {self._name(self.function)} returned no new column.")
        for name in new:
            sheet.add(str(name), result[name].reindex(frame.index).array, self.group, [sheet.target])


def aligned_result(function: FeatureFunction, frame: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """What the function returns, under the frame's index, though it sort, merge or drop rows."""
    try:
        result = function(frame.copy())
    except Exception as error:
        raise InputError(f"The feature function failed with {type(error).__name__}: {error}") from error
    if not isinstance(result, pd.DataFrame):
        raise InputError(f"The feature function must return a DataFrame, not {type(result).__name__}.")
    if keys and set(keys) <= {*result.columns, *result.index.names}:
        result = result.reset_index([key for key in keys if key not in result])
        rows = pd.MultiIndex.from_frame(frame[keys]).get_indexer(pd.MultiIndex.from_frame(result[keys]))
        result = result[rows >= 0].set_axis(frame.index[rows[rows >= 0]])
    if result.empty or not (result.index.is_unique and result.index.isin(frame.index).all()):
        raise InputError("The feature function's rows do not match the data's. Keep the index, or the site and time.")
    if not result.columns.is_unique:
        raise InputError("The feature function returned two columns of the same name. Rename one.")
    return result
