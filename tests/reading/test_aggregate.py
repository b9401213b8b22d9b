import numpy as np
import pandas as pd
import pytest

from airproof.data.aggregate import daily_means, daily_table
from airproof.data.table import Table


def day(freq="h", **columns):
    times = pd.date_range("2024-01-01", "2024-01-02", freq=freq, inclusive="left")
    return pd.DataFrame({"site": "A", "time": times, **columns})


@pytest.mark.parametrize(("hours", "expected"), [(18, 8.5), (17, np.nan)])
def test_a_day_needs_18_hours_whether_the_others_are_empty_or_absent(hours, expected):
    frame = day(x=np.arange(24.0))
    for partial in (frame.head(hours), frame.assign(x=frame["x"].where(frame["x"] < hours))):
        np.testing.assert_equal(daily_means(partial)["x"].item(), expected)


def test_coverage_follows_the_step():
    assert daily_means(day("3h", x=1.0).head(6))["x"].item() == 1
    assert daily_means(day("15min", x=1.0).head(68))["x"].isna().item()


def test_directions_sums_text_and_coordinates():
    frame = day(wd=[350, 30] * 12, rain=0.5, sky=["sun"] * 10 + ["fog"] * 14, latitude=[54.0] + [np.nan] * 23)
    daily = daily_means(frame, directions=["wd"], sums=["rain"])
    assert daily.iloc[0, 2:].tolist() == [pytest.approx(10), 12, "fog", 54]


def test_sites_stay_apart_and_daily_data_stays_as_it_is():
    table = daily_table(Table(pd.concat([day(x=1.0), day(x=3.0).assign(site="B")], ignore_index=True)))
    assert list(table.frame["x"]) == [1, 3]
    two_days = pd.DataFrame({"time": pd.to_datetime(["2024-01-01", "2024-01-04"]), "x": [1.0, 2.0]})
    pd.testing.assert_frame_equal(daily_means(two_days), two_days)
