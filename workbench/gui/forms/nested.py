"""Controls for a setting that is a method: a chooser, with that method's own form in place."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from algorithms import catalog
from algorithms.contract.methods import Algorithm
from algorithms.core.table import Table
from workbench.gui.base import theme
from workbench.gui.base.widgets import empty, row, stack, tip, tool
from workbench.gui.forms.editors import Edited, Editor
from workbench.gui.forms.method_chooser import MethodChooser
from workbench.render.language import tr
from workbench.session.settings import Setting

FormMaker = Callable[[], Any]
"""Makes a `SettingsForm`, which in turn makes these controls."""


class InnerMethod(QWidget):
    edited = Signal()

    def __init__(self, setting: Setting, table: Table, make_form: FormMaker) -> None:
        super().__init__()
        self._table = table
        self._methods = [m for m in catalog.methods() if issubclass(m, setting.accepts)]
        self.chooser = MethodChooser(tr(setting.title), self._methods)
        self.form = make_form()
        self.form.setContentsMargins(theme.current().px(12), 0, 0, 0)
        self.top = row(self.chooser, gap=2)
        self.top.setStretch(0, 1)
        self.setLayout(stack(self.top, self.form, gap=4))
        self.setFocusProxy(self.chooser)
        self.chooser.currentIndexChanged.connect(self._chosen)
        self.form.edited.connect(self.edited)

    def value(self) -> Algorithm:
        algorithm: Algorithm = self.form.value()
        return algorithm

    def put(self, given: Algorithm | str) -> None:
        algorithm = catalog.method(given)() if isinstance(given, str) else given
        with QSignalBlocker(self.chooser):
            self.chooser.setCurrentIndex(self._methods.index(type(algorithm)))
        self.chooser.setToolTip(tip(tr(algorithm.about)))
        self.form.show_record(algorithm, self._table)

    def _chosen(self, place: int) -> None:
        self.put(self._methods[place]())
        self.edited.emit()


class Members(QWidget):
    """A line for each member. Its settings are folded away until they are asked for."""

    edited = Signal()

    def __init__(self, setting: Setting, table: Table, make_form: FormMaker) -> None:
        super().__init__()
        self._make = partial(InnerMethod, setting, table, make_form)
        self._first_choice = setting.default[0]
        self.members: list[InnerMethod] = []
        self._lines = stack(gap=2)
        self.add = tool(tr("+ Add a member"), self._add)
        self.setLayout(stack(self._lines, row(self.add, None), gap=2))

    def value(self) -> tuple[Algorithm, ...]:
        return tuple(member.value() for member in self.members)

    def put(self, given: Sequence[Algorithm | str]) -> None:
        if len(given) != len(self.members):
            empty(self._lines)
            self.members = []
            for _ in given:
                self._append()
        for member, algorithm in zip(self.members, given, strict=True):
            member.put(algorithm)

    def _append(self) -> InnerMethod:
        member = self._make()
        unfold = tool("…", name=tr("This member's settings"))
        unfold.setCheckable(True)
        unfold.toggled.connect(member.form.setVisible)
        remove = tool("×", name=tr("Remove this member"))
        remove.clicked.connect(self._remove)
        member.form.hide()
        member.top.addWidget(unfold)
        member.top.addWidget(remove)
        member.edited.connect(self.edited)
        self.members.append(member)
        self._lines.addWidget(member)
        self.add.setEnabled(len(self.members) < catalog.MOST_MEMBERS)
        return member

    def _add(self) -> None:
        self._append().put(self._first_choice)
        self.edited.emit()

    def _remove(self) -> None:
        member = next(each for each in self.members if each is self.sender().parent())
        self.members.remove(member)
        member.hide()
        member.deleteLater()
        self.add.setEnabled(True)
        self.edited.emit()


def nested_editor(setting: Setting, table: Table, edited: Edited, make_form: FormMaker) -> Editor:
    control = (Members if setting.shape == "methods" else InnerMethod)(setting, table, make_form)
    control.edited.connect(edited)
    return Editor(control, control.value, control.put)
