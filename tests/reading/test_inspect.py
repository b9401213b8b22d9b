import json
from dataclasses import fields

from airproof.cli import main
from airproof.cli.reading_options import ReadingFlags
from airproof.data.reading import ReadOptions

TEXT = "place,date,[red]no2 (ppb)\nA,01/02/2024,10\nA,02/02/2024,-999\nB,01/02/2024,20\nB,01/02/2024,20\n"
FLAGS = ["--site", "place", "--dates", "day-first"]


def test_json(save, capsys):
    assert main(["inspect", str(save(TEXT)), "--json", *FLAGS, "--period", "2024-01-01", "2024-12-31"]) == 0
    summary = json.loads(capsys.readouterr().out)
    variable = summary["variables"]["[red]no2 (ppb)"]
    assert (variable["n"], variable["mean"], variable["unit"]) == (2, 15, "ppb")
    assert (summary["sites"], summary["step"], summary["dropped"][0]["row"]) == (2, "1 day", 5)


def test_text(save, capsys):
    assert main(["inspect", str(save(TEXT)), *FLAGS, "--rename-sites", "A=Αθήνα", "--missing", "-7"]) == 0
    shown = capsys.readouterr().out
    for expected in ("[red]no2", "Αθήνα", "2024-02-01", "1 day", "33.3%", "-999", "row 5: repeats"):
        assert expected in shown


def test_bad_input(save, capsys):
    assert main(["inspect", str(save(TEXT))]) == 2
    assert "--dates" in capsys.readouterr().err


def test_every_option_has_a_flag():
    assert {field.name for field in fields(ReadingFlags)} | {"site", "time"} == set(ReadOptions.model_fields)
