"""A grid of any size: a plain table, or a heat map when its cells are shaded."""

from __future__ import annotations

import math
import numbers
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QSizePolicy, QTableView, QWidget

from algorithms.report.blocks import Grid
from workbench.gui.base import theme
from workbench.gui.base.style import sized_font
from workbench.gui.base.widgets import in_view, label, stack, tip
from workbench.render.cells import CellTexts, cell_text
from workbench.render.language import say, tr

Index = QModelIndex | QPersistentModelIndex
_Role, _Align = Qt.ItemDataRole, Qt.AlignmentFlag
_ACROSS = Qt.Orientation.Horizontal
_BRIEF_ROWS = 6
_WHOLE_ROWS, _MEASURED, _SORTED_ROWS = 30, 60, 20_000


class GridModel(QAbstractTableModel):
    def __init__(self, grid: Grid, parent: QWidget) -> None:
        super().__init__(parent)
        self.grid, self.texts = grid, CellTexts(grid)
        self.order: list[int] | None = None
        self.numbers_fit = True
        self._bold = sized_font(bold=True)

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.grid.cells)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.grid.columns)

    def source_row(self, row: int) -> int:
        return row if self.order is None else self.order[row]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role not in (_Role.DisplayRole, _Role.ToolTipRole):
            return None
        if orientation == _ACROSS:
            text = say(self.grid.columns[section])
        else:
            text = say(self.grid.rows[self.source_row(section)]) if self.grid.rows else ""
        return text if role == _Role.DisplayRole else tip(text)

    def data(self, index: Index, role: int = 0) -> Any:
        grid, row, column = self.grid, self.source_row(index.row()), index.column()
        if role == _Role.DisplayRole:
            return self.texts(row, column) if self.numbers_fit else ""
        if role == _Role.ToolTipRole:
            return tip(cell_text(grid.cells[row][column], 6))
        if role == _Role.TextAlignmentRole:
            number = isinstance(grid.cells[row][column], numbers.Real)
            side = _Align.AlignRight if number else _Align.AlignLeft
            return _Align.AlignVCenter | (
                _Align.AlignHCenter if grid.shade is not None and number else side
            )
        if role == _Role.BackgroundRole and grid.shade is not None:
            return _tinted(float(grid.shade[row, column]))
        if role == _Role.ForegroundRole and grid.faded is not None and grid.faded[row, column]:
            return QColor(theme.current().neutral)
        if role == _Role.FontRole and grid.strong is not None and grid.strong[row, column]:
            return self._bold
        return None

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


def _tinted(shade: float) -> QColor | None:
    if math.isnan(shade):
        return None
    colour = theme.current().colour(0 if shade > 0 else 4)
    colour.setAlphaF(min(abs(shade), 1.0) * 0.62)
    return colour


class _Header(QHeaderView):
    """Turns its names upright when the columns are too narrow for them."""

    upright = False

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        if not self.upright:
            return super().paintSection(painter, rect, section)
        painter.fillRect(rect, QColor(theme.current().panel))
        _draw_upright(painter, rect, self.model().headerData(section, _ACROSS, _Role.DisplayRole))


def _draw_upright(painter: QPainter, rect: QRect, text: str) -> None:
    painter.save()
    painter.translate(rect.bottomLeft())
    painter.rotate(-90)
    painter.setFont(sized_font(0.88))
    _draw_text(painter, QRect(0, 0, rect.height(), rect.width()), text, _Align.AlignVCenter)
    painter.restore()


def _draw_text(
    painter: QPainter, rect: QRect, text: str, alignment: Any, colour: Any = None
) -> None:
    inner = rect.adjusted(4, 0, -4, 0)
    painter.setPen(colour or QColor(theme.current().ink))
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, inner.width())
    painter.drawText(inner, alignment, shown)


class GridWidget(QWidget):
    asked = Signal(object)

    def __init__(self, grid: Grid, *, brief: bool = False) -> None:
        """A `brief` grid scrolls after a few rows, so that what follows it stays in view."""
        super().__init__()
        self._brief = brief and len(grid.cells) > _BRIEF_ROWS + 2
        self.grid, self.table = grid, QTableView()
        self.model = GridModel(grid, self)
        self._header = _Header(_ACROSS, self.table)
        self._metrics = QFontMetrics(sized_font(bold=grid.strong is not None))
        self._set_up_table()
        self._notes = label(say(grid.title), "heading"), label(say(grid.caption or ""), "muted")
        self._notes[1].setFont(sized_font(0.9))
        self.setLayout(layout := stack(self._notes[0], self.table, self._notes[1], gap=3))
        for note in self._notes:
            note.setVisible(bool(note.text()))
        self.long = len(grid.cells) > _WHOLE_ROWS and not self._brief
        layout.setStretch(1, 1) if self.long else layout.addStretch(1)
        shown = range(min(len(grid.columns), _MEASURED))
        self._cell_widths = [
            self._widest([self.model.texts(row, n) for row in range(len(grid.cells))[:_MEASURED]])
            for n in shown
        ]
        self._name_widths = [self._widest([say(grid.columns[n])]) for n in shown]
        self._row_names = self._widest([say(name) for name in (grid.rows or [])[:_MEASURED]])
        self._fit(600)

    def sizeHint(self) -> QSize:
        return QSize(160, super().sizeHint().height())

    def resizeEvent(self, event: object) -> None:
        self._fit(self.width())

    def paint_into(self, painter: QPainter) -> None:
        """Draw the cells in view as vectors, at the painter's origin."""
        table, model = self.table, self.model
        for note in self._notes:
            painter.setFont(note.font())
            painter.setPen(QColor(theme.current().ink))
            painter.drawText(note.geometry(), Qt.TextFlag.TextWordWrap, note.text())
        painter.setClipRect(table.geometry())
        frame = table.viewport().geometry().translated(table.pos())
        rows = in_view(table.rowAt(0), table.rowAt(frame.height()), model.rowCount())
        columns = in_view(table.columnAt(0), table.columnAt(frame.width()), model.columnCount())
        for row in rows:
            for column in columns:
                index = model.index(row, column)
                cell = table.visualRect(index).translated(frame.topLeft())
                painter.fillRect(
                    cell, index.data(_Role.BackgroundRole) or Qt.GlobalColor.transparent
                )
                painter.setFont(index.data(_Role.FontRole) or table.font())
                alignment, colour = (
                    model.data(index, _Role.TextAlignmentRole),
                    index.data(_Role.ForegroundRole),
                )
                _draw_text(painter, cell, index.data(), alignment, colour)
                painter.setFont(table.font())
                if row == rows[0] and not self._header.isHidden():
                    above = QRect(cell.left(), table.y(), cell.width(), self._header.height())
                    name = model.headerData(column, _ACROSS, _Role.DisplayRole)
                    painter.fillRect(above, QColor(theme.current().panel))
                    if self._header.upright:
                        _draw_upright(painter, above, name)
                    else:
                        _draw_text(painter, above, name, _Align.AlignCenter)
                if column == columns[0] and self.grid.rows:
                    beside = QRect(table.x(), cell.top(), frame.left() - table.x(), cell.height())
                    name = model.headerData(row, Qt.Orientation.Vertical, _Role.DisplayRole)
                    _draw_text(painter, beside, name, _Align.AlignVCenter)

    def _set_up_table(self) -> None:
        grid, table = self.grid, self.table
        table.setHorizontalHeader(self._header)
        table.setModel(self.model)
        table.setAccessibleName(say(grid.title) or tr("Table"))
        table.setWordWrap(False)
        table.setTabKeyNavigation(False)
        table.setCornerButtonEnabled(False)
        table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        table.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        table.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        for header in (self._header, table.verticalHeader()):
            header.setMinimumSectionSize(8)
            header.setHighlightSections(False)
            header.setTextElideMode(Qt.TextElideMode.ElideRight)
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        table.verticalHeader().setVisible(bool(grid.rows))
        self._header.setVisible(any(say(name) for name in grid.columns[:_MEASURED]))
        if grid.shade is None and 2 < len(grid.cells) <= _SORTED_ROWS:
            self._header.setSectionsClickable(True)
            self._header.sectionClicked.connect(self._sort)
        if grid.on_cell is not None:
            table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
            table.clicked.connect(self._chosen)
            table.activated.connect(self._chosen)

    def _sort(self, column: int) -> None:
        self.model.sort(column, self._header.sortIndicatorOrder())

    def _chosen(self, index: QModelIndex) -> None:
        assert self.grid.on_cell is not None
        row = self.model.source_row(index.row())
        self.asked.emit(partial(self.grid.on_cell, row, index.column()))

    def _widest(self, texts: list[str]) -> int:
        return max((self._metrics.horizontalAdvance(text[:200]) for text in texts), default=0) + 16

    def _fit(self, width: int) -> None:
        """Size columns to their contents; squeeze the names, then long text, to fit the pane."""
        grid, table, px = self.grid, self.table, theme.current().px
        count, line = len(grid.columns), self._metrics.height()
        inside = width - 2 - (18 if self.long or self._brief else 0)
        spare = inside - sum(map(max, self._cell_widths, self._name_widths))
        side = min(self._row_names, max(width * 2 // 5, spare, 60)) if grid.rows else 0
        room = inside - side
        cells, names = self._cell_widths or [40], self._name_widths or [40]
        widths = list(map(max, cells, names))
        crowded = sum(widths) * count / len(widths) > room
        heat = grid.shade is not None and crowded and count > 3
        self._header.upright = heat and max(names) - 6 > room / count
        self.model.numbers_fit = True
        if heat:
            # Only a large matrix gives up its numbers, which its tooltips still show.
            matrix = isinstance(grid.cells, np.ndarray) and count > 8
            each = max(room // count, line if matrix else max(cells) - 8)
            self.model.numbers_fit = each >= max(cells) - 8
            widths = [each] * len(widths)
        elif crowded:
            least = [
                min(max(c - 6, min(n, px(56))), px(110)) for c, n in zip(cells, names, strict=True)
            ]
            # The widest columns give way first.
            choices = np.clip(np.arange(max(widths) + 1)[:, None], least, widths)
            widths = choices[max(int((choices.sum(axis=1) <= room).sum()) - 1, 0)].tolist()
        else:
            widths = [full + min((room - sum(widths)) // len(widths), px(22)) for full in widths]
        self._header.setDefaultSectionSize(sorted(widths)[len(widths) // 2])
        for column, each in enumerate(widths[:count]):
            self._header.resizeSection(column, each)
        top = min(max(names), px(96)) if self._header.upright else line + 8
        self._header.setFixedHeight(top)
        table.verticalHeader().setFixedWidth(side)
        height = line + (3 if heat and len(grid.cells) > 12 else 7)
        table.verticalHeader().setDefaultSectionSize(height)
        wide = self._header.length() > room
        bar = Qt.ScrollBarPolicy
        table.setHorizontalScrollBarPolicy(
            bar.ScrollBarAlwaysOn if wide else bar.ScrollBarAlwaysOff
        )
        table.setMaximumWidth(width if wide else width - room + self._header.length())
        chrome = (0 if self._header.isHidden() else top) + 2 + (16 if wide else 0)
        if self.long:
            table.setMinimumHeight(chrome + 9 * height)
        else:
            scrolls = bar.ScrollBarAlwaysOn if self._brief else bar.ScrollBarAlwaysOff
            table.setVerticalScrollBarPolicy(scrolls)
            table.setFixedHeight(
                chrome + (_BRIEF_ROWS if self._brief else len(grid.cells)) * height
            )
            table.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
