"""The surface that a drawing is seen through: zoom, pan, pointer and keys."""

from __future__ import annotations

import html
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QToolTip

from algorithms.core.text import format_number
from algorithms.report.hierarchy import Hierarchy
from workbench.gui.base import theme
from workbench.gui.tree.drawing import Drawing
from workbench.gui.tree.painting import WORDS_FROM, Highlights, paint_tree
from workbench.render.language import say, tr

ZOOM_STEP = 1.25
_CLOSEST = 4.0
_LARGEST_FIT = 1.35


class _TreeItem(pg.GraphicsObject):  # type: ignore[misc]
    """The one item of the scene, whatever the number of nodes."""

    def __init__(self, marks: Highlights) -> None:
        super().__init__()
        self.drawing: Drawing | None = None
        self.marks = marks
        self.to_pixels = QTransform()
        self.area = QRectF()

    def boundingRect(self) -> QRectF:
        return self.to_pixels.inverted()[0].mapRect(self.area)

    def paint(self, painter: QPainter, *_: Any) -> None:
        if self.drawing is not None:
            painter.resetTransform()
            paint_tree(painter, self.drawing, self.marks, self.to_pixels, self.area)


class Canvas(pg.GraphicsView):  # type: ignore[misc]
    """`steered` tells that the user has zoomed or panned, so the view is theirs to keep."""

    chosen = Signal(int)
    fold_asked = Signal(int)
    moved = Signal()
    resized = Signal()

    def __init__(self) -> None:
        super().__init__(background=None)
        self.marks = Highlights()
        self.zoom = 1.0
        self.centre = QPointF()
        self.steered = False
        self._pressed: QPointF | None = None
        self._dragging = False
        self._item = _TreeItem(self.marks)
        self._box = pg.ViewBox(invertY=True, enableMenu=False, enableMouse=False, defaultPadding=0)
        self._box.addItem(self._item, ignoreBounds=True)
        self.setCentralItem(self._box)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)

    @property
    def drawing(self) -> Drawing | None:
        return self._item.drawing

    @property
    def to_pixels(self) -> QTransform:
        return self._item.to_pixels

    def show_drawing(self, drawing: Drawing) -> None:
        self._item.drawing = drawing

    def repaint_tree(self) -> None:
        self.viewport().update()

    def seen(self) -> QRectF:
        """The part of the layout that is in view."""
        return self._item.boundingRect()

    def fitting_zoom(self) -> float:
        return min(*self._fitting_scales(), _LARGEST_FIT * theme.current().scale)

    def fit(self) -> None:
        if self.drawing is not None:
            self.look(QPointF(*self.drawing.layout.size) / 2, self.fitting_zoom())

    def look(self, centre: QPointF, zoom: float) -> None:
        if self.drawing is None:
            return
        self.zoom, (x_scale, y_scale) = self._scales(zoom)
        width, height = max(self.width(), 1), max(self.height(), 1)
        # The tree can be pushed aside, but never out of sight.
        spare_x, spare_y = 0.35 * width / x_scale, 0.35 * height / y_scale
        right, bottom = self.drawing.layout.size
        x = min(max(centre.x(), -spare_x), right + spare_x)
        y = min(max(centre.y(), -spare_y), bottom + spare_y)
        self.centre = QPointF(x, y)
        self._item.prepareGeometryChange()
        self._item.area = QRectF(0, 0, width, height)
        self._item.to_pixels = QTransform(
            x_scale, 0, 0, y_scale, width / 2 - x * x_scale, height / 2 - y * y_scale
        )
        self._box.setRange(self.seen(), padding=0)
        self.repaint_tree()
        self.moved.emit()

    def hold(self, point: QPointF, pixel: QPointF, zoom: float) -> None:
        """Look so that a point of the layout falls on a pixel."""
        zoom, (x_scale, y_scale) = self._scales(zoom)
        off = pixel - QPointF(self.width(), self.height()) / 2
        self.look(point - QPointF(off.x() / x_scale, off.y() / y_scale), zoom)

    def zoom_by(self, factor: float, pixel: QPointF | None = None) -> None:
        pixel = QPointF(self.rect().center()) if pixel is None else pixel
        self.steered = True
        self.hold(self.to_pixels.inverted()[0].map(pixel), pixel, self.zoom * factor)

    def bring_into_view(self, *nodes: int) -> None:
        """Pan as little as will show each node in turn, so that the last is sure to be seen."""
        if self.drawing is None:
            return
        layout, seen = self.drawing.layout, self.seen()
        for node in nodes:
            if (place := layout.place(node)) is not None:
                wanted = QRectF(*layout.boxes[place])
                for part in (layout.labels, layout.tags):
                    wanted = wanted.united(QRectF(*part[place]))
                wanted.adjust(-8, -8, 8, 8)
                seen.translate(
                    min(wanted.left() - seen.left(), 0) or max(wanted.right() - seen.right(), 0),
                    min(wanted.top() - seen.top(), 0) or max(wanted.bottom() - seen.bottom(), 0),
                )
        self.look(seen.center(), self.zoom)

    def pixel_of(self, node: int) -> QPointF | None:
        if self.drawing is None or (place := self.drawing.layout.place(node)) is None:
            return None
        return self.to_pixels.map(QPointF(*self.drawing.layout.centres[place]))

    def node_at(self, pixel: QPointF) -> tuple[int | None, bool]:
        """The node under a pixel, and whether the pixel is on its fold tag."""
        if self.drawing is None:
            return None, False
        layout = self.drawing.layout
        point = np.array(self.to_pixels.inverted()[0].map(pixel).toTuple())
        scales = np.array([self.to_pixels.m11(), self.to_pixels.m22()])
        apart = np.abs(layout.centres - point) * scales
        if self.zoom < WORDS_FROM:
            outside = (apart - layout.boxes[:, 2:] * self.zoom / 2).max(axis=1)
            return int(layout.nodes[outside.argmin()]) if outside.min() < 4 else None, False
        near = np.flatnonzero(np.maximum(apart[:, 0], apart[:, 1]) < 250 * self.zoom)
        for parts in (layout.boxes, layout.tags, layout.labels):
            within = (point >= parts[near, :2]) & (point < parts[near, :2] + parts[near, 2:])
            for place in near[within.all(axis=1)]:
                return int(layout.nodes[place]), parts is layout.tags
        return None, False

    def _fitting_scales(self) -> tuple[float, float]:
        width, height = (1.0, 1.0) if self.drawing is None else self.drawing.layout.size
        # The layout's own margin shrinks away with it, so a large tree gets one in pixels.
        margin = 16 * (width > 2 * self.width() or height > 2 * self.height())
        return max(self.width() - margin, 1) / width, max(self.height() - margin, 1) / height

    def _scales(self, zoom: float) -> tuple[float, list[float]]:
        """Far out, a direction stops shrinking once it fits; else a wide tree would be a line."""
        fitting = self._fitting_scales()
        zoom = min(max(zoom, min(*fitting, WORDS_FROM)), _CLOSEST * theme.current().scale)
        return zoom, [max(zoom, min(scale, WORDS_FROM)) for scale in fitting]

    def drawBackground(self, painter: QPainter, area: QRectF) -> None:
        painter.fillRect(area, QColor(theme.current().paper))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:
            self.resized.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turned = event.angleDelta()
        swiped = event.phase() != Qt.ScrollPhase.NoScrollPhase
        if swiped and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._pan(QPointF(event.pixelDelta()))
        elif turned.x() or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._pan(QPointF((turned.x() or turned.y()) / 2, 0))
        else:
            self.zoom_by(ZOOM_STEP ** (turned.y() / 120), event.position())
        event.accept()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.RightButton:
            self._pressed, self._dragging = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None:
            moved = event.position() - self._pressed
            self._dragging |= moved.manhattanLength() >= QApplication.startDragDistance()
            if self._dragging:
                self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
                self._pressed = event.position()
                self._pan(moved)
        else:
            self._hover(self.node_at(event.position())[0])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked, self._pressed = self._pressed is not None and not self._dragging, None
        node, on_tag = self.node_at(event.position())
        self._hover(node)
        if clicked and node is not None:
            (self.fold_asked if on_tag else self.chosen).emit(node)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        node, on_tag = self.node_at(event.position())
        if node is None or self.zoom < WORDS_FROM:
            self.zoom_by(2.0 if node is None else 1 / self.zoom, event.position())
        elif not on_tag:
            self.fold_asked.emit(node)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            node = self.node_at(QPointF(event.pos()))[0]
            tip = "" if node is None or self.drawing is None else node_tip(self.drawing.tree, node)
            QToolTip.showText(event.globalPos(), tip, self)
            return True
        if isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self.zoom_by(1 + event.value(), event.position())
            return True
        return bool(super().viewportEvent(event))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, Key = event.key(), Qt.Key
        if self.drawing is None:
            event.ignore()
        elif key in (Key.Key_Plus, Key.Key_Equal, Key.Key_Minus):
            self.zoom_by(1 / ZOOM_STEP if key == Key.Key_Minus else ZOOM_STEP)
        elif key == Key.Key_0:
            self.fit()
        elif key in (Key.Key_Return, Key.Key_Enter):
            self.fold_asked.emit(self.marks.chosen or 0)
        elif key in (Key.Key_Up, Key.Key_Down, Key.Key_Left, Key.Key_Right, Key.Key_Home):
            start = None if key == Key.Key_Home else self.marks.chosen
            self.chosen.emit(0 if start is None else _neighbour(self.drawing, start, Key(key)))
        else:
            event.ignore()

    def _pan(self, pixels: QPointF) -> None:
        self.steered = True
        self.hold(self.centre, QPointF(self.width(), self.height()) / 2 + pixels, self.zoom)

    def _hover(self, node: int | None) -> None:
        shape = Qt.CursorShape.OpenHandCursor if node is None else Qt.CursorShape.PointingHandCursor
        self.viewport().setCursor(shape)
        if node != self.marks.hovered:
            self.marks.hovered = node
            self.repaint_tree()


def _neighbour(drawing: Drawing, node: int, key: Qt.Key) -> int:
    """The node that an arrow key leads to, as the tree lies on the screen."""
    tree, layout, Key = drawing.tree, drawing.layout, Qt.Key
    upright, sideways = (
        (Key.Key_Up, Key.Key_Down, Key.Key_Left),
        (Key.Key_Left, Key.Key_Right, Key.Key_Up),
    )
    to_parent, to_child, to_elder = sideways if layout.sideways else upright
    if key == to_parent:
        return max(int(tree.parents[node]), 0)
    if key == to_child:
        return next(iter(tree.children(node)), node)
    level = np.flatnonzero(tree.depths[layout.nodes] == tree.depths[node])
    order = layout.nodes[level[layout.centres[level, int(layout.sideways)].argsort()]].tolist()
    if node not in order:
        return node
    place = order.index(node) + (-1 if key == to_elder else 1)
    return int(order[min(max(place, 0), len(order) - 1)])


def node_tip(tree: Hierarchy, node: int) -> str:
    """A node's words in full, as rich text."""
    lines = [f"<b>{_safe(say(tree.label(node)))}</b>"]
    if node:
        lines.insert(0, _safe(f"{say(tree.label(int(tree.parents[node])))} {say(tree.edge(node))}"))
    lines.append(_safe(tr("{count:row|rows}", count=round(float(tree.weights[node]), 2))))
    if tree.shares is not None and len(tree.names) and (total := tree.shares[node].sum()) > 0:
        shares = tree.shares[node] / total
        for group in np.argsort(-shares, kind="stable")[: min(np.count_nonzero(shares), 8)]:
            rows = format_number(round(shares[group] * tree.weights[node], 2))
            words = f"{say(tree.names[group])}: {rows} ({shares[group]:.0%})"
            lines.append(swatch(int(group), words))
    return f"<qt>{'<br>'.join(lines)}</qt>"


def swatch(group: int, words: str) -> str:
    return f'<span style="color:{theme.current().colour(group).name()}">■</span> {_safe(words)}'


def _safe(words: str) -> str:
    return html.escape(words[:600]).replace("\n", "<br>")
