"""Opens the classroom's windows, for the menu, the welcome screen and lessons."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from algorithms.core.table import Table
from workbench.classroom import assignments
from workbench.classroom.assignments import ANSWERS_SUFFIX, ASSIGNMENT_SUFFIX
from workbench.gui.base import dialogs
from workbench.gui.base.jobs import Lane
from workbench.gui.classroom.answering import AnsweringWindow
from workbench.gui.classroom.frame import ClassroomWindow
from workbench.gui.classroom.marks import MarksWindow
from workbench.gui.classroom.practice import PracticeWindow
from workbench.gui.classroom.setting import SettingWindow
from workbench.render.language import tr


class Classroom(QObject):
    """Its windows stand beside the open work, and never change it."""

    def __init__(self, window: QWidget, open_table: Callable[[], Table | None]) -> None:
        super().__init__(window)
        self._window, self._open_table, self._lane = window, open_table, Lane(self)

    def practise(self, kind: str | None = None, variant: int | None = None) -> None:
        shown = [each for each in self._window.findChildren(PracticeWindow) if each.isVisible()]
        practice = shown[0] if shown else PracticeWindow(self._window, self._open_table)
        _raise(practice)
        practice.show_kind(kind, variant)

    def set_assignment(self) -> None:
        _raise(SettingWindow(self._window, self._open_table))

    def ask_assignment(self) -> None:
        suffixes = ASSIGNMENT_SUFFIX, ANSWERS_SUFFIX
        if path := dialogs.ask_to_open(self._window, tr("Answer an assignment…"), suffixes):
            self.open(path)

    def open(self, path: Path) -> None:
        """An assignment, or answers to go on with."""
        read = partial(assignments.read, path)
        self._lane.start(read, lambda stored: _raise(AnsweringWindow(self._window, stored)))

    def ask_marking(self) -> None:
        path = dialogs.ask_to_open(self._window, tr("The assignment to mark"), (ASSIGNMENT_SUFFIX,))
        if path and (folder := dialogs.ask_for_folder(self._window, tr("The folder of answers"))):
            _raise(MarksWindow(self._window, path, folder))

    def close_all(self) -> bool:
        """False if one of them stays open for its unsaved work."""
        return all(window.close() for window in self._window.findChildren(ClassroomWindow))

    def retranslate(self) -> None:
        for practice in self._window.findChildren(PracticeWindow):
            if practice.isVisible():
                place = practice.kinds.kind.id, practice.variant.value()
                practice.close()
                self.practise(*place)


def _raise(window: QWidget) -> None:
    window.show()
    window.raise_()
    window.activateWindow()
