"""frames.rda and frame.rds hold invented values, and were made by frames.R beside them."""

from pathlib import Path

import pandas as pd
import pytest

from airproof.data.reading import ReadOptions, read
from airproof.runtime.errors import InputError

FOLDER = Path(__file__).with_name("r_files")


def test_rds():
    frame = read(FOLDER / "frame.rds").table.frame
    assert list(frame["site"]) == ["NA", 'a"); q("', "Šiauliai"]
    assert set(frame["time"]) == {pd.Timestamp("2024-01-13 05:00")}
    assert frame["no2"].fillna(0).tolist() == [0, 3, 1]


def test_rda_with_several_frames():
    with pytest.raises(InputError, match=r"'daily', 'hourly'.*--sheet"):
        read(FOLDER / "frames.rda")
    frame = read(FOLDER / "frames.rda", ReadOptions(sheet="daily")).table.frame
    assert frame.to_numpy().tolist() == [[pd.Timestamp("2024-01-13"), 2.5]]


def test_not_an_r_file(save):
    with pytest.raises(InputError, match="R cannot read"):
        read(save("a,b\n1,2\n", "a.rds"))
