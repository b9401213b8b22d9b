"""The kernels, against pyEDM and against the definitions written out in full."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import false_discovery_control

from airproof.validation.causal import lags, surrogates
from airproof.validation.causal.agreement import pyedm_skill
from airproof.validation.causal.convergence import curves
from airproof.validation.causal.dimension import forecast_skill
from airproof.validation.causal.neighbours import nearest
from airproof.validation.causal.simplex import Embedder
from airproof.validation.causal.verdicts import q_values


@pytest.fixture
def pair(red):
    rng = np.random.default_rng(1)
    x = red(rng, 400)
    return x, np.roll(x, 1) + red(rng, 400)


def projected(x, y, dimension, window=0):
    full = Embedder(y[None], window).embed(dimension).project()
    return full, full.manifold.values([x[None]])


def written_out(batches):
    return np.hstack([b.tables[0][b.starts.astype(int)[:, None] + np.arange(b.count)] for b in batches]).T


@pytest.mark.parametrize(("dimension", "window", "size"), [(1, 0, 500), (2, 24, 500), (8, 7, 200), (3, 230, 6)])
def test_neighbours_are_those_of_a_full_scan(dimension, window, size):
    rng = np.random.default_rng(0)
    states, times = rng.lognormal(size=(500, dimension)), rng.permutation(500)
    library, queries = rng.permutation(500)[:size], rng.permutation(500)[:77]
    distances = cdist(states[queries], states[library])
    distances[abs(times[queries, None] - times[library]) <= window] = np.inf
    expected = np.where(np.isinf(np.sort(distances)), -1, library[distances.argsort()])[:, :4]
    assert (nearest(states, times, library, queries, count=4, window=window) == expected).all()


@pytest.mark.parametrize(("dimension", "window"), [(2, 0), (3, 5), (8, 0)])
def test_rho_equals_pyedm(pair, dimension, window):
    pytest.importorskip("pyEDM")
    full, targets = projected(*pair, dimension, window)
    assert full.skill(targets)[0] == pytest.approx(pyedm_skill(*pair, dimension, window), abs=1e-9)


def test_the_published_rho_of_a_whole_run_equals_pyedm(planted, run):
    pytest.importorskip("pyEDM")
    frame = planted(400)
    for link in run(frame, published=True).links.query("method == 'published'").itertuples():
        expected = pyedm_skill(frame[link.cause], frame[link.effect], link.dimension)
        assert link.rho == pytest.approx(expected, abs=1e-9)


def test_simplex_finds_the_dimension_of_the_henon_map():
    x = [0.1, 0.1]
    for _ in range(800):
        x.append(1 - 1.4 * x[-1] ** 2 + 0.3 * x[-2])
    skills = forecast_skill(Embedder(np.array([x[100:]]), 0), range(1, 7), 50)
    assert max(skills, key=skills.get) == 2


def test_neighbours_at_distance_zero_share_the_weight():
    full = Embedder(np.array([[1.0, 1, 1, 2, 5, 9]]), 0).embed(1).project()
    assert (full.weights[full.manifold.states[:, 0] == 1] == 0.5).all()


def test_no_state_reaches_across_a_gap_or_a_site():
    manifold = Embedder(np.array([[1, 2, np.nan, 4, 5], [6, 7, 8, np.nan, 10]]), 0).embed(2)
    assert sorted(manifold.states.tolist()) == [[2, 1], [5, 4], [7, 6], [8, 7]]


@pytest.mark.parametrize("dimension", [2, 3, 4])
def test_surrogate_skill_is_the_skill_of_each_surrogate(pair, dimension):
    full, targets = projected(*pair, dimension, window=7)
    rows = full.manifold
    null = surrogates.shifts(targets, rows.sites, rows.places, 40) + surrogates.shuffles(
        targets, rows.times % 24, 40, 0
    )
    assert full.surrogate_skill(null)[0] == pytest.approx(full.skill(written_out(null).astype(float)), abs=1e-5)


def test_shifts_are_distinct_turns_that_move_all_sites_together():
    places, sites = np.tile(np.arange(701), 2), np.repeat([0, 1], 701)
    turned = written_out(surrogates.shifts(places[None] * 1.0, sites, places, 5000)) + 350
    turns = (turned - places) % 701
    assert (turns == turns[:, :1]).all()
    assert sorted(turns[:, 0]) == list(range(1, 701))


def test_shuffles_keep_each_season_and_nothing_else():
    values, seasons = np.arange(481.0), np.arange(481) % 24
    shuffled = written_out(surrogates.shuffles(values[None], seasons, 200, 0)) + 240
    assert (np.sort(shuffled) == values).all()
    assert (shuffled % 24 == seasons).all()
    assert len(np.unique(shuffled, axis=0)) == 200
    assert abs(np.corrcoef(shuffled[:, :-24].ravel(), shuffled[:, 24:].ravel())[0, 1]) < 0.1


def test_each_lag_is_the_skill_for_the_cause_moved_by_that_lag(pair):
    x, y = pair
    known = (np.arange(400) > 5) & (np.arange(400) < 394)
    full = Embedder(y[None], 0).embed(2, known).project()
    moved = full.manifold.values([np.roll(x, -lag)[None] for lag in range(-5, 6)])
    assert lags.scan(full, x[None], 5, 0).rho == pytest.approx(full.skill(moved))


def test_convergence_curve_matches_pyedm_within_sampling_error(pair):
    edm = pytest.importorskip("pyEDM")
    frame, sizes = pd.DataFrame({"t": range(400), "x": pair[0], "y": pair[1]}), [10, 40, 300]
    expected = edm.CCM(frame, "y", "x", sizes, sample=150, E=2, seed=1, parallel=False)["y:x"]
    assert curves(*projected(*pair, 2), np.array(sizes), samples=150).rho[0] == pytest.approx(expected, abs=0.03)


def test_q_is_benjamini_and_hochberg():
    p = np.random.default_rng(0).random(50).round(1) ** 3
    assert q_values(p) == pytest.approx(false_discovery_control(p))
