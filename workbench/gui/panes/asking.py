"""Ask me first: the strip above the player that holds a step back until it has been guessed."""

from __future__ import annotations

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from workbench.classroom.guessing import Guess
from workbench.gui.base.widgets import button, label, row, stack
from workbench.gui.panes.question import Quiz
from workbench.render.language import tr


class AskingStrip(QWidget):
    """It stays in view after the last answer, to say whether that was right."""

    guessed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.quiz, self._unasked = Quiz(), QWidget()
        self.quiz.finished.connect(self.guessed)
        wait = label(tr("This step has nothing to work out. Say what you expect to happen."))
        line = row(wait, button(tr("Show the step"), self.reveal, primary=True))
        line.setStretch(0, 1)
        self._unasked.setLayout(line)
        self.setLayout(stack(self.quiz, self._unasked, margin=6))
        self.hide()

    def ask(self, guess: Guess) -> None:
        self.show()
        self.quiz.setVisible(bool(guess.questions))
        self._unasked.setHidden(bool(guess.questions))
        self.quiz.ask(guess.questions, guess.blanked)

    def reveal(self) -> None:
        """Give the answer to the question in view."""
        if self.quiz.form is not None:
            return self.quiz.give_up()
        self.hide()
        self.guessed.emit()
