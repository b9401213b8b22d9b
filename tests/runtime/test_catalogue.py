import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from airproof.data.catalogue import files, load
from airproof.runtime.errors import AirproofError, InputError
from airproof.studies import load_study
from airproof.studies.data_sets import load_data

CONTENT = b"time,pm10\n2020-01-01,12\n"


@pytest.fixture
def origin(tmp_path, monkeypatch):
    """A file on a loopback server, which the catalogue knows as set/file.csv."""
    served = tmp_path / "served"
    served.mkdir()
    (served / "file.csv").write_bytes(CONTENT)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setattr(files, "HOST", f"http://127.0.0.1:{server.server_port}")
        entry = {"origin": "file.csv", "sha256": hashlib.sha256(CONTENT).hexdigest()}
        monkeypatch.setitem(files.ORIGINS, "set/file.csv", entry)
        monkeypatch.setenv("AIRPROOF_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("AIRPROOF_DATA", str(tmp_path / "data"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield served / "file.csv"
        server.shutdown()


def test_a_file_is_downloaded_once(origin):
    assert files.fetch("set/file.csv").read_bytes() == CONTENT
    origin.unlink()
    assert files.fetch("set/file.csv").read_bytes() == CONTENT


def test_a_changed_download_is_refused(origin):
    origin.write_bytes(CONTENT + b"more")
    with pytest.raises(AirproofError, match=r"checksum differs.*AIRPROOF_DATA"):
        files.fetch("set/file.csv")


def test_a_local_copy_comes_first_and_is_checked(origin, tmp_path):
    local = tmp_path / "data" / "set" / "file.csv"
    local.parent.mkdir(parents=True)
    local.write_bytes(CONTENT)
    assert files.fetch("set/file.csv") == local
    local.write_bytes(b"edited")
    with pytest.raises(InputError, match="checksum differs"):
        files.fetch("set/file.csv")


def test_the_default_sets_have_their_documented_sizes():
    assert load("germany").frame["site"].nunique() == 70
    assert load_data(load_study("lithuania")).frame["site"].nunique() == 32
    assert len(load("marylebone").frame) == 65_533


def test_the_downloaded_sets_have_their_documented_sizes(shared_data, monkeypatch):
    monkeypatch.setenv("AIRPROOF_DATA", str(shared_data))
    beijing = load("beijing").frame
    assert (len(beijing), len(beijing[["longitude", "latitude"]].drop_duplicates())) == (420_768, 12)
    assert len(load("berlin").frame) == 7861
