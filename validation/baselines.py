"""The trivial predictions that any model has to beat."""

import numpy as np
import pandas as pd

from airproof.data.table import SITE, TIME

PERSISTENCE, SITE_MEAN = "persistence", "site_mean"
LABELS = {PERSISTENCE: "Persistence", SITE_MEAN: "Site mean"}


def sites_of(rows: pd.DataFrame) -> pd.Series:
    return rows[SITE] if SITE in rows else pd.Series(0, index=rows.index)


def last_earlier(rows: pd.DataFrame, values: pd.Series) -> pd.Series:
    """The site's last value before each row. Rows are in order of site and time."""
    sites = pd.factorize(sites_of(rows))[0]
    return values.groupby(sites).ffill().groupby(sites).shift()


def trained_baselines(rows: pd.DataFrame, y_train: pd.Series, history: pd.Series, test: pd.Index) -> pd.DataFrame:
    """A site without training rows gets the mean of all; a row without an earlier value, its site's mean."""
    sites = sites_of(rows)
    means = y_train.groupby(sites[y_train.index].to_numpy()).mean()
    site_mean = pd.Series(np.asarray(means.reindex(sites[test].to_numpy())), index=test).fillna(y_train.mean())
    if TIME not in rows:
        return pd.DataFrame({SITE_MEAN: site_mean})
    return pd.DataFrame({PERSISTENCE: last_earlier(rows, history)[test].fillna(site_mean), SITE_MEAN: site_mean})
