"""How a grid's cells are written: the same in the window, as text and on a page."""

from __future__ import annotations

import math
import numbers

import numpy as np

from algorithms.core.text import Text, format_number
from algorithms.report.blocks import Cell, Grid
from workbench.render.language import say

_SCANNED_ROWS = 2000
_EXTRA_DECIMALS = 2


def cell_text(cell: Cell, digits: int = 3) -> str:
    """A cell on its own, as briefly as its value allows."""
    if cell is None:
        return ""
    if isinstance(cell, Text | str):
        return say(cell)
    return "" if math.isnan(cell) else format_number(cell, digits)


class CellTexts:
    """`texts(row, column)` gives a cell with the number of decimals that its column shares."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._decimals: dict[int, int] = {}

    def __call__(self, row: int, column: int) -> str:
        grid = self._grid
        cell, style = grid.cells[row][column], grid.formats.get(column)
        if cell is None or isinstance(cell, Text | str) or not abs(value := float(cell)) < 1e15:
            return cell_text(cell, grid.digits)
        if style == "p":
            return "< 0.001" if value < 0.001 else f"{value:.3f}"
        if style == "percent":
            return f"{value:.1%}"
        if style == "mixed" or (style is None and isinstance(cell, int | np.integer)):
            return cell_text(cell, grid.digits)
        decimals = self._shared_decimals(column) if style is None else style
        if round(value, decimals) == 0:
            # A small coefficient is not zero, and must not read as zero.
            tiny = value != 0 and style is None and grid.shade is None
            return f"{value:.1e}" if tiny else f"{0:.{decimals}f}"
        return f"{value:,.{decimals}f}" if abs(value) >= 10_000 else f"{value:.{decimals}f}"

    def _shared_decimals(self, column: int) -> int:
        cells = self._grid.cells
        whole_matrix = isinstance(cells, np.ndarray) and self._grid.shade is not None
        key = -1 if whole_matrix else column
        if key not in self._decimals:
            self._decimals[key] = self._needed_decimals(key)
        return self._decimals[key]

    def _needed_decimals(self, column: int) -> int:
        """The grid's digits, or more for small values, or fewer if every value ends in 00."""
        grid, cells = self._grid, self._grid.cells
        if isinstance(cells, np.ndarray):
            values = cells[:_SCANNED_ROWS] if column < 0 else cells[:_SCANNED_ROWS, column]
        else:
            scanned = (cells[row][column] for row in range(min(len(cells), _SCANNED_ROWS)))
            values = np.array([cell for cell in scanned if isinstance(cell, numbers.Real)], float)
        sizes = np.abs(values[np.abs(values) < 1e15]).astype(float)
        decimals = grid.digits
        small = sizes[sizes >= 10.0 ** -(decimals + _EXTRA_DECIMALS - 1)]
        if small.size and grid.shade is None:
            decimals = max(decimals, 1 - math.floor(math.log10(small.min())))
        if len(cells) > _SCANNED_ROWS:
            return decimals
        shown = sizes.round(decimals)
        return next(
            (n for n in range(max(decimals - 1, 1)) if (shown.round(n) == shown).all()), decimals
        )
