"""The pane on the right that gives the working behind whatever was last shown or clicked."""

from __future__ import annotations

from typing import Literal

from algorithms.core.text import Text
from algorithms.report.blocks import Reply, Report
from workbench.gui.base import preferences, theme
from workbench.gui.base.icons import icon
from workbench.gui.base.widgets import icon_tool, label
from workbench.gui.blocks.report_view import ReportView
from workbench.gui.export import pictures
from workbench.gui.panes.folding import FoldingPane
from workbench.gui.panes.view_pane import ViewPane
from workbench.render.language import tr

_ROOMY_WINDOW = 1200


class ExplainPane(FoldingPane):
    """It opens when it has something to say, unless the user has folded it. In a tight window or
    on a stage, a view's introduction is not enough: it waits for a click or a step."""

    def __init__(self, *panes: ViewPane, side: Literal["right", "bottom"] = "right") -> None:
        super().__init__(side, tr("Show or hide the explanation"))
        self.idle: Report = (Text("Click in the picture, and the working appears here."),)
        self.report = ReportView(tree_tools=False)
        self._source, self._held_open = panes[0], side == "bottom"
        self.answer: Report = ()
        """What is shown because of a click or a step, and not as a view's introduction."""
        title = label(tr("Explain"), "heading", wrap=False)
        title.setIndent(2)
        self.fill(title, icon_tool("copy", tr("Copy"), self.copy), body=self.report)
        self.setProperty("tone", "paper")
        for pane in panes:
            self.follow(pane)
        self.report.replied.connect(self._answer)
        self.report.failed.connect(self._source.context.problem)
        self.toggled.connect(self._remember)
        self._preference = f"explain-{side}"
        self.allowed: bool = theme.current().stage or preferences.recall(self._preference, True)
        self.set_open(self.allowed and self._held_open)

    def follow(self, pane: ViewPane) -> None:
        def explain(report: Report, asked: bool = True) -> None:
            self._source = pane
            self.show_report(report, asked=asked)

        pane.explained.connect(explain)
        pane.introduced.connect(lambda report: explain(report, False))

    def show_report(self, report: Report, *, asked: bool = True) -> None:
        self.answer = report if asked else ()
        roomy = not theme.current().stage and self.window().width() >= _ROOMY_WINDOW
        self.set_open(self.allowed and (self._held_open or (bool(report) and (asked or roomy))))
        if report and not self.is_open:
            self.fold.setIcon(icon(f"panel-{self._side}-open", theme.current().accent))
        same_shape = list(map(type, report)) == list(map(type, self.report.report))
        self.report.show_report(report or self.idle, fresh=not same_shape)

    def copy(self) -> None:
        pictures.copy_view(self.report)

    def _remember(self, shown: bool) -> None:
        self.allowed = self._held_open = shown
        preferences.remember(self._preference, shown)

    def _answer(self, reply: Reply) -> None:
        self._source.answer(reply)
