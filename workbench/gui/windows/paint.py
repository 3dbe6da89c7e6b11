"""Paint data: points drawn by hand become the dataset, and the current method refits."""

from __future__ import annotations

from collections import deque
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QKeySequence, QMouseEvent, QPainter, QPixmap
from PySide6.QtWidgets import QButtonGroup, QSlider, QToolButton, QWidget

from algorithms.core.record import Bools, Floats
from algorithms.core.table import Column, Table
from algorithms.core.text import N_
from algorithms.explore.point_patterns import SHAPES
from workbench.gui.base import theme
from workbench.gui.base.context import Context
from workbench.gui.base.style import sized_font
from workbench.gui.base.widgets import FlowBar, button, label, stack, tip, tool
from workbench.render.language import tr, translate

SIDE = 10.0
CLASSES = "ABCDEF"
MAX_POINTS = 5000
_SHAPE_ROWS, _SPRAYED, _UNDO_DEPTH, _KEY_STEP = 200, 4, 200, 0.25
_TOOLS = {
    "brush": (N_("Brush"), "B"),
    "point": (N_("Point"), "P"),
    "move": (N_("Move"), "M"),
    "erase": (N_("Erase"), "E"),
}
_SHAPE_TITLES = {
    "blobs": N_("Blobs"),
    "moons": N_("Moons"),
    "rings": N_("Rings"),
    "xor": N_("XOR"),
    "spiral": N_("Spiral"),
}
_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


class Sketch:
    """`points` has a row of x, y and class for each point. It is replaced, never modified, so the
    history can hold it as it is. A whole stroke is undone at once."""

    def __init__(self, points: Floats) -> None:
        self.points = points
        self.tool, self.group, self.radius = "brush", 0, 0.7
        self.earlier: deque[Floats] = deque(maxlen=_UNDO_DEPTH)
        self.undone: list[Floats] = []
        self._random = np.random.default_rng(1)
        self._before, self._start, self._last = points, np.zeros(2), np.zeros(2)
        self._held: Bools = np.zeros(len(points), np.bool_)

    def press(self, at: Floats) -> None:
        self._before, self._start, self._held = self.points, at, self._within(at)
        self._use(at)

    def drag(self, to: Floats) -> None:
        """A fast stroke arrives as a few far-apart positions, so the way between is filled in."""
        if self.tool == "move":
            return self._use(to)
        start, spacing = self._last, self.radius / 2
        distance = float(np.hypot(*(to - start)))
        for step in range(1, int(distance / spacing) + 1):
            self._use(start + (to - start) * step * spacing / distance)

    def release(self) -> None:
        painted, self.points = self.points, self._before
        self.replace(painted)

    def replace(self, points: Floats) -> None:
        if not np.array_equal(points, self.points):
            self.earlier.append(self.points)
            self.undone.clear()
            self.points = points

    def undo(self) -> None:
        if self.earlier:
            self.undone.append(self.points)
            self.points = self.earlier.pop()

    def redo(self) -> None:
        if self.undone:
            self.earlier.append(self.points)
            self.points = self.undone.pop()

    def table(self) -> Table:
        x, y, codes = self.points.T
        target = Column("class", codes, "nominal", tuple(CLASSES[: int(codes.max(initial=0)) + 1]))
        return Table.of([Column("x", x.round(3)), Column("y", y.round(3)), target], "class")

    def _use(self, at: Floats) -> None:
        self._last = at
        if self.tool == "erase":
            self.points = self.points[~self._within(at)]
        elif self.tool == "move":
            moved = self._before.copy()
            moved[self._held, :2] = np.clip(moved[self._held, :2] + at - self._start, 0, SIDE)
            self.points = moved
        else:
            brush = self.tool == "brush"
            new = self._random.normal(at, self.radius / 2, (_SPRAYED, 2)) if brush else at[None]
            new = new[((new >= 0) & (new <= SIDE)).all(axis=1)][: MAX_POINTS - len(self.points)]
            self.points = np.vstack([self.points, np.insert(new, 2, self.group, axis=1)])

    def _within(self, at: Floats) -> Bools:
        return np.asarray(np.hypot(*(self.points[:, :2] - at).T) <= self.radius)


def painted_points(table: Table) -> Floats:
    """The points of a table that could have been painted, and else none."""
    if table.names == ("x", "y", "class") and table.rows <= MAX_POINTS:
        points, labels = table.matrix(table.names), table["class"].labels
        lettered = bool(labels) and labels == tuple(CLASSES[: len(labels)])
        if lettered and ((points >= 0) & (points <= SIDE)).all():
            return points
    return np.empty((0, 3))


class Canvas(pg.PlotWidget):  # type: ignore[misc]
    stroked = Signal()
    """Part of a stroke has been drawn."""
    lifted = Signal()

    def __init__(self, sketch: Sketch) -> None:
        look = theme.current()
        super().__init__(background=look.paper, enableMenu=False)
        self.sketch, self.drawing = sketch, False
        self._at: Floats = np.full(2, SIDE / 2)
        self.setAccessibleName(tr("Canvas"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(300, 300)
        self.hideButtons()
        self.setMouseEnabled(False, False)
        self.setAspectLocked()
        self.setRange(xRange=(0, SIDE), yRange=(0, SIDE), padding=0.02)
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.setPen(None)
            axis.setTextPen(look.muted)
            axis.setTickFont(sized_font(0.9))
            axis.setTicks([[(value, str(value)) for value in range(0, int(SIDE) + 1, 2)]])
        corners = SIDE * np.array([[0, 1, 1, 0, 0], [0, 0, 1, 1, 0]])
        self.addItem(pg.PlotCurveItem(*corners, pen=look.neutral))
        self._clouds = [
            pg.ScatterPlotItem(
                symbol=look.shape(n), brush=look.colour(n), pen=None, size=look.px(9)
            )
            for n in range(len(CLASSES))
        ]
        self._ring = pg.PlotCurveItem(pen=look.ink, antialias=True)
        for item in (*self._clouds, self._ring):
            self.addItem(item, ignoreBounds=True)

    def redraw(self) -> None:
        points = self.sketch.points
        for group, cloud in enumerate(self._clouds):
            cloud.setData(pos=points[points[:, 2] == group, :2])
        self.draw_ring()

    def draw_ring(self) -> None:
        radius = 0.12 if self.sketch.tool == "point" else self.sketch.radius
        turn = np.linspace(0, 2 * np.pi, 60)
        self._ring.setData(self._at[0] + radius * np.cos(turn), self._at[1] + radius * np.sin(turn))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._go(self._place(event.position()))
            self._press()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._go(self._place(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.lift()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _ARROWS:
            self._press() if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else self.lift()
            self._go(np.clip(self._at + _KEY_STEP * np.array(_ARROWS[key]), 0, SIDE))
        elif key in (Qt.Key.Key_Space, Qt.Key.Key_Return):
            self._press()
            self.lift()
        else:
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Shift:
            self.lift()

    def focusOutEvent(self, event: object) -> None:
        self.lift()

    def lift(self) -> None:
        if self.drawing:
            self.drawing = False
            self.sketch.release()
            self.lifted.emit()

    def _press(self) -> None:
        if not self.drawing:
            self.drawing = True
            self.sketch.press(self._at)
            self.stroked.emit()

    def _go(self, to: Floats) -> None:
        self._at = to
        if self.drawing:
            self.sketch.drag(to)
            self.stroked.emit()
        self.draw_ring()

    def _place(self, position: QPointF) -> Floats:
        point = self.getViewBox().mapSceneToView(self.mapToScene(position.toPoint()))
        return np.array([point.x(), point.y()]).clip(-SIDE, 2 * SIDE)


class PaintWindow(QWidget):
    """It floats over the main window, so that the method's picture stays in view."""

    def __init__(self, context: Context, parent: QWidget | None = None) -> None:
        super().__init__(parent, Qt.WindowType.Tool)
        self.setWindowTitle(tr("Paint data"))
        self._context = context
        self.sketch = Sketch(painted_points(context.dataset.source))
        self._shown, self._seed = self.sketch.points, 0
        self._mid_stroke = False
        self.canvas = Canvas(self.sketch)
        self._following = QTimer(self, singleShot=True, interval=0)
        self._following.timeout.connect(self._adopt)
        self._pause = QTimer(self, singleShot=True, interval=250)
        self._pause.timeout.connect(self._publish)
        self._undo = tool(tr("Undo"), partial(self._turn, forwards=False))
        self._redo = tool(tr("Redo"), partial(self._turn, forwards=True))
        self._undo.setShortcut(QKeySequence.StandardKey.Undo)
        self._redo.setShortcut(QKeySequence.StandardKey.Redo)
        self._count = label(tone="muted")
        shapes = [
            button(translate(_SHAPE_TITLES[name]), partial(self._start_from, name))
            for name in SHAPES
        ]
        clear = button(tr("Clear"), lambda: self._replace(np.empty((0, 3))))
        keys = tr("Keys: arrows move the ring, Space uses the tool, and Shift with arrows drags.")
        layout = stack(
            FlowBar(*self._tool_buttons(), self._size_slider()),
            FlowBar(*self._class_buttons(), self._undo, self._redo),
            self.canvas,
            FlowBar(*shapes, clear),
            self._count,
            label(keys, "muted"),
            margin=8,
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.resize(theme.current().px(420), min(theme.current().px(590), 700))
        if parent is not None:  # over the Explain pane, clear of the method and its picture
            corner = parent.geometry().bottomRight()
            self.move(corner.x() - self.width() - 8, max(corner.y() - self.height() - 40, 0))
        self.canvas.stroked.connect(self._stroked)
        self.canvas.lifted.connect(self._publish)
        context.data_changed.connect(self._follow)
        self.canvas.setFocus()
        self._refresh()

    def _tool_buttons(self) -> list[QToolButton]:
        def choose(name: str) -> None:
            self.canvas.lift()
            self.sketch.tool = name
            self.canvas.draw_ring()

        return self._exclusive(
            {key: tool(translate(title), partial(choose, n)) for n, (title, key) in _TOOLS.items()}
        )

    def _class_buttons(self) -> list[QToolButton]:
        buttons = {}
        for group, letter in enumerate(CLASSES):
            choose = partial(setattr, self.sketch, "group", group)
            buttons[str(group + 1)] = each = tool(letter, choose, tr("Class {name}", name=letter))
            each.setIcon(_class_icon(group))
            each.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        return self._exclusive(buttons)

    def _exclusive(self, by_key: dict[str, QToolButton]) -> list[QToolButton]:
        group = QButtonGroup(self)
        for key, each in by_key.items():
            each.setCheckable(True)
            each.setChecked(not group.buttons())
            each.setShortcut(QKeySequence(key))
            each.setToolTip(tip(f"{each.accessibleName()} ({key})"))
            group.addButton(each)
        return list(by_key.values())

    def _size_slider(self) -> QSlider:
        def resize(tenths: int) -> None:
            self.sketch.radius = tenths / 10
            self.canvas.draw_ring()

        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setRange(2, 25)
        slider.setValue(round(10 * self.sketch.radius))
        slider.setAccessibleName(tr("Size of the tool"))
        slider.setToolTip(tip(slider.accessibleName()))
        slider.valueChanged.connect(resize)
        return slider

    def _start_from(self, name: str) -> None:
        self._seed += 1
        self._replace(painted_points(SHAPES[name](_SHAPE_ROWS, self._seed)))

    def _replace(self, points: Floats) -> None:
        self.canvas.lift()
        self.sketch.replace(points)
        self._publish()

    def _turn(self, *, forwards: bool) -> None:
        self.canvas.lift()
        self.sketch.redo() if forwards else self.sketch.undo()
        self._publish()

    def _stroked(self) -> None:
        self._refresh()
        if not self._pause.isActive():
            self._pause.start()

    def _publish(self) -> None:
        self._pause.stop()
        self._refresh()
        points = self.sketch.points
        if len(points) and not np.array_equal(points, self._shown):
            self._shown = points
            self._context.show_painted(self.sketch.table(), continues=self._mid_stroke)
            self._mid_stroke = True
        self._mid_stroke &= self.canvas.drawing

    def _follow(self) -> None:
        """An undo in the main window may have brought back other data."""
        self._following.start()

    def _adopt(self) -> None:
        if self.canvas.drawing or self._context.lane.busy:
            return
        points = painted_points(self._context.dataset.source)
        if not np.array_equal(points, self._shown.round(3)):
            self._shown = points
            if len(points):
                self.sketch.replace(points)
                self._refresh()

    def _refresh(self) -> None:
        self.canvas.redraw()
        self._undo.setEnabled(bool(self.sketch.earlier))
        self._redo.setEnabled(bool(self.sketch.undone))
        count = len(self.sketch.points)
        if not count:
            self._count.setText(tr("Draw some points, or start from a shape."))
        elif count >= MAX_POINTS:
            self._count.setText(tr("The canvas is full at {count} points.", count=count))
        else:
            self._count.setText(
                tr("{count:point|points}. The method refits as you paint.", count=count)
            )


def _class_icon(group: int) -> QIcon:
    look, picture = theme.current(), QPixmap(32, 32)
    picture.fill(QColor(Qt.GlobalColor.transparent))
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(16, 16)
        painter.scale(24, 24)
        painter.fillPath(
            pg.graphicsItems.ScatterPlotItem.Symbols[look.shape(group)], look.colour(group)
        )
    return QIcon(picture)
