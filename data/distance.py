"""Where the sites are, and how far apart."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from airproof.data.table import DEGREES, SITE, coordinate_columns
from airproof.runtime.errors import NotRunError

EARTH_RADIUS_KM = 6371.0088


def site_positions(frame: pd.DataFrame) -> pd.DataFrame:
    """The two coordinates of each site, indexed and sorted by site."""
    columns = coordinate_columns(frame)
    if columns is None or SITE not in frame:
        raise NotRunError("The data has no site coordinates. Add the columns longitude and latitude, or x_km and y_km.")
    positions = frame.groupby(SITE, observed=True)[list(columns)].median()
    if len(unplaced := positions.index[positions.isna().any(axis=1)]):
        raise NotRunError(f"Site {unplaced[0]!r} has no coordinates. Add them, or leave the site out.")
    return positions


def distances_km(origins: pd.DataFrame, destinations: pd.DataFrame) -> NDArray[np.float64]:
    """Origins x destinations: along the great circle for degrees, in the plane for kilometres."""
    from scipy.spatial.distance import cdist
    from sklearn.metrics.pairwise import haversine_distances

    if tuple(origins.columns) != DEGREES:
        return np.asarray(cdist(origins, destinations))
    latitude_first = (np.radians(points.to_numpy()[:, ::-1]) for points in (origins, destinations))
    return np.asarray(EARTH_RADIUS_KM * haversine_distances(*latitude_first))
