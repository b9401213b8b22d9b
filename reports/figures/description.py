"""Daily profiles, and the map of correlations."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from airproof.reports.figures.explain_shap import Label
from airproof.reports.figures.style import as_svg, panels
from airproof.reports.wording import capitalised, number

LINES = {"weekday": "-", "weekend": "--"}
MOST_CELLS_NUMBERED = 16  # on each side


@as_svg
def daily_profiles(profiles: pd.DataFrame, *, title: Label) -> Figure:
    variables = profiles.groupby("variable", sort=False)
    figure, axes = panels(len(variables), columns=2 if len(variables) == 4 else 3, height=1.7)
    for panel, (name, table) in zip(axes, variables, strict=True):
        for days, style in LINES.items():
            hours = table[table["days"] == days]
            panel.plot(hours["hour"], hours["mean"], style, label=f"{days.capitalize()}s")
        panel.set(title=title(name), xlabel="Hour of the day", xticks=range(0, 24, 6))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(LINES))
    return figure


@as_svg
def correlation_map(correlations: pd.DataFrame, *, label: Label) -> Figure:
    """The lower triangle."""
    size, names = len(correlations) - 1, [capitalised(label(name)) for name in correlations]
    cells = np.where(np.tri(size, dtype=bool), correlations.to_numpy()[1:, :-1], np.nan)
    figure, (panel,) = panels(height=min(1.3 + 0.28 * size, 7))
    image = panel.pcolormesh(cells, cmap="RdBu_r", vmin=-1, vmax=1)
    for row, column in np.argwhere(np.isfinite(cells)) if size <= MOST_CELLS_NUMBERED else ():
        colour = "white" if abs(cells[row, column]) > 0.6 else "black"
        text = number(cells[row, column], 2)
        panel.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=colour, fontsize=7)
    panel.set_xticks(np.arange(size) + 0.5, names[:-1], rotation=35, ha="right", rotation_mode="anchor")
    panel.set_yticks(np.arange(size) + 0.5, names[1:])
    panel.invert_yaxis()
    figure.colorbar(image, label="Pearson's r")
    return figure
