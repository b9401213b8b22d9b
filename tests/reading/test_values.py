import numpy as np
import pytest

from airproof.runtime.errors import InputError


@pytest.fixture
def values(load):
    def values(cells, **options):
        text = "id;x\n" + "".join(f"r;{cell}\n" for cell in cells)
        return load(text, **options).table.frame["x"].dropna().tolist()

    return values


@pytest.mark.parametrize("code", ["No data", "-", "NA", "-200", "-999", "-9999,0", "-999.9", "9999", "1e36"])
def test_a_missing_code_never_reaches_a_mean(code, values):
    assert values([-20, code, -1, 35, code]) == [-20, -1, 35]


@pytest.mark.parametrize("cells", [[1013.5, 999.9, 998.5], [-150, -200, -260, -180, 40], [700, 999, 1500]])
def test_a_reading_that_equals_a_code_stays_among_its_neighbours(cells, values):
    assert values(cells) == cells


def test_a_code_that_towers_over_its_neighbours_goes(values):
    assert max(values([*range(600, 900, 10), *[999] * 6])) == 890


def test_codes_can_be_added_and_withdrawn(values):
    assert values([1, -7, "off", -200], missing=[-7, "OFF"], real=[-200]) == [1, -200]


@pytest.mark.parametrize("cells", [["1,234", "2,345"], ["987", "1.234"], ["14", "1.200"], ["1.5", "2,5", "1,234"]])
def test_thousands_or_decimals_are_not_guessed(cells, values):
    with pytest.raises(InputError, match=r"row \d: '1.2.*--decimal"):
        values(cells)


def test_the_decimal_mark_comes_from_the_option_or_the_other_columns(values, lines):
    assert values(["1,234", "987"], decimal="point") == [1234, 987]
    assert values(["1.234", "2.345"]) == [1.234, 2.345]
    assert lines("a;b;c\n1,5;1,234;1.234\n2;2,345;987\n")[1] == "1.5,1.234,1234"


def test_columns_are_matched_forgivingly_and_others_cannot_stop_the_read(lines):
    text = " Observed ,My Model,junk\n1,2,3\n4,5,6\n7,8,9\n1,2,oops\n"
    assert lines(text, columns=["observed", "my_model"])[:2] == ["observed,my_model", "1,2"]
    with pytest.raises(InputError, match="Did you mean 'Observed'"):
        lines(text, columns=["obsrved"])
    with pytest.raises(InputError, match="several columns"):
        lines("a,a\n1,2\n", columns=["a"])


@pytest.mark.parametrize(("cell", "message"), [("calm", "row 3: 'calm'"), ("inf", "row 3: 'x' is infinite")])
def test_demanded_numbers(cell, message, values):
    with pytest.raises(InputError, match=message):
        values([1.5, cell], numeric=["x"])


def test_text_stays_as_typed(load):
    names = ["<script>", "=1+1", "#let x", 'a"); q("']
    quoted = ['"' + name.replace('"', '""') + '"' for name in names]
    rows = "".join(f"{name},NNW,1,2,3,4\n" for name in quoted)
    frame = load(f"site,wd,{','.join(quoted)}\n{rows}").table.frame
    assert set(frame["site"]) == set(names)
    assert list(frame) == ["site", "wd", *names]
    assert set(frame["wd"]) == {"NNW"}


def test_without_site_and_time_nothing_is_merged_or_lost(lines):
    text = "site,time,x\nA,2024-01-01,1\nA,2024-01-01,1\n"
    assert lines(text, site=False, time=False) == ["site_2,time_2,x", "A,2024-01-01,1", "A,2024-01-01,1"]
    assert lines(text, site=False, columns=["x"]) == ["time,x", "2024-01-01 00:00,1", "2024-01-01 00:00,1"]


def test_a_total_is_not_an_observation(load):
    reading = load("id,x,y\na,1,2\nb,3,4\nTotal,4,6\nSource: us\n")
    assert list(reading.table.frame["x"]) == [1, 3]
    assert reading.dropped.to_numpy().tolist() == [["a.csv", 4, "footer"], ["a.csv", 5, "footer"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,b,valid\n1,2,1\n3,4,0\n", [[1, 2], [np.nan, np.nan]]),
        ("a,b,a_flag\n1,2,V\n3,4,I\n", [[1, 2], [np.nan, 4]]),
        ("a,status,b,status\n1,valid,2,invalid\n3,valid,4,valid\n", [[1, np.nan], [3, 4]]),
        ("a,b,status\n1,2,good\n3,4,bad\n", [[1, 2], [3, 4]]),
    ],
)
def test_flags(text, expected, load):
    np.testing.assert_array_equal(load(text).table.frame[["a", "b"]], expected)


def test_a_flag_that_could_mean_either_is_not_guessed(lines):
    text = "a,qc\n1,0\n2,1\n"
    with pytest.raises(InputError, match="--invalid"):
        lines(text)
    assert lines(text, invalid=[1]) == ["a", "1", '""']
    assert lines(text, invalid=["none"]) == ["a", "1", "2"]


LONG = "date,parameter,value,unit\n2024-01-01,no2,10,ppb\n2024-01-02,NO2,20,ug/m3\n2024-01-03,no2,30,µg/m³\n"


@pytest.mark.parametrize(
    "texts",
    [[LONG], ["date,no2 (ppb)\n2024-01-01,10\n", "date,NO2 [ug.m-3]\n2024-01-02,20\n2024-01-03,30\n"]],
)
def test_mixed_units(texts, load):
    with pytest.raises(InputError, match=r"mixed units: ppb.*µg/m³.*--unit"):
        load(*texts)
    table = load(*texts, unit=["ug/m3"], columns=["NO2"]).table
    assert (table.frame["NO2"].mean(), table.units) == (25, {"NO2": "µg/m³"})


def test_long_and_wide_by_option(lines):
    assert lines("date,k,v\n2024-01-01,a,1\n2024-01-01,b,2\n", long=("k", "v"))[1] == "2024-01-01 00:00,1,2"
    assert lines("date,101,102\n2024-01-01,1,2\n", wide="pm10") == [
        "site,time,pm10",
        "101,2024-01-01 00:00,1",
        "102,2024-01-01 00:00,2",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "model,obs,2024\nmean,1,2\nmean,3,4\n",
        "obs,2023,2024\n1,0,2\n3,0,4\n",
        "note,obs,2024\nhello,1,2\n2024-01-01,3,4\n",
        'obs, 2024\n1, "2"\n3, "4"\n',
    ],
)
def test_odd_tables_of_predictions_lose_no_row(text, lines):
    assert lines(text, columns=["obs", "2024"], site=False, time=False) == ["obs,2024", "1,2", "3,4"]


def test_values_under_a_detection_limit_are_not_passed_over(values):
    with pytest.raises(InputError, match=r"row 2: '<0\.5'"):
        values(["<0.5", "<0.5", 3])
