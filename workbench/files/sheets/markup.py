"""Tables in a web page, or in Excel 2003's XML. Portals offer both as "Excel downloads".

Only the file's own text is read: nothing that it links to is fetched, and no script runs.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import Any

from algorithms.contract.steps import Step, Steps, aside
from algorithms.core.text import Problem
from workbench.files import limits
from workbench.files.draft import Draft
from workbench.files.options import TEXT_SUFFIXES
from workbench.files.sheets.grid import CELL_BYTES, Grid, Merge, grid_of, read_grid
from workbench.files.sheets.workbooks import chosen_grid
from workbench.files.text.decoding import Block

_START = re.compile(
    rb"\s*<(?:\?xml|!doctype|!--|(?:html|head|body|table|meta|style|div|script|link|title|h\d|p)\b)",
    re.IGNORECASE,
)
_END = re.compile(rb"</(?:html|body|table|workbook)>\s*(?:<!--[^>]*>\s*)?\Z", re.IGNORECASE)
_LETTERS_A_STEP = 2**17
_ROWS, _CELLS = ("tr", "row"), ("td", "th", "cell")
_UNSEEN = ("script", "style", "comment")


def is_markup(blocks: list[Block], suffix: str) -> bool:
    """A plain table's first cell may hold a tag too, so such a file must also end as a page."""
    plain = suffix in ("", *TEXT_SUFFIXES) and not blocks[0].data.lstrip().startswith(b"<?xml ")
    return bool(_START.match(blocks[0].data) and (not plain or _END.search(blocks[-1].data[-500:])))


def read_markup(blocks: list[Block], draft: Draft) -> Steps[None]:
    size = sum(len(block.data) for block in blocks)
    page = _Page(size)
    for text in (block.data.decode() for block in blocks):
        for start in range(0, len(text), _LETTERS_A_STEP):
            page.feed(text[start : start + _LETTERS_A_STEP])
            yield Step()
    page.finish()
    if not page.names:
        raise Problem("It holds HTML or XML with no table in it.")
    yield from read_grid((yield from aside(chosen_grid(page, draft))), draft, size)


@dataclass
class _Table:
    """`taken` holds, by column, the last row that a cell from above reaches."""

    name: str
    rows: dict[int, list[Any]] = field(default_factory=dict)
    merges: list[Merge] = field(default_factory=list)
    taken: dict[int, int] = field(default_factory=dict)
    number: int = -1
    column: int = 0
    place: int = 0
    words: list[str] | None = None

    def end_cell(self) -> None:
        if self.words and (text := " ".join("".join(self.words).split())):
            row = self.rows.setdefault(self.number, [])
            row += [""] * (self.place + 1 - len(row))
            row[self.place] = text
        self.words = None


class _Page(HTMLParser):
    """Its tables, as the sheets of a workbook. Those of a web page have no names, and one that
    only frames the page must not be chosen, so the fullest comes first."""

    def __init__(self, file_bytes: int) -> None:
        super().__init__()
        self.names: tuple[str, ...] = ()
        self._tables: list[_Table] = []
        self._open: list[_Table] = []
        self._sheet = self._unseen = ""
        self._file_bytes, self._cells = file_bytes, 0

    def finish(self) -> None:
        for table in self._open:
            table.end_cell()
        tables = [table for table in self._tables if table.rows]
        if not self._sheet:
            tables.sort(key=lambda table: -sum(map(len, table.rows.values())))
        self.names = tuple(table.name for table in tables)

    def grid(self, name: str) -> Steps[Grid]:
        table = next(table for table in self._tables if table.name == name and table.rows)
        yield Step()
        return grid_of(dict(sorted(table.rows.items())), table.merges)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        tag, given = tag.removeprefix("ss:"), {k.removeprefix("ss:"): v or "" for k, v in attrs}
        if tag == "worksheet":
            self._sheet = given.get("name", "")
        elif tag == "table":
            self._tables.append(_Table(self._sheet or str(len(self._tables) + 1)))
            self._open.append(self._tables[-1])
        elif tag in _UNSEEN:
            self._unseen = tag
        elif self._open and tag in _ROWS:
            table = self._open[-1]
            table.end_cell()
            table.number, table.column = max(table.number + 1, _count(given, "index") - 1), 0
        elif self._open and tag in _CELLS:
            self._start_cell(self._open[-1], given)
        elif tag in ("br", "p", "div", "li"):
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        tag = tag.removeprefix("ss:")
        if tag == self._unseen:
            self._unseen = ""
        elif self._open and tag in (*_CELLS, *_ROWS, "table"):
            (self._open.pop() if tag == "table" else self._open[-1]).end_cell()

    def handle_data(self, data: str) -> None:
        if self._open and not self._unseen and (words := self._open[-1].words) is not None:
            words.append(data)

    def _start_cell(self, table: _Table, given: dict[str, str]) -> None:
        table.end_cell()
        table.number, start = max(table.number, 0), table.column
        column = max(table.column, _count(given, "index") - 1)
        while table.taken.get(column, -1) >= table.number:
            column += 1
        across = max(_count(given, "colspan"), _count(given, "mergeacross") + 1)
        bottom = table.number + max(_count(given, "rowspan") - 1, _count(given, "mergedown"))
        self._cells += column + across - start
        limits.check_unpacked(CELL_BYTES * self._cells, self._file_bytes)
        if bottom > table.number:
            table.taken |= dict.fromkeys(range(column, column + across), bottom)
            table.merges += [Merge(table.number, bottom, column)] if across == 1 else []
        table.place, table.column, table.words = column, column + across, []


def _count(attributes: dict[str, str], name: str) -> int:
    digits = attributes.get(name, "").strip()
    return int(digits) if digits.isdecimal() and len(digits) < 8 else 0
