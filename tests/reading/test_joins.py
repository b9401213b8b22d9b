import pytest

from airproof.runtime.errors import InputError

PM10 = "station,date,PM10\nB,2024-01-01,3\nA,2024-01-02,2\nA,2024-01-01,1\n"


def test_pollutants_weather_and_a_station_list(lines):
    more = "Site,Date,pm10,no2\na,2024-01-03,4,5\n"
    weather = "date,temp\n2024-01-01,-20\n2024-01-02,0\n"
    stations = "station_id,name,lat,lon,opened\n1,A,54.5,25.5,1999-01-01\n2,B,55.5,21.5,2011-05-01\n"
    assert lines(PM10, more, weather, stations, columns=["PM10", "no2", "temp"]) == [
        "site,time,longitude,latitude,PM10,no2,temp",
        "A,2024-01-01 00:00,25.5,54.5,1,,-20",
        "A,2024-01-02 00:00,25.5,54.5,2,,0",
        "A,2024-01-03 00:00,25.5,54.5,4,5,",
        "B,2024-01-01 00:00,21.5,55.5,3,,-20",
    ]
    assert lines(PM10, more)[0] == "site,time,PM10,no2"


def test_a_station_list_that_fits_no_site(lines):
    stations = "site,lat,lon\nX,54.5,25.5\n"
    with pytest.raises(InputError, match=r"does not list 'A', 'B'.*--rename-sites"):
        lines(PM10, stations)
    assert lines(PM10, stations, rename_sites={"X": "B"})[-1] == "B,2024-01-01 00:00,25.5,54.5,3"


def test_equal_repeats_are_dropped_and_listed(load):
    reading = load(PM10 + "B,2024-01-01,3.0\n,2024-01-05,9\nB,,9\n")
    assert list(reading.table.frame["PM10"]) == [1, 2, 3]
    assert reading.dropped[["row", "reason"]].to_numpy().tolist() == [
        [5, "repeats the site and time of another row"],
        [6, "no site"],
        [7, "no time"],
    ]


@pytest.mark.parametrize(("rule", "value"), [("mean", 4), ("first", 3), ("last", 5)])
def test_different_repeats_need_a_rule(rule, value, load):
    other = "station,date,PM10\nB,2024-01-01,5\n"
    with pytest.raises(InputError, match=r"3.0 \(a.csv, row 2\) and 5.0 \(b.csv, row 2\).*--repeats"):
        load(PM10, other)
    assert list(load(PM10, other, repeats=rule).table.frame["PM10"]) == [1, 2, value]


def test_one_file_for_each_site(lines):
    texts = [f"date,x\n2024-01-01,{x}\n" for x in (1, 2)]
    with pytest.raises(InputError, match="--site-per-file"):
        lines(*texts)
    assert lines(*texts, site_per_file=True)[1:] == ["a,2024-01-01 00:00,1", "b,2024-01-01 00:00,2"]


def test_files_meet_on_one_clock(lines):
    weather = "time_utc,temp\n2024-07-01 09:00,20\n"
    assert lines("time,no2\n2024-07-01T12:00+03:00,5\n", weather)[1:] == ["2024-07-01 09:00,5,20"]
    local = "time,no2\n2024-07-01 12:00,5\n"
    with pytest.raises(InputError, match=r"a.csv states no zone.*--timezone"):
        lines(local, weather)
    assert lines(local, weather, timezone="Europe/Vilnius")[1:] == ["2024-07-01 11:00,5,20"]


def test_daily_beside_hourly(lines):
    weather = "time,temp\n" + "".join(f"2024-01-01 {hour}:00,{hour}\n" for hour in range(24))
    daily = "date,pm10\n2024-01-01,7\n2024-01-02,8\n"
    with pytest.raises(InputError, match="--mixed-steps"):
        lines(daily, weather)
    assert lines(daily, weather, mixed_steps="average")[1] == "2024-01-01 00:00,7,11.5"
    assert lines(daily, weather, mixed_steps="repeat")[-1] == "2024-01-01 23:00,7,23"


def test_files_that_never_meet_say_so(load):
    assert "never share" in load(PM10, "site,date,temp\nC,2024-01-01,1\n").table.notes[0]
    with pytest.raises(InputError, match="no site or time"):
        load("a,b\n1,2\n", "c,d\n1,2\n")
