"""Does the order of an effect's causes depend on E?"""

import numpy as np
import pandas as pd

COLUMNS = ["method", "effect", "causes", "same_order", "same_first", "lowest_spearman", "share_rising"]


def ranking_stability(sensitivity: pd.DataFrame) -> pd.DataFrame:
    """One row for each method and effect. Each E is compared with the smallest."""
    rows = []
    for (method, effect), group in sensitivity.groupby(["method", "effect"], sort=False):
        rho = group.pivot(index="cause", columns="dimension", values="rho").dropna(axis=1)
        if rho.shape[1] > 1:
            ranks = rho.rank(ascending=False, method="first")
            same_order, same_first = (ranks.nunique(axis=1) == 1).all(), rho.idxmax().nunique() == 1
            rising = (np.diff(rho) > 0).all(axis=1).mean()
            rows.append((method, effect, len(rho), same_order, same_first, ranks.corr().iloc[0].min(), rising))
    return pd.DataFrame(rows, columns=COLUMNS)
