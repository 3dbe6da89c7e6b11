"""The Preprocess tab."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from workbench.gui.context import Context
from workbench.gui.rows import RowsView
from workbench.gui.widgets import stack


class PreprocessTab(QWidget):
    key = "preprocess"

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context, self.rows = context, RowsView()
        self.setLayout(stack(self.rows))
        context.data_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self.rows.show_rows(self.context.table)
