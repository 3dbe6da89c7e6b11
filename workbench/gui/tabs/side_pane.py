"""The left pane of a tab: the method and its settings above, and Run with the history below."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QSizePolicy, QSplitter, QToolButton, QWidget

from workbench.gui.base import theme
from workbench.gui.base.icons import icon
from workbench.gui.base.jobs import Lane
from workbench.gui.base.progress import Progress
from workbench.gui.base.widgets import button, framed, icon_tool, label, row, stack, tip
from workbench.gui.panes.folding import FoldingPane
from workbench.gui.tabs.method_panel import MethodPanel
from workbench.render.language import tr


class SidePane(FoldingPane):
    """Run is still at hand while the pane is folded."""

    def __init__(
        self,
        panel: MethodPanel,
        history: QWidget,
        actions: QWidget,
        lane: Lane,
        run_or_stop: Callable[[], object],
    ) -> None:
        super().__init__("left", tr("Show or hide the settings"))
        px = theme.current().px
        self.open_width = px(130) + 140
        self.run_button = button(tr("Run"), run_or_stop, primary=True)
        self.run_button.setToolTip(tip("F5"))
        self._folded_run = icon_tool("play", tr("Run"), run_or_stop)
        self.menu, self.more = QMenu(self), icon_tool("ellipsis", tr("More for this run"))
        self.more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.more.setMenu(self.menu)
        self.stage = label("", "muted", wrap=False)
        self.stage.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        heading = row(label(tr("Run history"), "heading", wrap=False), self.stage, self.more)
        heading.setStretch(1, 1)
        runs = stack(self.run_button, Progress(lane), heading, history, actions, gap=3)
        runs.setStretchFactor(history, 1)
        # A splitter heeds no wish for more height, so an objection never moves the Run button.
        halves = QSplitter(Qt.Orientation.Vertical)
        halves.setObjectName("quiet")
        halves.setChildrenCollapsible(False)
        halves.setHandleWidth(8)
        body = stack(halves)
        body.setContentsMargins(8, 4, 8, 8)
        self.fill(panel.chooser, panel.help, body=framed(body))
        halves.addWidget(panel)
        halves.addWidget(lower := framed(runs))
        panel.setMinimumHeight(px(100))
        lower.setMinimumHeight(px(190))
        halves.setSizes([620, 380])
        self.strip.addWidget(self._folded_run, 0, Qt.AlignmentFlag.AlignHCenter)
        lane.busy_changed.connect(self._show_busy)
        self._show_busy(lane.busy)

    def _show_busy(self, busy: bool) -> None:
        for control in (self.run_button, self._folded_run):
            control.setText(tr("Stop") if busy else tr("Run"))
            control.setAccessibleName(control.text())
        self._folded_run.setIcon(icon("square" if busy else "play", theme.current().accent))
        self.stage.clear()
