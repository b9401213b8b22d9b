import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pydantic import ValidationError
from scipy.signal import lfilter
from sklearn.tree import DecisionTreeRegressor
from statsmodels.tsa.seasonal import STL

from airproof.reports.document import Figure
from airproof.reports.sections.decomposition import decomposition_sections
from airproof.runtime.errors import InputError, NotRunError
from airproof.validation.explain import DecompositionSettings, decompose, stl
from airproof.validation.explain.seasonal import variance_shares


@pytest.fixture(scope="module")
def planted():
    steps = np.arange(3000)
    parts = {
        "trend": 40 + 10 * np.sin(2 * np.pi * steps / 2400),
        "seasonal": 8 * np.sin(2 * np.pi * steps / 24),
        "residual": np.random.default_rng(0).normal(0, 3, len(steps)),
    }
    return pd.DataFrame(parts, pd.date_range("2024-01-01", periods=len(steps), freq="h"))


def shares(components):
    return components.to_frame().set_index("component")["share"][["trend", "seasonal", "residual"]]


@pytest.mark.parametrize("robust", [True, False])
def test_shares_are_within_half_a_point_of_statsmodels(planted, robust):
    series = planted.sum(axis=1)[:1500]
    series.iloc[::97] += 60
    theirs, ours = STL(series, period=24, trend=721, robust=robust).fit(), stl(series, robust=robust)
    expected = [part.var() / series.var() for part in (theirs.trend, theirs.seasonal, theirs.resid)]
    assert_allclose(shares(ours), expected, atol=0.005)
    assert_allclose(ours.series["trend"], theirs.trend, atol=0.02 * series.std())


def test_absent_rows_keep_the_cycle_in_phase_and_stay_missing(planted):
    whole = planted.sum(axis=1)
    gappy = whole.drop(whole.index[1000:1131]).sample(frac=0.9, random_state=0)
    found = stl(gappy)
    measured = found.series.dropna()
    assert found.series.count().tolist() == [len(gappy)] * 4
    assert_allclose(measured.drop(columns="observed").sum(axis=1), gappy.sort_index())
    assert (measured["trend"] - stl(whole).series["trend"]).abs().max() < 0.1 * whole.std()
    assert measured["seasonal"].corr(planted["seasonal"]) > 0.93
    assert_allclose(shares(found), shares(stl(whole)), atol=0.02)


def test_long_gaps_do_not_inflate_the_shares():
    """Smooth fills would add about 20 points here."""
    steps = np.arange(6000)
    weather = lfilter([1], [1, -0.95], np.random.default_rng(0).normal(size=len(steps)))
    whole = pd.Series(weather + np.sin(2 * np.pi * steps / 24), pd.date_range("2024", periods=6000, freq="h"))
    kept = steps % 1500 >= 600
    expected = variance_shares(stl(whole).series[kept])["share"].sum()
    assert shares(stl(whole[kept])).sum() == pytest.approx(expected, abs=0.05)


def test_series_that_stl_cannot_take(planted):
    series = planted.sum(axis=1)
    late = pd.Series([1.0], [series.index[5] + pd.Timedelta("7min")])
    for bad, error, words in [
        (series[:500], NotRunError, "needs 721 values"),
        (series.drop(series.index[400:2500]), NotRunError, "has 30%"),
        (series * 0, NotRunError, "constant"),
        (pd.concat([series, late]), NotRunError, "evenly spaced"),
        (pd.concat([series, series]), InputError, "one site at a time"),
        (series.reset_index(drop=True), InputError, "index"),
    ]:
        with pytest.raises(error, match=words):
            stl(bad)
    with pytest.raises(ValidationError, match="use 721"):
        DecompositionSettings(trend_window=720)


def test_each_component_is_traced_to_its_planted_driver_at_several_sites(planted):
    site = planted.assign(no2=planted.sum(axis=1)).reset_index(names="time")
    sites = [site.assign(site="a"), site.assign(site="b", no2=site.no2 + 500), site[:50].assign(site="short")]
    frame = pd.concat(sites, ignore_index=True).sample(frac=1, random_state=0)
    X = frame[frame.site == "a"][list(planted)].set_axis(["heating", "traffic", "gusts"], axis=1)
    result = decompose(frame, "no2", X, lambda: DecisionTreeRegressor(max_depth=4), groups={"gusts": "weather"})
    tables = result.tables()
    leaders = tables["stl_importance"].query("rank == 1").set_index("component")["feature"].to_dict()
    assert leaders == {"trend": "heating", "seasonal": "traffic", "residual": "gusts"}
    assert tables["stl_groups"].query("component == 'residual' and rank == 1")["group"].item() == "weather"
    assert_allclose(shares(result), shares(stl(planted.sum(axis=1))), atol=1e-6)
    assert list(result.left_out) == ["short"]

    main, appendix = decomposition_sections({"no2": result}, str.upper)
    assert "trend component for NO2" in main.blocks[0].text
    assert "HEATING" in [block for block in appendix.blocks if isinstance(block, Figure)][-1].svg
