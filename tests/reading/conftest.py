import textwrap

import pytest

from airproof.data.reading import ReadOptions, read


@pytest.fixture
def save(tmp_path):
    def save(text, name="data.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_text(textwrap.dedent(text).removeprefix("\n"), encoding=encoding)
        return path

    return save


@pytest.fixture
def load(save):
    """Read invented files, given as text."""

    def load(*texts, columns=None, numeric=(), **options):
        paths = [save(text, f"{name}.csv") for name, text in zip("abcd", texts, strict=False)]
        return read(paths, ReadOptions(**options), columns=columns, numeric=numeric)

    return load


@pytest.fixture
def lines(load):
    """The table of those files, as lines of CSV."""

    def lines(*texts, **options):
        frame = load(*texts, **options).table.frame
        return frame.to_csv(index=False, date_format="%Y-%m-%d %H:%M", float_format="%g").splitlines()

    return lines
