"""The pane on the right that gives the working behind whatever was last shown or clicked."""

from __future__ import annotations

from PySide6.QtWidgets import QFrame

from algorithms.core.text import Text
from algorithms.report.blocks import Reply, Report
from workbench.gui.base import preferences
from workbench.gui.base.widgets import label, row, stack, tool
from workbench.gui.blocks.report_view import ReportView
from workbench.gui.export import pictures
from workbench.gui.panes.view_pane import ViewPane
from workbench.render.language import tr

_WIDEST = 16_777_215


class ExplainPane(QFrame):
    """It folds to a thin strip. While there is nothing to explain it shows `idle`."""

    def __init__(self, *panes: ViewPane) -> None:
        super().__init__()
        self.idle: Report = (Text("Click in the picture, and the working appears here."),)
        self.report = ReportView(tree_tools=False, brief=True)
        self._title = label(tr("Explain"), "heading", wrap=False)
        self._copy = tool(tr("Copy"), self.copy)
        self.fold = tool("", self.toggle, tr("Show or hide the explanation"))
        self._source = panes[0]
        head = row(self._title, None, self._copy, self.fold, gap=0)
        head.setContentsMargins(6, 5, 2, 0)
        self.setLayout(layout := stack(head, self.report, None, gap=0))
        layout.setStretch(1, 1000)
        self._title.setIndent(4)
        self.setProperty("tone", "paper")
        for pane in panes:
            self.follow(pane)
        self.report.replied.connect(self._answer)
        self.report.failed.connect(self._source.context.problem)
        self.set_open(preferences.recall("explain", True))

    def follow(self, pane: ViewPane) -> None:
        def explain(report: Report) -> None:
            self._source = pane
            self.show_report(report)

        pane.explained.connect(explain)

    def show_report(self, report: Report) -> None:
        same_shape = list(map(type, report)) == list(map(type, self.report.report))
        self.report.show_report(report or self.idle, fresh=not same_shape)

    def copy(self) -> None:
        pictures.copy_view(self.report)

    def toggle(self) -> None:
        self.set_open(self.report.isHidden())
        preferences.remember("explain", not self.report.isHidden())

    def set_open(self, shown: bool) -> None:
        for widget in (self.report, self._title, self._copy):
            widget.setHidden(not shown)
        self.fold.setText("›" if shown else "‹")
        self.setMinimumWidth(240 if shown else 0)
        self.setMaximumWidth(_WIDEST if shown else self.fold.sizeHint().width() + 8)

    def _answer(self, reply: Reply) -> None:
        self._source.answer(reply)
