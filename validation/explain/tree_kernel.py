"""Exact path-dependent TreeSHAP (Lundberg et al. 2020), in one walk of each tree for a block of rows.

Let each feature be known with probability t. A row then goes left at a split with probability
`share + trust(t) * surprise`: `share` is the part of the training rows that went left, `surprise` is the
row's own turn (1 or 0) minus that share, and `trust` is the chance that the feature is known given the
splits on it higher up. A Shapley value is the integral over t of the expected output's derivative in its
feature's probability (Owen 1972). That is a polynomial, so Gauss-Legendre quadrature is exact with half as
many points as a path has distinct features.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numba
import numpy as np

from airproof.runtime.parallel import threads
from airproof.validation.explain.rows import Array
from airproof.validation.explain.trees import Tree

BLOCK = 64  # rows walked together: a few levels of them fit the first-level cache
SLAB = 64 * BLOCK  # rows handed to the threads at a time, which bounds the memory
BATCHES = 8  # fixed, so that the order of the sums does not depend on the number of cores
LOW, HIGH, MISSING_ARRIVES, COVER, SHARE = range(5)

compiled = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})


@compiled
def _plan(tree: Tree) -> tuple[Array, Array, int]:
    """The steps of a depth-first walk, what each split inherits, and the most features on a path.

    A step is (node, parent, depth, leaving). A split inherits, from those above it on the same feature, the
    range of values that reach it, whether a missing value does, and the share of the cover that they left.
    """
    count = len(tree.left)
    steps, splits = np.empty((count - 1, 4), np.int64), np.empty((count, 5))
    waiting, path = np.zeros((count + 1, 4), np.int64), np.zeros(count, np.int64)
    distinct = np.zeros(count, np.int64)
    taken, pending = 0, 1
    while pending:
        pending -= 1
        node, parent = waiting[pending, 0], waiting[pending, 1]
        depth, leaving = waiting[pending, 2], waiting[pending, 3]
        steps[taken, 0], steps[taken, 1], steps[taken, 2], steps[taken, 3] = node, parent, depth, leaving
        taken += 1
        if leaving:
            continue
        path[depth] = node
        low, high, missing_arrives, cover, is_new = -np.inf, np.inf, True, 1.0, True
        for level in range(depth):
            above = path[level]
            if tree.feature[above] == tree.feature[node]:
                went_left, is_new = path[level + 1] == tree.left[above], False
                if went_left:
                    high = min(high, tree.threshold[above])
                else:
                    low = max(low, tree.threshold[above])
                missing_arrives &= tree.missing_left[above] == went_left
                cover *= splits[above, SHARE] if went_left else 1 - splits[above, SHARE]
        distinct[node] = distinct[parent] + is_new
        left, right = tree.left[node], tree.right[node]
        both = tree.cover[left] + tree.cover[right]
        splits[node, LOW], splits[node, HIGH], splits[node, MISSING_ARRIVES] = low, high, missing_arrives
        splits[node, COVER], splits[node, SHARE] = cover, tree.cover[left] / both if both else 0.5
        waiting[pending, 3] = 1
        pending += 1
        for child in (right, left):
            if tree.left[child] >= 0:
                waiting[pending, 0], waiting[pending, 1] = child, node
                waiting[pending, 2], waiting[pending, 3] = depth + 1, 0
                pending += 1
    return steps[:taken], splits, distinct.max()


@compiled
def _walk(
    tree: Tree,
    steps: Array,
    splits: Array,
    points: Array,
    weights: Array,
    held: int,
    known: bool,
    blocks: Array,
    totals: Array,
) -> None:
    """Add the tree's values to `totals`. Both that and `blocks` are block x feature x row."""
    levels, count, rows = steps[:, 2].max() + 1, len(points), blocks.shape[2]
    reach = np.ones((levels, count, rows))  # the chance of arriving at the node on this level
    expected = np.zeros((levels + 1, 2, count, rows))  # the output from there on, of a left and a right node
    surprise, trust, gain = np.empty((levels, rows)), np.empty((levels, count)), np.empty((levels, count))
    slope = np.zeros(rows)
    for block in range(len(blocks)):
        for step in range(len(steps)):
            node, parent, depth = steps[step, 0], steps[step, 1], steps[step, 2]
            feature, share = tree.feature[node], splits[node, SHARE]
            side = int(tree.right[parent] == node)
            if not steps[step, 3]:
                low, high, threshold = splits[node, LOW], splits[node, HIGH], tree.threshold[node]
                if_missing = splits[node, MISSING_ARRIVES] * (tree.missing_left[node] - share)
                for r in range(rows):
                    x = blocks[block, feature, r]
                    turn = 1 - share if x <= threshold else -share
                    turn = turn if (x > low) & (x <= high) else 0.0
                    surprise[depth, r] = if_missing if x != x else turn
                cover = splits[node, COVER]
                for q in range(count):
                    scale = 1 / (cover + (1 - cover) * points[q])
                    trust[depth, q] = known if feature == held else points[q] * scale
                    gain[depth, q] = 0.0 if feature == held else weights[q] * cover * scale * scale
                if depth:
                    up = depth - 1
                    prior = 1 - splits[parent, SHARE] if side else splits[parent, SHARE]
                    for q in range(count):
                        pull = -trust[up, q] if side else trust[up, q]
                        for r in range(rows):
                            reach[depth, q, r] = reach[up, q, r] * (prior + pull * surprise[up, r])
                continue
            left, right, down = tree.left[node], tree.right[node], depth + 1
            left_ends, right_ends = tree.left[left] < 0, tree.left[right] < 0
            left_value, right_value = tree.value[left], tree.value[right]
            for q in range(count):
                pull, weight = trust[depth, q], gain[depth, q]
                for r in range(rows):
                    on_right = right_value if right_ends else expected[down, 1, q, r]
                    gap = (left_value if left_ends else expected[down, 0, q, r]) - on_right
                    expected[depth, side, q, r] = on_right + gap * (share + pull * surprise[depth, r])
                    slope[r] += weight * reach[depth, q, r] * gap
            for r in range(rows):
                totals[block, feature, r] += slope[r] * surprise[depth, r]
                slope[r] = 0.0


@cache
def _quadrature(features_on_path: int) -> tuple[Array, Array]:
    points, weights = np.polynomial.legendre.leggauss((features_on_path + 1) // 2)
    return (points + 1) / 2, weights / 2


def _slab_values(trees: Sequence[Tree], rows: Array, held: int, known: bool) -> Array:
    count = -(-len(rows) // BLOCK)
    width = -(-len(rows) // (8 * count)) * 8  # whole vectors, and little padding
    padded = np.pad(rows, ((0, count * width - len(rows)), (0, 0)))
    blocks = np.ascontiguousarray(padded.reshape(count, width, -1).transpose(0, 2, 1))

    def batch_totals(first: int) -> Array:
        totals = np.zeros_like(blocks)
        for tree in trees[first::BATCHES]:
            if tree.left[0] >= 0:
                steps, splits, features_on_path = _plan(tree)
                _walk(tree, steps, splits, *_quadrature(features_on_path), held, known, blocks, totals)
        return totals

    with ThreadPoolExecutor(threads()) as pool:
        totals = sum(pool.map(batch_totals, range(BATCHES)), np.zeros_like(blocks))
    return totals.transpose(0, 2, 1).reshape(padded.shape)[: len(rows)]


def tree_shap(trees: Sequence[Tree], rows: Array, *, held: int = -1, known: bool = False) -> Array:
    """Rows x features, summed over the trees. The feature `held` is no player: always or never `known`."""
    finite = np.maximum(rows.astype(float), np.finfo(float).min)
    slabs = (finite[start : start + SLAB] for start in range(0, len(rows), SLAB))
    return np.vstack([_slab_values(trees, slab, held, known) for slab in slabs])
