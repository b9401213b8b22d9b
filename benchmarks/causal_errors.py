"""How often cross mapping is wrong. Prints the tables of docs/causal.md.

    python benchmarks/causal_errors.py [simulated] [other-years] [wind] [direction]

The method was chosen on other seeds, on Marylebone 1998-2001 and 2003, and on Beijing's
Aotizhongxin and Changping. The real data need AIRPROOF_DATA or a network.
"""

import sys
from functools import cache, partial
from itertools import permutations

import causal_simulations as simulate
import numpy as np
import pandas as pd
from measuring import header, row
from scipy.stats import binomtest

from airproof.data.catalogue import load
from airproof.validation.causal import cross_map

SEED = 2029
POLLUTANTS = {"marylebone": ["nox", "no2", "pm10", "pm25"], "beijing": ["no2", "co", "pm10", "pm25"]}
WEATHER = ["wind_speed", "temperature", "precipitation"]
FOUND = ["coupled", "drives"]


def links(frame, causes="x", effects="y", published=False):
    """The defaults, less what no verdict depends on."""
    options = {"published": published, "sensitivity": (), "check_pyedm": False}
    site = "site" if "site" in frame else None
    return cross_map(frame, time="time", site=site, causes=causes, effects=effects, **options).links


def rate(hits):
    """With Wilson's 95% interval."""
    low, high = binomtest(int(sum(hits)), len(hits)).proportion_ci(method="wilson")
    return f"{sum(hits)} of {len(hits)}, {np.mean(hits):.1%} ({low:.1%} to {high:.1%})"


def rate_over_runs(runs):
    """The tests of one run share series, so the 95% interval comes from resampling whole runs."""
    counts = np.array([(hits.sum(), len(hits)) for hits in runs])
    draws = counts[np.random.default_rng(SEED).integers(len(runs), size=(5000, len(runs)))].sum(axis=1)
    (low, high), (hits, tests) = np.quantile(draws[:, 0] / draws[:, 1], [0.025, 0.975]), counts.sum(axis=0)
    return f"{hits} of {tests}, {hits / tests:.1%} ({low:.1%} to {high:.1%})"


def repeated(make, count, stream):
    return pd.concat(links(make(np.random.default_rng([SEED, stream, run]))) for run in range(count))


def one_way(table, direction):
    return table[table["direction"] == direction]


def simulated():
    header("Independent pairs", "p ≤ 0.05", "Verdict `coupled` or `drives`")
    designs = [
        ("14,600 hours", 14_600, "h", 100),
        ("180 days, hourly", 4320, "h", 300),
        ("30 days, hourly", 720, "h", 300),
        ("2 years, daily", 730, "D", 300),
    ]
    tables = {
        name: one_way(repeated(partial(simulate.independent, rows=rows, step=step), count, rows), "forward")
        for name, rows, step, count in designs
    }
    for name, table in (tables | {"All": pd.concat(tables.values())}).items():
        row(name, rate(table["p"] <= 0.05), rate(table["verdict"].isin(FOUND)))


@cache
def data(name):
    return load(name).frame


def fresh_sites():
    return sorted(set(data("beijing")["site"]) - {"Aotizhongxin", "Changping"})


def beijing(*sites):
    return data("beijing")[data("beijing")["site"].isin(sites)]


def between(frame, start, days):
    return frame[(frame["time"] >= start) & (frame["time"] < start + pd.Timedelta(days=days))]


def daily(frame):
    return frame.groupby(["site", frame["time"].dt.floor("D")]).mean(numeric_only=True).reset_index()


def mismatched(frame, causes, effects, start, years, days):
    """Effects from `start` on, beside causes from `years` later, at the same season, weekday and hour."""
    moved = frame.assign(time=frame["time"] - pd.Timedelta(weeks=round(years * 365.25 / 7)))
    pair = between(frame, start, days)[["site", "time", *effects]].merge(moved[["site", "time", *causes]])
    return links(pair, causes, effects, published=True)


def other_years():
    london = partial(mismatched, data("marylebone"), ["wind_speed", "o3"], POLLUTANTS["marylebone"])
    sites, year_pairs = fresh_sites(), list(permutations(range(2013, 2017), 2))

    def in_beijing(frames, month, days, pairs=year_pairs):
        for index, (a, b) in enumerate(pairs):
            start = pd.Timestamp(a, 3, 1) + pd.DateOffset(months=month(index))
            yield mismatched(frames(index), WEATHER, POLLUTANTS["beijing"], start, b - a, days)

    def one_site(index):
        return beijing(sites[index % len(sites)])

    london_years = [(a, b) for a, b in permutations(range(1999, 2005), 2) if a in (2002, 2004)]
    designs = {
        "Marylebone, a year, hourly": (london(pd.Timestamp(a, 1, 1), b - a, 365) for a, b in london_years),
        "Beijing, a year, hourly": in_beijing(one_site, lambda _: 0, 365),
        "Beijing, 45 days, hourly": in_beijing(one_site, lambda index: index % 11, 45, year_pairs * 2),
        "Beijing, a year, daily": in_beijing(lambda index: daily(one_site(index)), lambda _: 0, 365),
        "Beijing, a year, daily, 10 sites pooled": in_beijing(lambda _: daily(beijing(*sites)), lambda _: 0, 365),
    }
    runs = {name: list(tables) for name, tables in designs.items()}
    runs["All"] = [table for tables in runs.values() for table in tables]
    header("Series from different years", "Calibrated, p ≤ 0.05", "Runs with any finding", "Published, p ≤ 0.05")
    for name, tables in runs.items():
        ours, theirs = ([t[t["method"] == method] for t in tables] for method in ("calibrated", "published"))
        any_finding = f"{sum(t['verdict'].isin(FOUND).any() for t in ours)} of {len(ours)}"
        ours, theirs = (rate_over_runs([t["p"] <= 0.05 for t in part]) for part in (ours, theirs))
        row(name, ours, any_finding, theirs)


def wind():
    def london(years):
        return [between(data("marylebone"), pd.Timestamp(year, 1, 1), 365) for year in years]

    def in_beijing(days, month):
        for index, site in enumerate(fresh_sites()):
            yield between(beijing(site), pd.Timestamp(2013 + index % 4, month(index), 1), days)

    designs = {
        "Marylebone 2002 and 2004, a year, hourly": (london([2002, 2004]), POLLUTANTS["marylebone"]),
        "Beijing, a year, hourly": (in_beijing(365, lambda _: 3), POLLUTANTS["beijing"]),
        "Berlin, 11 months, hourly": ([data("berlin")], ["pm25"]),
        "Beijing, 45 days, hourly": (in_beijing(45, lambda index: 3 + index), POLLUTANTS["beijing"]),
        "Beijing, a year, daily": (map(daily, in_beijing(365, lambda _: 3)), POLLUTANTS["beijing"]),
        "Not fresh: Marylebone's other years": (
            london([1998, 1999, 2000, 2001, 2003]),
            POLLUTANTS["marylebone"],
        ),
    }
    header("Same year", "Wind → pollutant found", "of which `drives`", "Pollutant `drives` wind")
    for name, (frames, effects) in designs.items():
        table = pd.concat(links(frame, "wind_speed", effects) for frame in frames)
        forward, reverse = (one_way(table, direction)["verdict"] for direction in ("forward", "reverse"))
        row(name, rate(forward.isin(FOUND)), (forward == "drives").sum(), rate(reverse == "drives"))


def direction():
    maps, common = partial(simulate.logistic_maps, rows=1000), partial(simulate.common_driver, rows=4320)
    designs = {
        "Logistic maps, x on y 0.32, hourly stamps": (partial(maps, step="h", y_on_x=0, x_on_y=0.32), 50),
        "Logistic maps, x on y 0.1, y on x 0.02, hourly": (
            partial(maps, step="h", y_on_x=0.02, x_on_y=0.1),
            50,
        ),
        "Logistic maps, x on y 0.1, y on x 0.02, daily": (
            partial(maps, step="D", y_on_x=0.02, x_on_y=0.1),
            50,
        ),
        "x acts on y 1 to 6 hours later": (partial(simulate.delayed_link, rows=4320), 50),
        "Common driver, reaching both at once": (partial(common, delay=0), 150),
        "Common driver, reaching y 3 hours after x": (partial(common, delay=3), 50),
    }
    header("System", "x `drives` y", "y `drives` x")
    for stream, (name, (make, count)) in enumerate(designs.items()):
        table = repeated(make, count, stream)
        row(name, *(rate(one_way(table, way)["verdict"] == "drives") for way in ("forward", "reverse")))


if __name__ == "__main__":
    parts = {"simulated": simulated, "other-years": other_years, "wind": wind, "direction": direction}
    for part in sys.argv[1:] or parts:
        parts[part]()
