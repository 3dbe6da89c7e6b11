"""Axes, and the mapping between a chart's values and where they are drawn."""

from __future__ import annotations

import html
import math
import re
from functools import cached_property
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtGui import QFontMetrics

from algorithms.core.record import Floats
from algorithms.report.chart import Axis
from workbench.gui.base import theme
from workbench.gui.base.style import sized_font
from workbench.gui.base.widgets import shortened
from workbench.render.language import say

_LARGEST = 1e150  # Qt's transforms overflow beyond this
_WIDEST_NAME = 150
_NUMBER = re.compile(r"[-−+]?[\d.,]+(e[-+]?\d+)?%?")


def placed(values: ArrayLike, axis: Axis) -> Floats:
    """Where values are drawn; NaN for those that cannot be."""
    array = np.asarray(values, np.float64)
    if axis.log:
        with np.errstate(all="ignore"):
            array = np.log10(array)
    if array.size and not np.fmax.reduce(np.abs(array), axis=None) <= _LARGEST:
        array = np.where(np.abs(array) <= _LARGEST, array, np.nan)
    return array


def value_at(place: float, axis: Axis) -> float:
    return float(10.0 ** min(place, 300.0)) if axis.log else float(place)


class ChartAxis(pg.AxisItem):  # type: ignore[misc]
    """Numbers, whole numbers, powers of ten, dates or names, with labels that never collide."""

    def __init__(self, orientation: str) -> None:
        self._axis = Axis()
        self._title: str | None = ""
        super().__init__(orientation)
        self._upright = orientation == "left"
        self._font = sized_font(0.88)
        self._metrics = QFontMetrics(self._font)
        self.setStyle(
            tickFont=self._font, maxTickLevel=0, tickLength=4, hideOverlappingLabels=False
        )
        self.setPen(pg.mkPen(theme.current().neutral))
        self.setTextPen(pg.mkPen(theme.current().muted))
        self.enableAutoSIPrefix(False)
        self.label.setFont(sized_font(0.92))

    @cached_property
    def _dates(self) -> Any:
        dates = pg.DateAxisItem(self.orientation, utcOffset=0)
        dates.fontMetrics = self._metrics
        return dates

    def show_axis(self, axis: Axis) -> None:
        self._axis = axis
        self.setVisible(not axis.hidden)
        self._title = None
        self._show_title()
        self.picture = None
        self._reserve_room()

    def resizeEvent(self, event: Any = None) -> None:
        if event is not None and hasattr(self, "_metrics"):
            self._show_title()
        super().resizeEvent(event)

    def _show_title(self) -> None:
        """It may be a little longer than its axis, since the margins are free."""
        length = self.size().height() if self._upright else self.size().width()
        metrics = QFontMetrics(self.label.font())
        title = shortened(say(self._axis.title), metrics, max(int(length) + 20, 60))
        if title != self._title:
            self._title = title
            self.setLabel(html.escape(title) or None, color=theme.current().ink)
            self.showLabel(bool(title))

    def name_height(self) -> float:
        """The least room for each name on an upright axis. With less, some are left out."""
        return 0.9 * self._metrics.height()

    def setRange(self, mn: float, mx: float) -> None:
        super().setRange(mn, mx)
        if hasattr(self, "_metrics") and self._upright:
            self._reserve_room()

    def _reserve_room(self) -> None:
        """Fix the size now; pyqtgraph would learn it only while painting, too late for exports."""
        if self._axis.hidden:
            self.setWidth(0) if self._upright else self.setHeight(0)
            return
        title = self._metrics.height() + 6 if say(self._axis.title) else 0
        if not self._upright:
            self.setHeight(self._metrics.height() + 9 + title)
            return
        ticks = self.tickValues(self.range[0], self.range[1], 600)
        texts = [text for gap, values in ticks for text in self.tickStrings(values, 1, gap)]
        widest = max(map(self._metrics.horizontalAdvance, texts), default=0)
        width = 8 * math.ceil((widest + 10) / 8) + title
        if width != self.fixedWidth:
            self.setWidth(width)

    def tickValues(self, minVal: float, maxVal: float, size: float) -> list[tuple[float, Any]]:
        low, high = sorted((minVal, maxVal))
        if not (math.isfinite(high - low) and high > low and size > 0):
            return []
        axis = self._axis
        if axis.dates and abs(low) < 6e10 and abs(high) < 2.5e11:
            return list(self._dates.tickValues(low, high, size))[:2]
        if self._upright:
            line = self._metrics.height()
            numbered = min(max(size / 5, line * 1.05), line * 2.6)
            room = numbered if axis.ticks is None else self.name_height()
        elif axis.ticks is not None:
            # Names may be cut short, but a name that is a number must have its full width.
            names = [say(name) for name in axis.ticks[:200]]
            numbers = [name for name in names if _NUMBER.fullmatch(name)]
            room = max(map(self._metrics.horizontalAdvance, ["000", *numbers])) + 8
        else:
            sample = self._number(max(abs(low), abs(high)), (high - low) / 8)
            width = self._metrics.horizontalAdvance(sample)
            room = min(max(size / 5, width + 6), max(width + 22, 48))
        rough = (high - low) * room / size
        if axis.ticks is not None:
            gap = float(math.ceil(rough))
            low, high = max(low, 0), min(high, len(axis.ticks) - 1)
        else:
            power = 10.0 ** math.floor(math.log10(rough))
            gap = next(power * step for step in (1, 2, 5, 10) if power * step >= rough)
            gap = max(gap, 1.0) if axis.whole or (axis.log and high - low > 2) else gap
            if axis.log and 0.15 < gap < 1:
                leads = (1, 2, 5) if rough < 0.3 else (1, 3)
                decades = range(math.floor(low), math.ceil(high) + 1)
                places = [decade + math.log10(lead) for decade in decades for lead in leads]
                return [(gap, [place for place in places if low <= place <= high])]
        first, last = math.ceil(low / gap), math.floor(high / gap)
        return [(gap, [step * gap for step in range(first, min(last, first + 200) + 1)])]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        axis = self._axis
        if axis.dates and all(-6e10 < value < 2.5e11 for value in values):
            return list(self._dates.tickStrings(values, scale, spacing))
        if axis.ticks is None:
            return [self._number(value, spacing) for value in values]
        width = theme.current().px(_WIDEST_NAME)
        if not self._upright:
            width = int(self.width() * spacing / abs(self.range[1] - self.range[0])) - 4
        names = [say(axis.ticks[round(value)]).replace("\n", " ") for value in values]
        # Long names in a list, such as column=label, tend to differ at the end.
        return [shortened(name, self._metrics, width, middle=self._upright) for name in names]

    def _number(self, value: float, gap: float) -> str:
        if self._axis.log:
            return f"{value_at(value, self._axis):.3g}"
        if abs(value) >= 1e15 or not 1e-6 <= gap < 1e7:
            digits = math.ceil(math.log10(max(abs(value) / gap, 1))) + 1
            return f"{value:.{min(digits, 16)}g}"
        decimals = max(0, -math.floor(math.log10(gap) + 1e-9))
        return f"{value:,.{decimals}f}" if abs(value) >= 10_000 else f"{value:.{decimals}f}"
