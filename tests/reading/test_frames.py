import numpy as np
import pandas as pd
import pytest

from airproof.data.reading import from_frame
from airproof.runtime.errors import InputError

DAYS = pd.date_range("2024-01-13", periods=6)


@pytest.fixture
def frame():
    columns = {
        "station": [2, 2, 2, 1, 1, 1],
        "date": DAYS,
        "pm10": [1, -999, 3, 4, 5, 6.0],
        "count": range(6),
        "kind": pd.Categorical(list("aabbcc")),
        "flag": [True, False] * 3,
        "some": pd.array([1, None, 3, 4, 5, 6], dtype="Int64"),
        "site": list("uvwxyz"),
        7: [[0]] * 6,
    }
    return pd.DataFrame(columns).set_axis([9, 9, 8, 7, 6, 5])


def test_the_frame_is_unchanged_and_its_dtypes_kept(frame):
    before = frame.copy()
    table = from_frame(frame, site="station", time="date")
    pd.testing.assert_frame_equal(frame, before)
    assert list(table.frame["site"]) == list("111222")
    assert list(table.frame["site_2"]) == list("xyzuvw")
    np.testing.assert_array_equal(table.frame["pm10"], [4, 5, 6, 1, np.nan, 3])
    kept = ["count", "kind", "flag", "some", 7]
    assert list(table.frame[kept].dtypes) == list(frame[kept].dtypes)


@pytest.mark.parametrize(
    "days",
    [
        DAYS.strftime("%d/%m/%Y"),
        DAYS.tz_localize("Europe/Athens"),
        DAYS.date,
        DAYS.to_period(),
        DAYS.astype("timestamp[s][pyarrow]"),
    ],
)
def test_kinds_of_time(days):
    frame = pd.DataFrame({"x": range(6)}, index=pd.Index(days, name="date"))
    assert list(from_frame(frame, time="date").frame["time"]) == list(DAYS)


def test_summer_time_leaves_no_gap():
    hours = pd.date_range("2024-03-31", periods=6, freq="h", tz="Europe/Athens")
    table = from_frame(pd.DataFrame({"x": range(6)}, index=hours), time="time")
    assert list(table.frame["time"].dt.hour) == list(range(6))


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("date", DAYS[0], "repeated with different values.*row 0.*row 2"),
        ("date", pd.Timestamp("2204-01-15"), "row 2.*mistyped year"),
        ("pm10", np.inf, "row 2.*infinite"),
    ],
)
def test_checks(column, value, message, frame):
    frame.loc[8, column] = value
    with pytest.raises(InputError, match=message):
        from_frame(frame, site="station", time="date", numeric=["pm10"])


def test_without_keys_every_row_stays(frame):
    assert list(from_frame(pd.concat([frame, frame])).frame["count"]) == [*range(6), *range(6)]
    with pytest.raises(InputError, match="Did you mean 'station'"):
        from_frame(frame, site="staton")
