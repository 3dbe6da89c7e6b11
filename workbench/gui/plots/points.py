"""A layer of points: symbols while they are few, and one image drawn in a worker when many."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QObject, QRectF
from PySide6.QtGui import QColor

from algorithms.core.record import Bools, Floats, Ints
from algorithms.core.text import format_number
from algorithms.report.chart import Points
from workbench.gui.base import theme
from workbench.gui.base.jobs import Lane
from workbench.gui.plots import palette
from workbench.gui.plots.legend import MOST_KEYS, Key
from workbench.render.language import say, tr
from workbench.session.selection import Selection

MOST_SYMBOLS = 10_000

_SIZES = {"dot": 9.0, "small": 4.5, "hollow": 8.0, "ring": 15.0, "cross": 8.0, "centre": 17.0}
_UNSELECTED = 0.22


class Symbols(pg.ScatterPlotItem):  # type: ignore[misc]
    """Leaves clicks to the chart, which pyqtgraph's own item would keep for itself."""

    def mouseClickEvent(self, event: Any) -> None:
        event.ignore()


class PointCloud(QObject):
    def __init__(
        self, layer: Points, x: Floats, y: Floats, ramp: palette.Span, parent: QObject
    ) -> None:
        super().__init__(parent)
        self._ramp = ramp
        self.layer, self.x, self.y = layer, x, y
        self._theme = theme.current()
        self._groups: Ints = np.broadcast_to(layer.groups, x.shape)
        self._selection = Selection()
        self._frame: tuple[QRectF, int, int] | None = None
        self._pixels: palette.Pixels | None = None
        self.rasterised = len(x) > MOST_SYMBOLS
        self._lane = Lane(self, serial=True)
        self._stale = False
        if self.rasterised:
            self.item = pg.ImageItem(axisOrder="row-major")
        else:
            self.item = Symbols(antialias=True)
            self._set_symbols()

    def keys(self) -> list[Key]:
        layer, colours = self.layer, self._theme
        hollow = layer.style in ("hollow", "ring")
        keys = [
            Key(say(name), colours.colour(n), "hollow" if hollow else "filled", self._symbol(n))
            for n, name in enumerate(layer.names[:MOST_KEYS])
        ]
        if layer.name is None:
            return keys
        if layer.values is not None:
            low, high = map(format_number, self._ramp)
            text = tr("{name}: {low} to {high}", name=layer.name, low=low, high=high)
            return [Key(text, QColor(), "ramp")]
        group = layer.groups if isinstance(layer.groups, int) else None
        colour = QColor(colours.alarm) if layer.style == "ring" else colours.colour(group)
        mark = Key(
            say(layer.name), colour, "hollow" if hollow else "filled", self._symbol(group or 0)
        )
        return [*keys, mark]

    def show_selection(self, selection: Selection) -> None:
        if self.layer.ids is None or not (len(selection) or len(self._selection)):
            return
        self._selection = selection
        self._redraw() if self.rasterised else self._set_symbols()

    def show_frame(self, view: QRectF, width: int, height: int) -> None:
        """The visible values and their size on the screen. The old image moves with a pan until
        the new one is ready."""
        if self.rasterised and width > 0 and height > 0 and self._frame != (view, width, height):
            self._frame = (view, width, height)
            self._redraw()

    @property
    def busy(self) -> bool:
        """Whether a worker is still drawing the image."""
        return self._lane.busy

    def draw_now(self) -> None:
        if self.rasterised and self._frame is not None and self._lane.busy:
            self._lane.cancel()
            self._stale = False
            self._show_image(self._raster(self._frame, self._selection))

    def nearest(self, x: float, y: float, x_unit: float, y_unit: float) -> int | None:
        """The point within a few pixels of here; the units are the size of a pixel."""
        reach = 8 * self._theme.scale
        near = np.flatnonzero((self.x > x - reach * x_unit) & (self.x < x + reach * x_unit))
        distances = np.hypot((self.x[near] - x) / x_unit, (self.y[near] - y) / y_unit)
        close = np.flatnonzero(distances <= reach)
        return int(near[close[distances[close].argmin()]]) if len(close) else None

    def describe(self, place: int) -> str:
        layer, group = self.layer, int(self._groups[place])
        lines = [] if layer.ids is None else [tr("Row {number}", number=str(layer.ids[place]))]
        if layer.row_name is not None:
            lines.insert(0, layer.row_name(place))
        if 0 <= group < len(layer.names):
            lines.append(say(layer.names[group]))
        elif layer.name is not None and layer.values is None:
            lines.append(say(layer.name))
        lines.append(f"({format_number(layer.x[place])}, {format_number(layer.y[place])})")
        return "\n".join(lines)

    def _symbol(self, group: int) -> str:
        fixed = {"ring": "o", "cross": "x"}.get(self.layer.style)
        return fixed or ("o" if self.layer.values is not None else self._theme.shape(group))

    def _colours(self) -> palette.Pixels:
        if self._pixels is None:
            layer = self.layer
            if layer.style == "ring":
                pixels = np.full(len(self.x), QColor(self._theme.alarm).rgba(), np.uint32)
            elif layer.values is not None:
                pixels = palette.ramp_pixels(layer.values, self._ramp, self._theme)
            else:
                pixels = palette.group_pixels(self._groups, self._theme)
            strength = 1.0 if layer.strength is None else np.ceil(layer.strength * 8) / 8
            opacity = 1.0 if layer.style in ("centre", "ring", "hollow") else 0.85
            self._pixels = palette.faded(pixels, opacity * (0.15 + 0.85 * strength))
        return self._pixels

    def _chosen(self, selection: Selection) -> Bools | None:
        if self.layer.ids is None or not len(selection):
            return None
        return selection.mask(self.layer.ids)

    def _set_symbols(self) -> None:
        layer, pixels, chosen = self.layer, self._colours(), self._chosen(self._selection)
        shown = np.flatnonzero(np.isfinite(self.x) & np.isfinite(self.y))
        lit = np.zeros(len(self.x), np.int64)
        if chosen is not None:
            pixels, lit = np.where(chosen, pixels, palette.faded(pixels, _UNSELECTED)), chosen * 1
            shown = shown[np.argsort(chosen[shown], kind="stable")]
        # Points share pens and brushes, since pyqtgraph draws each distinct one only once.
        looks, which = np.unique(
            pixels[shown].astype(np.int64) * 2 + lit[shown], return_inverse=True
        )
        styles = np.empty((len(looks), 2), object)
        for place, look in enumerate(looks.tolist()):
            styles[place] = self._style(QColor.fromRgba(look // 2), bool(look % 2))
        crowding = (
            1.0 if layer.style == "centre" else float(np.interp(len(shown), (200, 5000), (1, 0.55)))
        )
        size: Any = _SIZES[layer.style] * crowding * self._theme.scale
        if layer.sizes is not None:
            size = np.round(size * np.clip(np.nan_to_num(layer.sizes[shown]), 0.2, 5.0))
        symbols = np.array([self._symbol(group) for group in range(len(theme.SHAPES))], object)
        self.item.setData(
            self.x[shown],
            self.y[shown],
            size=size,
            symbol=symbols[np.maximum(self._groups[shown], 0) % len(symbols)],
            pen=styles[which, 0],
            brush=styles[which, 1],
        )

    def _style(self, colour: QColor, lit: bool) -> tuple[Any, Any]:
        scale, style = self._theme.scale, self.layer.style
        if style in ("hollow", "ring"):
            return pg.mkPen(colour, width=(2.2 if lit else 1.4) * scale), pg.mkBrush(None)
        if style == "centre" or lit:
            width = (2.0 if style == "centre" else 1.1) * scale
            return pg.mkPen(self._theme.ink, width=width), pg.mkBrush(colour)
        return pg.mkPen(None), pg.mkBrush(colour)

    def _redraw(self) -> None:
        self._stale = self._lane.busy
        if self._frame is not None and not self._stale:
            self._lane.start(partial(self._raster, self._frame, self._selection), self._show_image)

    def _raster(self, frame: tuple[QRectF, int, int], selection: Selection) -> tuple[Any, QRectF]:
        view, width, height = frame
        cell = (2 if len(self.x) > 60_000 else 3) * self._theme.scale
        columns, rows = max(int(width / cell), 1), max(int(height / cell), 1)
        # Points outside the view, and NaN, land in a border that is then cut off.
        column = np.fmin(
            np.fmax((self.x - view.left()) * (columns / view.width()) + 1, 0), columns + 1
        )
        row = np.fmin(np.fmax((self.y - view.top()) * (rows / view.height()) + 1, 0), rows + 1)
        cells = row.astype(np.int32) * np.int32(columns + 2) + column.astype(np.int32)
        image = np.zeros((rows + 2) * (columns + 2), np.uint32)
        pixels, chosen = self._colours(), self._chosen(selection)
        image[cells] = pixels
        if chosen is not None:
            image = np.where(image > 0, palette.faded(image, _UNSELECTED / 2), image)
            image[cells[chosen]] = pixels[chosen]
        return palette.as_rgba(image.reshape(rows + 2, columns + 2)[1:-1, 1:-1]), view

    def _show_image(self, drawn: tuple[Any, QRectF]) -> None:
        self.item.setImage(drawn[0], autoLevels=False)
        self.item.setRect(drawn[1])
        if self._stale:
            self._redraw()


def inside_polygon(x: Floats, y: Floats, corners: Floats) -> Ints:
    """The places of the points that a lasso encloses."""
    (left, bottom), (right, top) = corners.min(axis=0), corners.max(axis=0)
    near = np.flatnonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top))
    near = near[np.argsort(y[near])]
    x, y = x[near], y[near]
    inside = np.zeros(len(near), np.bool_)
    for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        band = slice(*np.searchsorted(y, sorted((y0, y1))))
        if y0 != y1:
            inside[band] ^= x[band] < x0 + (y[band] - y0) * (x1 - x0) / (y1 - y0)
    enclosed: Ints = near[inside]
    return enclosed
