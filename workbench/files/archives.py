"""A zip or gzip file that holds a table. It is unpacked into a temporary folder."""

from __future__ import annotations

import gzip
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO

from algorithms.contract.steps import Step, Steps
from algorithms.core.text import Problem
from workbench.files import limits
from workbench.files.options import ARCHIVE_SUFFIXES, READ_SUFFIXES
from workbench.files.text.decoding import encoding_of

GZIP_START = b"\x1f\x8b"
_PIECE_BYTES = 2**22
_UTF8_NAMES = 0x800
_COMPANIONS = ("readme", "license", "licence", "index", "codebook")


def unpack(path: Path, start: bytes, folder: Path) -> Steps[Path]:
    """The table's file in `folder`. Its name is Namu's own, so no entry can point elsewhere."""
    size = path.stat().st_size
    try:
        if start.startswith(GZIP_START):
            with gzip.open(path) as packed:
                return (yield from _copied(packed, Path(path.stem).suffix, folder, size))
        with zipfile.ZipFile(path) as archive:
            entries = _table_entries(archive)
            limits.check_unpacked(sum(entry.file_size for entry in entries), size)
            for entry in entries:
                with archive.open(entry) as member:
                    table = yield from _copied(member, _name(entry).suffix, folder, size)
            return table
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, ValueError) as error:
        raise Problem("The archive is damaged ({reason}).", reason=str(error)[:100]) from None


def _table_entries(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """The one table, after its `.names` file if it has one."""
    files = [e for e in archive.infolist() if not (e.is_dir() or _is_hidden(_name(e)))]
    names = [entry for entry in files if _name(entry).suffix.lower() == ".names"]
    readable = set(READ_SUFFIXES) - {".names", *ARCHIVE_SUFFIXES}
    tables = [entry for entry in files if _name(entry).suffix.lower() in readable] or files
    tables = [e for e in tables if not _name(e).stem.lower().startswith(_COMPANIONS)] or tables
    if len(tables) != 1:
        raise Problem(
            "The archive must hold one table, but it holds {count}: {names}. Unpack it first.",
            count=len(tables),
            names=[_name(entry).name for entry in tables],
        )
    entries = [e for e in names if _name(e).stem == _name(tables[0]).stem][:1] + tables
    if any(entry.flag_bits & 1 for entry in entries):
        raise Problem("It is protected by a password. Save a copy without one.")
    # Only these two are unpacked a bounded piece at a time.
    if any(e.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for e in entries):
        raise Problem("It is a compressed archive. Unpack it first.")
    return entries


def _name(entry: zipfile.ZipInfo) -> PurePosixPath:
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAMES:
        with suppress(UnicodeError, Problem):
            raw = name.encode("cp437")
            name = raw.decode(encoding_of(raw))
    return PurePosixPath(name)


def _is_hidden(name: PurePosixPath) -> bool:
    return name.name.startswith(".") or "__MACOSX" in name.parts


def _copied(source: IO[bytes] | gzip.GzipFile, suffix: str, folder: Path, size: int) -> Steps[Path]:
    path = folder / f"table{suffix.lower() if suffix.lower() in READ_SUFFIXES else '.txt'}"
    with path.open("wb") as file:
        while piece := source.read(_PIECE_BYTES):
            limits.check_unpacked(file.tell() + len(piece), size)
            file.write(piece)
            yield Step()
    return path
