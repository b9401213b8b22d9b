"""Runs the benchmarks, each in a process of its own. They print the tables of docs/speed.md.

python benchmarks/run.py [NAME [ARGUMENT...]]
"""

import subprocess
import sys
from pathlib import Path

BENCHMARKS = ["commands", "functions", "reading", "explain_speed", "causal_speed", "studies"]

if __name__ == "__main__":
    runs = [sys.argv[1:]] if sys.argv[1:] else [[name] for name in BENCHMARKS]
    statuses = [
        subprocess.call([sys.executable, Path(__file__).with_name(f"{name}.py"), *rest]) for name, *rest in runs
    ]
    sys.exit(int(any(statuses)))
