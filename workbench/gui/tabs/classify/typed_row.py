"""A form for one new row, with a control for each column that the model reads."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QFrame, QLineEdit, QScrollArea, QWidget

from algorithms.core.table import Column, Table
from workbench.gui.base.widgets import combo, label, tip
from workbench.render.language import tr

MAX_COLUMNS = 300
_LABELS_LISTED = 200


class TypedRow(QScrollArea):
    """A blank cell is missing."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.editors: dict[str, QLineEdit | QComboBox] = {}
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)

    def show_columns(self, columns: list[Column], cells: dict[str, str]) -> None:
        page, form = QWidget(), QFormLayout()
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.editors = {}
        for column in columns:
            editor = self.editors[column.name] = self._editor(column, cells.get(column.name, ""))
            editor.setAccessibleName(column.name)
            name = label(column.name[:30], wrap=False)
            name.setToolTip(tip(column.name))
            form.addRow(name, editor)
        page.setLayout(form)
        self.setWidget(page)

    def table(self) -> Table:
        """The cells as text, which is then matched to the model's columns like any file."""
        columns = []
        for name, editor in self.editors.items():
            if isinstance(editor, QComboBox):
                text = editor.currentText() if editor.currentIndex() else None
            else:
                text = None if editor.text().strip() in ("", "?") else editor.text().strip()
            labels = () if text is None else (text,)
            columns.append(Column(name, np.array([0.0 if labels else np.nan]), "nominal", labels))
        return Table(tuple(columns), np.ones(1), np.ones(1, np.int64))

    def _editor(self, column: Column, text: str) -> QLineEdit | QComboBox:
        if column.kind == "nominal" and len(column.labels) <= _LABELS_LISTED:
            box = combo("", [tr("(missing)"), *column.labels])
            box.setCurrentIndex(column.labels.index(text) + 1 if text in column.labels else 0)
            box.currentIndexChanged.connect(self.edited)
            return box
        line = QLineEdit(text)
        line.setPlaceholderText(tr("(missing)"))
        line.textEdited.connect(self.edited)
        return line
