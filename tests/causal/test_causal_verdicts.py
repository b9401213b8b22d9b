"""Planted truths, and data as it really comes."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from airproof.runtime.errors import InputError, NotRunError
from airproof.validation.causal.cycles import anomalies
from airproof.validation.causal.grid import on_grid


def verdicts(result, method="calibrated"):
    return result.links[result.links["method"] == method]["verdict"].tolist()


def test_a_shared_cycle_fools_neither_verdict_nor_direction(result):
    frame = result.to_frame()
    assert list(frame)[:8] == ["cause", "effect", "method", "rho", "p", "q", "verdict", "n"]
    assert frame["cause"].tolist()[:4] == ["wind", "no2", "traffic", "no2"]
    assert verdicts(result) == ["drives", "coupled", "no evidence", "no evidence"]
    assert frame["best_lag"][0] < 0 < frame["best_lag"][1]


def test_every_table_covers_what_it_should(result):
    tables = result.tables()
    assert set(tables["causal_dimensions"]["dimension"]) == set(range(2, 9))
    assert set(tables["causal_sensitivity"]["dimension"]) == set(range(2, 7))
    assert tables["causal_ranking"].query("method == 'calibrated'")["same_order"].all()
    ends = tables["causal_convergence"].groupby(["cause", "effect", "method"]).last()
    links = tables["causal"].set_index(["cause", "effect", "method"]).loc[ends.index]
    assert ends["rho"].to_numpy() == pytest.approx(links["rho"].to_numpy())
    assert (links["surrogates"] == 1000).all()


@pytest.mark.parametrize("step", ["h", "D"])
@pytest.mark.parametrize(("y_on_x", "x_on_y"), [(0, 0.32), (0.02, 0.1)])
def test_direction_in_sugiharas_logistic_maps(run, step, y_on_x, x_on_y):
    states = [(0.4, 0.2)]
    for _ in range(999):
        x, y = states[-1]
        states.append((x * (3.8 - 3.8 * x - y_on_x * y), y * (3.5 - 3.5 * y - x_on_y * x)))
    frame = pd.DataFrame(states, columns=["x", "y"]).assign(date=pd.date_range("2020", periods=1000, freq=step))
    forward, reverse = verdicts(run(frame, "x", "y", dimensions=range(2, 9)))
    assert forward == "drives" != reverse


def test_unrelated_series_fool_the_published_method_only(planted, run, red):
    rng, frame = np.random.default_rng(5), planted(1000)
    season = np.linspace(0, 10, 1000) + 4 * np.sin(2 * np.pi * np.arange(1000) / 24)
    series = {f"s{index}": season + red(rng, 1000, 0.9) for index in range(8)}
    links = run(frame.assign(**series), list(series), list(series), published=True, surrogates=199).links
    rates = (links["p"] <= 0.05).groupby(links["method"]).mean()
    assert rates["calibrated"] < 0.13
    assert rates["published"] > 0.5


def test_cycles_that_multiply_leave_no_false_links(run, red):
    rng, hours = np.random.default_rng(6), np.arange(12_000)
    rush = 2 * np.exp(-((hours % 24 - 8) ** 2) / 3) * (hours // 24 % 7 < 5)
    cycles = rush + 1.5 * np.cos(2 * np.pi * hours / 8766)
    series = {f"s{index}": np.exp(0.6 * (cycles + 0.5 * red(rng, 12_000, 0.7))) for index in range(4)}
    frame = pd.DataFrame(series).assign(date=pd.date_range("2021", periods=12_000, freq="h"))
    links = run(frame, list(series), list(series), surrogates=199).links
    assert (links["p"] <= 0.05).sum() <= 2


def test_a_simultaneous_link_has_no_direction(planted, run):
    frame = planted()
    frame["no2"] = frame["wind"] + np.random.default_rng(3).standard_normal(len(frame))
    assert verdicts(run(frame)) == ["coupled", "coupled"]


def test_a_lone_link_survives_among_many_tests(planted, run, red):
    rng = np.random.default_rng(2)
    frame = planted(2000).assign(**{f"s{index}": red(rng, 2000) for index in range(19)})
    links = run(frame, ["wind", *frame.columns[4:]], library_samples=2).links
    assert (links["surrogates"] == 1600).all()
    assert links["verdict"][0] == "drives"


def test_too_few_surrogates_are_called_underpowered(planted, run):
    assert verdicts(run(planted(), surrogates=9)) == ["underpowered"] * 2


@pytest.mark.parametrize("step", ["15min", "D", "3D"])
def test_other_time_steps(planted, run, step):
    assert verdicts(run(planted(1000, step), published=True))[0] == "drives"


def test_cycles_are_removed_in_level_and_spread(red):
    times = pd.date_range("2020", periods=9000, freq="h")
    weather, season = red(np.random.default_rng(0), 9000, 0.5), np.cos(2 * np.pi * times.day_of_year / 365)
    day = np.sin(2 * np.pi * times.hour / 24)
    values = 20 * season + (5 + 3 * season) * day + 6 * (times.hour == 8) * (times.day_of_week < 5)
    grid = on_grid(pd.DataFrame({"time": times, "x": values + weather * (1 + 0.5 * day)}), ["x"])
    assert np.corrcoef(anomalies(grid.series["x"][0], grid), weather)[0, 1] > 0.96


def test_row_order_and_the_form_of_gaps_do_not_matter_even_with_ties(planted, run):
    frame = planted().set_index("date").round().reset_index()
    gaps = frame.index % 50 < 3
    blank = frame.assign(**frame[["wind", "no2"]][~gaps].reindex(frame.index))
    shuffled = frame[~gaps].sample(frac=1, random_state=0)
    links = run(blank, published=True).links
    pd.testing.assert_frame_equal(links, run(shuffled, published=True).links)
    assert (links["n"] == 30 * (47 - np.maximum(links["dimension"] - 1, -links["lag"]))).all()


def test_gaps_in_one_cause_leave_the_others_alone(planted, run):
    frame = planted()
    gappy = frame.assign(traffic=frame["traffic"].mask(frame.index % 7 == 0))
    assert run(gappy, ["wind", "traffic"]).links["rho"][0] == run(frame).links["rho"][0]


def test_sites_are_pooled_and_their_levels_are_no_link(planted, run):
    sites = [planted(600, seed=seed).set_index("date") + 50 * seed for seed in range(3)]
    frame = pd.concat([site[40 * i :] for i, site in enumerate(sites)], keys=list("abc"), names=["station"])
    result = run(frame.reset_index(), ["wind", "traffic"], site="station", published=True)
    assert verdicts(result) == ["drives", "coupled", "no evidence", "no evidence"]


def test_copies_of_a_site_add_no_evidence(planted, run):
    frames = [pd.concat([planted(250, seed=seed).assign(at=name) for name in "abcdef"]) for seed in range(15)]
    links = pd.concat(run(frame, "traffic", site="at", surrogates=99, library_samples=1).links for frame in frames)
    assert (links["p"] <= 0.05).sum() <= 5  # of 30


def test_a_cause_that_acts_late_is_tested_at_its_delay(planted, run):
    rng, frame = np.random.default_rng(0), planted(1000)
    frame["wind"] = rng.standard_normal(1000)
    frame["no2"] = frame["wind"].shift(6) + rng.normal(0, 0.5, 1000)
    links = run(frame).links
    assert links["verdict"].tolist() == ["drives", "no evidence"]
    assert links["lag"].tolist() in ([-6, 0], [-7, 0])


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda f: f.assign(wind=0.1), "wind is constant"),
        (lambda f: f.assign(wind=f["date"].dt.hour), "wind holds nothing but cycles"),
        (lambda f: f.assign(wind=f["wind"][:10]), "wind is too short"),
        (lambda f: f[:120], "wind → no2 is too short"),
        (lambda f: f[:1], "too short"),
        (lambda f: f.assign(wind=f["wind"][:700], no2=f["no2"][700:]), "0 usable times"),
        (lambda f: f[:200].assign(date=pd.date_range("2000", periods=200, freq="MS")), "time step"),
        (lambda f: f.assign(date=f["date"] + pd.to_timedelta(7 * (f.index == 9), "min")), "09:07:00 is off"),
    ],
)
def test_what_cannot_be_tested_is_refused_by_name(planted, run, spoil, words):
    with pytest.raises(NotRunError, match=words):
        run(spoil(planted()))


def test_one_bad_series_is_named_and_the_rest_are_tested(planted, run):
    result = run(planted().assign(traffic=1), ["wind", "traffic"])
    assert list(map(str, result.left_out)) == ["traffic is constant."]
    assert verdicts(result) == ["drives", "coupled"]


@pytest.mark.parametrize(
    ("options", "words"),
    [({"causes": "wnd"}, "'wind'"), ({"causes": "no2"}, "differs"), ({"surrogates": 0}, "surrogates is 0")],
)
def test_bad_settings(planted, run, options, words):
    with pytest.raises(InputError, match=words):
        run(planted(), **options)


def test_the_settings_import_no_numba():
    code = "import sys, airproof.validation.causal; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-I", "-c", code]).returncode == 0


def test_the_noise_that_breaks_ties_is_not_that_of_data_simulated_from_the_same_seed(planted, run):
    frame = planted(seed=0)
    assert run(frame.assign(no2=frame.index == 700), seed=0).links["rho"][0] < 0.2


def test_sites_that_were_not_named_are_refused_and_repeated_rows_are_not(planted, run):
    with pytest.raises(InputError, match="name the site column"):
        run(pd.concat([planted(400), planted(400, seed=1)]))
    pd.testing.assert_frame_equal(run(pd.concat([planted(400)] * 2)).links, run(planted(400)).links)
