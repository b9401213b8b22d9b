"""Figures of cross mapping. `links` is the result's main table; a pair is (cause, effect), as named."""

from collections.abc import Sequence
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from airproof.reports.figures.style import COLOURS, GREY, as_svg, panels
from airproof.reports.wording import number

Pairs = Sequence[tuple[str, str]]
MARKS = {"drives": " ▲", "coupled": " ●"}
VERDICT_COLOURS = {
    "drives": COLOURS[3],
    "coupled": COLOURS[0],
    "no evidence": GREY,
    "underpowered": "#c4c8cf",
}
WAYS = ("cause → effect", "effect → cause")


@as_svg
def heat_map(links: pd.DataFrame, pairs: Pairs) -> Figure:
    causes, effects = (list(dict.fromkeys(names)) for names in zip(*pairs, strict=True))
    methods = list(links.groupby("method"))
    figure, axes = panels(2 * len(methods), columns=2, height=1.2 + 0.22 * len(causes), sharey=True)
    for (method, own), row in zip(methods, axes.reshape(-1, 2), strict=True):
        cells = own.set_index(["cause", "effect"])
        for ax, way, order in zip(row, WAYS, (1, -1), strict=True):
            rho = np.full((len(causes), len(effects)), np.nan)
            for pair in pairs:
                if pair[::order] in cells.index:
                    y, x, link = causes.index(pair[0]), effects.index(pair[1]), cells.loc[pair[::order]]
                    rho[y, x] = link["rho"]
                    text = number(link["rho"], 2) + MARKS.get(link["verdict"], "")
                    ink = "white" if link["rho"] > 0.6 * _top(links) else "black"
                    ax.text(
                        x + 0.5,
                        y + 0.5,
                        text,
                        ha="center",
                        va="center",
                        color=ink,
                        size=min(8, 36 / len(effects)),
                    )
            mesh = ax.pcolormesh(rho, cmap="Blues", vmin=0, vmax=_top(links), edgecolors="white", linewidth=0.5)
            tilt = {"rotation": 30, "ha": "right"} if max(map(len, effects)) * len(effects) > 32 else {}
            ax.set_xticks(np.arange(len(effects)) + 0.5, [brief(effect) for effect in effects], **tilt)
            ax.set_yticks(np.arange(len(causes)) + 0.5, [brief(cause) for cause in causes])
            ax.set(title=f"{str(method).capitalize()}: {way}", ylim=(len(causes), 0), frame_on=False)
            ax.tick_params(length=0)
    figure.colorbar(mesh, ax=axes, label="Cross-map skill ρ", shrink=0.7)
    return figure


def brief(name: str) -> str:
    """The tables give long names in full."""
    return name if len(name) <= 24 else f"{name[:15]}…{name[-8:]}"


def _top(links: pd.DataFrame) -> float:
    return max(0.1, float(links["rho"].max()))


@as_svg
def convergence(curves: pd.DataFrame, pairs: Pairs) -> Figure:
    figure, axes = _pair_panels(pairs, "Library size")
    for ax, curve, colour in _both_ways(axes, curves, pairs):
        ax.fill_between(curve["library"], curve["null_low"], curve["null_high"], color=colour, alpha=0.2, lw=0)
        ax.plot(curve["library"], curve["rho"], "o-", color=colour, markersize=2.5)
        ax.set_xscale("log")
        ticks = curve["library"].iloc[[0, len(curve) // 2, -1]]
        ax.set_xticks(ticks, [f"{size:,}" for size in ticks])
        ax.minorticks_off()
    return figure


@as_svg
def lag_scan(scans: pd.DataFrame, pairs: Pairs, unit: str) -> Figure:
    figure, axes = _pair_panels(pairs, f"Lag of the estimated series ({unit})")
    for ax in axes:
        ax.axvline(-0.5, color=GREY, linewidth=0.6, linestyle=":")
    for ax, scan, colour in _both_ways(axes, scans, pairs):
        ax.plot(scan["lag"], scan["rho"], "o-", color=colour, markersize=4, markevery=[scan["rho"].argmax()])
    return figure


def _pair_panels(pairs: Pairs, x_label: str) -> tuple[Figure, Any]:
    figure, axes = panels(len(pairs), columns=3, height=1.7 if len(pairs) > 3 else 2.4)
    for ax, (cause, effect) in zip(axes, pairs, strict=True):
        ax.set_title(fill(f"{brief(cause)} and {brief(effect)}", 90 // min(3, len(pairs))))
    keys = [Line2D([], [], color=colour) for colour in COLOURS[:2]]
    figure.legend(keys, ["first → second", "second → first"], loc="outside upper center", ncols=2)
    figure.supxlabel(x_label, size=8)
    figure.supylabel("Cross-map skill ρ", size=8)
    return figure, axes


def _both_ways(axes: Any, table: pd.DataFrame, pairs: Pairs) -> list[tuple[Any, pd.DataFrame, str]]:
    by_link = dict(list(table.groupby(["cause", "effect"])))
    return [
        (ax, by_link[link], colour)
        for ax, pair in zip(axes, pairs, strict=True)
        for link, colour in zip((pair, pair[::-1]), COLOURS, strict=False)
        if link in by_link
    ]


@as_svg
def pearson_against_rho(links: pd.DataFrame) -> Figure:
    figure, axes = panels(links["method"].nunique(), columns=2, height=3, sharex=True, sharey=True)
    for ax, (method, own) in zip(axes, links.groupby("method"), strict=True):
        ax.axline((0, 0), slope=1, color=GREY, linewidth=0.6, linestyle=":")
        ax.scatter(own["pearson"].abs(), own["rho"], s=16, c=own["verdict"].map(VERDICT_COLOURS).tolist())
        ax.set(title=str(method).capitalize(), xlabel="Pearson |r|")
    ends = [*axes[0].get_xlim(), *axes[0].get_ylim()]
    axes[0].set(xlim=(-0.02, max(ends)), ylim=(min(ends), max(ends)))
    axes[0].set_ylabel("Cross-map skill ρ")
    shown = {verdict: colour for verdict, colour in VERDICT_COLOURS.items() if verdict in set(links["verdict"])}
    keys = [Line2D([], [], color=colour, marker="o", markersize=4, linestyle="") for colour in shown.values()]
    figure.legend(keys, list(shown), loc="outside upper center", ncols=4)
    return figure
