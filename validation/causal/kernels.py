"""The loops that turn neighbours into skill. Rows are those of a manifold; -1 is a neighbour of no weight."""

import numpy as np
from numba import njit

from airproof.validation.causal.grid import Array

ROWS_IN_SINGLE_PRECISION = 256


@njit(cache=True, nogil=True, error_model="numpy")
def simplex_weights(states: Array, queries: Array, neighbours: Array, weights: Array) -> None:
    """exp(-d / d_min), summing to one. Neighbours at distance zero share all the weight."""
    for q in range(len(queries)):
        closest, total = np.inf, 0.0
        for k in range(neighbours.shape[1]):
            square = 0.0 if neighbours[q, k] >= 0 else np.inf
            for e in range(states.shape[1]):
                square += (states[queries[q], e] - states[neighbours[q, k], e]) ** 2
            weights[q, k] = np.sqrt(square)
            closest = min(closest, weights[q, k])
        for k in range(neighbours.shape[1]):
            weights[q, k] = 1.0 if weights[q, k] == closest else np.exp(1 - weights[q, k] / closest)
            total += weights[q, k]
        for k in range(neighbours.shape[1]):
            weights[q, k] = weights[q, k] / total if closest < np.inf else 0.0


@njit(cache=True, nogil=True, error_model="numpy")
def masked_sums(
    queries: Array, neighbours: Array, weights: Array, table: Array, starts: Array, parts: Array, sums: Array
) -> None:
    """Add up, for each part of the record, what `correlation` needs, leaving out NaN.

    Version m of the target has the value table[starts[row] + m]; `sums` is parts × versions × 6.
    """
    for q in range(len(queries)):
        row = queries[q]
        for m in range(sums.shape[1]):
            observed, estimate, total = table[starts[row] + m], 0.0, 0.0
            for k in range(neighbours.shape[1]):
                value = table[starts[neighbours[q, k]] + m]
                if not np.isnan(value):
                    estimate += weights[q, k] * value
                    total += weights[q, k]
            if total > 0 and not np.isnan(observed):
                estimate /= total
                sums[parts[row], m, 0] += 1
                sums[parts[row], m, 1] += observed
                sums[parts[row], m, 2] += estimate
                sums[parts[row], m, 3] += observed * observed
                sums[parts[row], m, 4] += estimate * estimate
                sums[parts[row], m, 5] += observed * estimate


@njit(cache=True, nogil=True, fastmath=True)
def surrogate_sums(
    queries: Array, neighbours: Array, weights: Array, tables: Array, starts: Array, sums: Array
) -> None:
    """The same for many versions of targets that have no gaps; `sums` is targets × 6 × versions.

    A row's versions lie side by side in a table no longer than a few records, which stays in the
    processor's cache however many surrogates there are.
    """
    versions, last = np.uint64(sums.shape[2]), neighbours.shape[1] - 1
    estimates, recent = np.zeros(versions, np.float32), np.zeros((5, sums.shape[2]), np.float32)
    for target in range(len(tables)):
        table = tables[target]
        for q in range(len(queries)):
            for k in range(0, last + 1, 3):
                k1, k2 = min(k + 1, last), min(k + 2, last)
                a, b, c = starts[neighbours[q, k]], starts[neighbours[q, k1]], starts[neighbours[q, k2]]
                wa, kept = np.float32(weights[q, k]), np.float32(k > 0)
                wb, wc = np.float32(weights[q, k1] * (k1 > k)), np.float32(weights[q, k2] * (k2 > k1))
                for m in range(versions):
                    estimates[m] = kept * estimates[m] + wa * table[a + m] + wb * table[b + m] + wc * table[c + m]
            own = starts[queries[q]]
            for m in range(versions):
                observed, estimate = table[own + m], estimates[m]
                recent[0, m] += observed
                recent[1, m] += estimate
                recent[2, m] += observed * observed
                recent[3, m] += estimate * estimate
                recent[4, m] += observed * estimate
            if (q + 1) % ROWS_IN_SINGLE_PRECISION == 0 or q + 1 == len(queries):
                for m in range(versions):
                    sums[target, 0, m] = q + 1
                    for term in range(5):
                        sums[target, term + 1, m] += recent[term, m]
                        recent[term, m] = 0


def correlation(sums: Array) -> Array:
    """Pearson's r from a last axis of n, Σx, Σy, Σx², Σy², Σxy. A constant has none: 0."""
    n, x, y, xx, yy, xy = (sums[..., term] for term in range(6))
    of_x, of_y = n * xx - x * x, n * yy - y * y
    varies = (of_x > 1e-9 * n * xx) & (of_y > 1e-9 * n * yy)
    return np.where(varies, (n * xy - x * y) / np.sqrt(np.where(varies, of_x * of_y, 1)), 0).clip(-1, 1)


def pearson(x: Array, y: Array) -> float:
    return float(correlation(np.array([len(x), x.sum(), y.sum(), x @ x, y @ y, x @ y])))
