"""The one pass over the rows behind every score."""

import numpy as np
from numba import float64, intp, njit, types
from numpy.typing import NDArray

from airproof.validation.bootstrap import Floats

SUMS = 15
# One signature for every layout, so that it compiles once.
NUMBERS, POSITIONS = (types.Array(kind, 1, "A", readonly=True) for kind in (float64, intp))


@njit((NUMBERS, NUMBERS, POSITIONS), cache=True, nogil=True, error_model="numpy")
def sum_by_block(observed: Floats, predicted: Floats, blocks: NDArray[np.intp]) -> Floats:
    """In the order that `metrics.Sums` names them."""
    centre, known = 0.0, 0
    for row in range(len(observed)):
        if not np.isnan(predicted[row]):
            centre, known = centre + observed[row], known + 1
    centre /= max(known, 1)
    sums = np.zeros((blocks.max() + 1, SUMS))
    for row in range(len(observed)):
        if np.isnan(predicted[row]):
            continue
        o, p = observed[row] - centre, predicted[row] - centre
        error, ratio = abs(predicted[row] - observed[row]), predicted[row] / observed[row]
        total = sums[blocks[row]]
        total[0] += 1
        total[1] += o
        total[2] += p
        total[3] += o * o
        total[4] += p * p
        total[5] += o * p
        total[6] += error * error
        total[7] += error
        if observed[row] != 0:
            total[8] += error / abs(observed[row])
            total[9] += 1
        total[10] += abs(o)
        total[11] += int(o > 0) - int(o < 0)
        total[12] += (ratio >= 0.5) & (ratio <= 2)
        total[13] += not np.isnan(ratio)
    sums[:, 14] = centre * sums[:, 0]
    return sums
