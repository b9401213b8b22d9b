"""The parts of a map, each against a reference or a planted truth."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.interpolate import RegularGridInterpolator
from scipy.spatial.distance import cdist, pdist

from airproof.data.catalogue import CATALOGUE, load
from airproof.data.grid import Grid
from airproof.data.resampling import CoarseField
from airproof.runtime.errors import InputError
from airproof.validation.held_out import HeldOut
from airproof.validation.maps import surface as surface_module
from airproof.validation.maps.applicability import Applicability
from airproof.validation.maps.intervals import prediction_intervals
from airproof.validation.maps.raster import rasterise
from airproof.validation.maps.summaries import summarise
from airproof.validation.maps.surface import predict_surface

DAYS = pd.date_range("2020-01-01", "2021-12-31")


def lattice(x, y, names=("longitude", "latitude")):
    cells = pd.MultiIndex.from_product([x, y], names=names).to_frame(index=False)
    return cells.assign(site=cells.index.astype(str))


@pytest.fixture
def reanalysis(tmp_path):
    """As ERA5 comes: north first, longitudes from 0 to 360, several times a day, packed into integers."""
    axes = {
        "time": pd.date_range("2020-01-01", periods=12, freq="6h"),
        "latitude": np.arange(55, 44, -1.25),
        "longitude": np.arange(350, 360, 0.75),
    }
    values = np.random.default_rng(0).uniform(0, 100, [len(axis) for axis in axes.values()]).round(2)
    dataset = xr.Dataset({"blh": (list(axes), values)}, axes)
    packing = {"dtype": "int16", "scale_factor": 0.01, "_FillValue": -999}
    dataset.to_netcdf(tmp_path / "era.nc", encoding={"blh": packing})
    return dataset, CoarseField(file=tmp_path / "era.nc", variable="blh", role="height")


def test_a_coarse_field_is_resampled_as_scipy_does_it(reanalysis, monkeypatch):
    monkeypatch.setattr("airproof.data.resampling.MOST_VALUES_READ_AT_ONCE", 200)  # slabs that cut days apart
    dataset, field = reanalysis
    grid = Grid(lattice([-10, -7.3, -1], [47.1, 50, 51.9]), fields=(field,))
    rows = grid.rows(grid.cells.index, DAYS[:3])
    for day, daily in dataset["blh"].groupby("time.date"):
        reference = RegularGridInterpolator(
            (daily["latitude"].values, daily["longitude"].values - 360), daily.mean("time").values
        )
        ours = rows[rows["time"].dt.date == day]
        np.testing.assert_allclose(ours["height"], reference(ours[["latitude", "longitude"]].to_numpy()))


@pytest.mark.parametrize(
    ("latitude", "days", "changes", "message"),
    [
        (60, 3, {}, "surrounds the grid"),
        (50, 4, {}, "nothing for 2020-01-04"),
        (50, 3, {"variable": "blj"}, "Did you mean 'blh'"),
        (50, 3, {"file": "absent.nc"}, "Cannot read"),
    ],
)
def test_a_field_that_does_not_fit_is_refused(reanalysis, latitude, days, changes, message):
    grid = Grid(lattice([-5], [latitude]), fields=(CoarseField(**dict(reanalysis[1]) | changes),))
    with pytest.raises(InputError, match=message):
        grid.rows(grid.cells.index, DAYS[:days])


def test_dissimilarity_and_its_threshold_follow_the_definition():
    from matplotlib.cbook import boxplot_stats

    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(200, 3)) * [1, 100, 1], columns=["a", "b", "unused"])
    new = pd.DataFrame({"a": [0, 0, 9], "b": 0, "unused": [0, 99, 0]})
    folds = [(np.arange(100), np.arange(100, 200)), (np.arange(100, 200), np.arange(100))]
    area = Applicability(X.assign(fixed=1), pd.Series({"a": 0.7, "b": 0.3, "unused": 0, "fixed": 0.1}), folds)

    train, points = (((rows - X.mean()) / X.std() * [0.7, 0.3, 0]).to_numpy() for rows in (X, new))
    unit, across = pdist(train).mean(), cdist(train[:100], train[100:])
    found = area.dissimilarity(new.assign(fixed=1))
    np.testing.assert_allclose(found, cdist(points, train).min(axis=1) / unit)
    held_out = np.concatenate([across.min(axis=0), across.min(axis=1)]) / unit
    assert area.threshold == pytest.approx(boxplot_stats(held_out)[0]["whishi"])
    assert list(found > area.threshold) == [False, False, True]


def test_a_class_that_training_never_saw_is_dissimilar():
    X = pd.DataFrame({"a": np.linspace(0, 1, 60), "land": ["town", "farm", "farm"] * 20})
    area = Applicability(X, pd.Series({"a": 0.5, "land": 0.5}), [(np.arange(0, 60, 2), np.arange(1, 60, 2))])
    found = area.dissimilarity(pd.DataFrame({"a": 0.5, "land": ["farm", "sea"]}))
    assert list(found > area.threshold) == [False, True]


def at_new_sites(spread):
    random, site = np.random.default_rng(0), np.repeat(np.arange(20), 500)
    predicted = random.uniform(10, 60, len(site))
    observed = predicted + spread(predicted, site) * random.normal(size=len(site))
    rows = pd.DataFrame({"site": site, "fold": site % 5, "observed": observed})
    return HeldOut("pm25", "strict", "site", rows, pd.DataFrame({"model": predicted}))


def test_intervals_widen_with_the_error_and_cover_what_they_promise():
    found = prediction_intervals(at_new_sites(lambda predicted, site: predicted / 10), "model")
    low, high = found.quantiles.around(np.array([15.0, 55.0]))
    np.testing.assert_allclose(high - low, 2 * 1.645 * np.array([1.5, 5.5]), rtol=0.08)
    assert found.coverage[1] < 0.9 < found.coverage[2]


def test_a_site_never_sets_its_own_interval():
    found = prediction_intervals(at_new_sites(lambda predicted, site: np.where(site % 5 == 0, 3, 0.5)), "model")
    noisy = found.by_site["coverage"][found.by_site["site"] % 5 == 0]
    assert noisy.mean() == pytest.approx(0.216, abs=0.03)  # P(|3 Z| < 1.645 x 0.5)


def planted(rows):
    """A fall of 4 a year under a seasonal cycle, rising northwards; the east is unlike the training rows."""
    years = (rows["time"] - DAYS[0]).dt.days / 365.25
    predicted = rows["latitude"] / 2 - 4 * years + np.cos(8 * np.pi * years)
    return predicted.to_numpy(), (rows["longitude"] > 1).to_numpy(float)


def test_summaries_equal_the_area_weighted_means_of_every_row(monkeypatch):
    monkeypatch.setattr(surface_module, "ROWS_AT_ONCE", 30)
    cells = lattice([0, 1, 2], [30, 70]).assign(region=["south", "north"] * 3)
    rows = Grid(cells).rows(cells["site"], DAYS).drop(index=range(40))
    found = summarise(predict_surface(Grid(rows), DAYS, planted), threshold=0.5, daily_limits=[30])
    rows = rows.assign(value=planted(rows)[0], area=np.cos(np.radians(rows["latitude"])), year=rows["time"].dt.year)

    def mean(part, values="value"):
        return np.average(part.eval(values), weights=part["area"])

    assert found.mean == pytest.approx(mean(rows))
    assert (found.outside, found.above[30]) == pytest.approx((mean(rows, "longitude > 1"), mean(rows, "value > 30")))
    by_month = [rows["year"], rows["time"].dt.month]
    for ours, keys in ((found.daily, "time"), (found.monthly, by_month), (found.regional, ["region", "year"])):
        np.testing.assert_allclose(ours["mean"], rows.groupby(keys).apply(mean), rtol=1e-6)
    np.testing.assert_allclose(found.cell_means, rows.pivot_table("value", "site", "year"), rtol=1e-6)
    slope = (found.daily["trend"].iloc[600] - found.daily["trend"].iloc[235]) * 365.25 / 365
    assert slope == pytest.approx(-4, abs=0.3)


def test_memory_does_not_grow_with_the_grid(monkeypatch):
    monkeypatch.setattr(surface_module, "ROWS_AT_ONCE", 20_000)
    peaks = []
    for width in (10, 100):
        grid = Grid(lattice(np.arange(width), np.arange(10)))
        tracemalloc.start()
        predict_surface(grid, DAYS, planted)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]


def test_rounded_cells_with_a_hole_keep_one_pixel_each():
    cells = lattice((23 + np.delete(np.arange(200), [7, 8]) / 120).round(4), [37.9, 38, 38.1]).iloc[1:]
    raster = rasterise(cells[["longitude", "latitude"]])
    assert raster.exact and raster.cell.shape == (3, 200) and (raster.cell >= 0).sum() == len(cells)
    assert np.nanmax(np.abs(raster.image(cells["longitude"]) - raster.x)) < 1e-4


def test_a_turned_grid_loses_no_cell_and_has_no_holes():
    turn = np.array([[np.cos(0.3), np.sin(0.3)], [-np.sin(0.3), np.cos(0.3)]])
    cells = pd.DataFrame(
        lattice(range(0, 100, 10), range(0, 100, 10)).iloc[:, :2].to_numpy() @ turn, columns=["x_km", "y_km"]
    )
    raster = rasterise(cells)
    assert not raster.exact and set(raster.cell.ravel()) >= set(range(100))
    unturned = np.stack(np.meshgrid(raster.x, raster.y), axis=-1) @ turn.T
    within = ((unturned > -4.9) & (unturned < 94.9)).all(axis=-1)
    nearest = np.rint(unturned[within] / 10) @ [10, 1]
    np.testing.assert_array_equal(raster.cell[within], nearest)


def test_the_german_grid_covers_the_country():
    cells = CATALOGUE["germany"].grid().cells
    area = (0.5 * 0.25 * 111.2**2 * np.cos(np.radians(cells["latitude"]))).sum()
    assert area == pytest.approx(357_000, rel=0.03)
    regions = cells.set_index(["longitude", "latitude"])["region"]
    assert (regions[11.5, 48.25], regions[13.5, 52.5]) == ("Bayern", "Berlin")


def test_atlanta_and_its_grid(shared_data, monkeypatch):
    monkeypatch.setenv("AIRPROOF_DATA", str(shared_data))
    frame, grid = load("atlanta").frame, CATALOGUE["atlanta"].grid()
    assert (len(frame), frame["site"].nunique(), frame["aod"].count()) == (11_099, 37, 6_335)
    assert not frame.duplicated(["site", "time"]).any()
    assert (len(grid.cells), len(grid.frame)) == (2_400, 72_000)
    assert set(frame) - set(grid.frame) == {"pm25"}
