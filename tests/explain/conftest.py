import warnings

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def plain():
    """Independent features; y has one interaction, a x b, and `idle` plays no part."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(600, 5)), columns=["a", "b", "c", "d", "idle"])
    return X, 50 + 4 * X.a + 2 * X.a * X.b - 3 * X.c + np.sin(2 * X.d) + random.normal(0, 0.1, len(X))


@pytest.fixture(scope="session")
def gappy(plain):
    """Rounded as monitors do, with missing values; those of `c` are in the last 100 rows alone."""
    X, y = plain
    missing = np.random.default_rng(1).random(X.shape) < 0.1
    missing[:500, 2] = False
    return X.round(1).mask(missing), y


@pytest.fixture(scope="session")
def mixed(gappy):
    X, y = gappy
    road = pd.Series(np.random.default_rng(2).choice(["kerb", "park", "yard"], len(X)), dtype="str")
    return X.assign(road=road, hour=np.arange(len(X)) % 24, weekend=X.index % 7 > 4), y + 6 * (road == "kerb")


@pytest.fixture(scope="session")
def encoded():
    """Puts an estimator behind one-hot codes and imputation."""
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    def behind(estimator):
        imputer = SimpleImputer(add_indicator=True)
        return make_pipeline(make_column_transformer((OneHotEncoder(), ["road"]), remainder=imputer), estimator)

    return behind


@pytest.fixture(scope="session")
def formula():
    class Formula:
        def __init__(self, function):
            self.predict = lambda X: np.asarray(function(X), float)

    return Formula


@pytest.fixture(scope="session")
def shap():
    with warnings.catch_warnings(action="ignore"):
        return pytest.importorskip("shap")
