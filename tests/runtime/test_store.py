import os

from airproof.runtime.store import Store


def test_a_damaged_entry_is_named_and_dropped(store, capsys):
    store.put("key", [1.5] * 100)
    assert store.get("key") == [1.5] * 100
    path = store.folder / "key"
    path.write_bytes(path.read_bytes().replace(b"\xf8", b"\xf9", 3))
    assert store.get("key") is None
    assert "damaged" in capsys.readouterr().err


def test_trimming_keeps_what_was_used_last(tmp_path):
    store = Store(tmp_path, limit=4500)
    for age, key in enumerate("abcdef"):
        store.put(key, bytes(1000))
        os.utime(tmp_path / key, (1000 - age, 1000 - age))
    store.get("f")
    store.trim()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b", "c", "f"]
