"""A question with the controls for its answer, and a quiz that checks one after another."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractButton, QCheckBox, QLineEdit, QRadioButton, QWidget

from algorithms.core.text import Label, Text
from algorithms.report.formula import Formula
from algorithms.report.question import Choice, Number, Question, Subset
from workbench.classroom.answers import (
    Response,
    hint_for,
    instruction,
    is_right,
    read_number,
    solution,
)
from workbench.gui.base import theme
from workbench.gui.base.widgets import Banner, FlowBar, button, caption, empty, label, row, stack
from workbench.gui.blocks.formula import FormulaWidget
from workbench.render.language import say, tr


class QuestionForm(QWidget):
    changed = Signal()
    entered = Signal()

    def __init__(self, question: Question, prompt: Label, blanked: Formula | None = None) -> None:
        super().__init__()
        self.question, answer = question, question.answer
        self.prompt, self.entry = label(say(prompt), "heading"), QLineEdit(self)
        self.form = label(say(instruction(answer)), "muted", wrap=False)
        self.options: list[QAbstractButton] = []
        self.none = QCheckBox(tr("None of them"), self)
        """So that a question left alone is not taken for an empty set."""
        self.none.setVisible(isinstance(answer, Subset))
        self.none.toggled.connect(self._none_toggled)
        self.entry.setVisible(isinstance(answer, Number))
        if isinstance(answer, Number):
            self.entry.setAccessibleName(say(prompt))
            self.entry.setMaxLength(40)
            self.entry.setFixedWidth(theme.current().px(130))
            self.entry.textChanged.connect(self._typed)
            self.entry.returnPressed.connect(self.entered)
            controls: list[QWidget] = [self.entry, self.form]
        else:
            single = isinstance(answer, Choice)
            for option in answer.options:
                self.options.append((QRadioButton if single else QCheckBox)(caption(say(option))))
                self.options[-1].toggled.connect(self._option_toggled)
            controls = [*self.options] if single else [*self.options, self.none]
        equation = [] if blanked is None else [FormulaWidget(blanked)]
        self.setLayout(stack(self.prompt, *equation, FlowBar(*controls, gap=12), gap=4))

    @property
    def response(self) -> Response:
        ticked = [place for place, option in enumerate(self.options) if option.isChecked()]
        if isinstance(self.question.answer, Number):
            return self.entry.text().strip() or None
        if isinstance(self.question.answer, Choice):
            return next(iter(ticked), None)
        return ticked if ticked or self.none.isChecked() else None

    def fill(self, response: Response) -> None:
        self.entry.setText(response if isinstance(response, str) else "")
        self.none.setChecked(response == [])
        for place, option in enumerate(self.options):
            option.setChecked(
                place in response if isinstance(response, list) else place == response
            )

    def complaint(self) -> Text | None:
        """Why the response is not an answer at all."""
        if isinstance(self.question.answer, Number) and read_number(self.entry.text()) is None:
            return Text("Type a number, such as 0.375 or 3/8.")
        return Text("Choose an answer first.") if self.response is None else None

    def _option_toggled(self, ticked: bool) -> None:
        if ticked:
            self.none.setChecked(False)
        self.changed.emit()

    def _none_toggled(self, ticked: bool) -> None:
        for option in self.options if ticked else ():
            option.setChecked(False)
        self.changed.emit()

    def _typed(self, text: str) -> None:
        complaint = self.complaint() if text.strip() else None
        self.form.setText(say(complaint or instruction(self.question.answer)))
        self.changed.emit()


class Quiz(QWidget):
    """A wrong answer gets a hint and another try. `right_at_once` counts those that needed none."""

    settled = Signal(int)
    """The place of a question that was answered, or whose answer was shown."""
    finished = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.form: QuestionForm | None = None
        self.place = self.right_at_once = self._misses = 0
        self._questions: Sequence[Question] = ()
        self._blanked: Formula | None = None
        self.verdict: Label = ""
        self.feedback, self._holder = Banner(lines=4), stack()
        self.check_button = button(tr("Check"), self.check, primary=True)
        self.show_button = button(tr("Show the answer"), self.give_up)
        buttons = row(self.check_button, self.show_button, None)
        self.setLayout(stack(self._holder, buttons, self.feedback))
        for control in (self.check_button, self.show_button):
            control.setAutoDefault(False)

    def ask(self, questions: Sequence[Question], blanked: Formula | None = None) -> None:
        self._questions, self._blanked = questions, blanked
        self.place = self.right_at_once = 0
        self.feedback.clear()
        self._show_question()

    def check(self) -> None:
        if self.form is None:
            return
        question, response = self.form.question, self.form.response
        if complaint := self.form.complaint():
            self.feedback.tell(complaint, "info")
        elif is_right(question.answer, response):
            self.right_at_once += not self._misses
            self._settle(Text("Right: {answer}", answer=solution(question.answer)))
        else:
            self._misses += 1
            hint = hint_for(question, response) or Text("Try again.")
            self.feedback.tell(Text("Not yet. {hint}", hint=hint))
            self.form.entry.selectAll()

    def give_up(self) -> None:
        if self.form is not None:
            answer = solution(self.form.question.answer)
            self._settle(Text("The answer was: {answer}", answer=answer))

    def _settle(self, verdict: Text) -> None:
        if len(self._questions) > 1:  # it stands under the next question
            verdict = Text("Question {number}. {verdict}", number=self.place + 1, verdict=verdict)
        self.verdict = verdict
        self.feedback.tell(verdict, "info")
        self.place += 1
        self._show_question()
        self.settled.emit(self.place - 1)
        if self.form is None:
            self.finished.emit()

    def _show_question(self) -> None:
        empty(self._holder)
        self.form, self._misses = None, 0
        for control in (self.check_button, self.show_button):
            control.setVisible(self.place < len(self._questions))
        if self.place < len(self._questions):
            question, count = self._questions[self.place], len(self._questions)
            prompt = say(question.prompt)
            numbered = f"({self.place + 1}/{count}) {prompt}" if count > 1 else prompt
            self.form = QuestionForm(question, numbered, self._blanked)
            self.form.entered.connect(self.check)
            self._holder.addWidget(self.form)
            self.form.show()
            (self.form.options[0] if self.form.options else self.form.entry).setFocus()
