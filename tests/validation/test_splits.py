import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_validate

from airproof.data.distance import distances_km
from airproof.runtime.errors import InputError, NotRunError
from airproof.validation import splits

SCHEMES = [
    splits.Random(folds=3),
    splits.Forward(folds=3),
    splits.Forward(folds=2, window="100 days", gap="20d"),
    splits.Holdout(),
    splits.Holdout(part="validation"),
    splits.ByDate(),
    splits.Windows(years=1),
    splits.PerSite(),
    splits.NewSites(folds=3),
    splits.SpatialBlocks(folds=2, size_km=160, buffer_km=45),
    splits.NewSitesInFuture(folds=2),
]
every_scheme = pytest.mark.parametrize("scheme", SCHEMES, ids=lambda scheme: scheme.describe())


def rows_of(sites, days):
    rows = pd.MultiIndex.from_product([range(sites), days], names=["site", "time"]).to_frame(index=False)
    return rows.assign(x_km=40.0 * rows["site"], y_km=0.0, site=rows["site"].astype(str))


def ragged_rows(seed):
    return rows_of(8, pd.date_range("2020-01-01", periods=70, freq="10D")).sample(frac=0.7, random_state=seed)


@every_scheme
@given(seed=st.integers(0, 10_000))
def test_folds_keep_their_promises(scheme, seed):
    rows = ragged_rows(seed)
    folds = scheme.folds_of(rows, seed)
    held_out = np.concatenate([fold.test for fold in folds])
    assert len(held_out) == len(set(held_out))
    for fold in folds:
        train, test = rows.iloc[fold.train], rows.iloc[fold.test]
        assert not set(fold.train) & set(fold.test)
        if fold.spatial:
            assert not set(train["site"]) & set(test["site"])
        if isinstance(scheme, splits.Holdout | splits.Windows | splits.PerSite):
            assert (test["time"] > test["site"].map(train.groupby("site")["time"].max())).all()
        elif fold.forward:
            assert train["time"].max() < test["time"].min()


@every_scheme
@given(seed=st.integers(0, 10_000))
def test_the_order_of_rows_changes_no_fold(scheme, seed):
    def labels(rows):
        return [(set(rows.index[fold.train]), set(rows.index[fold.test])) for fold in scheme.folds_of(rows)]

    assert labels(ragged_rows(seed)) == labels(ragged_rows(seed).sort_index())


def test_the_holdout_gives_the_lithuania_papers_counts():
    rows = rows_of(18, pd.date_range("2019-01-01", "2024-12-31"))
    (validation,), (test,) = (splits.Holdout(part=part).folds_of(rows) for part in ("validation", "test"))
    assert (len(test.train), len(validation.test), len(test.test)) == (27_612, 7884, 3960)
    assert [fold.name for fold in splits.Windows().folds_of(rows)][1] == "2021-01 to 2022-12"


def test_window_and_gap_are_durations():
    rows = rows_of(2, pd.date_range("2020-01-01", periods=90))
    last = splits.Forward(folds=2, window="10 days", gap="5 days").folds_of(rows)[-1]
    assert rows["time"].iloc[last.test].min() == pd.Timestamp("2020-03-01")
    assert rows["time"].iloc[last.train].agg(["min", "max"]).astype(str).tolist() == ["2020-02-15", "2020-02-24"]


def test_no_training_site_lies_within_the_buffer():
    rows = rows_of(20, pd.date_range("2020-01-01", periods=2))
    for fold in splits.SpatialBlocks(folds=4, size_km=200, buffer_km=90).folds_of(rows):
        train, test = (rows.iloc[part][["x_km", "y_km"]] for part in (fold.train, fold.test))
        assert distances_km(train, test).min() == 120


def test_a_scheme_is_a_scikit_learn_splitter(network):
    X, y = network[["wind", "temperature"]], network["pm10"]
    by_names = cross_validate(LinearRegression(), X, y, cv=splits.Forward(folds=3).on(network, time="date"))
    keys = network.rename(columns={"date": "time"})[["time"]]
    by_groups = cross_validate(LinearRegression(), X, y, groups=keys, cv=splits.Forward(folds=3))
    assert list(by_names["test_score"]) == list(by_groups["test_score"])
    assert min(by_names["test_score"]) > 0.8


@pytest.mark.parametrize(
    ("scheme", "message"),
    [
        (splits.NewSites(folds=5), "at least 5 sites, and the data has 3"),
        (splits.Forward(folds=5), "at least 6 distinct dates or times, and the data has 4"),
        (splits.Forward(folds=2, gap="30 days"), "no training rows"),
    ],
)
def test_too_little_data_is_named(scheme, message):
    with pytest.raises(InputError, match=message):
        scheme.folds_of(rows_of(3, pd.date_range("2020-01-01", periods=4)))


def test_a_missing_role_means_not_run():
    with pytest.raises(NotRunError, match="time column"):
        splits.Forward().folds_of(pd.DataFrame({"x": range(20)}))


def test_a_duration_needs_its_unit():
    with pytest.raises(ValueError, match="no unit"):
        splits.Forward(gap=7)
