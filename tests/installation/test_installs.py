"""airproof as its users get it: in a new environment, outside the checkout, beside their own models.py."""

import csv
import datetime
import os
import random
import re
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
LAYERS = ("cli", "data", "models", "r_scripts", "reports", "runtime", "studies", "validation")
SCORE = "airproof score predictions.csv --observed pm10 --predicted model_a --site station --time date --out scored"


def git(*arguments, cwd):
    return subprocess.check_output(["git", *arguments], cwd=cwd, text=True)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the checkout's files, with what is not yet committed."""
    folder = tmp_path_factory.mktemp("source")
    for name in git("ls-files", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT).splitlines():
        if (CHECKOUT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    git("init", "--quiet", cwd=folder)
    git("add", ".", cwd=folder)
    git("-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "--quiet", "-m", "Copy", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, source], check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture
def desk(tmp_path):
    """A user's folder, with invented data."""
    folder, chance = tmp_path / "desk", random.Random(0)
    folder.mkdir()
    (folder / "models.py").write_text("raise RuntimeError('airproof imported the models.py of its user')")
    rows = []
    for station in "ABCDEF":
        for day in range(400):
            wind, date = chance.uniform(0, 8), datetime.date(2021, 1, 1) + datetime.timedelta(day)
            level = 40 - 3 * wind
            rows.append([station, date, wind, *(chance.gauss(level, spread) for spread in (4, 1, 3))])
    header = ["station", "date", "wind", "pm10", "model_a", "model_b"]
    for name, columns in (("predictions.csv", 6), ("measurements.csv", 4)):
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows(row[:columns] for row in (header, *rows))
    return folder


@pytest.fixture
def install(tmp_path, desk):
    """Installs a requirement into a new environment, and gives a shell at the desk with it."""
    home = tmp_path / "environment"
    variables = {name: value for name, value in os.environ.items() if name != "AIRPROOF_DATA"}
    variables |= {"PATH": f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": str(desk)}

    def shell(script):
        subprocess.run(["bash", "-ec", script], cwd=desk, env=variables, check=True)

    def installed(requirement):
        venv.create(home, with_pip=True)
        shell(f"pip install --quiet --no-compile --constraint '{CHECKOUT / 'constraints.txt'}' '{requirement}'")
        return shell

    yield installed
    shutil.rmtree(home)


def readme_blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", (CHECKOUT / "README.md").read_text("utf-8"), re.M | re.S)


def test_the_wheel_holds_every_source_file_under_one_name(source, wheel):
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == {f"airproof/{name}" for name in git("ls-files", *LAYERS, cwd=source).splitlines()}


def test_the_readme_runs_on_the_wheel(install, wheel, desk):
    shell = install(wheel)
    commands = [block for block in readme_blocks("sh") if block.startswith("airproof ")]
    assert {"score", "run lithuania", "init"} <= set(re.findall("score|run lithuania|init", "".join(commands)))
    for block in commands:
        shell(block)
    for block in readme_blocks("python"):
        (desk / "example.py").write_text(block, "utf-8")
        shell("python example.py")
    folders = re.findall(r'(?:--out |write\(result, ")(out/[\w-]+)', "".join([*commands, *readme_blocks("python")]))
    assert len(folders) >= 4
    assert all((desk / folder / "report.pdf").read_bytes().startswith(b"%PDF") for folder in folders)


def test_an_install_from_git_scores_and_runs_a_study(install, source, desk):
    install(f"git+{source.as_uri()}")(f"{SCORE}; airproof run lithuania --out lithuania")
    assert "model_a" in (desk / "scored" / "scores.csv").read_text("utf-8")
    assert "other data" in (desk / "lithuania" / "claims.csv").read_text("utf-8")
