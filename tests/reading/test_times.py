import pandas as pd
import pytest

from airproof.runtime.errors import InputError


@pytest.fixture
def times(lines):
    def times(stamps, /, header="date", **options):
        text = f"{header},x\n" + "".join(f"{stamp},{at}\n" for at, stamp in enumerate(stamps))
        return [line.split(",")[0] for line in lines(text, columns=["x"], **options)[1:]]

    return times


@pytest.mark.parametrize(
    ("header", "stamp"),
    [
        ("when", "2024-01-13T19:00:00.000Z"),
        ("date", "1/13/2024 7:00:00 PM"),
        ("date", '"Sat, January 13, 2024 19:00"'),
        ("date", "2024011319"),
        ("timestamp", "1705172400000"),
        ("date,time", "13/01/2024,19.00.00"),
        ("date,hour", "2024-01-13,19"),
        ("date,time", "20240113,1900"),
        ("date,hour", "2024-01-13,19:00 - 20:00"),
        ("year,month,day,hour,minute", "2024,1,13,19,0"),
        ("datetime,hour", "2024-01-13 19:00,3"),
        ("end,start", "2024-01-13 20:00,2024-01-13 19:00"),
        ("date,hour ending", "2024-01-13,20"),
    ],
)
def test_ways_to_write_a_time(header, stamp, times):
    assert times([stamp], header) == ["2024-01-13 19:00"]


def test_day_first_or_month_first_is_not_guessed(times):
    stamps = ["01/02/2024", "01/03/2024"]
    with pytest.raises(InputError, match=r"row 2: '01/02/2024'.*--dates day-first\|month-first"):
        times(stamps)
    assert times(stamps, dates="day-first")[0] == "2024-02-01 00:00"
    assert times(stamps, dates="month-first")[0] == "2024-01-02 00:00"
    with pytest.raises(InputError, match="year-first"):
        times(["24-01-13", "24-01-14"])


@pytest.mark.parametrize("wrong", ["2024-02-30", "Jan 3rd", "20244-01-03", "2024-01-03 25:00"])
def test_an_impossible_date_names_its_row(wrong, times):
    with pytest.raises(InputError, match=f"row 3: '{wrong}'"):
        times(["2024-01-02", wrong, "2024-01-04"])


@pytest.mark.parametrize("year", ["2204", "0224", "2042", "2023"])
def test_a_mistyped_year_names_its_row(year, times):
    stamps = list(pd.date_range("2024-01-01", "2024-12-31").strftime("%Y-%m-%d"))
    stamps[200] = year + stamps[200][4:]
    with pytest.raises(InputError, match=f"row 202: '{year}.*--period"):
        times(stamps)
    assert len(times(stamps, period=("2024-01-01", "2024-12-31"))) == 365


def test_campaigns_years_apart_are_no_typing_error(times):
    assert len(times([f"{year}-06-{day:02}" for year in (2015, 2024) for day in range(1, 8)])) == 14
    assert len(times([f"{year}-01-01" for year in (2015, 2016, 2017, 2024)])) == 4


def test_hour_ending(times):
    assert times(["2024-01-01,1", "2024-01-01,4", "2024-01-01,24"], "date,hour")[::2] == [
        "2024-01-01 00:00",
        "2024-01-01 23:00",
    ]
    assert times(["2024-01-01 00:15", "2024-01-01 00:30"], stamps="end")[0] == "2024-01-01 00:00"
    assert times(["2024-01-01 24:00", "2024-01-02 24:00"])[0] == "2024-01-01 00:00"


def test_the_hour_that_comes_twice(times):
    stamps = [f"2024-10-27 {hour}:00" for hour in ("01", "02", "02", "03")]
    expected = [f"2024-10-27 0{hour}:00" for hour in range(4)]
    with pytest.raises(InputError, match="--timezone"):
        times(stamps)
    assert times(stamps, timezone="Europe/Berlin") == expected
    assert times(map(str.__add__, stamps, ["+02:00", "+0200", " CET", "+01"])) == expected
    with pytest.raises(InputError, match="no time zone 'Berlin'"):
        times(stamps, timezone="Berlin")


def test_days_stay_days_across_summer_time(times):
    assert times(["2024-03-31T00:00+01:00", "2024-04-01T00:00+02:00"])[1] == "2024-04-01 00:00"


def test_named_columns(times):
    assert times(["2024,1,13,19"], "a,b,c,d", time=["a", "b", "c", "d"]) == ["2024-01-13 19:00"]
    with pytest.raises(InputError, match="Did you mean 'date'"):
        times(["2024-01-01"], time="dat")
    with pytest.raises(InputError, match="row 2: 'soon'"):
        times(["soon"], time="date")
