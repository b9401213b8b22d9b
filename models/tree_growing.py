"""Grows one exact CART regression tree from columns that were sorted once for the whole forest.

scikit-learn sorts every feature again in every node. Here each node keeps its rows in order, for every feature,
by stable partition. An entry packs a value's rank (high half) and its row (low half) into one integer.
"""

from typing import Any

import numpy as np
from numba import njit

MISSING = 2**31 - 1  # the rank of a missing value, which sorts last
ROW = 2**32 - 1
LEAF, NO_FEATURE = -1, -2


def sorted_entries(X: Any) -> Any:
    """Features x rows."""
    order = np.argsort(X.T, axis=1, kind="stable")
    values = np.take_along_axis(X.T, order, axis=1)
    ranks = np.cumsum(values != np.roll(values, 1, axis=1), axis=1)
    return np.ascontiguousarray(np.where(np.isnan(values), MISSING, ranks) << 32 | order)


@njit(cache=True, nogil=True)
def _sweep(entries: Any, known: int, sums: Any, node: Any, left: Any, leaf_rows: int) -> tuple[float, int]:
    """The best gain over the cuts of the `known` values, and how many of them it sends left.

    `node` and `left` hold a weight, a weighted sum and a count of rows; `left` is what starts on the left.
    """
    weight, total, rows = left
    best, cut = -1.0, 0
    for k in range(min(known, len(entries) - 1 - int(rows))):
        row = entries[k] & ROW
        weight += sums[row, 0]
        total += sums[row, 1]
        if entries[k] >> 32 != entries[k + 1] >> 32 and leaf_rows <= rows + k + 1 <= node[2] - leaf_rows:
            gap, balance = total * node[0] - node[1] * weight, weight * (node[0] - weight)
            if gap * gap > best * balance:
                best, cut = gap * gap / balance, k + 1
    return best, cut


@njit(cache=True, nogil=True)
def _best_cut(entries: Any, sums: Any, node: Any, leaf_rows: int) -> tuple[float, int, int, bool]:
    """The gain, the known values that go left, the known values in all, and whether the missing ones go left."""
    known, weight, total = len(entries), 0.0, 0.0
    while entries[known - 1] >> 32 == MISSING:
        known -= 1
        weight += sums[entries[known] & ROW, 0]
        total += sums[entries[known] & ROW, 1]
    gain, cut = _sweep(entries, known, sums, node, (0.0, 0.0, 0.0), leaf_rows)
    if known == len(entries):
        return gain, cut, known, 2 * cut > known  # a gap in later data follows the larger side
    other, other_cut = _sweep(entries, known, sums, node, (weight, total, float(len(entries) - known)), leaf_rows)
    return (other, other_cut, known, True) if other > gain else (gain, cut, known, False)


@njit(cache=True, nogil=True)
def _best_split(
    entries: Any, start: int, stop: int, sums: Any, node: Any, features: Any, tried: int, leaf_rows: int
) -> tuple[int, int, int, bool]:
    """Among `tried` features in random order, and more if none of those varies. The first of equals wins."""
    best, split, varied = -1.0, (NO_FEATURE, 0, 0, False), False
    for k in range(len(features)):
        if k >= tried and varied:
            break
        drawn = k + int(np.random.random() * (len(features) - k))
        features[k], features[drawn] = features[drawn], features[k]
        column = entries[features[k], start:stop]
        if column[0] >> 32 != column[-1] >> 32:
            varied = True
            gain, cut, known, missing_left = _best_cut(column, sums, node, leaf_rows)
            if cut and gain > best * (1 + 1e-12):
                best, split = gain, (features[k], cut, known, missing_left)
    return split


@njit(cache=True, nogil=True)
def _partition(entries: Any, start: int, stop: int, goes_left: Any, spare: Any) -> None:
    for feature in range(len(entries)):
        column, left, right = entries[feature, start:stop], 0, 0
        for k in range(len(column)):  # without a branch, which would be mispredicted half the time
            entry = column[k]
            column[left] = spare[right] = entry
            side = goes_left[entry & ROW]
            left, right = left + side, right + 1 - side
        for k in range(right):
            column[left + k] = spare[k]


@njit(cache=True, nogil=True)
def _drawn_entries(entries: Any, weights: Any) -> Any:
    kept = np.empty((len(entries), np.count_nonzero(weights) + 1), np.int64)
    for feature in range(len(entries)):
        count = 0
        for entry in entries[feature]:
            kept[feature, count] = entry
            count += weights[entry & ROW] > 0
    return kept


@njit(cache=True, nogil=True)
def _describe(record: Any, column: Any, sums: Any, y: Any) -> tuple[float, float, float]:
    """Fills in a node as a leaf, and returns its weight, weighted sum and count of rows."""
    weight = total = shifted = squares = 0.0
    first = y[column[0] & ROW]
    for entry in column:
        row = entry & ROW
        weight, total = weight + sums[row, 0], total + sums[row, 1]
        shifted += sums[row, 0] * (y[row] - first)
        squares += sums[row, 0] * (y[row] - first) ** 2
    record.left_child = record.right_child = LEAF
    record.feature, record.threshold = NO_FEATURE, NO_FEATURE
    record.impurity = squares / weight - (shifted / weight) ** 2
    record.n_node_samples, record.weighted_n_node_samples = len(column), weight
    return weight, total, float(len(column))


@njit(cache=True, nogil=True)
def grow(
    X: Any, y: Any, all_entries: Any, weights: Any, nodes: Any, means: Any, limits: tuple[int, int, int], seed: int
) -> tuple[int, int]:
    """Writes scikit-learn's `nodes` and their `means`; returns their count and the depth.

    `limits` are the greatest depth, the fewest rows in a leaf, and the features tried at a node.
    """
    np.random.seed(seed)
    deepest, leaf_rows, tried = limits
    entries, sums = _drawn_entries(all_entries, weights), np.column_stack((weights, weights * y))
    goes_left, spare, features = np.zeros(len(y), np.uint8), np.empty(len(y) + 1, np.int64), np.arange(len(entries))
    waiting, count, reached = [(0, entries.shape[1] - 1, 0, LEAF)], 0, 0
    while waiting:
        start, stop, depth, left_of_parent = waiting.pop()
        record, reached = nodes[count], max(reached, depth)
        if left_of_parent != LEAF:  # a right child: the left one directly follows its parent
            nodes[left_of_parent - 1].right_child = count
        node = _describe(record, entries[0, start:stop], sums, y)
        means[count] = node[1] / node[0]
        count += 1
        if depth >= deepest or stop - start < 2 * leaf_rows or record.impurity <= 0:
            continue
        feature, cut, known, missing_left = _best_split(entries, start, stop, sums, node, features, tried, leaf_rows)
        if feature == NO_FEATURE:
            continue
        column = entries[feature, start:stop]
        below, above = np.float64(X[column[cut - 1] & ROW, feature]), np.float64(X[column[cut] & ROW, feature])
        record.threshold = below / 2 + above / 2 if cut < known else np.inf
        record.feature, record.missing_go_to_left, record.left_child = feature, missing_left, count
        for k in range(len(column)):
            goes_left[column[k] & ROW] = k < cut or (missing_left and k >= known)
        middle = start + cut + (len(column) - known) * missing_left
        _partition(entries, start, stop, goes_left, spare)
        waiting.append((middle, stop, depth + 1, count))
        waiting.append((start, middle, depth + 1, LEAF))
    return count, reached
