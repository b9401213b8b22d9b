"""Nearest neighbours outside a window of time, by a k-d tree that sixteen queries walk at once.

SciPy's tree cannot skip the neighbours that are near in time, and most of them are. Each candidate is
one double: its squared distance, with its index in the lowest bits. Keeping the best few then takes
only minima and maxima, and no branch. Distances are compared to about ten significant digits.
"""

import numpy as np
from numba import njit

from airproof.validation.causal import lanes
from airproof.validation.causal.grid import Array
from airproof.validation.causal.lanes import LANES

LEAF_SIZE = 12
TOUCHING, UNFILLED, EXCLUDED = 1e-300, 1e299, 1e300


@njit(cache=True, nogil=True)
def _grow_tree(points: Array, order: Array, spans: Array, boxes: Array, leaf_size: int) -> None:
    """Halve each box along its longest side, reordering `order` so that each node is one stretch of it.

    A row of `spans` is a node's start, its end, and its first child (0 in a leaf).
    """
    spans[0, 0], spans[0, 1] = 0, len(order)
    node, nodes = 0, 1
    while node < nodes:
        start, end = spans[node, 0], spans[node, 1]
        axis, longest, middle = 0, 0.0, 0.0
        for e in range(points.shape[1]):
            low = high = points[order[start], e]
            for i in range(start, end):
                low, high = min(low, points[order[i], e]), max(high, points[order[i], e])
            boxes[node, e, 0], boxes[node, e, 1] = low, high
            if high - low > longest:
                axis, longest, middle = e, high - low, (low + high) / 2
        cut = start
        if end - start > leaf_size:
            for i in range(start, end):
                point = order[i]
                order[i], order[cut] = order[cut], point
                cut += np.uint64(points[point, axis] < middle)
        spans[node, 2] = 0
        if start < cut < end:
            spans[node, 2] = nodes
            spans[nodes, 0], spans[nodes, 1] = start, cut
            spans[nodes + 1, 0], spans[nodes + 1, 1] = cut, end
            nodes += 2
        node += 1


@njit(cache=True, nogil=True)
def _search(
    states: Array,
    times: Array,
    order: Array,
    spans: Array,
    boxes: Array,
    queries: Array,
    window: int,
    mask: int,
    found: Array,
) -> None:
    dimension, count, limit = states.shape[1], found.shape[1], (window + 0.5) ** 2
    packet, best = np.empty((dimension + 1, LANES)), np.empty((count, LANES))
    waiting = np.empty(len(spans), np.uint64)
    for first in range(0, len(queries), LANES):
        for lane in range(LANES):
            query = queries[min(first + lane, len(queries) - 1)]
            packet[dimension, lane] = times[query]
            for e in range(dimension):
                packet[e, lane] = states[query, e]
        for rank in range(count):
            lanes.store(best, rank, UNFILLED)
        waiting[0], pending = 0, 1
        while pending:
            pending -= 1
            node = waiting[pending]
            reach = lanes.filled(0.0)
            for e in range(dimension):
                x = lanes.load(packet, e)
                inside = lanes.smaller(lanes.larger(x, boxes[node, e, 0]), boxes[node, e, 1])
                reach = lanes.add_square(reach, x, inside)
            if not lanes.any_smaller(reach, lanes.load(best, count - 1)):
                continue
            left = spans[node, 2]
            if left:
                right, lead = left + np.uint64(1), 0.0
                for e in range(dimension):
                    x0 = packet[e, LANES // 2]
                    lead += (x0 - min(max(x0, boxes[right, e, 0]), boxes[right, e, 1])) ** 2
                    lead -= (x0 - min(max(x0, boxes[left, e, 0]), boxes[left, e, 1])) ** 2
                waiting[pending] = right if lead > 0 else left
                waiting[pending + 1] = left if lead > 0 else right
                pending += 2
                continue
            for i in range(spans[node, 0], spans[node, 1]):
                point = order[i]
                key = lanes.filled(TOUCHING)
                for e in range(dimension):
                    key = lanes.add_square(key, lanes.load(packet, e), states[point, e])
                if not lanes.any_smaller(key, lanes.load(best, count - 1)):
                    continue
                apart = lanes.add_square(0.0, lanes.load(packet, dimension), float(times[point]))
                key = lanes.tagged(lanes.where_smaller(apart, limit, EXCLUDED, key), mask, point)
                for rank in range(count):
                    held = lanes.load(best, rank)
                    lanes.store(best, rank, lanes.smaller(key, held))
                    key = lanes.larger(key, held)
        for lane in range(min(LANES, len(queries) - first)):
            for rank in range(count):
                tag = np.float64(best[rank, lane]).view(np.int64) & mask
                found[first + lane, rank] = tag if best[rank, lane] < UNFILLED else -1


def _tree(states: Array, rows: Array, leaf_size: int) -> tuple[Array, Array, Array]:
    order = rows.astype(np.uint64)
    spans = np.empty((2 * len(rows), 3), np.uint64)
    boxes = np.empty((len(spans), states.shape[1], 2))
    _grow_tree(states, order, spans, boxes, leaf_size)
    return order, spans, boxes


def spatial_order(states: Array) -> Array:
    """The rows, with like states next to each other. Queries in this order are answered much sooner."""
    return _tree(states, np.arange(len(states)), LANES // 2)[0].astype(np.int64)


def nearest(states: Array, times: Array, library: Array, queries: Array, *, count: int, window: int) -> Array:
    """For each query row, its `count` nearest library rows more than `window` steps away, nearest first.

    Where the library has too few, -1 fills the row.
    """
    found = np.empty((len(queries), count), np.int64)
    mask = (1 << len(states).bit_length()) - 1
    _search(states, times, *_tree(states, library, LEAF_SIZE), queries, window, mask, found)
    return found
