import pytest

STUDY = """
format = 1
targets = ["pm10"]

[data.mine]
files = ["network.csv"]

[predictors]
weather = ["wind", "temperature"]

[models.linear]

[schemes.forward]
folds = 3
"""


@pytest.fixture
def study(tmp_path, network):
    """Writes a small study beside its data, with text replaced and added."""
    network.to_csv(tmp_path / "network.csv", index=False)

    def write(*replaced, added=""):
        assert not replaced or replaced[0] in STUDY
        path = tmp_path / "study.toml"
        path.write_text((STUDY.replace(*replaced) if replaced else STUDY) + added, "utf-8")
        return path

    return write
