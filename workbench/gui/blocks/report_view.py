"""Shows a report: one widget for each block, stacked, with the pictures sharing the height."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import groupby
from typing import assert_never, cast

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPalette, QResizeEvent
from PySide6.QtWidgets import (
    QFrame,
    QGridLayout,
    QLayout,
    QPlainTextEdit,
    QScrollArea,
    QSizePolicy,
    QWidget,
)

from algorithms.core.text import Text
from algorithms.report.blocks import (
    Beside,
    Block,
    Grid,
    Heading,
    Notice,
    Offer,
    Reply,
    Report,
    Verbatim,
    flattened,
)
from algorithms.report.chart import Chart
from algorithms.report.formula import Formula
from algorithms.report.hierarchy import Hierarchy
from workbench.gui.base import theme
from workbench.gui.base.jobs import Lane
from workbench.gui.base.style import fixed_font
from workbench.gui.base.widgets import Banner, Flow, button, empty, label, row, stack
from workbench.gui.blocks.beside import GAP, BesideLayout, Part
from workbench.gui.blocks.formula import FormulaWidget
from workbench.gui.blocks.grid import GridWidget
from workbench.gui.blocks.tree import TreeBlock
from workbench.gui.plots.chart import ChartWidget
from workbench.render.language import say, tr
from workbench.session.selection import Selection

_LEAST_CHART, _LEAST_TREE = 190, 260
_SQUEEZED = 0.7
_CHARTS_AT_ONCE, _TABLES_AT_ONCE = 4, 2
_TURN_SECONDS = 0.02
_NARROWEST_CHART, _NARROWEST_WORDS = 250, 200
_MOST_LETTERS = 400_000
_Heavy = Formula | Grid | Chart | Hierarchy


class _Page(QWidget):
    """As tall as its blocks need at the least, so that pictures shrink before the page scrolls."""

    def sizeHint(self) -> QSize:
        return QSize(100, 100)


class ReportView(QScrollArea):
    replied = Signal(object)
    failed = Signal(object)
    shown = Signal()

    def __init__(self, *, margin: int = 10, tree_tools: bool = True) -> None:
        super().__init__()
        self.report: Report = ()
        self.widgets: list[tuple[Block, QWidget]] = []
        self._selection = Selection()
        self._spare: list[QWidget] = []
        self._tree_tools = tree_tools
        self._besides: list[BesideLayout] = []
        self._lasso = self._outdated = False
        self._lane, self._ticks = Lane(self), Lane(self)
        self._ready: list[tuple[Block, QWidget]] = []
        self.page = _Page()
        self._layout = stack(margin=margin, gap=10)
        if theme.current().stage:
            self._layout.setContentsMargins(margin, margin // 3, margin, margin // 3)
            self._layout.setSpacing(5)
        self.page.setLayout(self._layout)
        self.setWidget(self.page)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.page.setBackgroundRole(QPalette.ColorRole.Base)
        self.verticalScrollBar().rangeChanged.connect(self._share_the_wheel)

    @property
    def charts(self) -> list[ChartWidget]:
        return [widget for _, widget in self.widgets if isinstance(widget, ChartWidget)]

    @property
    def trees(self) -> list[TreeBlock]:
        return [widget for _, widget in self.widgets if isinstance(widget, TreeBlock)]

    def show_report(
        self, report: Sequence[Block], *, fresh: bool = True, at_once: bool = False
    ) -> None:
        """Pictures are drawn in the widgets already there. Unless `fresh`, they keep their zoom.

        A heavy page is prepared over several turns, so that the window never stalls.
        """
        self._lane.cancel()
        self._ticks.cancel()
        self._drop_ready()
        blocks = list(flattened(report))
        charts = [block for block in blocks if isinstance(block, Chart)]
        trees = [block for block in blocks if isinstance(block, Hierarchy)]
        many = len(charts) > _CHARTS_AT_ONCE
        pictures: list[_Heavy] = [
            *charts[0 if many else len(self.charts) :],
            *trees[len(self.trees) :],
        ]
        others = [block for block in blocks if isinstance(block, Grid | Formula)]
        light = not fresh or (not pictures and len(others) <= _TABLES_AT_ONCE)
        if at_once or (light and not many):
            return self._lay_out(report, fresh)
        self._outdated = True
        self._prepare(report, [*pictures, *others], many)

    def _prepare(self, report: Sequence[Block], blocks: list[_Heavy], many: bool) -> None:
        """Make the blocks' widgets out of sight, and lay them out in a turn of their own."""
        if not blocks:
            waiting = [w for _, w in self._ready if isinstance(w, ChartWidget)] if many else []
            self._lay_out(report, True, waiting)
            return self._reveal(waiting)
        until = time.monotonic() + _TURN_SECONDS
        while blocks and time.monotonic() < until:
            block, *blocks = blocks
            widget = self._made(block)
            widget.setParent(self.page)
            policy = widget.sizePolicy()
            policy.setRetainSizeWhenHidden(True)
            widget.setSizePolicy(policy)
            widget.hide()
            widget.ensurePolished()
            self._ready.append((block, widget))
        self._ticks.next_turn(partial(self._prepare, report, blocks, many))

    def _drop_ready(self) -> None:
        while self._ready:
            self._ready.pop()[1].deleteLater()

    def _reveal(self, waiting: Sequence[QWidget]) -> None:
        for widget in waiting[:_CHARTS_AT_ONCE]:
            widget.show()
        if rest := waiting[_CHARTS_AT_ONCE:]:
            self._ticks.next_turn(partial(self._reveal, rest))

    def _lay_out(
        self, report: Sequence[Block], fresh: bool, waiting: Sequence[QWidget] = ()
    ) -> None:
        self.report, self._spare = tuple(report), [*self.charts, *self.trees]
        self.widgets, self._besides, self._outdated = [], [], False
        self.page.setUpdatesEnabled(False)
        try:
            empty(self._layout, keep=self._spare)
            stretches: list[int] = []
            for offered, group in groupby(self.report, lambda block: isinstance(block, Offer)):
                blocks = list(group)
                stretches += [self._add_offers(blocks)] if offered else map(self._add, blocks)
            if not any(stretches):
                self._layout.addStretch(1)
            for unused in self._spare:
                unused.hide()
                unused.deleteLater()
            for _, widget in self.widgets:
                widget.setVisible(widget not in waiting)
            self._arrange()
            for chart in self.charts if fresh else ():
                chart.fit()
            self.set_lasso(self._lasso)
            self._share_the_wheel()
        finally:
            self.page.setUpdatesEnabled(True)
        if fresh:
            self.verticalScrollBar().setValue(0)
        self.shown.emit()

    def show_selection(self, selection: Selection) -> None:
        self._selection = selection
        for _, widget in (*self.widgets, *self._ready):
            if isinstance(widget, ChartWidget | TreeBlock):
                widget.show_selection(selection)

    def set_lasso(self, lasso: bool) -> None:
        self._lasso = lasso
        for chart in self.charts:
            chart.box.lasso = lasso and chart.has_rows

    def ask(self, question: Callable[[], Reply]) -> None:
        if not self._outdated:
            self._lane.start(question, self.replied.emit, self.failed.emit)

    def _share_the_wheel(self, *_: object) -> None:
        """On a page that scrolls, the wheel scrolls it and Ctrl with the wheel zooms a chart."""
        for chart in self.charts:
            chart.box.zoomable = self.verticalScrollBar().maximum() == 0

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()
        super().resizeEvent(event)

    def _room(self) -> int:
        """The page's width, always less a scroll bar's, or showing one could rearrange it."""
        return self.width() - 2 * self._layout.contentsMargins().left() - theme.current().px(12)

    def _arrange(self) -> None:
        for layout in self._besides:
            layout.arrange(self._room())
        charts = self.charts if len(self.charts) <= 3 else []
        for widget in charts:
            widget.setMinimumHeight(_least_height(widget))
        lacking = self._layout.totalMinimumHeightForWidth(self._room()) - self.height()
        to_spare = (1 - _SQUEEZED) * sum(widget.minimumHeight() for widget in charts)
        for widget in charts if lacking > 0 else ():
            least = widget.minimumHeight()
            if theme.current().stage and lacking <= to_spare:
                # A class cannot scroll, so the pictures give up some more of their height.
                widget.setMinimumHeight(max(least - lacking, int(least * _SQUEEZED)))
            else:
                # If the page must scroll anyway, there is no reason to squeeze its pictures.
                roomy = 0.6 * self.height() * min(_share(widget), 1.3)
                widget.setMinimumHeight(max(least, min(int(roomy), self._room())))

    def _add_offers(self, blocks: Iterable[Block]) -> int:
        """Buttons that follow each other share a line."""
        self._layout.addLayout(line := Flow(gap=8))
        for offer in (block for block in blocks if isinstance(block, Offer)):
            line.addWidget(self._offer(offer))
        return 0

    def _offer(self, offer: Offer) -> QWidget:
        widget = button(say(offer.title), partial(self.ask, offer.on_press))
        widget.setMinimumWidth(60)
        self.widgets.append((offer, widget))
        return widget

    def _add(self, block: Block) -> int:
        part = self._built(block)
        if isinstance(part.item, QLayout):
            self._layout.addLayout(part.item, part.stretch)
        else:
            self._layout.addWidget(part.item, part.stretch)
        if isinstance(part.item, BesideLayout):
            self._besides.append(part.item)
        return part.stretch

    def _built(self, block: Block) -> Part:
        widget: QWidget
        stretch, spread, scale = 0, 1.0, theme.current().scale
        least = best = int(_NARROWEST_WORDS * scale)
        match block:
            case Text() | Heading():
                heading = isinstance(block, Heading)
                text = say(block.text if isinstance(block, Heading) else block)
                widget = words = label(text, "heading" if heading else None)
                words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            case Notice():
                widget = banner = Banner(lines=100)
                banner.setParent(self.page)
                banner.tell(block.text)
            case Verbatim():
                widget, stretch = _verbatim(block.text)
            case Formula():
                widget = self._widget(block)
            case Grid():
                widget = grid = cast("GridWidget", self._widget(block))
                stretch, spread = 10 * grid.long, 0.0
                least, best = grid.least_width, grid.best_width
            case Chart():
                widget, stretch = self._widget(block), max(int(10 * block.height), 1)
                widget.setMinimumHeight(_least_height(cast("ChartWidget", widget)))
                spread = block.width
                least = best = int(_NARROWEST_CHART * min(spread, 1.4) * scale**0.6)
            case Hierarchy():
                widget, stretch = self._widget(block), 20
            case Offer():
                widget = self._offer(block)
                return Part(row(widget, None), 0, *[widget.sizeHint().width()] * 2)
            case Beside():
                return self._beside(block.blocks)
            case _:
                assert_never(block)
        self.widgets.append((block, widget))
        return Part(widget, stretch, least, best, spread)

    def _beside(self, blocks: Sequence[Block]) -> Part:
        parts, count = [self._built(block) for block in blocks], len(blocks)
        stretch = max((part.stretch for part in parts), default=0)
        if count <= 3:
            least = sum(part.least + GAP for part in parts) - GAP
            return Part(BesideLayout(parts), stretch, least, least, 1.0)
        square = round(count**0.5)
        across = square if square**2 == count else 3 if count <= 9 else 4
        widest_table = max(part.least * (not part.spread) for part in parts)
        across = min(across, max(self._room() // (widest_table + GAP), 1))
        layout = QGridLayout()
        layout.setSpacing(10)
        for place, (part, item) in enumerate((part, part.item) for part in parts):
            line, column = divmod(place, across)
            if isinstance(item, QLayout):
                layout.addLayout(item, line, column)
            else:
                layout.addWidget(item, line, column)
            if isinstance(item, ChartWidget):
                item.setMinimumHeight(int(item.minimumHeight() * (0.8 if count <= 9 else 0.66)))
            layout.setColumnStretch(column, int(10 * (part.spread or 1)))
            layout.setRowStretch(line, 1)
        return Part(layout, stretch, self._room(), self._room(), 1.0)

    def _widget(self, block: _Heavy) -> QWidget:
        """The one prepared for this block, or else a picture's from the page before, or a new."""
        for place, (prepared, _) in enumerate(self._ready):
            if prepared is block:
                return self._ready.pop(place)[1]
        for widget in self._spare:
            if isinstance(block, Chart) and isinstance(widget, ChartWidget):
                if widget.drawing is None or widget.drawing.chart is not block:
                    widget.show_chart(block, self._selection)
            elif isinstance(block, Hierarchy) and isinstance(widget, TreeBlock):
                widget.show_tree(block, self._selection)
            else:
                continue
            self._spare.remove(widget)
            return widget
        return self._made(block)

    def _made(self, block: _Heavy) -> QWidget:
        widget: GridWidget | ChartWidget | TreeBlock
        match block:
            case Formula():
                return FormulaWidget(block)
            case Grid():
                widget = GridWidget(block)
            case Chart():
                widget = ChartWidget()
                widget.show_chart(block, self._selection)
            case Hierarchy():
                widget = TreeBlock(tools=self._tree_tools)
                widget.setMinimumHeight(_LEAST_TREE)
                widget.show_tree(block, self._selection)
        widget.asked.connect(self.ask)
        return widget


def _share(widget: ChartWidget) -> float:
    return 1.0 if widget.drawing is None else widget.drawing.chart.height


def _least_height(widget: ChartWidget) -> int:
    assert widget.drawing is not None
    chart = widget.drawing.chart
    least = _LEAST_CHART * min(max(chart.height, 0.6), 1.5) * theme.current().scale ** 0.6
    return max(int(least), widget.height_for_names(chart))


def _verbatim(text: str) -> tuple[QPlainTextEdit, int]:
    box = QPlainTextEdit()
    box.setAccessibleName(tr("Text"))
    box.setReadOnly(True)
    box.setFont(fixed_font())
    box.setFrameShape(QFrame.Shape.NoFrame)
    box.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
    box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    if len(text) > _MOST_LETTERS:
        text = f"{text[:_MOST_LETTERS]}\n{tr('The rest is left out here. Export gives it all.')}"
    box.setPlainText(text)
    lines = text.count("\n") + 1
    box.setMinimumHeight(min(lines, 12) * box.fontMetrics().lineSpacing() + 28)
    if lines <= 12:
        box.setMaximumHeight(box.minimumHeight())
    return box, 10 * (lines > 12)
