"""OpenDocument sheets. A few bytes there can repeat a cell a billion times, so the file is read
as a stream, with the cells counted as they come."""

from __future__ import annotations

from pathlib import Path
from typing import Any
from xml.parsers import expat
from zipfile import ZipFile

from python_calamine import PasswordError

from algorithms.contract.steps import Step, Steps
from workbench.files import limits
from workbench.files.sheets.grid import CELL_BYTES, Grid, Merge, grid_of, percent

CONTENT = "content.xml"
_CELLS = ("table:table-cell", "table:covered-table-cell")
_BREAKS = {"text:s": " ", "text:tab": "\t", "text:line-break": "\n"}


class OpenDocument:
    def __init__(self, path: Path) -> None:
        self.path, names = path, []

        def note(tag: str, attributes: dict[str, str]) -> None:
            if tag == "table:table":
                names.append(attributes.get("table:name", ""))

        parser = expat.ParserCreate()
        parser.StartElementHandler = note
        with ZipFile(path) as archive, archive.open(CONTENT) as file:
            if b"encryption-data" in archive.read("META-INF/manifest.xml"):
                raise PasswordError
            parser.ParseFile(file)
        self.names = tuple(names)

    def grid(self, name: str) -> Steps[Grid]:
        sheet, parser = _Sheet(name, self.path.stat().st_size), expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = sheet.start, sheet.end
        parser.CharacterDataHandler = sheet.text
        with ZipFile(self.path) as archive, archive.open(CONTENT) as file:
            while piece := file.read(2**19):
                parser.Parse(piece)
                yield Step()
        return grid_of(sheet.rows, sheet.merges)


class _Sheet:
    """Gathers the rows of one sheet from the parser's events."""

    def __init__(self, name: str, file_bytes: int) -> None:
        self.name, self.file_bytes = name, file_bytes
        self.rows: dict[int, list[Any]] = {}
        self.merges: list[Merge] = []
        self._chosen = self._in_paragraph = self._in_comment = False
        self._number = self._column = self._copies = self._size = 0
        self._row: list[Any] = []
        self._cell: dict[str, str] = {}
        self._paragraphs: list[str] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self._chosen = attributes.get("table:name", "") == self.name
        elif tag == "office:annotation":
            self._in_comment = True
        elif tag == "table:table-row":
            self._row, self._column = [], 0
            self._copies = max(int(attributes.get("table:number-rows-repeated", 1)), 1)
        elif tag in _CELLS:
            self._cell, self._paragraphs = attributes, []
        elif tag == "text:p" and not self._in_comment:
            self._in_paragraph = True
            self._paragraphs.append("")
        elif tag in _BREAKS:
            self.text(_BREAKS[tag] * min(int(attributes.get("text:c", 1)), 100))

    def text(self, text: str) -> None:
        if self._in_paragraph and self._paragraphs:
            self._paragraphs[-1] += text

    def end(self, tag: str) -> None:
        self._in_paragraph &= tag != "text:p"
        self._in_comment &= tag != "office:annotation"
        if self._chosen and tag in _CELLS:
            self._add_cell()
        elif self._chosen and tag == "table:table-row":
            numbers = range(self._number, self._number + self._copies)
            self.rows |= dict.fromkeys(numbers if self._row else (), self._row)
            self._number = numbers.stop

    def _add_cell(self) -> None:
        cell, value = self._cell, self._value()
        copies = max(int(cell.get("table:number-columns-repeated", 1)), 1)
        if value != "":
            added = self._column + copies - len(self._row)
            self._size += self._copies * (CELL_BYTES * added + copies * len(str(value)))
            limits.check_unpacked(self._size, self.file_bytes)
            self._row += [""] * (added - copies) + [value] * copies
            down = int(cell.get("table:number-rows-spanned", 1))
            if down > 1 and cell.get("table:number-columns-spanned", "1") == "1":
                self.merges.append(Merge(self._number, self._number + down - 1, self._column))
        self._column += copies

    def _value(self) -> Any:
        cell = self._cell
        match cell.get("office:value-type"):
            case "float" | "currency":
                return float(cell["office:value"])
            case "percentage":
                return percent(float(cell["office:value"]))
            case "date":
                return cell["office:date-value"].replace("T", " ")
            case "boolean":
                return cell["office:boolean-value"].lower() == "true"
        return cell.get("office:string-value") or "\n".join(self._paragraphs)
