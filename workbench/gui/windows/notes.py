"""The user's notes, which are saved with the project and printed in reports."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from workbench.gui.base.context import Context
from workbench.gui.base.widgets import button, label, row, stack
from workbench.render.language import tr


class NotesDialog(QDialog):
    def __init__(self, context: Context, parent: QWidget) -> None:
        super().__init__(parent)
        self._context = context
        self.setWindowTitle(tr("Notes"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.text = QPlainTextEdit()
        self.text.setPlainText(context.session.notes)
        self.text.setAccessibleName(tr("Notes"))
        self.text.textChanged.connect(self._keep)
        about = label(tr("Notes are saved with the project and printed in reports."), "muted")
        self.setLayout(
            stack(about, self.text, row(None, button(tr("Close"), self.close)), margin=10)
        )
        self.resize(480, 320)
        context.destroyed.connect(self.close)

    def _keep(self) -> None:
        self._context.session.set_notes(self.text.toPlainText())
        self._context.revised.emit()
