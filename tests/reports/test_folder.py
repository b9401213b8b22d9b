import pandas as pd
import pytest

from airproof.reports import folder
from airproof.reports.document import Document, Paragraph
from airproof.runtime.errors import AirproofError, InputError


def write(out, text, csv=("scores",)):
    tables = {name: pd.DataFrame({"text": [text]}) for name in csv}
    folder.write_folder(out, Document("Title", "", [Paragraph(text)], []), tables=tables, csv=csv, record={})


def contents(out):
    return {path.name: path.read_bytes() for path in out.rglob("*") if path.is_file()}


def test_a_full_disk_is_named_and_leaves_the_last_output_whole(tmp_path, monkeypatch):
    def no_room(*_):
        raise OSError(28, "No space left on device")

    write(tmp_path, "first")
    before = contents(tmp_path)
    monkeypatch.setattr(folder, "render_pdf", no_room)
    with pytest.raises(AirproofError, match="No space left on device"):
        write(tmp_path, "second")
    assert contents(tmp_path) == before


def test_a_new_run_removes_our_outdated_files_and_keeps_the_users(tmp_path):
    write(tmp_path, "first", csv=["scores", "causal"])
    (tmp_path / "notes.txt").write_text("mine")
    write(tmp_path, "second")
    assert {"notes.txt", "scores.csv"} <= set(contents(tmp_path))
    assert "causal.csv" not in contents(tmp_path)


@pytest.mark.parametrize("name", ["report.pdf", "scores.csv", "results.json"])
def test_a_users_file_of_the_same_name_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="not from airproof"):
        write(tmp_path, "first")
    assert contents(tmp_path) == {name: b"mine"}
