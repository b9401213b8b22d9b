"""STL's components through time, and the features behind each."""

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from airproof.reports.figures.explain_shap import Label, name_rows
from airproof.reports.figures.style import COLOURS, GREY, as_svg, panels
from airproof.reports.wording import with_unit

FEATURES_SHOWN = 6
COLOUR_OF = {"observed": GREY, "trend": COLOURS[0], "seasonal": COLOURS[1], "residual": COLOURS[2]}


@as_svg
def component_series(series: pd.DataFrame, *, unit: str) -> Figure:
    figure, axes = panels(series.shape[1], height=1.05, sharex=True)
    for panel, (name, values) in zip(axes, series.items(), strict=True):
        width = 1.2 if name == "trend" else 0.3
        with mpl.rc_context({"date.converter": "concise"}):
            panel.plot(values.index, values, color=COLOUR_OF[name], linewidth=width, rasterized=True)
        panel.set_title(with_unit(name.capitalize(), unit), loc="left", pad=2)
        panel.margins(x=0.005)
    return figure


@as_svg
def component_features(importance: pd.DataFrame, *, label: Label) -> Figure:
    components = importance.groupby("component", sort=False)
    figure, axes = panels(len(components), height=1.25, sharex=True)
    for panel, (name, table) in zip(axes, components, strict=True):
        shown = table.head(FEATURES_SHOWN)
        panel.barh(range(len(shown)), shown["share"], 0.7, color=COLOUR_OF[name])
        name_rows(panel, [label(feature) for feature in shown["feature"]], 60)
        panel.set_title(name.capitalize(), loc="left", pad=2)
    axes[-1].xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes[-1].set_xlabel("Share of the mean absolute SHAP value")
    return figure
