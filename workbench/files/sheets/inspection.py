"""Look a sheet of an xlsx or xlsb file over before calamine unpacks it.

calamine makes room for the whole rectangle that a sheet's cells span, and copies a shared string
into each cell that uses it. If memory runs out, it aborts the program. Nor does it give number
formats, which tell a percentage from a fraction.
"""

from __future__ import annotations

import posixpath
import re
import struct
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

import numpy as np

from algorithms.contract.steps import Step, Steps
from workbench.files import limits
from workbench.files.sheets.grid import CELL_BYTES, Place, is_percent_format, used_range

_PIECE_BYTES, _RECORDS_A_STEP = 2**19, 30_000
_BUILT_IN_PERCENTAGES = {9, 10}
_CELL_START = re.compile(rb"<(?:\w+:)?c[\s>/]")
_REFERENCE = re.compile(rb"""r\s*=\s*["']([A-Za-z]{1,9})(\d{1,12})""")
_STRING_START = re.compile(rb"<(?:\w+:)?si[\s>/]")
# The numbers of the binary format's records.
_ROW, _CELLS, _STRING_CELL, _STRING, _FORMAT, _STYLE = 0, range(2, 12), 7, 19, 44, 47
_SHEET, _STYLES_BEGIN = 156, 617


@dataclass
class Inspection:
    """`part` names the sheet's entry in the archive. `down` and `across` place its filled cells,
    and `percentages` lists, for each row, the columns that have such a format."""

    part: str
    file_bytes: int
    string_sizes: list[int]
    percent_styles: set[int]
    down: array[int] = field(default_factory=lambda: array("q"))
    across: array[int] = field(default_factory=lambda: array("q"))
    percentages: dict[int, list[int]] = field(default_factory=dict)
    letters: int = 0

    def add(self, row: int, column: int, style: int) -> None:
        self.down.append(row)
        self.across.append(column)
        if style in self.percent_styles:
            self.percentages.setdefault(row, []).append(column)

    def use_string(self, index: int) -> None:
        self.letters += self.string_sizes[index] if index < len(self.string_sizes) else 0

    def pause(self) -> Step:
        limits.check_unpacked(self.letters + CELL_BYTES * len(self.down), self.file_bytes)
        return Step()

    def strays(self) -> list[Place]:
        """The cells far from the table. It is refused if it is too large even without them."""
        down, across = np.array(self.down), np.array(self.across)
        (bottom, right), strays = used_range(down, across)
        area = (bottom + 1 - down.min(initial=bottom)) * (right + 1 - across.min(initial=right))
        limits.check_unpacked(CELL_BYTES * int(area), self.file_bytes)
        return strays


def inspect_sheet(archive: ZipFile, name: str, file_bytes: int) -> Steps[Inspection]:
    binary = any(entry.lower().endswith("workbook.bin") for entry in archive.namelist())
    suffix = ".bin" if binary else ".xml"
    strings, styles = (_contents(archive, part + suffix) for part in ("sharedstrings", "styles"))
    part = _sheet_part(archive, name, suffix)
    if binary:
        sizes = [len(data) for kind, data in _records(strings) if kind == _STRING]
        inspection = Inspection(part, file_bytes, sizes, _binary_percent_styles(styles))
        yield from _scan_binary(archive.read(part), inspection)
        return inspection
    sizes = list(map(len, _STRING_START.split(strings)))[1:]
    inspection = Inspection(part, file_bytes, sizes, _percent_styles(styles))
    if inspection.percent_styles or not (yield from _is_dense(archive, inspection)):
        yield from _scan(archive, inspection)
    return inspection


def without_cells(data: bytes, strays: list[Place], binary: bool) -> bytes:
    """A sheet's entry without its strays."""
    if binary:
        kept, row = bytearray(), 0
        for kind, body, whole in _framed_records(data):
            row = _whole_number(body) if kind == _ROW else row
            if kind not in _CELLS or (row, _whole_number(body)) not in strays:
                kept += whole
        return bytes(kept)
    for letters, digits in set(_REFERENCE.findall(data)):
        if (int(digits) - 1, _column(letters.decode())) in strays:
            named = rb"""<((?:\w+:)?c)\s[^>]*?\br=["']%b%b["'][^>]*(?<!/)>.*?</\1>"""
            data, count = re.subn(named % (letters, digits), b"", data, flags=re.DOTALL)
            if not count:
                raise ValueError(f"cell {(letters + digits).decode()}")
    return data


def _contents(archive: ZipFile, name: str) -> bytes:
    entries = (e for e in archive.namelist() if posixpath.basename(e.lower()) == name)
    return next(map(archive.read, entries), b"")


def _sheet_part(archive: ZipFile, name: str, suffix: str) -> str:
    book = _contents(archive, "workbook" + suffix)
    if suffix == ".bin":
        sheets = (_wide_strings(data[8:]) for kind, data in _records(book) if kind == _SHEET)
        links = {title: link for link, title in sheets}
    else:
        links = {
            sheet.get("name", ""): link
            for sheet in ElementTree.fromstring(book).iterfind(".//{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id")
        }
    relations = ElementTree.fromstring(_contents(archive, f"workbook{suffix}.rels"))
    targets = {relation.get("Id"): relation.get("Target", "") for relation in relations}
    ending = "/" + targets[links[name]].lstrip("./").lower()
    entries = {"/" + entry.replace("\\", "/").lower(): entry for entry in archive.namelist()}
    return entries[min((entry for entry in entries if entry.endswith(ending)), key=len)]


def _percent_styles(styles: bytes) -> set[int]:
    root = ElementTree.fromstring(styles or b"<none/>")
    formats = _BUILT_IN_PERCENTAGES | {
        int(entry.get("numFmtId", 0))
        for entry in root.iterfind("{*}numFmts/{*}numFmt")
        if is_percent_format(entry.get("formatCode", ""))
    }
    listed = enumerate(root.iterfind("{*}cellXfs/{*}xf"))
    return {style for style, entry in listed if int(entry.get("numFmtId", 0)) in formats}


def _pieces(archive: ZipFile, part: str) -> Iterator[bytes]:
    """An XML entry in pieces that part before a tag."""
    with archive.open(part) as file:
        rest = b""
        while piece := file.read(_PIECE_BYTES):
            cut = max((rest := rest + piece).rfind(b"<"), 0)
            yield rest[:cut]
            rest = rest[cut:]
            if len(rest) > limits.MAX_LINE_BYTES:
                raise ValueError("a cell of several megabytes")
        yield rest


def _is_dense(archive: ZipFile, inspection: Inspection) -> Steps[bool]:
    """A quick look, which clears the ordinary sheet: cells side by side, and short strings."""
    cells = placed = height = width = 0
    for piece in _pieces(archive, inspection.part):
        cells += len(_CELL_START.findall(piece))
        if references := _REFERENCE.findall(piece):
            letters, digits = zip(*references, strict=True)
            placed += len(references)
            height = max(height, *map(int, set(digits)))
            width = max(width, *(_column(column.decode()) + 1 for column in set(letters)))
        yield Step()
    size = cells * max(inspection.string_sizes, default=0) + CELL_BYTES * height * width
    affordable = size <= limits.most_unpacked(inspection.file_bytes)
    return affordable and placed >= cells and height * width <= 4 * cells + 1000


def _scan(archive: ZipFile, inspection: Inspection) -> Steps[None]:
    row, column, cell, index = -1, -1, dict[str, str](), list[str]()

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, cell
        tag = tag.rpartition(":")[2]
        if tag == "c":
            cell, column = attributes, column + 1
            if reference := cell.get("r"):
                letters = reference.rstrip("0123456789")
                row, column = int(reference[len(letters) :]) - 1, _column(letters)
        elif tag in ("v", "is"):
            inspection.add(row, column, int(cell.get("s") or 0))
            if cell.get("t") == "s":
                parser.CharacterDataHandler, parser.EndElementHandler = index.append, end_index
        elif tag == "row":
            row, column = int(attributes.get("r", row + 2)) - 1, -1

    def end_index(tag: str) -> None:
        inspection.use_string(int("".join(index) or 0))
        index.clear()
        parser.CharacterDataHandler = parser.EndElementHandler = None

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    for piece in _pieces(archive, inspection.part):
        parser.Parse(piece)
        yield inspection.pause()


@cache
def _column(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def _scan_binary(data: bytes, inspection: Inspection) -> Steps[None]:
    row = 0
    for count, (kind, body) in enumerate(_records(data)):
        if kind == _ROW:
            row = _whole_number(body)
        elif kind in _CELLS:
            inspection.add(row, _whole_number(body), _whole_number(body[4:7]))
            if kind == _STRING_CELL:
                inspection.use_string(_whole_number(body[8:]))
        if count % _RECORDS_A_STEP == 0:
            yield inspection.pause()
    yield inspection.pause()


def _binary_percent_styles(styles: bytes) -> set[int]:
    formats, used = set(_BUILT_IN_PERCENTAGES), list[int]()
    for kind, body in _records(styles):
        if kind == _FORMAT and is_percent_format(_wide_strings(body[2:])[0]):
            formats.add(_whole_number(body[:2]))
        elif kind == _STYLES_BEGIN:
            used.clear()  # those before it are named styles, which no cell refers to
        elif kind == _STYLE:
            used.append(_whole_number(body[2:4]))
    return {style for style, number in enumerate(used) if number in formats}


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    return ((kind, body) for kind, body, _ in _framed_records(data))


def _framed_records(data: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Each record's number, its body, and the whole of it. The number and the body's size come
    first, in seven bits a byte."""
    at = 0
    while at < len(data):
        start, numbers = at, [0, 0]
        for place in range(2):
            for shift in range(0, 28, 7):
                numbers[place] |= (data[at] & 127) << shift
                at += 1
                if data[at - 1] < 128:
                    break
        at += numbers[1]
        yield numbers[0], data[at - numbers[1] : at], data[start:at]


def _whole_number(data: bytes) -> int:
    return int.from_bytes(data[:4], "little")


def _wide_strings(data: bytes) -> tuple[str, str]:
    """Two strings in UTF-16, each after its length. The second may be absent."""
    end = 4 + 2 * struct.unpack_from("<I", data)[0]
    second = data[end + 4 :][: 2 * _whole_number(data[end:])]
    return data[4:end].decode("utf-16-le"), second.decode("utf-16-le")
