"""One division of a table's rows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Fold:
    """Sorted row positions. Rows in neither part (a gap, a buffer) are held out but not scored."""

    name: str
    train: Rows
    test: Rows
    forward: bool = False  # each held-out row is later than the training rows of its site
    spatial: bool = False  # the held-out sites have no training rows
