"""The built-in study, end to end, on a user's own files: monitors and a grid with a planted truth."""

import json
import shutil
import subprocess
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from airproof.reports import write
from airproof.runtime.errors import InputError
from airproof.studies import load_study
from airproof.studies.runner import run_study

DAYS = pd.date_range("2019-11-01", "2020-02-29")
SMALL = """
files = ["monitors.csv"]
grid = "cells.csv"
fields = [{ file = "weather.nc", variable = "t2m", role = "temperature" }]
units = { pm25 = "µg/m³" }
skip = ["block", "forward"]
"""
OWN_STUDY = """
format = 1
targets = ["pm25"]
predictors = { all = ["elevation", "temperature"] }
models.linear = {}
schemes.random = { folds = 2 }
analyses.maps = {}
"""


def truth(rows):
    return 40 - rows["elevation"] / 20 + rows["temperature"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("city"), np.random.default_rng(0)
    weather = pd.DataFrame({"time": DAYS, "temperature": random.uniform(-8, 8, len(DAYS))})
    field = np.broadcast_to(weather["temperature"].to_numpy()[:, None, None], (len(DAYS), 2, 2))
    axes = {"time": DAYS, "lat": [37.0, 39], "lon": [23.0, 25]}
    xr.Dataset({"t2m": (list(axes), field)}, axes).to_netcdf(folder / "weather.nc")

    axes = [[23.5, 23.6, 23.7, 23.8], [37.9, 38, 38.1]]
    cells = pd.MultiIndex.from_product(axes, names=["longitude", "latitude"]).to_frame(index=False)
    cells["elevation"] = [100, 200, 300] * 3 + [100, 200, 3000]
    cells.assign(region=np.where(cells["longitude"] < 23.65, "West", "East")).to_csv(folder / "cells.csv", index=False)

    monitors = cells.iloc[:11].assign(site=[f"S{number}" for number in range(11)]).merge(weather, how="cross")
    monitors["pm25"] = truth(monitors) + random.normal(0, 1, len(monitors))
    monitors["supplement"] = truth(monitors)
    monitors.loc[::5, "pm25"] = np.nan
    monitors.to_csv(folder / "monitors.csv", index=False)
    (folder / "city.toml").write_text(SMALL, "utf-8")
    return folder


@pytest.fixture(scope="module")
def result(folder):
    result = run_study(load_study("athens-sklearn", data=folder / "city.toml", profile="quick"))
    write(result, folder / "out")
    return result


def own_study(folder, extra="", study=OWN_STUDY, data=SMALL):
    text = f"{study}\n{extra}\n[data.city]\n{data.replace('skip', '# skip')}"
    (folder / "own.toml").write_text(text, "utf-8")
    return run_study(load_study(folder / "own.toml"))


def test_without_h2o_the_stack_runs_under_its_own_name_with_every_analysis(result, folder):
    (found,) = result.targets
    assert found.panel().models == ["random_forest", "gradient_boosting", "network", "stack"]
    assert {"waterfall", "stacking", "importance", "contributions", "sensitivity", "maps"} <= set(found.analyses)
    report = (folder / "out" / "report.html").read_text("utf-8")
    assert "scikit-learn stack" in report and "H2O" not in report
    verdicts = result.claims.set_index("id")["verdict"]
    assert (verdicts["r2"], verdicts["supplements_change_little"]) == ("other data", "holds")
    assert "the variant “No satellite data”" in set(result.not_run["what"])


def test_supplements_are_scored_only_as_published(result):
    counts = {protocol: len(result.targets[0].panel(protocol, "random").rows) for protocol in ("published", "strict")}
    assert counts == {"published": 11 * 121, "strict": 11 * 121 * 4 // 5}


def test_the_gain_is_the_stacks_score_less_its_best_members(result):
    tables, where = (
        result.tables(),
        "protocol == 'strict' and scheme == 'site' and subset == 'year=2020' and metric == 'rmse'",
    )
    scores = tables["scores"].query(where).set_index("model")["value"]
    members, gain = scores[["random_forest", "gradient_boosting", "network"]], tables["stack_gain"].query(where).iloc[0]
    assert (gain["best"], gain["change"]) == (members.idxmin(), pytest.approx(scores["stack"] - members.min()))
    assert (tables["stack_weights"].query("member != '(intercept)'")["weight"] >= 0).all()


def test_the_netcdf_file_holds_the_planted_field_and_marks_the_mountain(result, folder):
    with xr.open_dataset(folder / "out" / "grid-pm25.nc") as grid, xr.open_dataset(folder / "weather.nc") as weather:
        assert grid.indexes["time"].equals(DAYS)
        for latitude, elevation in ((37.9, 100), (38.1, 300)):
            cell = grid.sel(lon=23.6, lat=latitude, method="nearest")
            expected = truth({"elevation": elevation, "temperature": weather["t2m"].values[:, 0, 0]})
            assert np.abs(cell["predicted"] - expected).mean() < 1
            assert ((cell["lower"] < expected) & (expected < cell["upper"])).mean() > 0.9
        inside = grid["applicable"].mean("time").values.ravel()
        assert inside[-1] == 0 and inside[:-1].min() > 0.9
    years = json.loads((folder / "out" / "results.json").read_text("utf-8"))["tables"]["map_years"]
    assert [(year["days"], year["whole"]) for year in years] == [(61, False), (60, False)]
    assert "1 November 2019 to 31 December 2019" in (folder / "out" / "report.html").read_text("utf-8")


@pytest.mark.skipif(shutil.which("gdallocationinfo") is None, reason="needs GDAL, which QGIS reads files with")
def test_gdal_finds_a_value_where_xarray_does(result, folder):
    path = folder / "out" / "grid-pm25.nc"
    command = ["gdallocationinfo", "-valonly", "-b", "3", "-wgs84", f'NETCDF:"{path}":predicted', "23.51", "38.09"]
    with xr.open_dataset(path) as grid:
        expected = grid["predicted"].isel(time=2, lon=0, lat=2).item()
    assert float(subprocess.check_output(command)) == pytest.approx(expected)


def test_a_map_without_new_site_folds_claims_no_error(folder):
    result = own_study(folder)
    assert {"the area of applicability", "prediction intervals"} <= set(result.not_run["what"])
    write(result, folder / "bare")
    with xr.open_dataset(folder / "bare" / "grid-pm25.nc") as grid:
        assert set(grid.data_vars) == {"predicted", "crs"}


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"extra": 'steps = [{ kind = "lags", columns = ["target"], lags = [1] }]'}, "needs a monitor"),
        ({"data": SMALL.replace("fields", "# fields")}, "temperature"),
        ({"data": SMALL.replace("grid", "# grid").replace("fields", "# fields")}, "has no grid"),
    ],
)
def test_what_cannot_be_mapped_is_listed_with_the_reason(folder, changes, reason):
    assert reason in own_study(folder, **changes).not_run.set_index("what").loc["maps", "reason"]


def test_a_grid_with_its_own_days_is_mapped_on_those(folder):
    days = pd.DataFrame({"date": ["2020-06-01", "2020-06-03"], "temperature": [-5, 5]})
    cells = pd.read_csv(folder / "cells.csv").merge(days, how="cross")
    cells.to_csv(folder / "days.csv", index=False)
    result = own_study(folder, data=SMALL.replace("cells.csv", "days.csv").replace("fields", "# fields"))
    daily = result.tables()["map_days"]
    assert list(daily["time"].dt.day) == [1, 3]
    assert daily["mean"].diff().iloc[1] == pytest.approx(10, abs=0.2)
    assert [source.name for source in result.provenance.sources] == ["monitors.csv", "days.csv"]
    cells.drop(columns="date").to_csv(folder / "days.csv", index=False)
    with pytest.raises(InputError, match="12 rows repeat"):
        own_study(folder, data=SMALL.replace("cells.csv", "days.csv"))


def test_a_grid_without_coordinates_is_refused(folder):
    (folder / "bad.csv").write_text("elevation,region\n1,a\n2,b\n")
    with pytest.raises(InputError, match="longitude and latitude"):
        own_study(folder, data=SMALL.replace("cells.csv", "bad.csv"))


@pytest.mark.skipif(find_spec("h2o") is None, reason="needs the h2o extra")
def test_an_h2o_stack_runs_in_a_study_and_on_the_studys_cluster(folder, monkeypatch):
    from airproof.models import h2o_learners

    asked, connect = set(), h2o_learners.connect
    monkeypatch.setattr(h2o_learners, "connect", lambda cluster: asked.add(cluster.memory_mb) or connect())
    models = """
    h2o.memory_mb = 777
    models.h2o_boosting = { learning_rate = 0.5, trees = 8, grid = { depth = [1, 3] }, inner_folds = 2 }
    models.h2o_stack = { members = ["h2o_boosting", "linear"], inner_folds = 2 }
    """
    result = own_study(folder, models, OWN_STUDY.replace("analyses.maps = {}", ""))
    assert asked == {777}
    assert result.summary().loc[("random", "h2o_stack"), "rmse"] == pytest.approx(1, abs=0.1)
    assert "h2o" in result.provenance.versions
