"""Turns a chart's layers into pyqtgraph items, legend keys and the range that holds them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, assert_never

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QObject, QRectF, Qt
from PySide6.QtGui import QColor

from algorithms.core.record import Floats
from algorithms.core.text import Label
from algorithms.report.blocks import Reply
from algorithms.report.chart import (
    Arrows,
    Bars,
    Chart,
    Field,
    Guide,
    Handle,
    Labels,
    Layer,
    Line,
    Points,
)
from workbench.gui.base import theme
from workbench.gui.base.style import sized_font
from workbench.gui.plots import palette
from workbench.gui.plots.axes import placed, value_at
from workbench.gui.plots.legend import MOST_KEYS, Key
from workbench.gui.plots.marks import ArrowsItem, LabelsItem
from workbench.gui.plots.points import PointCloud, Symbols
from workbench.render.language import say

_SMOOTH_POINTS = 3000


class Drawing(QObject):
    """`ask` is given the question that a dropped handle puts."""

    def __init__(
        self, chart: Chart, ask: Callable[[Callable[[], Reply]], None], parent: QObject
    ) -> None:
        super().__init__(parent)
        self.chart = chart
        self.items: list[Any] = []
        self.clouds: list[PointCloud] = []
        self.handles: list[Any] = []
        self._handled: list[Handle] = []
        self.keys: list[Key] = []
        self._ask = ask
        self._theme = theme.current()
        self._spans: tuple[list[float], list[float]] = ([], [])
        self._named_lines = 0
        self._grounded = [False, False]
        self._field: tuple[float, ...] | None = None
        self._ramp = _ramp_span(chart)
        for layer in chart.layers:
            self._add(layer)

    def range(self, side: int) -> tuple[float, float]:
        """What the x (0) or y (1) axis shows at first."""
        axis = (self.chart.x, self.chart.y)[side]
        if axis.limits is not None and np.isfinite(limits := placed(axis.limits, axis)).all():
            low, high = sorted(limits.tolist())
            margin = 0.0 if self._field else 0.02
        elif self._field is not None:
            (low, high), margin = sorted(self._field[2 * side : 2 * side + 2]), 0.0
        else:
            low, high = min(self._spans[side], default=0.0), max(self._spans[side], default=1.0)
            margin = 0.05
        if axis.ticks is not None and axis.limits is None:
            low, high, margin = min(low, -0.5), max(high, len(axis.ticks) - 0.5), 0.0
        if self._grounded[side] and low == high == 0:
            return 0.0, 1.0
        if high - low <= 1e-14 * abs(high) or high - low < 1e-150:
            return low - max(abs(low) * 1e-6, 0.5), high + max(abs(high) * 1e-6, 0.5)
        room = (high - low) * margin
        return low - (0.0 if self._grounded[side] and low == 0 else room), high + room

    def _add(self, layer: Layer) -> None:
        match layer:
            case Points():
                cloud = PointCloud(layer, *self._place(layer.x, layer.y), self._ramp, self)
                self.clouds.append(cloud)
                self.items.append(cloud.item)
                self.keys += cloud.keys()
            case Line():
                self._line(layer)
            case Bars():
                self._bars(layer)
            case Field():
                self._background(layer)
            case Labels():
                self.items.append(LabelsItem(layer, *self._place(layer.x, layer.y)))
            case Arrows():
                ends = [
                    *self._place(layer.from_x, layer.from_y),
                    *self._place(layer.to_x, layer.to_y),
                ]
                self.items.append(ArrowsItem(layer, np.column_stack(ends)))
            case Guide():
                pen = self._pen(QColor(self._theme.muted), 1.2, dashed=True)
                self._across(int(layer.axis == "y"), layer.value, layer.name, pen)
            case Handle():
                self._handle(layer)
            case _:
                assert_never(layer)

    def _place(self, x: Any, y: Any) -> tuple[Floats, Floats]:
        return self._along(0, x), self._along(1, y)

    def _along(self, side: int, values: Any) -> Floats:
        places = placed(values, (self.chart.x, self.chart.y)[side])
        self._spans[side].extend(palette.finite_span(places) or ())
        return places

    def _pen(self, colour: QColor, width: float, *, dashed: bool = False) -> Any:
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        return pg.mkPen(colour, width=width * self._theme.scale, style=style)

    def _line(self, layer: Line) -> None:
        x, y = self._place(layer.x, layer.y)
        colour, long = self._theme.colour(layer.group), len(x) > _SMOOTH_POINTS
        pen = self._pen(colour, 1.1 if layer.thin else 2.0, dashed=layer.dashed)
        if long:
            pen.setWidth(1)  # Qt draws a wider line a hundred times more slowly
        ordered = long and bool((np.diff(x) > 0).all())
        line = pg.PlotDataItem(x, y, pen=pen, connect="finite", antialias=not long)
        if ordered:
            line.setDownsampling(auto=True, method="peak")
        self.items.append(line)
        if layer.markers and len(x) <= 200:
            known, size = np.isfinite(x + y), self._theme.px(6)
            self.items.append(Symbols(x[known], y[known], size=size, pen=None, brush=colour))
        if layer.name is not None:
            self.keys.append(Key(say(layer.name), colour, "dashed" if layer.dashed else "line"))

    def _bars(self, layer: Bars) -> None:
        base, rise = (1, 0) if layer.horizontal else (0, 1)
        stacks = np.nan_to_num(np.atleast_2d(layer.heights), posinf=0.0, neginf=0.0)
        near = self._along(base, layer.positions - layer.width / 2)
        far = self._along(base, layer.positions + layer.width / 2)
        tops = layer.starts + np.cumsum(stacks, axis=0)
        ends, starts = self._along(rise, tops), self._along(rise, tops - stacks)
        if (self.chart.x, self.chart.y)[rise].log:
            floor = float(np.floor(min(self._spans[rise], default=0.0) - 0.05))
            starts = np.where(np.isnan(starts), floor, starts)
            self._spans[rise].append(floor)
        self._grounded[rise] = True
        stacked = np.arange(len(stacks))[:, None]
        groups = np.broadcast_to(stacked if layer.heights.ndim == 2 else layer.groups, stacks.shape)
        colours = np.where(groups < 0, -1, groups % len(self._theme.groups))
        drawn = (stacks != 0) & np.isfinite(ends + starts + near + far)
        for colour in np.unique(colours[drawn]).tolist():
            level, place = np.nonzero(drawn & (colours == colour))
            sides = (near[place], far[place]), (starts[level, place], ends[level, place])
            (x0, x1), (y0, y1) = sides[::-1] if layer.horizontal else sides
            brush = self._theme.colour(colour)
            self.items.append(
                pg.BarGraphItem(x0=x0, x1=x1, y0=y0, y1=y1, brush=brush, pen=pg.mkPen(None))
            )
        self.keys += [
            Key(say(n), self._theme.colour(k)) for k, n in enumerate(layer.names[:MOST_KEYS])
        ]

    def _background(self, layer: Field) -> None:
        strength = 1.0 if layer.strength is None else layer.strength
        if np.issubdtype(layer.values.dtype, np.integer):
            pixels = palette.group_pixels(layer.values.astype(np.int64), self._theme)
            pixels = palette.faded(pixels, 0.06 + 0.26 * strength)
        else:
            pixels = palette.ramp_pixels(layer.values.astype(np.float64), self._ramp, self._theme)
            pixels = palette.faded(pixels, 0.55 * strength * np.isfinite(layer.values))
        (left, right), (bottom, top) = self._place(layer.extent[:2], layer.extent[2:])
        if np.isfinite([left, right, bottom, top]).all():
            image = pg.ImageItem(palette.as_rgba(pixels), axisOrder="row-major", levels=(0, 255))
            image.setRect(QRectF(left, bottom, right - left, top - bottom))
            self.items.append(image)
            self._field = (left, right, bottom, top)

    def _across(self, side: int, value: float, name: Label, pen: Any, **options: Any) -> Any:
        place = float(self._along(side, value))
        if not np.isfinite(place):
            return None
        line = pg.InfiniteLine(place, 0 if side else 90, pen, **options)
        if text := say(name):
            ground = QColor(self._theme.paper)
            ground.setAlphaF(0.8)
            # Each further upright line's name stands a row lower, so that none overlap.
            flipped, row = self.chart.y.reverse and not side, -0.8 * (self._named_lines % 3)
            self._named_lines += not side
            caption = pg.InfLineLabel(
                line,
                text.replace("{", "{{").replace("}", "}}"),
                position=0.98 if side else 0.0 if flipped else 1.0,
                color=pen.color(),
                fill=ground,
                anchors=[(1, 0), (1, 1)] if side else [(0, row), (1, row)],
            )
            caption.setFont(sized_font(0.9))
        self.items.append(line)
        return line

    def _handle(self, layer: Handle) -> None:
        colour = (
            QColor(self._theme.alarm) if layer.group is None else self._theme.colour(layer.group)
        )
        if layer.x is None or layer.y is None:
            side, value = (1, layer.y) if layer.x is None else (0, layer.x)
            pen, lit = self._pen(colour, 2.4), self._pen(colour, 4.0)
            item = self._across(side, value or 0.0, layer.name, pen, hoverPen=lit, movable=True)
            if item is None:
                return
            item.addMarker("<|>", 0.5, self._theme.px(9))
            item.setCursor(Qt.CursorShape.SizeVerCursor if side else Qt.CursorShape.SizeHorCursor)
        else:
            x, y = map(float, self._place(layer.x, layer.y))
            if not np.isfinite(x + y):
                return
            ink = QColor(self._theme.ink)
            item = pg.TargetItem(
                (x, y),
                size=self._theme.px(18),
                symbol=self._theme.shape(layer.group or 0),
                pen=self._pen(ink, 2.0),
                hoverPen=self._pen(ink, 3.5),
                brush=colour,
                hoverBrush=colour,
            )
            item.setCursor(Qt.CursorShape.SizeAllCursor)
            self.items.append(item)
        # Qt would hold a partial of this method for ever, and with it the chart's data.
        item.sigPositionChangeFinished.connect(self._dropped)
        self.handles.append(item)
        self._handled.append(layer)

    def _dropped(self, item: Any) -> None:
        layer = self._handled[self.handles.index(item)]
        x, y = value_at(item.pos().x(), self.chart.x), value_at(item.pos().y(), self.chart.y)
        self._ask(partial(layer.on_drop, x, y))


def _ramp_span(chart: Chart) -> palette.Span:
    """One range for a chart's ramp, so that a colour means one value: the points', if any."""
    for kind in (Points, Field):
        for layer in chart.layers:
            if (
                isinstance(layer, Points | Field)
                and isinstance(layer, kind)
                and layer.values is not None
            ):
                return palette.finite_span(np.asarray(layer.values, np.float64)) or (0.0, 1.0)
    return 0.0, 1.0
