"""The settings form, generated from a record's fields."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QSizePolicy, QWidget

from algorithms.core.record import Record
from algorithms.core.table import Table
from workbench.gui.base.widgets import empty, label, stack, tip, tool
from workbench.gui.forms.editors import Editor, editor_for
from workbench.gui.forms.nested import nested_editor
from workbench.render.language import tr
from workbench.session.settings import Setting, settings_of

R = TypeVar("R", bound=Record)


class SettingsForm(QWidget, Generic[R]):
    """Hidden settings, such as dragged centres, last until the user edits a visible one."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.editors: dict[str, Editor] = {}
        self._record: R | None = None
        self._names: tuple[Any, ...] = ()
        self._hidden: dict[str, Any] = {}
        self._labels: dict[str, QWidget] = {}
        self._filling = False
        self._other = Table.of([])
        self._main, self._more = QGridLayout(), QGridLayout()
        self._advanced = QWidget()
        self._advanced.setLayout(self._more)
        for grid in (self._main, self._more):
            grid.setContentsMargins(0, 0, 0, 0)
            grid.setSpacing(4)
            grid.setColumnStretch(0, 1)
            grid.setColumnStretch(1, 1)
        self.advanced = tool("", name=tr("Advanced"))
        self.advanced.setCheckable(True)
        self.advanced.toggled.connect(self._show_advanced)
        self.setLayout(stack(self._main, self.advanced, self._advanced, gap=4))
        self._show_advanced(False)

    def show_record(self, record: R, table: Table, other: Table | None = None) -> None:
        """`other` is the second table of a step that reads two."""
        settings, self._other = settings_of(type(record)), other or Table.of([])
        columns = [[(c.name, c.kind) for c in each.columns] for each in (table, self._other)]
        names = (type(record), columns, table.classes.labels if table.classes else ())
        self._filling = True
        try:
            if names != self._names:
                self._build([s for s in settings.values() if not s.hidden], table)
            for name, editor in self.editors.items():
                editor.set(getattr(record, name))
        finally:
            self._filling = False
        self._record, self._names = record, names
        self._hidden = {name: getattr(record, name) for name, s in settings.items() if s.hidden}

    def value(self) -> R:
        """The record as typed. Raises a `Problem` that names a setting that is out of range."""
        assert self._record is not None
        typed = {name: editor.get() for name, editor in self.editors.items()}
        return type(self._record).checked(self._hidden | typed, titled=True)

    def show_only(self, names: Collection[str]) -> None:
        for name, editor in self.editors.items():
            for widget in (editor.widget, self._labels.get(name, editor.widget)):
                widget.setVisible(name in names)

    def _build(self, settings: list[Setting], table: Table) -> None:
        empty(self._main)
        empty(self._more)
        self.editors, self._labels = {}, {}
        for line, setting in enumerate(settings):
            grid = self._more if setting.advanced else self._main
            editor = self.editors[setting.name] = self._editor(setting, table)
            widget = editor.widget
            widget.setObjectName(setting.name)
            widget.setAccessibleName(tr(setting.title))
            widget.setToolTip(tip(tr(setting.help or setting.title)))
            tall = QSizePolicy.Policy.Minimum if setting.accepts else QSizePolicy.Policy.Fixed
            widget.setSizePolicy(QSizePolicy.Policy.Ignored, tall)
            if isinstance(widget, QCheckBox):
                grid.addWidget(widget, 2 * line, 0, 1, 2)
                continue
            title = self._labels[setting.name] = label(tr(setting.title))
            title.setToolTip(widget.toolTip())
            longest = max((len(tr(text)) for text in setting.choices.values()), default=0)
            wide = longest > 15 or setting.shape in ("matrix", "method", "methods")
            wide |= setting.shape == "text" and "column" not in (setting.editor or "")
            grid.addWidget(title, 2 * line, 0, 1, 1 + wide)
            grid.addWidget(widget, 2 * line + wide, 1 - wide, 1, 1 + wide)
        self.advanced.setVisible(any(setting.advanced for setting in settings))

    def _editor(self, setting: Setting, table: Table) -> Editor:
        if setting.accepts:
            return nested_editor(setting, table, self._edited, SettingsForm)
        table = self._other if setting.editor == "other-columns" else table
        return editor_for(setting, table, self._edited)

    def _show_advanced(self, shown: bool) -> None:
        self._advanced.setVisible(shown)
        self.advanced.setText(f"{'˅' if shown else '›'} {tr('Advanced')}")

    def _edited(self, *_: object) -> None:
        if not self._filling:
            self._hidden = {}
            self.edited.emit()
