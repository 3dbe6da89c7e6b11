"""What helps to find the way in a tree: minimap, legend, outline and search."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractItemModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QPoint,
    QPointF,
    QRectF,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

from algorithms.core.text import format_number
from algorithms.report.hierarchy import Hierarchy
from workbench.gui.base import theme
from workbench.gui.tree.canvas import Canvas, node_tip, swatch
from workbench.gui.tree.drawing import Drawing
from workbench.gui.tree.painting import (
    Highlights,
    legend_entries,
    nodes_in,
    paint_legend,
    paint_sketch,
)
from workbench.render.language import say, tr

Index = QModelIndex | QPersistentModelIndex
_TOP = QModelIndex()


class Minimap(QWidget):
    """The whole drawing in a corner of the canvas, while some of it is out of view."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._sketch = QPixmap()
        self._sketched: object = None
        self._corner = 0
        self.setFixedSize(150, 96)
        self.setAccessibleName(tr("Minimap"))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.hide()
        canvas.moved.connect(self._follow)

    def _follow(self) -> None:
        canvas = self._canvas
        if canvas.drawing is not None:
            whole = QRectF(0, 0, *canvas.drawing.layout.size).adjusted(12, 12, -12, -12)
            self.setVisible(not canvas.seen().contains(whole))
            right, bottom = canvas.width() - self.width() - 6, canvas.height() - self.height() - 6
            corners = [QPoint(right, 6), QPoint(right, bottom), QPoint(6, 6), QPoint(6, bottom)]
            if not canvas.steered:  # it must not jump about while the user pans
                covered = [self._covered(canvas.drawing, corner) for corner in corners]
                self._corner = covered.index(min(covered))
            self.move(corners[self._corner])
            self.update()

    def _covered(self, drawing: Drawing, corner: QPoint) -> int:
        area = QRectF(corner, self.size()).adjusted(-50, -30, 50, 30)
        return len(nodes_in(drawing, self._canvas.to_pixels.inverted()[0].mapRect(area)))

    def _to_pixels(self, drawing: Drawing) -> QTransform:
        width, height = drawing.layout.size
        return QTransform((self.width() - 8) / width, 0, 0, (self.height() - 8) / height, 4, 4)

    def paintEvent(self, event: QPaintEvent) -> None:
        drawing, look = self._canvas.drawing, theme.current()
        if drawing is None:
            return
        to_pixels, area = self._to_pixels(drawing), QRectF(self.rect())
        if self._sketched != (drawing.layout, look):
            self._sketched = drawing.layout, look
            self._sketch = QPixmap(self.size() * self.devicePixelRatioF())
            self._sketch.setDevicePixelRatio(self.devicePixelRatioF())
            self._sketch.fill(QColor(look.panel))
            with QPainter(self._sketch) as painter:
                paint_sketch(painter, drawing, Highlights(), to_pixels, area)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._sketch)
            inside = area.adjusted(0, 0, -1, -1)
            painter.setPen(QColor(look.line))
            painter.drawRect(inside)
            veil = QColor(look.accent)
            painter.setPen(QPen(veil, 1.5))
            veil.setAlpha(35)
            painter.setBrush(veil)
            window = to_pixels.mapRect(self._canvas.seen()).adjusted(-1, -1, 1, 1)
            painter.drawRect(window.intersected(inside))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        canvas = self._canvas
        if canvas.drawing is not None and event.buttons():
            canvas.steered = True
            point = self._to_pixels(canvas.drawing).inverted()[0].map(event.position())
            canvas.look(point, canvas.zoom)


class Legend(QWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas = canvas
        self.setAccessibleName(tr("Legend"))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def _entries(self) -> list[tuple[QRectF, int | None, str]]:
        drawing, room = self._canvas.drawing, self.width() / theme.current().scale - 16
        return [] if drawing is None else legend_entries(drawing, room, 1)

    def refresh(self) -> None:
        entries = self._entries()
        self.setFixedHeight(round(24 * theme.current().scale) if entries else 0)
        self.setAccessibleDescription(", ".join(words for _, _, words in entries))
        names = () if self._canvas.drawing is None else self._canvas.drawing.tree.names[:40]
        listed = (swatch(group, say(name)) for group, name in enumerate(names))
        self.setToolTip("<br>".join(listed))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        look = theme.current()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(look.paper))
            painter.scale(look.scale, look.scale)
            painter.translate(QPointF(8, 3))
            if self._canvas.drawing is not None:
                paint_legend(painter, self._canvas.drawing, self._entries())


class OutlineModel(QAbstractItemModel):
    """Serves the tree's own arrays to a QTreeView. An index's id is its node."""

    def __init__(self, tree: Hierarchy, parent: QObject) -> None:
        super().__init__(parent)
        self._tree = tree

    def index_of(self, node: int) -> QModelIndex:
        above = self._tree.parents[node]
        return self.createIndex(node - int(self._tree.first_child[above]) if node else 0, 0, node)

    def index(self, row: int, column: int, parent: Index = _TOP) -> QModelIndex:
        if column or not 0 <= row < self.rowCount(parent):
            return _TOP
        first = int(self._tree.first_child[parent.internalId()]) if parent.isValid() else 0
        return self.createIndex(row, 0, first + row)

    def parent(self, child: Index = _TOP) -> QModelIndex:  # type: ignore[override]
        node = child.internalId()
        return self.index_of(int(self._tree.parents[node])) if node else _TOP

    def rowCount(self, parent: Index = _TOP) -> int:
        return int(self._tree.child_count[parent.internalId()]) if parent.isValid() else 1

    def columnCount(self, parent: Index = _TOP) -> int:
        return 1

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        tree, node = self._tree, index.internalId()
        if role == Qt.ItemDataRole.ToolTipRole:
            return node_tip(tree, node)
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        branch = f"{say(tree.edge(node))}: " if node else ""
        rows = format_number(round(float(tree.weights[node]), 1))
        return " ".join(f"{branch}{say(tree.label(node))} ({rows})".split())


class Search(QObject):
    """Looks through the labels in short slices, shallow nodes first, so the window stays live."""

    progressed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.found: list[int] = []
        self._slices: Iterator[None] = iter(())
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)

    @property
    def busy(self) -> bool:
        return self._timer.isActive()

    def start(self, tree: Hierarchy, wanted: str) -> None:
        self.found = []
        self._slices = self._looking(tree, wanted.strip().casefold())
        self._timer.start(0)

    def _looking(self, tree: Hierarchy, wanted: str) -> Iterator[None]:
        if not wanted:
            return
        nodes = np.argsort(tree.depths, kind="stable")
        pause = time.perf_counter() + 0.015
        for node in nodes[tree.attached[nodes]].tolist():
            branch = say(tree.edge(node)) if node else ""
            if wanted in f"{say(tree.label(node))}\n{branch}".casefold():
                self.found.append(node)
            if time.perf_counter() > pause:
                yield
                pause = time.perf_counter() + 0.015

    def _advance(self) -> None:
        try:
            next(self._slices)
        except StopIteration:
            self._timer.stop()
        self.progressed.emit()
