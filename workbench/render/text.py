"""Reports as plain text, for the command and the clipboard."""

from __future__ import annotations

import csv
import io
import numbers
import re
import unicodedata
from collections.abc import Sequence
from typing import assert_never

from algorithms.core.text import Text
from algorithms.report.blocks import (
    Beside,
    Block,
    Grid,
    Heading,
    Notice,
    Offer,
    Verbatim,
    flattened,
)
from algorithms.report.chart import Chart
from algorithms.report.formula import Formula, Part
from algorithms.report.hierarchy import Hierarchy
from algorithms.report.printing import on_one_line
from workbench.render.cells import CellTexts
from workbench.render.hierarchy_text import as_outline
from workbench.render.language import say, tr, translate

SHOWN_ROWS, SHOWN_COLUMNS = 200, 30

_COPIED_ROWS = 20_000
_FORMULA = re.compile(r"(?![+-]?[\d.,]+(e[+-]?\d+)?%?$)\s*[=+@-]")
_RISKY_LINE = re.compile(r'\s*["=+@-]')


def as_text(report: Sequence[Block], *, trees: bool = True, tabs: bool = False) -> str:
    """With `tabs`, grids are whole and paste into a spreadsheet, and other lines are one cell."""
    texts = (_cells(b, trees) if tabs else _block_text(b, trees) for b in flattened(report))
    return "\n\n".join(filter(None, texts))


def _cells(block: Block, trees: bool) -> str:
    if isinstance(block, Grid):
        rows = grid_rows(block, _COPIED_ROWS, 500)
        return tab_separated(rows if any(rows[0]) else rows[1:]).removesuffix("\n")
    text = say(block.text) if isinstance(block, Heading) else _block_text(block, trees)
    lines = (text.strip() if isinstance(block, Formula) else text).expandtabs().splitlines()
    return "\n".join(f"'{line}" if _RISKY_LINE.match(line) else line for line in lines)


def tab_separated(rows: Sequence[Sequence[str]]) -> str:
    """Cells for the clipboard. One that a spreadsheet would run as a formula stays text."""
    lines = io.StringIO()
    safe = ([f"'{cell}" if _FORMULA.match(cell) else cell for cell in row] for row in rows)
    csv.writer(lines, "excel-tab", lineterminator="\n").writerows(safe)
    return lines.getvalue()


def _block_text(block: Block, trees: bool) -> str:
    match block:
        case Text():
            return say(block)
        case Heading():
            return f"== {say(block.text)} =="
        case Notice():
            return tr("Note: {text}", text=block.text.render(translate, "“{}”".format))
        case Verbatim():
            return block.text
        case Formula():
            return "    " + formula_text(block.parts)
        case Grid():
            return _grid_text(block)
        case Hierarchy():
            return as_outline(block) if trees else ""
        case Beside():
            return as_text(block.blocks, trees=trees)
        case Chart() | Offer():
            return ""
        case _:
            assert_never(block)


def formula_text(part: Part) -> str:
    return on_one_line(part, translate)


def grid_rows(grid: Grid, rows: int | None = None, columns: int | None = None) -> list[list[str]]:
    """The header, then the rows, as strings; row names come first if there are any."""
    header = [say(name) for name in grid.columns[:columns]]
    texts = CellTexts(grid)
    body = [
        [texts(row, column) for column in range(len(cells[:columns]))]
        for row, cells in enumerate(grid.cells[:rows])
    ]
    if grid.rows is None:
        return [header, *body]
    names = (say(name) for name in grid.rows[:rows])
    return [["", *header], *([name, *row] for name, row in zip(names, body, strict=False))]


def grid_cut(grid: Grid) -> Text | None:
    """What a printed grid says when it shows only its first cells."""
    if len(grid.cells) <= SHOWN_ROWS and len(grid.columns) <= SHOWN_COLUMNS:
        return None
    return Text(
        "Only the start of this table is shown. It has {rows:row|rows} and "
        "{columns:column|columns}.",
        rows=len(grid.cells),
        columns=len(grid.columns),
    )


def _grid_text(grid: Grid) -> str:
    rows = grid_rows(grid, SHOWN_ROWS, SHOWN_COLUMNS)
    widths = [max(map(letter_width, cells)) for cells in zip(*rows, strict=False)]
    first = grid.cells[0] if len(grid.cells) else ()
    right = [False] * (grid.rows is not None) + [isinstance(c, numbers.Real) for c in first]
    lines = [say(grid.title)]
    for row in rows:
        padded = [
            " " * (width - letter_width(cell)) + cell
            if flush
            else cell + " " * (width - letter_width(cell))
            for cell, width, flush in zip(row, widths, right, strict=False)
        ]
        lines.append("  ".join(padded).rstrip())
    lines += [say(note) for note in (grid_cut(grid), grid.caption) if note]
    return "\n".join(filter(None, lines))


def letter_width(text: str) -> int:
    """In Latin letters; a Hangul syllable is as wide as two."""
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)
