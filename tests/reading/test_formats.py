import gzip
import hashlib
import zipfile
from datetime import date, time, timedelta

import openpyxl
import pandas as pd
import pytest

from airproof.data.reading import ReadOptions, limits, read
from airproof.runtime.errors import InputError

CLEAN = "site,date,pm10\n007,2024-01-13,1234.5\nNA,2024-01-14,-0.5\n"
EXPECTED = ["site,time,pm10", "007,2024-01-13 00:00,1234.5", "NA,2024-01-14 00:00,-0.5"]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " | ").replace("\n", "\r\n"),
        "sep=;\nsite;date;pm10;\n007;13.01.2024;1.234,5;\n\n;;;\nNA;14.01.2024;−0,5;\nTotal;;1234;\n",
        '\ufeffData, from, 2024\n\n Site , DATE ,pm10\n,,µg/m3\n007,1/13/24,"1,234.5"\nNA,1/14/24,-.5',
        "site,date,pm10\n007,13 Jan 2024,1 234.5\nsite,date,pm10\nNA,14-jan-24,-0.5\nMade on 2024-02-01\n",
        "site\tdate\tpm10\n1\t007\t20240113\t1234.5\n2\tNA\t20240114\t-0.5\n",
        "site,Year,Month,Day,pm10\n007,2024,1,13,1234.5 µg/m³\nNA,2024,Jan,14,-0.5 ug/m3\n",
        "site,date,pm10\n007,45304,1234.5\nNA,45305,-0.5\n",
        "site,date,pm10\n007,19735,1234.5\nNA,19736,-0.5\n",
    ],
)
def test_ways_to_save_one_table(text, lines):
    assert lines(text) == EXPECTED


@pytest.mark.parametrize(
    ("encoding", "sites"),
    [
        ("cp1257", ["Klaipėda", "Panevėžys", "Šiauliai"]),
        ("cp1254", ["Beşiktaş", "Kadıköy"]),
        ("cp1253", ["Αθήνα", "Πειραιάς"]),
        ("cp1252", ["Créteil", "Genève", "Logroño"]),
        ("cp1252", ["Ash", "Elm"]),
        ("utf-16", ["Šiauliai", "Αθήνα"]),
    ],
)
def test_encodings(encoding, sites, save):
    text = "site,PM10 (µg/m³)\n" + "".join(f"{site},1.5\n" for site in sites)
    table = read(save(text.replace("³", "³" if encoding != "cp1254" else "3"), encoding=encoding)).table
    assert list(table.frame["site"]) == sites
    assert list(table.units.values()) == ["µg/m³"]


def test_archives_and_parquet(save, tmp_path):
    plain = read(save(CLEAN)).table.frame
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    plain.set_index("time").to_parquet(tmp_path / "a.parquet")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(tmp_path / "a.parquet", "in/a.parquet")
        archive.writestr("README.txt", "Read me")
        archive.writestr("__MACOSX/._a.parquet", "")
    for path in (tmp_path / name for name in ("a.csv.gz", "a.parquet", "a.zip")):
        table = read(path).table
        pd.testing.assert_frame_equal(table.frame, plain)
        assert table.sources[0].sha256 == hashlib.sha256(path.read_bytes()).hexdigest()


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_workbook(tmp_path):
    day = date(2024, 1, 2)
    rows = [["Title"], [], ["site", "date", "time", "no2"], [7, day, time(23), 1.234]]
    rows += [[7, day, timedelta(hours=24), 987], [7, day, time(22), "No data"]]
    path = workbook(tmp_path / "a.xlsx", notes=[["About"], ["these data"]], data=rows)
    frame = read(path).table.frame.dropna()
    assert frame.to_numpy().tolist() == [
        ["7", pd.Timestamp("2024-01-02 22:00"), 1.234],
        ["7", pd.Timestamp("2024-01-02 23:00"), 987],
    ]


def test_several_sheets_of_data_need_a_choice(tmp_path):
    path = workbook(tmp_path / "a.xlsx", one=[["a", "b"], [1, 2]], two=[["a", "c"], [3, 4]])
    with pytest.raises(InputError, match=r"'one', 'two'.*--sheet"):
        read(path)
    assert read(path, ReadOptions(sheet="TWO")).table.frame["a"][0] == 3
    assert read(path, columns=["b"]).table.frame["b"][0] == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no rows"),
        (b"a,b\n", "no rows"),
        (b"1,2\n3,4\n", "no header"),
        (b"a,b\n1,2\n3,4,5\n6,7\n", "row 3: there are more cells"),
        (b'a,b\n1,x\n2,"y\n3,z\n4,w\n', "row 3.*quote"),
        (b"PK\x03\x04 cut short", "cannot be read"),
        (b"PAR1 cut short", "cannot be read"),
        (gzip.compress(CLEAN.encode())[:-9], "cannot be read"),
        (b"%PDF-1.7\n" + bytes(range(256)), "not a table"),
    ],
)
def test_broken_files(content, message, tmp_path):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "a.csv")


def test_missing_file(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read(tmp_path / "a.csv")


def test_limits(load, monkeypatch):
    with pytest.raises(InputError, match="more than 10,000 columns"):
        load(",".join(["a"] * 10_001) + "\n" + ",".join(["1"] * 10_001))
    monkeypatch.setitem(limits.LIMITS, "rows", 500)
    with pytest.raises(InputError, match="more than 500 rows"):
        load("a,b\n" + "1,2\n" * 1000)


def test_rows_keep_their_numbers_past_short_rows_and_the_sample(load):
    text = "Title\n\na,b\n" + "1.5,2.5\n" * 400 + "3.5\n\n4.5,oops\n5.5,6.5\n"
    with pytest.raises(InputError, match="row 406: 'oops' in column 'b'"):
        load(text)
    assert list(load(text, columns=["a"]).table.frame["a"][-3:]) == [3.5, 4.5, 5.5]
