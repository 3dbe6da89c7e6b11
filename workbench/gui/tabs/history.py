"""A tab's list of runs."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QListWidget, QListWidgetItem, QSizePolicy

from workbench.gui.base import theme
from workbench.gui.base.widgets import tip
from workbench.render.language import say, tr
from workbench.session.runs import Run
from workbench.session.settings import changed_settings
from workbench.session.state import Session


class History(QListWidget):
    """The newest run is at the top. Ctrl with a click picks a second one to set beside it."""

    picked = Signal(object)
    """The picked runs, the one to show first."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.runs: list[Run] = []
        self.setAccessibleName(tr("Run history"))
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.setSpacing(1)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.setMinimumHeight(theme.current().px(44))
        self.itemSelectionChanged.connect(self._announce)

    def show_runs(self, runs: Sequence[Run], picked: Sequence[Run | None]) -> None:
        self.runs = list(reversed(runs))
        tables = {each.name for each in (*self._session.tables, *(run.dataset for run in runs))}
        with QSignalBlocker(self):
            self.clear()
            for run in self.runs:
                table = f" · {run.dataset.name}" if len(tables) > 1 else ""
                item = QListWidgetItem(
                    f"{say(run.title)}{table}\n{say(run.headline() or '')}".strip()
                )
                changed = (changed_settings(run.algorithm) or {}).items()
                details = [item.text(), *(f"{name} = {text[:60]}" for name, text in changed)]
                item.setToolTip(tip("\n".join(details)))
                if not self._session.is_current(run):
                    item.setForeground(QColor(theme.current().muted))
                self.addItem(item)
                item.setSelected(any(run is each for each in picked))

    def _announce(self) -> None:
        if runs := [self.runs[self.row(item)] for item in self.selectedItems()]:
            self.picked.emit(runs)
