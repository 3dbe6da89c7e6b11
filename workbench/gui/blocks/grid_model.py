"""A grid's cells as Qt's model, and the painting of its cells and headings."""

from __future__ import annotations

import math
import numbers
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QRect, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QWidget

from algorithms.report.blocks import Grid
from workbench.gui.base import theme
from workbench.gui.base.style import sized_font
from workbench.gui.base.widgets import shortened, tip
from workbench.render.cells import CellTexts, cell_text
from workbench.render.language import say

Index = QModelIndex | QPersistentModelIndex
_Role, _Align = Qt.ItemDataRole, Qt.AlignmentFlag
PADDING = 5
"""Pixels on each side of a cell's text."""


class GridModel(QAbstractTableModel):
    def __init__(self, grid: Grid, parent: QWidget) -> None:
        super().__init__(parent)
        self.grid, self.texts = grid, CellTexts(grid)
        self.order: list[int] | None = None
        self.numbers_fit = True
        self._fonts = sized_font(), sized_font(bold=True)
        self._alignments: dict[int, Qt.AlignmentFlag] = {}

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.grid.cells)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.grid.columns)

    def source_row(self, row: int) -> int:
        return row if self.order is None else self.order[row]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role not in (_Role.DisplayRole, _Role.ToolTipRole):
            return None
        if orientation == Qt.Orientation.Horizontal:
            text = say(self.grid.columns[section])
        else:
            text = say(self.grid.rows[self.source_row(section)]) if self.grid.rows else ""
        return text if role == _Role.DisplayRole else tip(text)

    def data(self, index: Index, role: int = 0) -> Any:
        row, column = self.source_row(index.row()), index.column()
        if role == _Role.DisplayRole:
            return self.texts(row, column) if self.numbers_fit else ""
        if role == _Role.ToolTipRole:
            return tip(cell_text(self.grid.cells[row][column], 6))
        return None

    def alignment(self, column: int) -> Qt.AlignmentFlag:
        """Words stand on the left. Figures stand on the right, or in a heat map in the middle."""
        if column not in self._alignments:
            rows = range(min(self.rowCount(), 20))
            texts = [text for row in rows if (text := self.texts(row, column))]
            figures = sum(map(is_figure, texts)) > 0.75 * len(texts)
            side = _Align.AlignHCenter if is_matrix(self.grid) else _Align.AlignRight
            self._alignments[column] = side if figures else _Align.AlignLeft
        return self._alignments[column]

    def paint_cell(self, painter: QPainter, rect: QRect, index: Index, *, whole: bool) -> bool:
        """A figure is drawn in full or as an ellipsis, never in part; so is one whose cell is not
        `whole` in view. Says whether its cell was wide enough."""
        grid, row, column = self.grid, self.source_row(index.row()), index.column()
        if grid.shade is not None and not math.isnan(shade := float(grid.shade[row, column])):
            tint = theme.current().colour(0 if shade > 0 else 4)
            tint.setAlphaF(min(abs(shade), 1.0) * 0.55)
            painter.fillRect(rect.adjusted(0, 0, -1, -1), tint)
        text = self.data(index)
        faded = grid.faded is not None and grid.faded[row, column]
        painter.setFont(self._fonts[bool(grid.strong is not None and grid.strong[row, column])])
        painter.setPen(QColor(theme.current().neutral if faded else theme.current().ink))
        alignment = self.alignment(column)
        figure, room = is_figure(text), rect.width() - 2 * PADDING
        fits = not figure or painter.fontMetrics().horizontalAdvance(text) <= room
        if figure and not (fits and whole):
            text, alignment = "…", _Align.AlignLeft
        draw_line(painter, rect, text, alignment)
        return fits

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        def key(row: int) -> tuple[bool, Any]:
            cell = self.grid.cells[row][column]
            if isinstance(cell, numbers.Real) and not math.isnan(cell):
                return False, cell
            return True, cell_text(cell)

        self.beginResetModel()
        reverse = order == Qt.SortOrder.DescendingOrder
        self.order = (
            None if column < 0 else sorted(range(self.rowCount()), key=key, reverse=reverse)
        )
        if self.order is not None:  # blanks go last either way
            self.order.sort(key=lambda row: key(row) == (True, ""))
        self.endResetModel()


def is_figure(text: str) -> bool:
    """A number, or numbers with signs between them, such as "96.0% ± 5.6" or "0.2 to 0.9"."""
    digits, letters = sum(map(str.isdigit, text)), sum(map(str.isalpha, text))
    return 0 < len(text) < 40 and digits > letters and letters <= 2 and not text[0].isalpha()


def is_matrix(grid: Grid) -> bool:
    """A heat map, in which each cell has a meaning of its own, rather than a list of rows."""
    return grid.shade is not None and not isinstance(grid.cells, list | tuple)


def draw_line(painter: QPainter, rect: QRect, text: str, alignment: Qt.AlignmentFlag) -> None:
    inner = rect.adjusted(PADDING, 0, -PADDING, 0)
    line = text[:400].replace("\n", " ")
    shown = shortened(line, painter.fontMetrics(), inner.width() + 1)
    painter.drawText(inner, alignment | _Align.AlignVCenter | Qt.TextFlag.TextDontClip, shown)
