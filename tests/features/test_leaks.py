"""Planted leaks are named, and honest features are not accused."""

import numpy as np
import pandas as pd
import pytest

from airproof.data.table import Table
from airproof.models import features as f
from airproof.reports.sections.leaks import leak_finding, leak_sections
from airproof.validation.leaks import Leak, Leaks, probe, probe_pipeline, scan_features

KEYS = {"target": "pm10", "time": "time", "site": "site"}
HONEST = {
    "lag": lambda y: y.shift(),
    "old change": lambda y: y.diff().shift(),
    "past mean": lambda y: y.shift().rolling(7, min_periods=1).mean(),
    "past deviation": lambda y: y.shift().rolling(24).std(),
    "past maximum": lambda y: y.shift().rolling(24).max(),
    "long past minimum": lambda y: y.shift().rolling(168, min_periods=1).min(),
    "past median": lambda y: y.shift().rolling(7).median(),
    "rounded past mean": lambda y: y.shift().rolling(168, min_periods=1).mean().round(),
    "past smoothing": lambda y: y.shift().ewm(span=5).mean(),
    "carried": lambda y: y.ffill().shift(),
}
OWN = {
    "copy": lambda y: y,
    "rounded": lambda y: y.round(),
    "logarithm": np.log,
    "inverse": lambda y: 1 / y,
    "change": lambda y: y.diff(),
    "growth": lambda y: y.pct_change(),
    "mean": lambda y: y.rolling(3).mean(),
    "rounded mean": lambda y: y.rolling(24, min_periods=1).mean().round(2),
    "scaled sum": lambda y: (y.rolling(5).sum() / 7 - 2).astype("float32"),
    "deviation": lambda y: y.rolling(6).std(),
    "population deviation": lambda y: y.rolling(12).std(ddof=0),
    "maximum": lambda y: y.rolling(24, min_periods=1).max(),
    "minimum": lambda y: y.rolling(4).min(),
    "median": lambda y: y.rolling(5).median(),
    "centred": lambda y: y.rolling(7, center=True).mean(),
    "even centred": lambda y: y.rolling(6, center=True).mean(),
    "smoothing": lambda y: y.ewm(span=5).mean(),
}
LATER = {"lead": lambda y: y.shift(-1)}


def adding(makers):
    def function(frame):
        series = frame.groupby("site").pm10
        return frame.assign(**{name: series.transform(make) for name, make in makers.items()})

    return function


def kinds(findings):
    return {(leak.feature, leak.kind) for leak in findings}


def accused(leaks):
    return {leak.feature for leak in leaks.proven}


def test_the_probe_names_istanbuls_rolling_deviation(network, folds_of):
    steps = [
        f.Lags(lags=[1, 2, 3, 6, 12, 24]),
        f.Rolling(windows=[3, 6, 12, 24]),
        f.Rolling(columns=["target", "wind_speed"], windows=[3, 6, 12, 24], statistics=["std"], include_current=True),
    ]
    pipeline = f.Pipeline(Table(network(1, 400, "h")), target="pm10", predictors={}, steps=steps)
    folds = [folds_of(pipeline)["forward"]]
    published = probe_pipeline(pipeline, folds, f.PROTOCOLS["published"])
    assert kinds(published.proven) == {(f"pm10_std{width}", "own target") for width in (3, 6, 12, 24)}
    assert list(published.to_frame()) == ["feature", "kind", "proven", "evidence"]
    assert not probe_pipeline(pipeline, folds, f.Safeguards(past_targets=True)).findings


@pytest.mark.parametrize(
    ("steps", "scheme", "expected"),
    [
        ([f.Interpolate(columns="target"), f.Lags()], "forward", ("pm10_lag1", "own target")),
        ([f.Lags()], "random", ("pm10_lag1", "held-out target")),
        ([f.Idw(columns="target")], "site", ("pm10 (training values)", "held-out site")),
        ([f.MissForest(columns=["target", "no2"], trees=2)], "forward", ("no2", "later target")),
    ],
)
def test_the_probe_finds_each_published_leak(network, folds_of, steps, scheme, expected):
    pipeline = f.Pipeline(Table(network()), target="pm10", predictors={"air": ["no2"]}, steps=steps)
    assert expected in kinds(probe_pipeline(pipeline, [folds_of(pipeline)[scheme]], f.PROTOCOLS["published"]).proven)


def test_a_users_step_is_probed_under_strict(network, folds_of):
    steps = [f.Custom(function=adding({**LATER, "lag": HONEST["lag"], "maximum": OWN["maximum"]}))]
    pipeline = f.Pipeline(Table(network()), target="pm10", predictors={}, steps=steps)
    for fold in folds_of(pipeline).values():
        assert accused(probe_pipeline(pipeline, [fold], f.PROTOCOLS["strict"])) == {"lead", "maximum"}


def test_the_probe_sorts_a_functions_features(network):
    filled = {"interpolated lag": lambda y: y.interpolate().shift(), "site mean": lambda y: y * 0 + y.mean()}
    leaks = probe(adding(HONEST | OWN | LATER | filled), network(2, 300, gaps=0.02), **KEYS)
    assert {name for name, kind in kinds(leaks.proven) if kind == "own target"} == {*OWN, *filled}
    assert accused(leaks) == {*OWN, *LATER, *filled}
    assert {("lead", "later target"), ("centred", "later target")} <= kinds(leaks.proven)
    assert not leaks.warnings


def test_the_probe_takes_the_users_names_order_and_dropped_rows(network):
    def function(frame):
        frame = frame.sort_values(["station", "date"])
        series = frame.groupby("station").pm10
        return (
            frame.assign(lag=series.shift(), high=np.where(frame.pm10 > 40, "yes", "no"))
            .dropna()
            .reset_index(drop=True)
        )

    frame = network().rename(columns={"site": "station", "time": "date"}).sample(frac=1, random_state=0)
    assert kinds(probe(function, frame, target="pm10", time="date", site="station").findings) == {
        ("high", "own target")
    }


def test_other_sites_targets_leak_only_where_sites_are_held_out(network):
    def function(frame):
        return frame.assign(network=frame.time.map(frame.groupby("time").pm10.mean().shift()))

    leaks = probe(function, network(), **KEYS)
    assert not leaks.proven and kinds(leaks.warnings) == {("network", "other site")}
    assert kinds(probe(function, network(), **KEYS, new_sites=True).proven) == {("network", "held-out site")}


def test_chance_is_told_from_a_leak(network):
    random = np.random.default_rng(0)
    makers = {
        "noise": lambda y: y.shift() + random.normal(size=len(y)),
        "wild": lambda y: random.standard_cauchy(len(y)),
        "coin": lambda y: random.integers(2, size=len(y)),
        "noisy leak": lambda y: y + random.normal(0, 0.1, len(y)),
    }
    leaks = probe(adding(makers), network(), **KEYS)
    assert accused(leaks) == {"noisy leak"}
    assert kinds(leaks.warnings) == {(name, "not repeatable") for name in makers}


@pytest.mark.parametrize("whole_numbers", [False, True])
def test_the_scan_proves_exact_matches_and_nothing_else(network, whole_numbers):
    frame = network(3, 900, "h", gaps=0.02, memory=0.97)
    frame = adding(HONEST | OWN | LATER)(frame.assign(pm10=(3 * frame.pm10).round() if whole_numbers else frame.pm10))
    frame["day mean"] = frame.groupby(["site", frame.time.dt.date]).pm10.transform("mean")
    frame["twin"] = frame.pm10 + np.random.default_rng(0).normal(0, 0.5, len(frame))
    leaks = scan_features(frame.sample(frac=1, random_state=0), **KEYS)
    assert accused(leaks) == {*OWN, *LATER, "day mean"}
    expected = {
        ("copy", "copy of the target"),
        ("logarithm", "transform of the target"),
        ("lead", "later target"),
    }
    assert expected | {("deviation", "window with the target")} <= kinds(leaks.proven)
    assert {("lag", "near copy"), ("twin", "near copy")} <= kinds(leaks.warnings)


def test_the_scan_finds_a_window_after_rows_were_dropped(network):
    frame = adding({"deviation": OWN["deviation"], "lag": HONEST["lag"]})(network(2, 600))
    assert accused(scan_features(frame.dropna(), **KEYS)) == {"deviation"}


@pytest.mark.parametrize(
    "shape", [lambda t: 5 + t, lambda t: t**1.5, lambda t: 20 + np.sin(t * np.pi / 12), lambda t: 0 * t]
)
def test_a_target_that_its_past_determines_proves_nothing(one_series, shape):
    frame = one_series("h", pm10=shape(np.arange(400.0)), count=range(400)).assign(site="a")
    assert not scan_features(adding(HONEST)(frame), **KEYS).proven


def test_the_scan_copes_with_odd_columns():
    frame = pd.DataFrame({"y": [1.0, 4, 2, 8, 5, 7, 9], "empty": np.nan, "text": "a", "one": 1, "huge": np.inf})
    leaks = scan_features(frame.assign(same=frame.y.astype("Int64"), top=frame.y == 9), target="y")
    assert kinds(leaks.findings) == {("same", "copy of the target")}


def test_the_section_opens_with_the_strict_finding():
    leak = Leak("pm10_std3", "own target", True, "It moved.")
    results = {
        ("pm10", "published"): Leaks((leak,), ("pm10_std3",), ("a check",)),
        ("pm10", "strict"): Leaks((), ("a", "b")),
    }
    assert leak_finding(results) == (
        "Under the strict protocol, no leak was found in 2 features. "
        "Under the published protocol, as we read the paper, pm10_std3 leaks the target, which can inflate the scores."
    )
    lead, _, table, *_ = leak_sections(results)[0].blocks
    assert lead.lead and table.rows == [["pm10_std3", "own target", "It moved."]]


@pytest.mark.parametrize(("gas", "kind"), [("NO2", "transform of the target"), ("CO", "window with the target")])
def test_the_scan_finds_the_indexes_in_a_real_feature_table(shared_data, gas, kind):
    frame = pd.read_csv(shared_data / "istanbul-d100" / "MASTER_enriched_data.csv", parse_dates=["datetime"])
    leaks = scan_features(frame.drop_duplicates("datetime"), target=f"Concentration_{gas}", time="datetime")
    assert kinds(leaks.proven) == {(f"AQI_{gas}", kind)}
