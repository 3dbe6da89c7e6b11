"""The `.namu` file: a zip of JSON and `.npy` arrays. docs/project-files.md gives the format.

Nothing in it names code. A record is found by its stable id in the catalog, or not at all.
"""

from __future__ import annotations

import hashlib
import json
import math
import zipfile
import zlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from algorithms import catalog
from algorithms.compute.pool import chunks
from algorithms.contract.models import Clustering
from algorithms.contract.steps import Step, Steps, stages
from algorithms.core.text import N_, Problem, Text
from workbench.files import limits
from workbench.files.atomic import replacing
from workbench.files.project.codec import Array, Malformed, Packer, Unpacker
from workbench.session.project import Project
from workbench.session.report import pinned_runs

FORMAT, VERSION = "namu-project", 2
HEADER, OBJECTS = "project.json", "objects.jsonl"

_HEADER_BYTES, _OBJECTS_BYTES = 2**16, 10**9
_BYTES_A_STEP = 2**22
_ARRAYS, _RECORDS = stages({N_("Reading the tables"): 4, N_("Reading the runs"): 1})
_FAULTS = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, SyntaxError),
    *(ValueError, TypeError, LookupError, ArithmeticError, AttributeError, Problem),
)


def save_project(project: Project, path: str | Path) -> Steps[None]:
    """Stopping it, or any failure, leaves an earlier file of that name as it was."""
    packer = Packer(catalog.plugins().owners)
    packer.pack(project)
    size = sum(array.nbytes for array in packer.arrays)
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        with archive.open(_entry(OBJECTS, packed=True), "w") as file:
            written = 0
            for packed in packer.objects:
                line = json.dumps(packed, separators=(",", ":"), allow_nan=False) + "\n"
                written += file.write(line.encode())
                _check_size(size + written, written)
                yield Step(0.0)
        done = 0
        for place, array in enumerate(packer.arrays):
            for count in _write_array(archive, f"arrays/{place}.npy", array):
                done += count
                yield Step(done / size)
        _check_size(sum(entry.file_size for entry in archive.infolist()) + _HEADER_BYTES, written)
        header = {"format": FORMAT, "version": VERSION, "checksum": checksum(archive)}
        header |= {"plugins": packer.plugins} if packer.plugins else {}
        archive.writestr(_entry(HEADER, packed=False), json.dumps(header, indent=1))


def open_project(path: str | Path) -> Steps[Project]:
    try:
        with Path(path).open("rb") as file:
            if file.read(2) != b"PK":
                raise Problem("It is not a Namu project.")
            try:
                archive = zipfile.ZipFile(file)
                header = _header(archive)
            except _FAULTS as fault:
                raise _damaged(fault) from None
            version = _checked_version(archive, header)
            try:
                return (yield from _contents(archive, version, _plugins(header)))
            except _FAULTS as fault:
                raise _damaged(fault) from None
    except FileNotFoundError:
        raise Problem("There is no file {path}.", path=str(path)) from None
    except OSError as error:
        reason = Text("The system reports: {error}.", error=error.strerror or error)
    except MemoryError:
        reason = Text("There is not enough memory for it.")
    except Problem as problem:
        reason = problem.text
    raise Problem("{file} cannot be opened. {reason}", file=Path(path).name, reason=reason)


def checksum(archive: zipfile.ZipFile) -> str:
    """Ties the header to the other entries, each of which zip checks against its own CRC.
    It shows up an edit, but anyone can compute it anew, so the contents are checked as well."""
    entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    lines = [f"{e.filename} {e.file_size} {e.CRC}\n" for e in entries if e.filename != HEADER]
    return hashlib.sha256("".join(sorted(lines)).encode()).hexdigest()


def _damaged(fault: Exception) -> Problem:
    detail = " ".join(str(fault).split())[:120] or type(fault).__name__
    return Problem("It is damaged, or was changed outside Namu ({detail}).", detail=detail)


def _check_size(size: int, objects: int) -> None:
    if size > limits.MAX_PROJECT_BYTES or objects > _OBJECTS_BYTES:
        raise Problem(
            "The project is too large: it unpacks to {size:.1f} GB, and the limit is {limit} GB, "
            "of which {text} GB may be text. Keep fewer runs, or a sample of the rows.",
            size=size / 1e9,
            limit=limits.MAX_PROJECT_BYTES / 1e9,
            text=_OBJECTS_BYTES / 1e9,
        )


def _header(archive: zipfile.ZipFile) -> object:
    if HEADER not in archive.namelist():
        return None
    for entry in archive.infolist():
        # Only these two are unpacked a bounded piece at a time.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Malformed("unknown compression")
    with archive.open(HEADER) as file:
        return json.loads(file.read(_HEADER_BYTES))


def _checked_version(archive: zipfile.ZipFile, header: object) -> int:
    sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
    _check_size(sum(sizes.values()), sizes.get(OBJECTS, 0))
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise Problem("It is not a Namu project.")
    version = header.get("version")
    if isinstance(version, int) and version > VERSION:
        raise Problem(
            "A newer Namu saved it, in format version {version}. This one reads version {known}.",
            version=str(version)[:10],
            known=VERSION,
        )
    if not isinstance(version, int) or version < 1 or header.get("checksum") != checksum(archive):
        raise _damaged(Malformed("its checksum or version is wrong"))
    return version


def _plugins(header: Any) -> dict[str, str]:
    """These are only names to show. Nothing is loaded by them."""
    return {kind: str(name)[:100] or kind for kind, name in header.get("plugins", {}).items()}


def _contents(archive: zipfile.ZipFile, version: int, plugins: dict[str, str]) -> Steps[Project]:
    count = sum(name.startswith("arrays/") and name != "arrays/" for name in archive.namelist())
    arrays = []
    for place in range(count):
        reading = _read_array(archive, f"arrays/{place}.npy")
        arrays.append((yield from _ARRAYS.part(place, count).run(reading)))
    unpacker, project = Unpacker(catalog.records(), arrays, version, plugins), None
    size = archive.getinfo(OBJECTS).file_size
    with archive.open(OBJECTS) as file:
        while line := file.readline():
            project = unpacker.add(json.loads(line))
            yield _RECORDS.part(file.tell() - 1, size).step()
    if not isinstance(project, Project):
        raise Malformed("the last object is not a project")
    _check_runs(project)
    return project


def _check_runs(project: Project) -> None:
    """What no record can check alone: that the parts of a run belong together."""
    for run in chain(project.runs, *map(pinned_runs, project.reports)):
        model, table = run.fitted.model, run.fitted.table
        if isinstance(model, Clustering):
            clusters = model.assignments
            if clusters.shape != (table.rows,) or not 0 <= model.count <= limits.MAX_CELLS:
                raise Malformed("the clusters do not fit the table")
            if ((clusters < -1) | (clusters >= model.count)).any():
                raise Malformed("a row's cluster does not exist")


def _entry(name: str, *, packed: bool) -> zipfile.ZipInfo:
    """With zip's default date, so that the same project gives the same bytes."""
    entry = zipfile.ZipInfo(name)
    entry.external_attr = 0o644 << 16
    entry.compress_type = zipfile.ZIP_DEFLATED if packed else zipfile.ZIP_STORED
    entry._compresslevel = 1  # type: ignore[attr-defined]  # public only from Python 3.13
    return entry


def _write_array(archive: zipfile.ZipFile, name: str, array: Array) -> Iterator[int]:
    header = npy.header_data_from_array_1_0(array)
    data = array.ravel("F" if header["fortran_order"] else "C").view(np.uint8).data
    # Measurements hardly shrink, and trying would take most of the time; codes shrink tenfold.
    packed = len(data) < 2**18 or len(zlib.compress(data[: 2**14], 1)) < 2**11
    with archive.open(_entry(name, packed=packed), "w", force_zip64=len(data) > 2**30) as file:
        npy.write_array_header_1_0(file, header)
        for part in chunks(len(data), _BYTES_A_STEP):
            file.write(data[part])
            yield part.stop - part.start


def _read_array(archive: zipfile.ZipFile, name: str) -> Steps[Array]:
    with archive.open(name) as file:
        npy.read_magic(file)
        shape, by_column, dtype = npy.read_array_header_1_0(file)
        size = math.prod(shape) * dtype.itemsize
        if dtype.kind not in "biuf" or not dtype.isnative or dtype.itemsize > 8:
            raise Malformed(f"{name} does not hold plain numbers")
        if size != archive.getinfo(name).file_size - file.tell():
            raise Malformed(f"{name} is not as long as its shape says")
        if max(shape, default=0) > max(size, limits.MAX_CELLS):
            raise Malformed(f"{name} has an impossible shape")
        data = np.empty(size, np.uint8)
        for part in chunks(size, _BYTES_A_STEP):
            data.data[part] = file.read(part.stop - part.start)
            yield Step(part.stop / size)
    values = data != 0 if dtype.kind == "b" else data.view(dtype)
    return values.reshape(shape, order="F" if by_column else "C")
