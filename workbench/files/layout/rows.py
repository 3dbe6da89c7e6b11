"""A file's rows as text, and what the rows of a table's body have in common."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from workbench.files.kinds.dates import moment
from workbench.files.kinds.numerals import is_gap, numeral

JUDGED_COLUMNS = 300
BRACKETED = re.compile(r"[(\[].*[)\]]")
NOTE = re.compile(
    r"[○□■•(]? ?(?:(?:data )?sources?|(?:foot)?notes?|출처|자료(?:출처|원)?|주석?|단위|비고|참고)"
    r"\s*\d*\s*[:)：]",
    re.IGNORECASE,
)

ValueColumns: TypeAlias = dict[int, bool]
"""The places of the columns that hold numbers (True) or dates (False)."""


@dataclass(frozen=True)
class Row:
    """A record that begins on `line` and ends before line `end`, with its cells tidied."""

    line: int
    end: int
    cells: tuple[str, ...]
    all_quoted: bool = False

    def __getitem__(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""

    @cached_property
    def filled(self) -> tuple[str, ...]:
        return tuple(cell for cell in self.cells if cell)

    @cached_property
    def extent(self) -> int:
        """How far its last filled cell lies."""
        return next((n for n in range(len(self.cells), 0, -1) if self.cells[n - 1]), 0)

    @property
    def excerpt(self) -> str:
        text = ", ".join(self.filled[:20]).replace("\n", " ")
        return text if len(text) <= 60 else text[:59] + "…"


def lines_of(rows: Sequence[Row]) -> str:
    return str(rows[0].line) if len(rows) == 1 else f"{rows[0].line}–{rows[-1].line}"


def usual_width(widths: Iterable[int]) -> int:
    """The width that most cells lie in, so that many short titles cannot outvote the table."""
    return max(Counter(widths).items(), key=lambda item: item[0] * item[1])[0]


def is_value(cell: str) -> bool:
    return numeral(cell) is not None or moment(cell) is not None


def value_columns(rows: Sequence[Row]) -> ValueColumns:
    columns = {}
    judged = rows[:30]
    for place in range(min(max((row.extent for row in judged), default=0), JUDGED_COLUMNS)):
        cells = [row[place] for row in judged if not is_gap(row[place])]
        if 2 * sum(numeral(cell) is not None for cell in cells) > len(cells):
            columns[place] = True
        elif 2 * sum(moment(cell) is not None for cell in cells) > len(cells):
            columns[place] = False
    return columns


def misfits(row: Row, columns: ValueColumns) -> list[str]:
    """The row's cells that are out of place in a column of numbers or dates."""
    return [
        row[place]
        for place, numeric in columns.items()
        if not is_gap(row[place]) and (numeral if numeric else moment)(row[place]) is None
    ]


def recurring(row: Row, below: Sequence[Row], skipped: Iterable[int] = ()) -> int:
    """How many of the row's cells are found again in their own column, as labels are."""
    places = set(range(min(row.extent, JUDGED_COLUMNS))) - set(skipped)
    # A copy of the whole row may be the header again, where files were joined.
    others = [other for other in below if other.cells != row.cells or row.extent == 1]
    return sum(any(other[n] == row[n] for other in others) for n in places if row[n])
