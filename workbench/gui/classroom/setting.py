"""The teacher puts an assignment together, and saves or prints it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QPlainTextEdit, QWidget

from algorithms.core.table import Table
from algorithms.core.text import Problem, Text
from workbench.classroom import assignments, catalog
from workbench.classroom.assignments import ASSIGNMENT_SUFFIX, LONGEST_NAME, Assignment, Item
from workbench.classroom.worksheets import class_sheets
from workbench.gui.base import dialogs
from workbench.gui.base.widgets import button, label, row, stack
from workbench.gui.classroom.frame import ClassroomWindow
from workbench.gui.classroom.practice import KindList, own_table
from workbench.render.language import tr


class SettingWindow(ClassroomWindow):
    """The assignment keeps one id while it is here, so that its file and its sheets agree."""

    def __init__(self, parent: QWidget, open_table: Callable[[], Table | None]) -> None:
        super().__init__(parent, tr("Set an assignment"), 940, 600)
        self._open_table, self._id = open_table, assignments.new_id()
        self._items: list[Item] = []
        self.name = QLineEdit(tr("Assignment"), maxLength=LONGEST_NAME)
        self.kinds, self.chosen, self.students = KindList(), QListWidget(), QPlainTextEdit()
        self.own = QCheckBox(tr("On the open table"))
        self.students.setPlaceholderText(
            tr("One name on each line. With no list, students type their own names.")
        )
        titles = tr("Assignment title"), tr("In this assignment"), tr("Students")
        for control, title in zip((self.name, self.chosen, self.students), titles, strict=True):
            control.setAccessibleName(title)
        self.chosen.setWordWrap(True)
        self.chosen.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.kinds.itemDoubleClicked.connect(self.add)
        lists = row(
            stack(
                label(tr("Exercises"), "heading"),
                self.kinds,
                row(button(tr("Add"), self.add), self.own, None),
            ),
            stack(
                label(titles[1], "heading"),
                self.chosen,
                row(button(tr("Remove"), self.remove), None),
            ),
            stack(label(titles[2], "heading"), self.students),
            gap=12,
        )
        lists.setStretch(1, 3)
        lists.setStretch(2, 2)
        about = tr(
            "Each student gets variants of their own. Everything is offline, so it suits practice "
            "and homework, not a secret exam."
        )
        actions = row(
            button(tr("Open…"), self.ask_open),
            None,
            button(tr("Worksheets…"), partial(self._print, False)),
            button(tr("Solutions…"), partial(self._print, True)),
            button(tr("Save the assignment…"), self.save, primary=True),
        )
        head = row(label(titles[0], wrap=False), self.name)
        page = stack(head, lists, label(about, "muted"), self.banner, actions, margin=12, gap=10)
        page.setStretchFactor(lists, 1)
        self.setLayout(page)
        self._saved = self._state()

    def add(self, *_: object) -> None:
        try:
            own = own_table(self.own, self._open_table)
        except Problem as problem:
            return self.refuse(problem.text)
        if own is None:
            return self._append(Item.of(self.kinds.kind.id))
        self.start(partial(Item.of, self.kinds.kind.id, own), self._append)

    def remove(self) -> None:
        if (place := self.chosen.currentRow()) >= 0:
            del self._items[place]
            self.chosen.takeItem(place)

    def ask_open(self) -> None:
        if self._may_leave(self.ask_open) and (
            path := dialogs.ask_to_open(self, tr("Open an assignment…"), (ASSIGNMENT_SUFFIX,))
        ):
            self.start(partial(assignments.read_assignment, path), self._fill)

    def save(self, then: Callable[[], object] | None = None) -> None:
        if (assignment := self._assignment()) is None:
            return
        state, title = self._state(), tr("Save the assignment…")

        def saved() -> None:
            self._saved = state
            if then is not None:
                then()

        if path := dialogs.ask_to_save(self, title, assignment.title, (ASSIGNMENT_SUFFIX,)):
            self.write(path, partial(assignments.write, assignment, path), saved)

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self._may_leave(self.close))

    def _may_leave(self, after_saving: Callable[[], object]) -> bool:
        if not self._items or self._state() == self._saved:
            return True
        question = tr("Save your work on {name}?", name=self.name.text())
        answer = dialogs.choose(self, question, tr("Save"), tr("Discard"))
        if answer == 0:
            self.save(after_saving)
        return answer == 1

    def _state(self) -> tuple[object, ...]:
        return self.name.text(), self.students.toPlainText(), *self._items

    def _append(self, item: Item) -> None:
        self._items.append(item)
        title = tr(catalog.kind(item.kind).title)
        if item.table is not None:
            names = [column.name for column in item.table.columns]
            title = tr("{title}, on your table ({names})", title=title, names=names)
        self.chosen.addItem(title)
        self.chosen.setCurrentRow(len(self._items) - 1)
        self.banner.clear()

    def _fill(self, assignment: Assignment) -> None:
        self._id, self._items = assignment.id, []
        self.name.setText(assignment.title)
        self.students.setPlainText("\n".join(assignment.students))
        self.chosen.clear()
        for item in assignment.exercises:
            self._append(item)
        self._saved = self._state()

    def _assignment(self) -> Assignment | None:
        if not self._items:
            self.refuse(Text("Add an exercise first."))
            return None
        title, names = self.name.text().strip(), self.students.toPlainText().splitlines()
        try:
            return Assignment.of(title or tr("Assignment"), names, self._items, self._id)
        except Problem as problem:
            self.refuse(problem.text)
            return None

    def _print(self, solutions: bool) -> None:
        if (assignment := self._assignment()) is None:
            return
        if not assignment.students:
            return self.refuse(Text("List the students first: each gets a worksheet of their own."))
        self.print_sheets(assignment.title, solutions, partial(class_sheets, assignment))
