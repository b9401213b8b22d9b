import pytest

from airproof.studies import delivery, load_study, repeats


@pytest.fixture
def run(command, tmp_path, monkeypatch):
    """Runs a study file, and says whether it was computed."""
    computed, run_study = [], delivery.run_study
    monkeypatch.setattr(
        delivery, "run_study", lambda *plan, **options: computed.append(1) or run_study(*plan, **options)
    )

    def once(path, *options, out="out"):
        computed.clear()
        assert command("run", path, "--out", tmp_path / out, *options).status == 0
        return bool(computed)

    return once


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_an_unchanged_run_gives_the_same_folder_without_computing(run, study, tmp_path, command, store):
    assert run(study())
    assert not run(study(), out="again")
    assert files(tmp_path / "again") == files(tmp_path / "out")
    assert store.size() > 0
    assert command("cache", "--clear").out.startswith("0 MB")
    assert store.size() == 0


def test_data_settings_and_software_each_change_the_key(study, tmp_path, monkeypatch):
    def key(path):
        return repeats.run_key(load_study(path))

    keys = [key(study()), key(study("folds = 3", "folds = 4"))]
    assert key(study()) == keys[0]
    data = tmp_path / "network.csv"
    data.write_text(data.read_text()[:-4] + "9\n")
    keys.append(key(study()))
    monkeypatch.setattr(repeats, "software_digest", lambda *_: "an upgraded library")
    assert len({*keys, key(study())}) == 4
    assert key(study(added='[[steps]]\nkind = "custom"\nfunction = "copy:copy"')) is None
