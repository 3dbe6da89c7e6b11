"""A grid of any size: a plain table, or a heat map when its cells are shaded. Where room is short,
headings wrap and names are cut, but a number never is."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QColor, QFontMetrics, QGuiApplication, QKeySequence, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from algorithms.report.blocks import Grid
from workbench.gui.base import theme
from workbench.gui.base.style import sized_font
from workbench.gui.base.widgets import in_view, label, stack
from workbench.gui.blocks.grid_model import (
    PADDING,
    GridModel,
    Index,
    draw_line,
    is_figure,
    is_matrix,
)
from workbench.render.language import say, tr
from workbench.render.text import as_text

_Align, _Bar = Qt.AlignmentFlag, Qt.ScrollBarPolicy
_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
_WHOLE_ROWS, _MEASURED, _SORTED_ROWS = 30, 60, 20_000
_HEADING_LINES, _HEADING_SIZE = 3, 0.92
_SHORT_NAME, _LONG_NAME = 72, 170


def _wrapped(text: str, metrics: QFontMetrics, width: int) -> list[str]:
    """A heading's lines, broken at spaces. The last takes whatever remains."""
    lines = [""]
    for word in text[:200].split():
        longer = f"{lines[-1]} {word}".strip()
        full = metrics.horizontalAdvance(longer) > width - 2 * PADDING
        if full and lines[-1] and len(lines) < _HEADING_LINES:
            lines.append(word)
        else:
            lines[-1] = longer
    return lines


class _Headings(QHeaderView):
    """The names of the columns or of the rows. `upright` turns them, for narrow columns."""

    upright = False

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        model, colours = self.model(), theme.current()
        assert isinstance(model, GridModel)
        text = model.headerData(section, self.orientation())
        painter.save()
        if self.orientation() == _DOWN:
            painter.setFont(sized_font())
            painter.setPen(QColor(colours.ink))
            draw_line(painter, rect, text, _Align.AlignLeft)
        else:
            painter.setFont(sized_font(_HEADING_SIZE))
            painter.setPen(QColor(colours.muted))
            self._draw_column_name(painter, rect, text, model.alignment(section))
        painter.restore()
        rule = colours.edge if self.orientation() == _ACROSS else colours.hover
        painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, QColor(rule))

    def _draw_column_name(
        self, painter: QPainter, rect: QRect, text: str, side: Qt.AlignmentFlag
    ) -> None:
        if self.upright:
            painter.translate(rect.bottomLeft())
            painter.rotate(-90)
            return draw_line(
                painter, QRect(0, 0, rect.height(), rect.width()), text, _Align.AlignLeft
            )
        height = painter.fontMetrics().height()
        for up, line in enumerate(reversed(_wrapped(text, painter.fontMetrics(), rect.width()))):
            top = rect.bottom() - 3 - (up + 1) * height
            draw_line(painter, QRect(rect.left(), top, rect.width(), height), line, side)


class _Cells(QStyledItemDelegate):
    too_narrow = Signal(int, str)

    def __init__(self, table: QTableView, model: GridModel) -> None:
        super().__init__(table)
        self._table, self._model = table, model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        rect, colours = option.rect, theme.current()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, QColor(colours.tint))
        painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, QColor(colours.hover))
        whole = rect.left() >= 0 and rect.right() <= self._table.viewport().width() + PADDING
        if not self._model.paint_cell(painter, rect, index, whole=whole):
            self.too_narrow.emit(index.column(), index.data())


class GridWidget(QWidget):
    """`least_width` shows every number and enough of each name; `best_width` shows all in full."""

    asked = Signal(object)

    def __init__(self, grid: Grid) -> None:
        super().__init__()
        self.grid, self.table = grid, QTableView()
        self.model = GridModel(grid, self)
        self.long = len(grid.cells) > _WHOLE_ROWS
        self._header, self._names = _Headings(_ACROSS, self.table), _Headings(_DOWN, self.table)
        self._metrics = QFontMetrics(sized_font(bold=grid.strong is not None))
        self._small = QFontMetrics(sized_font(_HEADING_SIZE))
        self._refit = QTimer(self, singleShot=True, interval=0)
        self._refit.timeout.connect(self._fit)
        self._set_up_table()
        self._notes = label(say(grid.title), "heading"), label(say(grid.caption or ""), "muted")
        self._notes[1].setFont(sized_font(0.9))
        self.setLayout(layout := stack(self._notes[0], self.table, self._notes[1], gap=3))
        for note in self._notes:
            note.setVisible(bool(note.text()))
        layout.setStretch(1, 1) if self.long else layout.addStretch(1)
        self._measure()
        self._fit()

    def sizeHint(self) -> QSize:
        return QSize(40, super().sizeHint().height())

    def resizeEvent(self, event: object) -> None:
        self._fit()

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
                model.paint_cell(
                    painter, cell, index, whole=cell.right() <= frame.right() + PADDING
                )
                if row == rows[0] and not self._header.isHidden():
                    above = QRect(cell.left(), table.y(), cell.width(), self._header.height())
                    self._header.paintSection(painter, above, column)
                if column == columns[0] and self.grid.rows:
                    beside = QRect(table.x(), cell.top(), frame.left() - table.x(), cell.height())
                    self._names.paintSection(painter, beside, row)

    def _set_up_table(self) -> None:
        grid, table = self.grid, self.table
        table.setObjectName("grid")
        table.setHorizontalHeader(self._header)
        table.setVerticalHeader(self._names)
        table.setModel(self.model)
        table.setItemDelegate(cells := _Cells(table, self.model))
        cells.too_narrow.connect(self._widen)
        table.setAccessibleName(say(grid.title) or tr("Table"))
        copy = QAction(tr("Copy table"), table)
        copy.setShortcut(QKeySequence.StandardKey.Copy)
        copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        copy.triggered.connect(self._copy)
        table.addAction(copy)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        table.setShowGrid(False)
        table.setTabKeyNavigation(False)
        table.setCornerButtonEnabled(False)
        table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        tall = QSizePolicy.Policy.Expanding if self.long else QSizePolicy.Policy.Fixed
        table.setSizePolicy(QSizePolicy.Policy.Ignored, tall)
        table.setVerticalScrollBarPolicy(
            _Bar.ScrollBarAsNeeded if self.long else _Bar.ScrollBarAlwaysOff
        )
        for header in (self._header, self._names):
            header.setMinimumSectionSize(8)
        self._names.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self._names.setVisible(bool(grid.rows))
        self._header.setVisible(any(say(name) for name in grid.columns[:_MEASURED]))
        if grid.shade is None and not grid.by_column and 2 < len(grid.cells) <= _SORTED_ROWS:
            self._header.setSectionsClickable(True)
            self._header.sectionClicked.connect(self._sort)
        if grid.on_cell is None:
            return table.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        table.clicked.connect(self._chosen)
        table.activated.connect(self._chosen)
        if grid.by_column:
            table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectColumns)
            self._header.setSectionsClickable(True)
            self._header.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
            self._header.sectionClicked.connect(self._heading_chosen)
        elif not is_matrix(grid):
            table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
            self._names.setSectionsClickable(True)
            self._names.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
            self._names.sectionClicked.connect(self._name_chosen)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(as_text([self.grid], tabs=True))

    def _sort(self, column: int) -> None:
        self.model.sort(column, self._header.sortIndicatorOrder())

    def _heading_chosen(self, column: int) -> None:
        self._chosen(self.model.index(0, column))

    def _name_chosen(self, row: int) -> None:
        self._chosen(self.model.index(row, 0))

    def _chosen(self, index: QModelIndex) -> None:
        assert self.grid.on_cell is not None
        row = self.model.source_row(index.row())
        self.asked.emit(partial(self.grid.on_cell, row, index.column()))

    def _widest(self, texts: Sequence[str], metrics: QFontMetrics | None = None) -> int:
        widths = ((metrics or self._metrics).horizontalAdvance(text[:200]) for text in texts)
        return max(widths, default=0) + 2 * PADDING + 2

    def _measure(self) -> None:
        """For each column: the width of its numbers, and the least, fair and full width of all."""
        grid, px, rows = self.grid, theme.current().px, range(min(len(self.grid.cells), _MEASURED))
        measures = []
        for column in range(min(len(grid.columns), _MEASURED)):
            texts, name = [self.model.texts(row, column) for row in rows], say(grid.columns[column])
            figures, cells = self._widest(list(filter(is_figure, texts))), self._widest(texts)
            word = self._widest(name.split(), self._small)
            heading = self._widest([name], self._small)
            folded = max(word, heading * 2 // 5)
            least = max(figures, min(max(cells, folded), px(_SHORT_NAME)))
            fair = max(figures, min(max(cells, folded), px(_LONG_NAME)))
            measures.append((figures, least, fair, max(cells, heading), heading))
        self._measures = np.array(measures or [(40,) * 5]).T
        names = self._widest([say(name) for name in (grid.rows or [])[:_MEASURED]]) + 4
        self._side = np.minimum(names, [px(_SHORT_NAME + 10), px(_LONG_NAME), names]) * bool(
            grid.rows
        )
        self._margin = theme.current().px(12) * self.long
        _, fair, full = self._measures[1:4].sum(axis=1) + self._side + self._margin
        self.least_width, self.best_width = int(fair), int(full) + px(8) * len(measures)

    def _widen(self, column: int, text: str) -> None:
        """A number beyond the measured rows or columns has turned out to be longer."""
        place = min(column, self._measures.shape[1] - 1)
        if (needed := self._widest([text])) > self._measures[0, place]:
            self._measures[:4, place] = np.maximum(self._measures[:4, place], needed)
            self._refit.start()

    def _widths(self, room: int) -> tuple[int, list[int]]:
        """The width for the rows' names, and for each measured column."""
        figures, headings = self._measures[0], self._measures[4]
        count, px = len(self.grid.columns), theme.current().px
        least, fair, full = np.column_stack([self._side, self._measures[1:4]])
        self._header.upright, self.model.numbers_fit = False, True
        if is_matrix(self.grid) and count > 3 and fair.sum() * count / len(figures) > room:
            side = int(np.clip(room - count * figures.max(), least[0], fair[0]))
            # Only a large matrix gives up its numbers, which its tooltips still show.
            each = max(
                (room - side) // count, self._metrics.height() if count > 8 else figures.max()
            )
            self.model.numbers_fit = bool(each >= figures.max())
            self._header.upright = bool(each < min(headings.max(), px(_SHORT_NAME)))
            return side, [int(each)] * len(figures)
        if full.sum() <= room:
            widths = full + min((room - full.sum()) // len(full), px(24)) * (full > 0)
        else:
            low, high = (fair, full) if fair.sum() <= room else (least, fair)
            # The widest names give way first.
            choices = np.clip(np.arange(high.max() + 1)[:, None], low, high)
            widths = choices[max(int((choices.sum(axis=1) <= room).sum()) - 1, 0)]
        return int(widths[0]), widths[1:].tolist()

    def _fit(self) -> None:
        grid, table, header, px = self.grid, self.table, self._header, theme.current().px
        room = self.width() - self._margin
        side, widths = self._widths(room)
        header.setDefaultSectionSize(max(sorted(widths)[len(widths) // 2], widths[-1]))
        for column, each in enumerate(widths[: len(grid.columns)]):
            header.resizeSection(column, each)
        named = zip(grid.columns, widths, strict=False)
        lines = max((len(_wrapped(say(n), self._small, each)) for n, each in named), default=1)
        top = lines * self._small.height() + 7
        header.setFixedHeight(min(int(self._measures[4].max()), px(96)) if header.upright else top)
        self._names.setFixedWidth(side)
        # On a stage the lines give up their leading, so that 25 rows of a matrix stay in view.
        close, airy = (-2, 5) if theme.current().stage and not self.long else (3, 7)
        long_matrix = is_matrix(grid) and len(grid.cells) > 12
        height = self._metrics.height() + (close if long_matrix else airy)
        self._names.setDefaultSectionSize(height)
        wide = side + header.length() > room
        table.setHorizontalScrollBarPolicy(
            _Bar.ScrollBarAlwaysOn if wide else _Bar.ScrollBarAlwaysOff
        )
        table.setMaximumWidth(self.width() if wide else side + header.length() + self._margin)
        chrome = (0 if header.isHidden() else header.height()) + px(12) * wide
        if self.long:
            table.setMinimumHeight(chrome + 9 * height)
        else:
            table.setFixedHeight(chrome + len(grid.cells) * height)
