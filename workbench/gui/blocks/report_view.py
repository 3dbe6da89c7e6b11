"""Shows a report: one widget for each block, stacked, with the pictures sharing the height."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import groupby
from typing import assert_never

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
_CHARTS_AT_ONCE = 4
_NARROWEST_CHART, _NARROWEST_WORDS = 250, 200
_MOST_LETTERS = 400_000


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
        self._backstage = QWidget(self)
        self._backstage.hide()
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

        A page of many charts is prepared a few at a time, so that the window never stalls.
        """
        self._lane.cancel()
        self._ticks.cancel()
        charts = [block for block in flattened(report) if isinstance(block, Chart)]
        if len(charts) > _CHARTS_AT_ONCE and not at_once:
            self._outdated = True
            return self._prepare(report, charts, [])
        self._lay_out(report, [*self.charts, *self.trees], fresh)

    def _prepare(self, report: Sequence[Block], charts: list[Chart], ready: list[QWidget]) -> None:
        if not ready:
            self._backstage.deleteLater()
            self._backstage = QWidget(self)
            self._backstage.hide()
        if len(ready) == len(charts):
            self._lay_out(report, [*ready, *self.trees], True, waiting=ready)
            return self._reveal(ready)
        widget = self._new_chart()
        widget.setParent(self._backstage)
        policy = widget.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        widget.setSizePolicy(policy)
        widget.hide()
        widget.show_chart(charts[len(ready)], self._selection)
        self._ticks.next_turn(partial(self._prepare, report, charts, [*ready, widget]))

    def _reveal(self, waiting: list[QWidget]) -> None:
        for widget in waiting[:_CHARTS_AT_ONCE]:
            widget.show()
        if rest := waiting[_CHARTS_AT_ONCE:]:
            self._ticks.next_turn(partial(self._reveal, rest))

    def _lay_out(
        self,
        report: Sequence[Block],
        spare: list[QWidget],
        fresh: bool,
        waiting: Sequence[QWidget] = (),
    ) -> None:
        self.report, self._spare = tuple(report), spare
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
        for chart in self.charts:
            chart.show_selection(selection)
        for tree in self.trees:
            tree.show_selection(selection)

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
                widget = FormulaWidget(block)
            case Grid():
                widget = grid = GridWidget(block)
                grid.asked.connect(self.ask)
                stretch, spread = 10 * grid.long, 0.0
                least, best = grid.least_width, grid.best_width
            case Chart():
                widget, stretch = self._chart(block), max(int(10 * block.height), 1)
                spread = block.width
                least = best = int(_NARROWEST_CHART * min(spread, 1.4) * scale**0.6)
            case Hierarchy():
                widget, stretch = self._tree(block), 20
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

    def _reused(self, kind: type[QWidget]) -> QWidget | None:
        found = next((widget for widget in self._spare if isinstance(widget, kind)), None)
        if found is not None:
            self._spare.remove(found)
        return found

    def _new_chart(self) -> ChartWidget:
        widget = ChartWidget()
        widget.asked.connect(self.ask)
        return widget

    def _chart(self, chart: Chart) -> ChartWidget:
        widget = self._reused(ChartWidget)
        if not isinstance(widget, ChartWidget):
            widget = self._new_chart()
        if widget.drawing is None or widget.drawing.chart is not chart:
            widget.show_chart(chart, self._selection)
        widget.setMinimumHeight(_least_height(widget))
        return widget

    def _tree(self, hierarchy: Hierarchy) -> TreeBlock:
        widget = self._reused(TreeBlock)
        if not isinstance(widget, TreeBlock):
            widget = TreeBlock(tools=self._tree_tools)
            widget.asked.connect(self.ask)
            widget.setMinimumHeight(_LEAST_TREE)
        widget.show_tree(hierarchy, self._selection)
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
