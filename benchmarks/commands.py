"""Each command from start to exit, on a small and a large invented file. Memory includes R's."""

import tempfile
from pathlib import Path

import pyarrow.csv
from measuring import airproof, header, row
from network import network

KEYS = ["--site", "site", "--time", "time"]
SCORE = ["--observed", "pm10", "--predicted", "model_a", "--predicted", "model_b", "--units", "µg/m³", *KEYS]


def written(frame, path):
    pyarrow.csv.write_csv(pyarrow.table(frame.astype({"time": "datetime64[s]"})), path)
    return path


def costs(folder, sites, days, hours):
    folder.mkdir()
    frame = network(sites, days)
    predictions = written(frame, folder / "predictions.csv")
    measurements = written(frame.drop(columns=["model_a", "model_b"]), folder / "measurements.csv")
    series = written(network(1, hours, "h"), folder / "series.csv")
    causes = ["--cause", "wind", "--cause", "temperature", "--effect", "pm10"]
    return {
        "inspect": airproof("inspect", predictions),
        "score": airproof("score", predictions, *SCORE, "--out", folder / "score"),
        "compare": airproof("compare", folder / "score", folder / "score"),
        "init": airproof("init", measurements, "--target", "pm10", "--out", folder / "study.toml"),
        "run": airproof("run", folder / "study.toml", "--fresh", "--out", folder / "run"),
        "causal": airproof("causal", series, *causes, "--out", folder / "causal"),
    }


def growth(folder):
    header("`score`, 1,000 sites, two models", "Cost")
    found = []
    for days in (500, 5000):
        path = written(network(1000, days).drop(columns=["wind", "temperature"]), folder / "growth.csv")
        found.append(airproof("score", path, *SCORE, "--out", folder / "growth"))
        row(f"{1000 * days:,} rows", found[-1])
    small, large = found
    row("Growth", f"{large.seconds / small.seconds:.1f}× the time, {large.gigabytes / small.gigabytes:.1f}× the memory")


def main(folder):
    airproof("setup")
    costs(folder / "warm-up", 4, 60, 500)  # Numba compiles its kernels once for each installation
    small, large = costs(folder / "small", 5, 200, 2000), costs(folder / "large", 100, 2000, 87_600)
    header("Command", "1,000 rows (`causal`: 2,000 hours)", "200,000 rows (`causal`: 87,600 hours)")
    for name in small:
        row(f"`{name}`", small[name], large[name])
    header("Command", "Cost")
    for command in (["--help"], ["setup"], ["cache"]):
        row(f"`{command[0]}`", airproof(*command))
    row("`audit istanbul`", airproof("audit", "istanbul", "--out", folder / "audit"))
    growth(folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
