"""Practice: one question after another, with hints, and the working of those that are settled."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QSpinBox, QWidget

from algorithms.core.table import Table
from algorithms.core.text import Problem, Text
from algorithms.report.blocks import Block
from workbench.classroom import catalog
from workbench.classroom.exercise import LAST_VARIANT, Exercise, Kind
from workbench.classroom.worksheets import variant_sheets, worked
from workbench.gui.base import theme
from workbench.gui.base.style import sized_font
from workbench.gui.base.widgets import FlowBar, button, framed, label, row, stack
from workbench.gui.blocks.report_view import ReportView
from workbench.gui.classroom.frame import ClassroomWindow
from workbench.gui.panes.question import Quiz
from workbench.render.language import tr

_ID = Qt.ItemDataRole.UserRole


class KindList(QListWidget):
    """The kinds under their topics."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Exercises"))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.entries: dict[str, QListWidgetItem] = {}
        for topic, kinds in catalog.TOPICS.items():
            heading = QListWidgetItem(tr(topic), self)
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            heading.setFont(sized_font(bold=True))
            for kind in kinds:
                self.entries[kind.id] = QListWidgetItem(f"   {tr(kind.title)}", self)
                self.entries[kind.id].setData(_ID, kind.id)
        self.setFixedWidth(self.sizeHintForColumn(0) + theme.current().px(24))
        self.setCurrentRow(1)

    @property
    def kind(self) -> Kind:
        return catalog.kind(self.currentItem().data(_ID))


def own_table(box: QCheckBox, open_table: Callable[[], Table | None]) -> Table | None:
    """The main window's table, if the box asks for it."""
    if not box.isChecked():
        return None
    if (table := open_table()) is None:
        raise Problem("Open or type a small table in the main window first.")
    return table


class PracticeWindow(ClassroomWindow):
    def __init__(self, parent: QWidget, open_table: Callable[[], Table | None]) -> None:
        super().__init__(parent, tr("Exercises"), 1240, 700)
        self._open_table = open_table
        self.exercise: Exercise | None = None
        self.kinds, self.title = KindList(), label(wrap=False)
        self.title.setFont(sized_font(1.25, bold=True))
        self.variant = QSpinBox(minimum=0, maximum=LAST_VARIANT, value=1)
        self.variant.setKeyboardTracking(False)
        self.variant.setAccessibleName(tr("Variant number"))
        self.own = QCheckBox(tr("On the open table"))
        self.problem, self.working, self.quiz = ReportView(), ReportView(), Quiz()
        self._printing = [
            button(tr("Worksheet…"), partial(self._print, False)),
            button(tr("Solutions…"), partial(self._print, True)),
        ]
        tools = FlowBar(
            label(tr("Variant number"), wrap=False),
            self.variant,
            button(tr("New variant"), self.new_variant),
            self.own,
            *self._printing,
            gap=8,
        )
        self._asking = framed(stack(self.quiz, margin=10), "panel")
        right = stack(self._asking, self.working, gap=0)
        right.setStretch(1, 1)
        halves = row(self.problem, right, gap=10)
        halves.setStretch(0, 4)
        halves.setStretch(1, 5)
        page = stack(self.title, tools, self.banner, halves, margin=10, gap=8)
        page.setStretchFactor(halves, 1)
        self.setLayout(row(self.kinds, framed(page, "paper"), margin=8, gap=8))
        self.kinds.currentRowChanged.connect(self._load)
        self.variant.valueChanged.connect(self._load)
        self.own.toggled.connect(self._load)
        self.quiz.settled.connect(self._show_working)
        self.working.verticalScrollBar().rangeChanged.connect(self._scroll_to_the_latest)

    def show_kind(self, kind: str | None, variant: int | None = None) -> None:
        """A kind that is named comes on a made-up table."""
        with QSignalBlocker(self.kinds), QSignalBlocker(self.variant), QSignalBlocker(self.own):
            if kind is not None:
                self.kinds.setCurrentItem(self.kinds.entries[catalog.kind(kind).id])
                self.own.setChecked(False)
            if variant is not None:
                self.variant.setValue(variant)
        if kind is not None or self.exercise is None:
            self._load()

    def new_variant(self) -> None:
        self.variant.setValue((self.variant.value() + secrets.randbelow(9998)) % 9999 + 1)

    def _load(self, *_: object) -> None:
        self.title.setText(tr(self.kinds.kind.title))
        self._show(None)
        try:
            own = own_table(self.own, self._open_table)
        except Problem as problem:
            self.lane.cancel()
            return self.refuse(problem.text)
        self.start(partial(self.kinds.kind.exercise, self.variant.value(), own), self._show)

    def _show(self, exercise: Exercise | None) -> None:
        self.exercise = exercise
        self._asking.setVisible(exercise is not None)
        for control in self._printing:
            control.setEnabled(exercise is not None)
        self.problem.show_report(exercise.problem if exercise else ())
        waiting = Text("The working of each question appears here once it is answered.")
        self.working.show_report([waiting] if exercise else [])
        browsing = self.kinds.hasFocus()
        self.quiz.ask([task.question for task in exercise.tasks] if exercise else [])
        if browsing:
            self.kinds.setFocus()

    def _show_working(self, place: int) -> None:
        assert self.exercise is not None
        tasks = self.exercise.tasks
        settled = enumerate(tasks[: place + 1], 1)
        blocks: list[Block] = [block for number, task in settled for block in worked(number, task)]
        self.working.show_report(blocks)
        if place == len(tasks) - 1:
            score = Text(
                "{verdict}. Finished: {right} of {count} right at the first try.",
                verdict=self.quiz.verdict,
                right=self.quiz.right_at_once,
                count=len(tasks),
            )
            self.quiz.feedback.tell(score, "info", [(tr("New variant"), self.new_variant)])

    def _scroll_to_the_latest(self, _: int, end: int) -> None:
        self.working.verticalScrollBar().setValue(end)

    def _print(self, solutions: bool) -> None:
        if (exercise := self.exercise) is not None:
            self.print_sheets(
                tr(exercise.kind.title), solutions, partial(variant_sheets, [exercise])
            )
