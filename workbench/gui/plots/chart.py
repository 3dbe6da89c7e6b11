"""A chart: drag to pan, wheel to zoom, double-click to fit, Shift-drag to lasso rows."""

from __future__ import annotations

import base64
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QPointF, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QCursor, QImage, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QGraphicsGridLayout,
    QSizePolicy,
    QToolTip,
    QWidget,
)

from algorithms.core.record import Floats
from algorithms.report.blocks import Reply
from algorithms.report.chart import Bars, Chart
from workbench.gui.base import theme
from workbench.gui.base.style import sized_font
from workbench.gui.base.widgets import label, stack, tip
from workbench.gui.plots.axes import ChartAxis, value_at
from workbench.gui.plots.layers import Drawing
from workbench.gui.plots.legend import Legend
from workbench.gui.plots.points import PointCloud, inside_polygon
from workbench.render.language import say, tr
from workbench.session.selection import Selection

_PANS = {
    Qt.Key.Key_Left: (-0.1, 0.0),
    Qt.Key.Key_Right: (0.1, 0.0),
    Qt.Key.Key_Up: (0.0, 0.1),
    Qt.Key.Key_Down: (0.0, -0.1),
}
_ZOOMS = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}

_NAMED_BARS = 20


class _Box(pg.ViewBox):  # type: ignore[misc]
    lassoed = Signal(object)
    clicked = Signal(float, float)
    refit = Signal()

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.lasso = False
        self.zoomable = True
        self._corners: list[tuple[float, float]] = []
        self._loop = pg.PlotCurveItem(pen=pg.mkPen(theme.current().ink, style=Qt.PenStyle.DashLine))
        self._loop.setZValue(1000)
        self.addItem(self._loop, ignoreBounds=True)
        self.disableAutoRange()

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        shift = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        wanted = event.button() == Qt.MouseButton.LeftButton and self.lasso != shift
        if not (self._corners or (wanted and event.isStart())):
            super().mouseDragEvent(event, axis)
            return
        event.accept()
        for position in [event.buttonDownPos()] * event.isStart() + [event.pos()]:
            point = self.mapToView(position)
            self._corners.append((point.x(), point.y()))
        corners = np.array([*self._corners, self._corners[0]])
        self._loop.setData(*corners.T)
        if event.isFinish():
            self._corners = []
            self._loop.clear()
            self.lassoed.emit(corners)

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            point = self.mapToView(event.pos())
            self.refit.emit() if event.double() else self.clicked.emit(point.x(), point.y())

    def wheelEvent(self, event: Any, axis: int | None = None) -> None:
        if self.zoomable or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().wheelEvent(event, axis)
        else:
            event.ignore()


class ChartWidget(QWidget):
    asked = Signal(object)
    """A function that gives a `Reply`, to be called in a worker."""

    def __init__(self) -> None:
        super().__init__()
        self.box = _Box()
        self._axes = ChartAxis("bottom"), ChartAxis("left")
        # Not a PlotWidget: that builds a menu of its own, which costs more than all the rest.
        self.plot, self._frame = (
            pg.GraphicsView(background=theme.current().paper),
            pg.GraphicsWidget(),
        )
        grid = QGraphicsGridLayout(self._frame)
        grid.setSpacing(0)
        grid.setContentsMargins(2, 8, 14, 2)
        grid.addItem(self.box, 0, 1)
        for axis, (line, column) in zip(self._axes, ((1, 1), (0, 0)), strict=True):
            grid.addItem(axis, line, column)
            axis.linkToView(self.box)
        grid.setRowStretchFactor(0, 100)
        grid.setColumnStretchFactor(1, 100)
        self.plot.setCentralItem(self._frame)
        self.plot.setFrameShape(QFrame.Shape.NoFrame)
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.legend, self.caption = Legend(), label(tone="muted")
        self.caption.setFont(sized_font(0.9))
        self.setLayout(layout := stack(self.legend, self.plot, self.caption, gap=1))
        layout.setStretch(1, 1)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.drawing: Drawing | None = None
        self._moved = False
        self._pointer = QPointF()
        self._circle = pg.PlotCurveItem(pen=pg.mkPen(theme.current().ink), antialias=True)
        self._circle.setZValue(999)
        self.box.addItem(self._circle, ignoreBounds=True)
        self._resting = QTimer(self, singleShot=True, interval=120)
        self._resting.timeout.connect(self._show_tip)
        self.box.sigRangeChangedManually.connect(self._note_move)
        self.box.sigRangeChanged.connect(self._frame_clouds)
        self.box.sigResized.connect(self._resized)
        self.box.lassoed.connect(self._lassoed)
        self.box.clicked.connect(self._clicked)
        self.box.refit.connect(self.fit)
        self.plot.scene().sigMouseMoved.connect(self._pointer_moved)

    def sizeHint(self) -> QSize:
        return QSize(200, 60)

    def show_chart(self, chart: Chart, selection: Selection) -> None:
        """The user's zoom stays if the axes are the same, as from one replay step to the next."""
        old = self.drawing
        if old is not None:
            self._moved &= (old.chart.x.title, old.chart.y.title) == (chart.x.title, chart.y.title)
            for item in old.items:
                self.box.removeItem(item)
            old.deleteLater()
        self.drawing = Drawing(chart, self.asked.emit, self)
        self.box.invertX(chart.x.reverse)
        self.box.invertY(chart.y.reverse)
        self.box.setAspectLocked(chart.square)
        for axis, wanted in zip(self._axes, (chart.x, chart.y), strict=True):
            axis.show_axis(wanted)
        if not self._moved:
            self.fit()
        for depth, item in enumerate(self.drawing.items):
            item.setZValue(depth)
            self.box.addItem(item, ignoreBounds=True)
        self.legend.show_keys(say(chart.title), self.drawing.keys)
        self.caption.setText(say(chart.caption or ""))
        self.caption.setVisible(bool(chart.caption))
        self.setAccessibleName(say(chart.title) or tr("Chart"))
        self._circle.clear()
        self.show_selection(selection)
        self._frame_clouds()

    def height_for_names(self, chart: Chart) -> int:
        """The height at which each of a few horizontal bars has its name."""
        barred = any(isinstance(layer, Bars) and layer.horizontal for layer in chart.layers)
        names = len(chart.y.ticks or ())
        if not barred or names > _NAMED_BARS:
            return 0
        frame = 5 + bool(chart.caption)  # in lines: the title, the lower axis and the margins
        return int((names + 1) * self._axes[1].name_height() + frame * self.fontMetrics().height())

    @property
    def clouds(self) -> list[PointCloud]:
        return self.drawing.clouds if self.drawing else []

    @property
    def has_rows(self) -> bool:
        return any(cloud.layer.ids is not None for cloud in self.clouds)

    def show_selection(self, selection: Selection) -> None:
        for cloud in self.clouds:
            cloud.show_selection(selection)

    def fit(self) -> None:
        self._moved = False
        if self.drawing is not None:
            self.box.setRange(xRange=self.drawing.range(0), yRange=self.drawing.range(1), padding=0)

    def zoomed_limits(self) -> tuple[float, float, float, float] | None:
        """The values at the left, right, bottom and top, if the user has zoomed or panned."""
        if not self._moved or self.drawing is None:
            return None
        (left, right), (bottom, top) = self.box.viewRange()
        x, y = self.drawing.chart.x, self.drawing.chart.y
        return value_at(left, x), value_at(right, x), value_at(bottom, y), value_at(top, y)

    def settle(self) -> None:
        """Finish the layout now, where no event loop will."""
        self._frame.layout().activate()
        self.fit()

    def paint_into(self, painter: QPainter) -> None:
        """Draw the whole widget at the painter's origin, as vectors where the device has them."""
        self.legend.paint_into(painter)
        for cloud in self.clouds:
            cloud.draw_now()
        exported = [item for item in self.plot.scene().items() if hasattr(item, "setExportMode")]
        options = {"antialias": True, "resolutionScale": painter.transform().m11()}
        for item in exported:
            item.setExportMode(True, options)
        self.plot.render(painter, QRectF(self.plot.geometry()), self.plot.viewport().rect())
        for item in exported:
            item.setExportMode(False)
        painter.setFont(self.caption.font())
        painter.setPen(QColor(theme.current().muted))
        painter.drawText(self.caption.geometry(), Qt.TextFlag.TextWordWrap, self.caption.text())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, view = Qt.Key(event.key()), self.box.viewRect()
        if key in _PANS:
            self.box.translateBy(x=_PANS[key][0] * view.width(), y=_PANS[key][1] * view.height())
        elif key in _ZOOMS:
            self.box.scaleBy((_ZOOMS[key], _ZOOMS[key]))
        elif key == Qt.Key.Key_Home:
            return self.fit()
        else:
            return super().keyPressEvent(event)
        self._moved = True

    def leaveEvent(self, event: object) -> None:
        self._resting.stop()
        self._circle.clear()

    def _note_move(self, *_: object) -> None:
        self._moved = True

    def _resized(self, *_: object) -> None:
        if not self._moved and self.drawing is not None and self.drawing.chart.square:
            self.fit()
        self._frame_clouds()

    def _frame_clouds(self, *_: object) -> None:
        for cloud in self.clouds:
            cloud.show_frame(self.box.viewRect(), int(self.box.width()), int(self.box.height()))

    def _point_at(self, x: float, y: float) -> tuple[PointCloud, int] | None:
        view = self.box.viewRect()
        units = view.width() / max(self.box.width(), 1), view.height() / max(self.box.height(), 1)
        for cloud in sorted(self.clouds, key=lambda cloud: cloud.layer.ids is None):
            if (place := cloud.nearest(x, y, *units)) is not None:
                return cloud, place
        return None

    def _clicked(self, x: float, y: float) -> None:
        assert self.drawing is not None
        chart, found = self.drawing.chart, self._point_at(x, y)
        if found is not None and (ids := found[0].layer.ids) is not None:
            self.asked.emit(partial(Reply, rows=ids[found[1] : found[1] + 1], adds=_adding()))
        elif chart.on_click is not None:
            self.asked.emit(partial(chart.on_click, value_at(x, chart.x), value_at(y, chart.y)))
        elif self.has_rows:
            self.asked.emit(partial(Reply, rows=np.empty(0, np.int64)))

    def _lassoed(self, corners: Floats) -> None:
        rows = [(c.layer.ids, c.x, c.y) for c in self.clouds if c.layer.ids is not None]
        adds = _adding()

        def enclosed() -> Reply:
            found = [ids[inside_polygon(x, y, corners)] for ids, x, y in rows]
            return Reply(rows=np.concatenate(found), adds=adds)

        if rows:
            self.asked.emit(enclosed)

    def _pointer_moved(self, position: QPointF) -> None:
        self._pointer = self.box.mapSceneToView(position)
        self._resting.start()
        if self.drawing is not None and (radii := self.drawing.chart.pointer_radius):
            turn = np.linspace(0, 2 * np.pi, 90)
            x, y = self._pointer.x(), self._pointer.y()
            self._circle.setData(x + radii[0] * np.cos(turn), y + radii[1] * np.sin(turn))

    def _show_tip(self) -> None:
        dragging = QApplication.mouseButtons() != Qt.MouseButton.NoButton
        found = None if dragging else self._point_at(self._pointer.x(), self._pointer.y())
        if found is None:
            return QToolTip.hideText()
        cloud, place = found
        picture = "" if cloud.layer.image is None else _image_tag(cloud.layer.image(place))
        QToolTip.showText(QCursor.pos(), tip(cloud.describe(place)) + picture, self)


def _adding() -> bool:
    return bool(QApplication.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier)


def _image_tag(values: Floats) -> str:
    values = np.nan_to_num(values)
    grey = (255 - 255 * (values - values.min()) / (np.ptp(values) or 1)).astype(np.uint8).copy()
    rows, columns = grey.shape
    image = QImage(grey.data, columns, rows, columns, QImage.Format.Format_Grayscale8)
    buffer = QBuffer()
    image.scaledToWidth(theme.current().px(96)).save(buffer, "PNG")  # type: ignore[call-overload]
    return f"<img src='data:image/png;base64,{base64.b64encode(buffer.data().data()).decode()}'>"
