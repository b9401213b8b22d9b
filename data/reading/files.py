"""From a path to its grids, whatever the format. The first bytes tell the format, not the extension."""

import gzip
import hashlib
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyarrow as pa

from airproof.data.reading import delimited, r_files, workbooks
from airproof.data.reading.grid import Column, Grid, Job
from airproof.data.reading.limits import check_size
from airproof.data.table import Source
from airproof.runtime.errors import InputError

R_SUFFIXES = (".rds", ".rda", ".rdata")
DATA_SUFFIXES = (
    ".csv",
    ".tsv",
    ".txt",
    ".dat",
    ".xlsx",
    ".xls",
    ".ods",
    ".parquet",
    ".gz",
    ".zip",
    *R_SUFFIXES,
)
DAMAGE = (OSError, EOFError, zipfile.BadZipFile, zlib.error, pa.ArrowException, NotImplementedError)
DEEPEST_ARCHIVE = 3


def source_of(path: Path, name: str) -> Source:
    if not path.is_file():
        cause = "is a folder: name the files in it" if path.is_dir() else "does not exist"
        raise InputError(f"{path} {cause}.")
    check_size(name, bytes=path.stat().st_size)
    with _blaming(name), path.open("rb") as file:
        return Source(name, hashlib.file_digest(file, "sha256").hexdigest())


def grids_of(path: Path, name: str, job: Job, depth: int = 0) -> list[Grid]:
    if depth > DEEPEST_ARCHIVE:
        raise InputError(f"{name} is an archive within {DEEPEST_ARCHIVE} others. Unpack it first.")
    with _blaming(name):
        with path.open("rb") as file:
            magic = file.read(4)
        if name.lower().endswith(R_SUFFIXES):
            return [_typed_grid(name, r_files.read_frame(path, name, job.options.sheet))]
        if magic == b"PAR1":
            return [_typed_grid(name, _parquet(path, name))]
        if magic[:2] == b"\x1f\x8b":
            with gzip.open(path) as packed:
                return _unpacked(packed, name.removesuffix(".gz"), job, depth)
        if magic == b"\xd0\xcf\x11\xe0" or (magic == b"PK\x03\x04" and _is_workbook(path, name)):
            return [workbooks.read_grid(path, name, job)]
        if magic in (b"PK\x03\x04", b"PK\x05\x06"):
            return _members(path, name, job, depth)
        return [delimited.read_grid(path, name, job)]


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise InputError(f"{name} cannot be read ({error}). Save or download it again.") from None


def _is_workbook(path: Path, name: str) -> bool:
    with zipfile.ZipFile(path) as archive:
        check_size(name, bytes=sum(member.file_size for member in archive.infolist()))
        return not {"[Content_Types].xml", "content.xml"}.isdisjoint(archive.namelist())


def _members(path: Path, name: str, job: Job, depth: int) -> list[Grid]:
    grids = []
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            inner = PurePosixPath(member.filename.lower())
            if member.is_dir() or inner.name.startswith("."):
                continue
            if inner.suffix not in DATA_SUFFIXES or inner.name.startswith(("readme", "licen")):
                job.note(f"{name}: {member.filename} is not a data file, and was left out.")
            elif member.flag_bits & 1:
                raise InputError(f"{name} has a password. Unpack it first.")
            else:
                with archive.open(member) as packed:
                    grids += _unpacked(packed, f"{name}/{member.filename}", job, depth)
    if not grids:
        raise InputError(f"{name} holds no data file ({', '.join(DATA_SUFFIXES)}).")
    return grids


def _unpacked(packed: Any, name: str, job: Job, depth: int) -> list[Grid]:
    with TemporaryDirectory() as folder:
        path, lines = Path(folder, "unpacked"), 0
        with path.open("wb") as file:
            while block := packed.read(1 << 24):
                file.write(block)
                lines += block.count(b"\n")
                check_size(name, bytes=file.tell(), rows=lines)
        return grids_of(path, name, job, depth + 1)


def _parquet(path: Path, name: str) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        check_size(name, rows=file.metadata.num_rows, columns=file.metadata.num_columns)
        flat = [field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)]
        table = file.read(flat)
    fields = [f.with_type(pa.float64()) if pa.types.is_decimal(f.type) else f for f in table.schema]
    frame = table.cast(pa.schema(fields)).to_pandas(date_as_object=False, split_blocks=True)
    return frame.rename(columns={"__index_level_0__": ""})


def _typed_grid(name: str, frame: pd.DataFrame) -> Grid:
    check_size(name, rows=len(frame), columns=frame.shape[1])
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    return Grid(name, [Column(str(label).strip(), values) for label, values in frame.items()])
