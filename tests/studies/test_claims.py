import numpy as np
import pandas as pd
import pytest

from airproof.runtime.errors import InputError
from airproof.studies import BUILT_IN, load_study, run_study
from airproof.validation.claims import Circumstances, Claim, judge

# The noise that the data was made with has a spread of 2, so that is the true model's RMSE.
PLANTED = """
[[claims]]
id = "true"
published = "2.0"
tolerance = 0.15
ours = { model = "linear", metric = "rmse" }

[[claims]]
id = "false"
published = "1.5"
tolerance = 0.15
ours = { model = "linear", metric = "rmse" }

[[claims]]
id = "absent"
published = "1.5"
ours = { model = "linear", scheme = "random", metric = "rmse" }

[[claims]]
id = "beats_persistence"
decreasing = [{ model = "linear", metric = "r2" }, { model = "persistence", metric = "r2" }]

[[claims]]
id = "nearly_perfect"
decreasing = [{ model = "linear", metric = "r2" }, 0.99]
"""


@pytest.mark.parametrize(
    ("protocol", "papers_own", "profile", "verdicts"),
    [
        ("published", "true", "full", ["reproduced", "differs"]),
        ("published", "false", "full", ["other data", "other data"]),
        ("published", "true", "quick", ["not run", "not run"]),
        ("strict", "true", "full", ["not run", "not run"]),
    ],
)
def test_only_the_papers_data_in_full_can_reproduce(study, network, tmp_path, protocol, papers_own, profile, verdicts):
    path = study("format = 1", f'format = 1\nprotocols = ["{protocol}"]', added=PLANTED)
    network.rename(columns={"pm10": "Dust", "wind": "FF", "temperature": "T"}).to_parquet(tmp_path / "theirs.parquet")
    roles = 'roles = { pm10 = "Dust", wind = "FF", temperature = "T" }'
    (tmp_path / "theirs.toml").write_text(f'files = ["theirs.parquet"]\npapers_own = {papers_own}\n{roles}')
    result = run_study(load_study(path, data=tmp_path / "theirs.toml", profile=profile))
    assert list(result.claims["verdict"]) == [*verdicts, "not run", "holds", "fails"]
    assert result.claims["note"].iloc[-1].startswith("on theirs")


def test_the_lithuania_study_reproduces_planted_counts_on_files_of_the_papers_shape(tmp_path, monkeypatch):
    """18 stations over 2,192 days, 3 of them without a sensor. The counts must agree, and the scores must not."""
    random = np.random.default_rng(0)
    names = [f"LT{number:05}" for number in range(30, 48)]
    days = pd.MultiIndex.from_product([names[:15], pd.date_range("2019-01-01", "2024-12-31")], names=["Station", "Day"])
    pd.DataFrame({"Dust": random.gamma(4, 5, len(days))}, index=days).to_csv(tmp_path / "pm.csv")
    weather = pd.MultiIndex.from_product([names, days.levels[1]], names=days.names)
    pd.DataFrame({"T": random.normal(size=len(weather))}, index=weather).to_csv(tmp_path / "weather.csv")
    places = {"Station": names, "longitude": random.uniform(21, 26, 18), "latitude": random.uniform(54, 56, 18)}
    pd.DataFrame(places).to_csv(tmp_path / "stations.csv", index=False)
    (tmp_path / "own.toml").write_text(
        'files = ["*.csv"]\npapers_own = true\nroles = { pm10 = "Dust", temperature = "T" }'
    )
    small = BUILT_IN["lithuania"].read_text("utf-8")
    for written, cut in {
        "trees = 500": "trees = 1\ndepth = 2",
        "rounds = 1000": "rounds = 1",
        "folds = 5": "folds = 2",
    }.items():
        small = small.replace(written, cut)
    (tmp_path / "lithuania.toml").write_text(small, "utf-8")
    monkeypatch.setitem(BUILT_IN, "lithuania", tmp_path / "lithuania.toml")

    verdicts = run_study(load_study("lithuania", data=tmp_path / "own.toml")).claims.set_index("id")["verdict"]

    counts = ["rows", "stations", "training_rows", "validation_rows", "test_rows", "window_1_rows", "station_count"]
    assert set(verdicts[[*counts, "station_training_rows", "station_test_rows"]]) == {"reproduced"}
    assert set(verdicts[["hybrid_test_r2", "station_lt00042_r2", "weight_0.6_rmse"]]) == {"differs"}


@pytest.mark.parametrize(
    ("unit", "own_data", "what", "verdict"),
    [
        ("ug/m3", True, "RMSE (µg/m³)", "reproduced"),
        ("", True, "RMSE (µg/m³)", "reproduced"),
        ("ppb", True, "RMSE (µg/m³), ours in ppb", "not run"),
        ("ppb", False, "RMSE (µg/m³), ours in ppb", "other data"),
    ],
)
def test_a_number_in_another_unit_is_named_as_such_and_not_judged(unit, own_data, what, verdict):
    claims = [Claim(id=one, what=one, published="5", tolerance=0.1, ours={}) for one in ("RMSE (µg/m³)", "MAPE (%)")]
    at = Circumstances("study", "data", own_data, True, {"target": "nox"}, units={"nox": unit})
    judged = judge(claims, {"scores": pd.DataFrame({"target": ["nox"], "value": [5.0]})}, at)
    assert list(judged["what"]) == [what, "MAPE (%)"]
    assert judged["verdict"][0] == verdict


def test_a_lookup_that_matches_several_rows_is_an_error():
    scores = pd.DataFrame({"model": ["a", "b"], "value": [1.0, 2.0]})
    claim = Claim(id="vague", published="1", ours={})
    with pytest.raises(InputError, match=r"matches 2 rows.*select by model"):
        judge([claim], {"scores": scores}, Circumstances("study", "data", True, True, {}))
