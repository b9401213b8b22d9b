"""Coarse fields, such as a reanalysis, at the cells of a grid: one bilinear step."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from airproof.data.table import SITE, TIME, Source
from airproof.runtime.errors import InputError, suggest
from airproof.runtime.settings import Settings

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats = NDArray[np.float64]
MOST_VALUES_READ_AT_ONCE = 5_000_000
AXIS_NAMES = {
    "longitude": ("longitude", "lon"),
    "latitude": ("latitude", "lat"),
    "x_km": ("x_km", "x"),
    "y_km": ("y_km", "y"),
}


class CoarseField(Settings):
    """A NetCDF variable over y and x, and perhaps time, that gives the grid's column `role`."""

    file: Path
    variable: str
    role: str

    def source(self) -> Source:
        with self.file.open("rb") as content:
            return Source(self.file.name, hashlib.file_digest(content, "sha256").hexdigest())


def bilinear(x_axis: Floats, y_axis: Floats, x: Floats, y: Floats) -> "csr_array":
    """Points x nodes: the weights that turn a flattened field over y and x into its values at the points."""
    from scipy.sparse import csr_array

    (left, across), (below, up) = _between(x_axis, x), _between(y_axis, y)
    corners = [(0, 0), (0, 1), (1, 0), (1, 1)]
    nodes = np.concatenate([(below + row) * len(x_axis) + left + column for row, column in corners])
    weights = np.concatenate([abs(1 - row - up) * abs(1 - column - across) for row, column in corners])
    points = np.tile(np.arange(len(x)), len(corners))
    matrix = csr_array((weights, (points, nodes)), shape=(len(x), len(x_axis) * len(y_axis)))
    matrix.eliminate_zeros()  # a gap at a node without weight must not spread
    return matrix


def _between(axis: Floats, values: Floats) -> tuple[Any, Floats]:
    """The node before each value, and how far the value is towards the next. The axis may descend."""
    order = np.argsort(axis)
    if len(axis) < 2 or not ((np.diff(order) == 1).all() or (np.diff(order) == -1).all()):
        raise InputError("A coarse field needs two or more nodes on each axis, in order.")
    if values.min() < axis.min() or values.max() > axis.max():
        raise InputError(
            f"The grid spans {values.min():g} to {values.max():g}, and a coarse field only {axis.min():g} to "
            f"{axis.max():g}. Use a field that surrounds the grid, in the same coordinates."
        )
    position = np.interp(values, axis[order], order)
    node = np.minimum(position.astype(int), len(axis) - 2)
    return node, position - node


def resample(field: CoarseField, rows: pd.DataFrame, coordinates: Sequence[str]) -> Floats:
    """The field at the place and on the day of each row. Several times in a day are averaged."""
    import netCDF4

    try:
        dataset = netCDF4.Dataset(field.file)
    except OSError as error:
        raise InputError(f"Cannot read {field.file} as NetCDF: {error.strerror}.") from error
    with dataset:
        variable = _variable(dataset, field, coordinates)
        y_axis, x_axis = (np.asarray(dataset[name][:], float) for name in variable.dimensions[-2:])
        x, y = rows.drop_duplicates(SITE)[list(coordinates)].to_numpy(float).T
        if coordinates[0] == "longitude":
            x = (x - x_axis.min()) % 360 + x_axis.min()  # a field may count from 0 to 360
        weights, cell = bilinear(x_axis, y_axis, x, y), pd.factorize(rows[SITE])[0]
        if variable.ndim == 2:
            return np.asarray((weights @ _filled(variable[:]).ravel())[cell])
        daily = _daily_means(variable, weights, _days(dataset[variable.dimensions[0]]))
    if len(absent := rows[TIME][~rows[TIME].isin(daily.index)]):
        raise InputError(f"{field.file.name} has nothing for {absent.min():%Y-%m-%d}. Map a shorter period.")
    return np.asarray(daily.to_numpy()[daily.index.get_indexer(rows[TIME]), cell])


def _variable(dataset: Any, field: CoarseField, coordinates: Sequence[str]) -> Any:
    if field.variable not in dataset.variables:
        remedy = suggest(field.variable, dataset.variables)
        raise InputError(f"{field.file.name} has no variable {field.variable!r}. {remedy}")
    variable, (x, y) = dataset[field.variable], coordinates
    names = variable.dimensions
    in_order = len(names) in (2, 3) and names[-2].lower() in AXIS_NAMES[y] and names[-1].lower() in AXIS_NAMES[x]
    if not in_order or not set(names) <= set(dataset.variables):
        raise InputError(
            f"{field.variable!r} in {field.file.name} is over ({', '.join(names)}). "
            f"It must be over (time, {y}, {x}) or ({y}, {x}), each with its coordinate values."
        )
    return variable


def _days(time: Any) -> pd.DatetimeIndex:
    from netCDF4 import num2date

    try:
        calendar = getattr(time, "calendar", "standard")
        dates = num2date(time[:], time.units, calendar, False, only_use_python_datetimes=True)
    except (AttributeError, ValueError) as error:
        raise InputError(f"The axis {time.name!r} of a coarse field does not hold calendar dates.") from error
    return pd.DatetimeIndex(np.asarray(dates)).normalize()


def _daily_means(variable: Any, weights: "csr_array", days: pd.DatetimeIndex) -> pd.DataFrame:
    """Days x cells. Only the rows of the field that surround the cells are read."""
    width = variable.shape[-1]
    first, last = weights.indices.min() // width, weights.indices.max() // width + 1
    weights = weights[:, first * width : last * width]
    step = max(1, MOST_VALUES_READ_AT_ONCE // max(weights.shape))
    parts = []
    for start in range(0, len(days), step):
        slab = _filled(variable[start : start + step, first:last]).reshape(-1, weights.shape[1])
        by_day = pd.DataFrame(slab @ weights.T).groupby(days[start : start + step])
        parts.append((by_day.sum(), by_day.count()))
    sums, counts = (pd.concat(part).groupby(level=0).sum() for part in zip(*parts, strict=True))
    return sums / counts


def _filled(values: Any) -> Floats:
    return np.asarray(np.ma.filled(values.astype(float), np.nan))
