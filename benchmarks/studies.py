"""Each study beside the script that a user would write, and then run again.

python benchmarks/studies.py [STUDY...]
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from measuring import Cost, airproof, header, measure, row

from airproof.r_scripts.installation import MANAGED_R
from airproof.studies import BUILT_IN, load_study
from airproof.studies.data_sets import load_data

PLAIN = Path(__file__).parent / "plain"
KEY = ["target", "protocol", "scheme", "model"]
# Changes to each study's quick profile, which its plain script has too.
SCALED = {
    "lithuania": {"models.forest.trees = 40": "models.forest.trees = 100", "rounds = 120": "rounds = 200"},
    "athens": {},
    "istanbul": {
        'targets = ["pm10", "pm25", "no2", "nox"]': 'targets = ["pm25"]',
        'effects = ["pm10", "pm25", "no2", "nox"]': 'effects = ["pm25"]\nsurrogates = 20',
    },
}


def scaled_study(name, folder):
    text = BUILT_IN[name].read_text("utf-8")
    for old, new in SCALED[name].items():
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    (folder / f"{name}.toml").write_text(text, "utf-8")
    return folder / f"{name}.toml"


def plain_run(name, study, folder):
    """Its cost, and the seconds of its parts. It starts from a clean table, and writes no report."""
    table = load_data(load_study(study, profile="quick"))
    table.frame.to_parquet(folder / "data.parquet")
    if table.grid:
        table.grid().frame.to_parquet(folder / "grid.parquet")
    variables = {"RSCRIPT": str(MANAGED_R.ensure() / "bin" / "Rscript"), "DO_NOT_TRACK": "1"}
    (folder / "laps.csv").write_text("part,seconds\n")
    cost = measure(sys.executable, PLAIN / f"{name}.py", folder / "data.parquet", folder, **variables)
    parts = pd.read_csv(folder / "laps.csv", index_col="part")["seconds"]
    if name == "istanbul":
        edm = measure(sys.executable, PLAIN / "cross_mapping.py", folder / "data.parquet")
        parts["pyEDM"], cost = edm.seconds, Cost(cost.seconds + edm.seconds, max(cost.gigabytes, edm.gigabytes), "")
    return cost, ", ".join(f"{part} {seconds:.0f} s" for part, seconds in parts.items())


def differences(folder):
    ours = pd.read_csv(folder / "out" / "scores.csv").query("subset == 'all' and metric == 'r2'").set_index(KEY)
    return (ours["value"] - pd.read_csv(folder / "r2.csv", index_col=KEY)["value"]).dropna()


def race(name, folder):
    study = scaled_study(name, folder)
    run = ["run", study, "--profile", "quick", "--out", folder / "out"]
    cold, repeat = (airproof(*run, store=folder / "store") for _ in range(2))
    plain, parts = plain_run(name, study, folder)
    apart = differences(folder).abs()
    agreement = f"{apart.median():.4f}, at most {apart.max():.4f}, of {len(apart)}"
    again = f"{repeat.seconds:.1f} s ({repeat.seconds / cold.seconds:.0%})"
    row(name, plain, parts, cold, f"{plain.seconds / cold.seconds:.1f}×", agreement, again)


if __name__ == "__main__":
    header(
        "Study",
        "Plain script",
        "Its parts",
        "airproof, cold",
        "Speed-up",
        "Median difference in R²",
        "airproof, repeated",
    )
    for name in sys.argv[1:] or SCALED:
        with tempfile.TemporaryDirectory() as folder:
            race(name, Path(folder))
