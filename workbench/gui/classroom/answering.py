"""A student answers an assignment, and saves the file to return. Nothing is checked here."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QListWidget, QScrollArea, QStackedWidget, QWidget

from algorithms.core.text import Problem, Text
from workbench.classroom import assignments
from workbench.classroom.answers import Response
from workbench.classroom.assignments import ANSWERS_SUFFIX, LONGEST_NAME, Answers, Assignment
from workbench.classroom.exercise import Exercise
from workbench.classroom.worksheets import numbered
from workbench.gui.base import dialogs, theme
from workbench.gui.base.style import sized_font
from workbench.gui.base.widgets import button, combo, framed, label, row, stack
from workbench.gui.blocks.report_view import ReportView
from workbench.gui.classroom.frame import ClassroomWindow
from workbench.gui.panes.question import QuestionForm
from workbench.render.language import tr


class AnsweringWindow(ClassroomWindow):
    """The name comes first and then stays, because the variants follow from it."""

    def __init__(self, parent: QWidget, stored: Assignment | Answers) -> None:
        earlier = stored if isinstance(stored, Answers) else None
        self.assignment = assignment = stored.assignment if isinstance(stored, Answers) else stored
        super().__init__(parent, assignment.title, 1240, 700)
        self.student = ""
        self.forms: list[list[QuestionForm]] = []
        self._titles: list[str] = []
        self._saved: list[list[Response]] = []
        self.name, self.names = (
            QLineEdit(maxLength=LONGEST_NAME),
            combo(tr("Your name"), assignment.students, 16),
        )
        self.name.setAccessibleName(tr("Your name"))
        self.name.returnPressed.connect(self.begin)
        self.names.setCurrentIndex(-1)
        self.begin_button = button(tr("Begin"), self.begin, primary=True)
        self.save_button = button(tr("Save the answers…"), self.save, primary=True)
        title = label(assignment.title)
        title.setFont(sized_font(1.25, bold=True))
        naming = self.names if assignment.students else self.name
        naming.setMaximumWidth(theme.current().px(240))
        head = row(
            title, label(tr("Your name"), wrap=False), naming, self.begin_button, self.save_button
        )
        head.setStretch(0, 1)
        self.contents, self.pages = QListWidget(), QStackedWidget()
        self.contents.setAccessibleName(tr("Exercises"))
        self.contents.currentRowChanged.connect(self.pages.setCurrentIndex)
        body = row(self.contents, self.pages, gap=8)
        self.setLayout(page := stack(head, self.banner, body, margin=10, gap=8))
        page.setStretchFactor(body, 1)
        self.save_button.hide()
        self.contents.hide()
        self.banner.tell(Text("Give your name first. Your exercises are made from it."), "info")
        if earlier is not None:
            self._load(earlier.student, earlier)

    @property
    def responses(self) -> list[list[Response]]:
        return [[form.response for form in forms] for forms in self.forms]

    def begin(self) -> None:
        typed = self.names.currentText() if self.assignment.students else self.name.text()
        if student := self.assignment.listed(typed):
            self._load(student, None)
        else:
            self.refuse(Text("Give your name first. Your exercises are made from it."))

    def save(self, then: Callable[[], object] | None = None) -> None:
        responses, stem = self.responses, f"{self.assignment.title} - {self.student}"

        def saved() -> None:
            self._saved = responses
            blank = sum(form.complaint() is not None for forms in self.forms for form in forms)
            if blank:
                self.banner.tell(
                    Text("Saved. Still unanswered: {count:question|questions}.", count=blank)
                )
            if then is not None:
                then()

        if path := dialogs.ask_to_save(self, tr("Save the answers…"), stem, (ANSWERS_SUFFIX,)):
            answers = Answers(student=self.student, responses=responses, assignment=self.assignment)
            self.write(path, partial(assignments.write, answers, path), saved)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.responses != self._saved:
            question = tr("Save your work on {name}?", name=self.assignment.title)
            answer = dialogs.choose(self, question, tr("Save"), tr("Discard"))
            event.setAccepted(answer == 1)
            if answer == 0:
                self.save(self.close)

    def _load(self, student: str, earlier: Answers | None) -> None:
        show = partial(self._show, student, earlier)
        self.start(partial(self.assignment.exercises_of, student), show)

    def _show(self, student: str, earlier: Answers | None, exercises: list[Exercise]) -> None:
        try:
            if earlier is not None:
                earlier.check_shape(exercises)
        except Problem as problem:
            return self.refuse(problem.text)
        self.student = student
        self.name.setText(student)
        self.names.setCurrentText(student)
        for control in (self.name, self.names):
            control.setEnabled(False)
        self.begin_button.hide()
        for place, exercise in enumerate(exercises):
            self._add(
                exercise, earlier.responses[place] if earlier else [None] * len(exercise.tasks)
            )
        self._saved = self.responses
        self._count()
        self.contents.setFixedWidth(self.contents.sizeHintForColumn(0) + theme.current().px(28))
        self.contents.setCurrentRow(0)
        self.contents.show()
        self.save_button.show()

    def _add(self, exercise: Exercise, responses: list[Response]) -> None:
        tasks = enumerate(exercise.tasks, 1)
        forms = [QuestionForm(task.question, numbered(number, task)) for number, task in tasks]
        for form, response in zip(forms, responses, strict=True):
            form.fill(response)
            form.changed.connect(self._count)
            form.entered.connect(self.focusNextChild)
        problem, questions = ReportView(), QScrollArea(widgetResizable=True)
        problem.show_report(exercise.problem)
        questions.setFrameShape(QFrame.Shape.NoFrame)
        questions.setWidget(framed(stack(*forms, None, margin=10, gap=14), "paper"))
        halves = row(problem, questions, gap=10)
        halves.setStretch(0, 4)
        halves.setStretch(1, 5)
        self.pages.addWidget(framed(halves, "paper"))
        self.forms.append(forms)
        self._titles.append(f"{len(self.forms)}. {tr(exercise.kind.title)}")
        self.contents.addItem("")

    def _count(self) -> None:
        for place, forms in enumerate(self.forms):
            done = sum(form.complaint() is None for form in forms)
            self.contents.item(place).setText(f"{self._titles[place]}  ({done}/{len(forms)})")
