"""A grid over Germany, from the borders of its states that come with the `germany` data set."""

import numpy as np
import pandas as pd

from airproof.data.catalogue.packaged import SPACETIME, read_packaged
from airproof.data.grid import REGION, Grid
from airproof.data.table import DEGREES, SITE

LONGITUDES, LATITUDES = np.arange(6.0, 15.2, 0.5), np.arange(47.25, 55.2, 0.25)
SPELLING = {"Baden-Wurttemberg": "Baden-Württemberg", "Thuringen": "Thüringen"}
FEWEST_POINTS_DRAWN, EVERY_NTH_POINT = 150, 12


def germany_grid() -> Grid:
    from matplotlib.path import Path

    stored, _ = read_packaged(SPACETIME, "germany_states", "air.rda")
    states = {name: [ring.reshape(-1, 2) for ring in rings] for name, rings in stored.items()}
    cells = pd.MultiIndex.from_product([LONGITUDES, LATITUDES], names=DEGREES).to_frame(index=False)
    centres = cells.to_numpy()
    for name, rings in states.items():
        # Inside two rings is inside a hole, as Berlin is in Brandenburg.
        inside = np.sum([Path(ring).contains_points(centres) for ring in rings], axis=0) % 2 == 1
        cells.loc[inside, REGION] = SPELLING.get(name, name)
    cells = cells.dropna(ignore_index=True)
    cells.insert(0, SITE, cells.index.astype(str))
    large = (ring for rings in states.values() for ring in rings if len(ring) >= FEWEST_POINTS_DRAWN)
    return Grid(cells, tuple(np.vstack([ring[::EVERY_NTH_POINT], ring[:1]]) for ring in large))
