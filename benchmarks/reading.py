"""Time and peak memory of reading a large clean CSV, beside pandas doing the least that an analysis needs.

python benchmarks/reading.py [ROWS]
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

SITES = 1000


def write(path, rows):
    random = np.random.default_rng(0)
    hours = pd.date_range("2020-01-01", periods=rows // SITES, freq="h", unit="s")
    observed = random.gamma(4, 5, SITES * len(hours))
    columns = {
        "site": pa.array([f"S{site:04}" for site in range(SITES)]).take(np.tile(range(SITES), len(hours))),
        "time": hours.repeat(SITES),
        "observed": observed.round(1),
        "predicted": observed + random.normal(0, 3, len(observed)),
    }
    pyarrow.csv.write_csv(pa.table(columns), path)


def with_airproof(path):
    from airproof.data.reading import read

    return read(path).table.frame


def with_pandas(path):
    frame = pd.read_csv(path, parse_dates=["time"])
    return frame.drop_duplicates(["site", "time"]).sort_values(["site", "time"])


def measure(reader, path):
    start = time.perf_counter()
    rows = len(globals()[reader](path))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "linux" else 1e9)
    print(f"{reader:14} {rows:,} rows  {time.perf_counter() - start:.1f} s  {peak:.2f} GB")


if __name__ == "__main__":
    if len(sys.argv) == 4:  # each step in its own process, so that the peaks do not mix
        _, step, path, rows = sys.argv
        write(path, int(rows)) if step == "write" else measure(step, path)
    else:
        with tempfile.TemporaryDirectory() as folder:
            arguments = [str(Path(folder, "large.csv")), sys.argv[1] if sys.argv[1:] else "5000000"]
            for step in ("write", "with_airproof", "with_pandas"):
                subprocess.run([sys.executable, __file__, step, *arguments], check=True)
