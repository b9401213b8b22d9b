"""Gap fillers' scores and variance inflation."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.outliers_influence import variance_inflation_factor

from airproof.data.table import Table
from airproof.models import features as f
from airproof.reports.sections.gap_filling import collinearity_section, gap_filling_section
from airproof.runtime.errors import InputError, NotRunError
from airproof.validation.collinearity import vif
from airproof.validation.gap_scores import score_gap_filler, score_gap_fillers


def test_a_perfect_filler_scores_zero_and_interpolation_its_known_error(one_series):
    frame = one_series(x=np.random.default_rng(0).normal(size=20_000), x_km=0, y_km=0)
    twins = pd.concat([frame.assign(site="a"), frame.assign(site="b", x_km=5.0)], ignore_index=True)
    twins.loc[[10, 20], "x"] = np.nan
    (score,) = score_gap_filler(f.Idw(columns="x"), Table(twins)).scores
    assert score.rmse == pytest.approx(0, abs=1e-12)
    # White noise minus the mean of its two neighbours has variance 1.5.
    assert score.rmse_interpolation == pytest.approx(np.sqrt(1.5), rel=0.05)


def test_hidden_gaps_are_as_long_as_the_real_ones(one_series):
    frame = one_series(x=np.random.default_rng(0).normal(size=4000))
    frame.loc[frame.index % 200 >= 190, "x"] = np.nan
    (score,) = score_gap_filler(f.Interpolate(columns="x"), Table(frame)).scores
    assert score.mean_gap == pytest.approx(10, abs=1.5)
    assert score.skill == 0


def test_every_filler_of_a_pipeline_is_scored_and_reported(network):
    steps = [
        f.Interpolate(columns="wind_direction", method="spline", max_gap=2),
        f.Idw(columns=["target", "latitude"]),
        f.ForestFill(columns="no2", using="target", trees=5),
        f.Lags(),
    ]
    pipeline = f.Pipeline(
        Table(network(length=400, memory=0.3), {"pm10": "µg/m³"}), target="pm10", predictors={}, steps=steps
    )
    result = score_gap_fillers(pipeline)
    scores = result.to_frame().set_index("column")
    assert scores.index.tolist() == ["wind_direction", "pm10", "no2"]
    assert scores.skill["pm10"] > 0.4 and 0 < scores.rmse["wind_direction"] < 120
    lead, _, figure, table = gap_filling_section(result).blocks
    assert f"in {(scores.skill > 0.01).sum()} of 3 cases" in lead.text
    assert "pm10: inverse-distance weighting" in figure.svg
    assert table.rows[1][:2] == ["Inverse-distance weighting", "pm10 (µg/m³)"]


def test_only_fillers_are_scored(network):
    with pytest.raises(InputError, match="fills no gaps"):
        score_gap_filler(f.Lags(), Table(network()))


def test_vif_agrees_with_statsmodels(network):
    frame = network()[["pm10", "no2", "wind_speed", "latitude"]]
    design = frame.dropna().assign(intercept=1.0)
    expected = {name: variance_inflation_factor(design, index) for index, name in enumerate(frame)}
    result = vif(frame.assign(text="a", constant=2))
    assert result.factors == pytest.approx(expected)
    assert (result.n, result.left_out) == (len(design), ("text", "constant"))


def test_exact_collinearity_spoils_only_the_columns_in_it(network):
    frame = network()[["pm10", "no2", "wind_speed"]]
    result = vif(frame.assign(total=frame.pm10 + frame.no2))
    assert set(result.high) == {"pm10", "no2", "total"}
    assert result.factors["wind_speed"] == pytest.approx(vif(frame).factors["wind_speed"])
    lead, exact, table = collinearity_section(result).blocks
    assert "3 of the 4" in lead.text and "pm10, no2 and total" in exact.text
    assert [name for name, _ in table.rows] == ["wind_speed"]
    with pytest.raises(NotRunError, match="complete rows"):
        vif(frame.head(3))
