import re

import pandas as pd

from airproof.studies import load_study, run_study


def test_the_starter_runs_as_it_is_and_leaves_out_a_copy_of_the_target(command, network, tmp_path):
    odd = network.rename(columns={"wind": 'wind "10 m"\\'}).assign(milligrams=network["pm10"] / 1000, country="LT")
    odd.to_csv(tmp_path / "my data.csv", sep=";", decimal=",", index=False)
    study = tmp_path / "studies" / "first.toml"
    assert command("init", tmp_path / "my data.csv", "--target", "PM10", "--out", study).status == 0
    assert load_study(study).study.predictors == {"measured": ['wind "10 m"\\', "temperature"]}
    assert command("run", study, "--out", tmp_path / "out").status == 0
    scores = pd.read_csv(tmp_path / "out" / "scores.csv").query(
        "subset == 'all' and metric == 'r2' and model == 'forest'"
    )
    assert list(scores["scheme"]) == ["random", "forward", "site"]
    assert scores["value"].between(0.6, 0.9).all()


def test_a_lone_series_gets_lags_and_the_commented_examples_are_valid(command, network, tmp_path):
    network.query("station == 'A'")[["date", "pm10"]].to_csv(tmp_path / "one.csv", index=False)
    study = tmp_path / "study.toml"
    command("init", tmp_path / "one.csv", "--target", "pm10", "--out", study)
    settings = r"(?m)^# (?=\[|\w+ = )(?!\[models.mine|estimator)"
    study.write_text(re.sub(settings, "", study.read_text("utf-8")), "utf-8")
    result = run_study(load_study(study))
    assert "pm10_lag1" in set(result.tables()["importance"]["feature"])
    assert result.claims["ours"].notna().all()


def test_an_existing_study_is_never_replaced(command, study, tmp_path):
    path = study()
    before = path.read_text()
    assert command("init", tmp_path / "network.csv", "--target", "pm10", "--out", path).status == 2
    assert path.read_text() == before
