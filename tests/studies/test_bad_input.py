import pytest


@pytest.mark.parametrize(
    ("written", "mistyped", "message"),
    [
        ("folds = 3", "fold = 3", "no key 'schemes.forward.fold'. Did you mean 'folds'?"),
        ("targets", "target", "no key 'target'. Did you mean 'targets'?"),
        ("files", "file", "no key 'data.mine.file'. Did you mean 'files'?"),
        ("[models.linear]", "[models.liner]", "Did you mean 'linear'?"),
        ("[models.linear]", '[[steps]]\nkind = "lags"\nlag = [1]', "no key 'steps[1].lag'. Did you mean 'lags'?"),
        ("[models.linear]", '[models.mine]\nestimator = "nowhere:build"', "no module 'nowhere'"),
        ("[models.linear]", "", "has no models"),
        ("folds = 3", 'folds = "three"', "schemes.forward.folds is 'three'"),
        ("folds = 3", "folds = 300", "needs at least 301 distinct dates"),
        ("[schemes.forward]\nfolds = 3", "[schemes.site]\nfolds = 7", "at least 7 sites, and the data has 6"),
        ("format = 1", "format = 2", "Upgrade airproof"),
        ("format = 1", "", "'format' is missing"),
        ("format = 1", "format = 1\nlead = { model = 'lineal' }", "Did you mean 'linear'?"),
        ("format = 1", "format = ", "not valid TOML"),
        ('"wind"', '"wnid"', "no column 'wnid'"),
        ('["pm10"]', '["pm1"]', "Did you mean 'pm10'?"),
        ("network.csv", "absent.csv", "absent.csv"),
    ],
)
def test_one_message_and_status_2(study, command, tmp_path, written, mistyped, message):
    done = command("run", study(written, mistyped), "--out", tmp_path / "out")
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert message in done.err
    assert not (tmp_path / "out").exists()


def test_a_constant_target(study, command, network, tmp_path):
    network.assign(pm10=7).to_csv(tmp_path / "network.csv", index=False)
    done = command("run", study(), "--out", tmp_path / "out")
    assert (done.status, "constant (always 7)" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["lituania"], "Did you mean 'lithuania'?"), (["lithuania", "--data", "bejing"], "Did you mean 'beijing'?")],
)
def test_an_unknown_name(command, tmp_path, arguments, message):
    done = command("run", *arguments, "--out", tmp_path)
    assert (done.status, message in done.err) == (2, True)
