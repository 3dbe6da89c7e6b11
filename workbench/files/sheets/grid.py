"""A sheet's cells, whatever the format. They are set out as CSV, so that one account serves all."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from algorithms.contract.steps import Step, Steps, stages
from algorithms.core.record import Ints
from algorithms.core.text import N_, Problem, Text
from workbench.files import limits
from workbench.files.draft import Draft
from workbench.files.text.decoding import BLOCK_BYTES, Block
from workbench.files.text.delimited import read_cells
from workbench.files.text.records import Dialect

LISTING, READING = stages({N_("Reading the sheet"): 3, N_("Reading the cells"): 1})

CELL_BYTES = 32
"""What a cell costs while its sheet is unpacked, be it empty."""

_CELLS_A_STEP = 20_000
_ROWS_ABOVE_THE_DATA = 1000
_FAR_ROWS, _FAR_COLUMNS, _STRAYS_AT_MOST = 100, 50, 20
_FORMAT_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')

Place: TypeAlias = tuple[int, int]
"""A row and a column, from 0."""


class Merge(NamedTuple):
    """A cell merged down a column, which belongs to each of its rows."""

    top: int
    bottom: int
    column: int


@dataclass
class Grid:
    """`rows` gives rising row numbers from 0, each with its cells. An empty cell is "".
    `strays` are the cells that lie far from the table, and were left out of it."""

    rows: Iterable[tuple[int, list[Any]]]
    height: int
    width: int
    merges: Sequence[Merge] = ()
    strays: list[Place] = field(default_factory=list)


def grid_of(rows: dict[int, list[Any]], merges: Sequence[Merge] = ()) -> Grid:
    """From rows of any length, by their numbers in rising order."""
    filled = {n: [p for p, cell in enumerate(row) if cell != ""] for n, row in rows.items()}
    down = np.repeat(np.array(list(filled), np.int64), list(map(len, filled.values())))
    across = np.array([place for places in filled.values() for place in places], np.int64)
    (bottom, right), strays = used_range(down, across)
    kept = [(n, row[: right + 1]) for n, row in rows.items() if n <= bottom and filled[n]]
    return Grid(kept, bottom + 1 - (kept[0][0] if kept else 0), right + 1, merges, strays)


def used_range(down: Ints, across: Ints) -> tuple[Place, list[Place]]:
    """From the row and column of each filled cell: the table's last ones, and the cells beyond."""
    near = (down <= _last_near(down, _FAR_ROWS)) & (across <= _last_near(across, _FAR_COLUMNS))
    corner = int(down[near].max(initial=-1)), int(across[near].max(initial=-1))
    return corner, list(zip(down[~near].tolist(), across[~near].tolist(), strict=True))


def cell_name(place: Place) -> str:
    """As in Z1048576."""
    letters, column = "", place[1] + 1
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{place[0] + 1}"


def is_percent_format(code: str) -> bool:
    return "%" in _FORMAT_LITERAL.sub("", code)


def percent(fraction: float) -> str:
    """A percentage as its sheet shows it, and as a CSV file saved from that sheet holds it."""
    return f"{100 * fraction:.15g}%"


def read_grid(grid: Grid, draft: Draft, file_bytes: int) -> Steps[None]:
    if not grid.height:
        raise Problem("It is empty.")
    if grid.strays:
        draft.notices.append(
            Text(
                "Cells that lie far from the table were left out: {cells}.",
                cells=map(cell_name, grid.strays),
            )
        )
    blocks = yield from LISTING.run(_blocks(grid, draft.options.max_rows, file_bytes))
    yield from READING.run(read_cells(blocks, Dialect(","), draft, sheet=True))


def _last_near(places: Ints, far: int) -> int:
    """The last place before a wide gap with only a few cells beyond it."""
    distinct, counts = np.unique(places, return_counts=True)
    within = np.cumsum(counts)[:-1]
    few = len(places) - within <= np.minimum(_STRAYS_AT_MOST, within // 2)
    ends = distinct[:-1][(np.diff(distinct) > far) & few]
    return int(ends[0] if len(ends) else places.max(initial=-1))


def _blocks(grid: Grid, wanted: int | None, file_bytes: int) -> Steps[list[Block]]:
    """A line for each row of the sheet, so that line numbers are row numbers."""
    height = grid.height if wanted is None else min(grid.height, wanted + _ROWS_ABOVE_THE_DATA)
    limits.check_shape(height, grid.width)
    blocks: list[Block] = []
    lines: list[str] = []
    size = written = filled = next_number = 0
    for number, row in _unmerged(grid):
        cells = ",".join(map(_cell, row)) + "," * (grid.width - len(row))
        lines.append("\n" * (number - next_number) + cells + "\n")
        size, filled, next_number = size + len(lines[-1]), filled + 1, number + 1
        if size > BLOCK_BYTES:
            blocks.append(Block(blocks[-1].end if blocks else 1, _encoded(lines)))
            lines, size, written = [], 0, written + size
            limits.check_unpacked(written, file_bytes)
        if filled >= height:
            break
        if filled % (_CELLS_A_STEP // grid.width + 1) == 0:
            yield Step(filled / height)
    if lines:
        blocks.append(Block(blocks[-1].end if blocks else 1, _encoded(lines)))
    return blocks


def _encoded(lines: list[str]) -> bytes:
    return "".join(lines).encode(errors="replace")


def _unmerged(grid: Grid) -> Iterator[tuple[int, list[Any]]]:
    starting: dict[int, list[Merge]] = {}
    for merge in grid.merges:
        if 0 <= merge.column < grid.width:
            starting.setdefault(merge.top, []).append(merge)
    carried: dict[int, tuple[Any, int]] = {}
    for number, row in grid.rows:
        if carried or number in starting:
            row = row + [""] * (grid.width - len(row))
            carried = {place: held for place, held in carried.items() if number <= held[1]}
            for place, (value, _) in carried.items() if any(c != "" for c in row) else ():
                row[place] = value
            carried |= {m.column: (row[m.column], m.bottom) for m in starting.get(number, ())}
        yield number, row


def _cell(value: Any) -> str:
    if isinstance(value, float):
        exact = abs(value) < 2**53  # in plain digits, a larger one would pass for a code
        return (
            repr(value).removesuffix(".0") if exact else np.format_float_scientific(value, trim="-")
        )
    if isinstance(value, str | timedelta):
        text = str(value).replace("\r\n", "\r").replace("\n", "\r").replace("\0", "")
        return '"' + text.replace('"', '""') + '"' if text else ""
    return str(value).upper() if isinstance(value, bool) else str(value)
