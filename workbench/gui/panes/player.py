"""The player: it pulls the real algorithm's steps one at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QSlider, QToolButton

from algorithms.contract.steps import Step, Steps
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.report.blocks import Beside, Report, words_and_picture
from workbench.classroom.guessing import Guess, guess_for
from workbench.classroom.tables import MOST_ROWS, table_grid
from workbench.gui.base import theme
from workbench.gui.base.icons import icon
from workbench.gui.base.jobs import Lane
from workbench.gui.base.widgets import combo, icon_tool, label, row, rule, stack, tip
from workbench.gui.panes.asking import AskingStrip
from workbench.render.language import tr
from workbench.session.replay import Replay
from workbench.session.runs import Run

Loop = Callable[[], Iterator[Step]]

_Found = tuple[int, Step, Report, Guess | None]

_SPEEDS = (0.5, 1.0, 2.0, 4.0, 10.0)
_STEP_MILLISECONDS = 1400
_PAST_THE_END = 2**31 - 1


@dataclass
class _Level:
    loop: Loop
    replay: Replay
    position: int = -1
    step: Step | None = None
    measured: bool = False
    guessed: set[int] = field(default_factory=set)
    picture: tuple[int, Report] = (-2, ())
    """The latest one shown, after the position of its step."""


class Player(QFrame):
    """Levels stack up as steps are opened into their parts."""

    stepped = Signal(object)
    """A step's report."""
    ended = Signal()
    """The replay is over, and the model should be shown."""
    run_needed = Signal()
    export_wanted = Signal()
    failed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._run: Run | None = None
        self._plain: Loop | None = None
        self._rows = 0
        self._levels: list[_Level] = []
        self._wanted = -1
        self._onward: Sequence[int] = ()
        self._pending: Callable[[], None] | None = None
        self._held_back: Report | None = None
        self.lane = Lane(self, serial=True)
        self._clock = QTimer(self, singleShot=True)
        self._clock.timeout.connect(self.forward)
        self.reset_button = self._key("skip-back", tr("Reset"), self.reset, "F6")
        self.back_button = self._key("step-back", tr("Back"), self.back, "F7")
        self.step_button = self._key("step-forward", tr("Step"), self.step, "F8", named=True)
        self.play_button = self._key("play", tr("Play"), self.toggle_play, "F9")
        self.open_button = self._key(
            "corner-down-right", tr("Open step"), self.open_step, "Alt+Right"
        )
        self.close_button = self._key(
            "corner-left-up", tr("Close step"), self.close_step, "Alt+Left"
        )
        self.speed = combo(tr("Speed"), [f"{speed:g}×" for speed in _SPEEDS], 1)
        self.speed.setCurrentIndex(1)
        self.speed.setToolTip(tip(f"{tr('Speed')} (Shift+F7, Shift+F8)"))
        self._shortcut("Shift+F7", partial(self._change_speed, -1))
        self._shortcut("Shift+F8", partial(self._change_speed, 1))
        self.subject = combo(tr("What to replay"), [tr("Learning"), tr("Testing")], 6)
        self.subject.currentIndexChanged.connect(self.reset)
        self.gif_button = icon_tool("film", tr("Save the replay as a GIF"), self.export_wanted.emit)
        self.ask_button = icon_tool(
            "circle-question-mark", tr("Ask me first"), self._ask_or_not, named=True
        )
        self.ask_button.setCheckable(True)
        self._shortcut("Shift+F9", self.ask_button.click)
        self.ask_button.setToolTip(tip(f"{tr('Ask me first')} (Shift+F9)"))
        self.asking = AskingStrip()
        self.asking.guessed.connect(self._reveal)
        self.timeline = QSlider(Qt.Orientation.Horizontal)
        self.timeline.setAccessibleName(tr("Timeline"))
        self.timeline.valueChanged.connect(self.seek)
        self.place = label(tone="muted", wrap=False)
        self.place.setMinimumWidth(theme.current().px(110))
        moves = row(self.reset_button, self.back_button, self.play_button, self.step_button, gap=1)
        levels = row(self.open_button, self.close_button, gap=1)
        layout = row(
            moves,
            rule(),
            levels,
            self.ask_button,
            self.timeline,
            self.place,
            self.subject,
            self.speed,
            self.gif_button,
            gap=8,
        )
        layout.setStretchFactor(self.timeline, 1)
        layout.setContentsMargins(6, 4, 6, 3)
        self.setLayout(stack(self.asking, layout, gap=0))
        self.setProperty("tone", "bar")
        self._playing = False
        self.load(None)
        for seldom_used in (self.speed, self.gif_button) if theme.current().stage else ():
            seldom_used.hide()

    @property
    def position(self) -> int:
        return self._levels[-1].position if self._levels else -1

    @property
    def positions(self) -> tuple[int, ...]:
        """The step in view, after those that were opened to reach it."""
        return tuple(level.position for level in self._levels if level.position >= 0)

    @property
    def loop(self) -> Loop | None:
        """The steps of the level in view."""
        return self._levels[-1].loop if self._levels else None

    def load(self, run: Run | None) -> None:
        self._run, pending, self._pending = run, self._pending, None
        self._plain, self._rows = None, run.fitted.table.rows if run else 0
        self.subject.setVisible(run is not None and run.evaluation is not None)
        self.leave()
        if run is not None and pending is not None:
            pending()

    def load_loop(self, loop: Loop | None, rows: int) -> None:
        """Replay steps that belong to no run, such as a filter's."""
        self.load(None)
        self._plain, self._rows = loop, rows
        self.leave()

    def leave(self) -> None:
        """Put the replay away without showing anything."""
        self._set_playing(False)
        self.lane.cancel()
        self._drop_question()
        self._levels, self._wanted, self._onward, run = [], -1, (), self._run
        if run is not None and self.subject.currentIndex() == 1 and run.evaluation is not None:
            self._push(run.replay_evaluation, None)
        elif run is not None:
            self._push(run.replay, run.step_count)
        elif self._plain is not None:
            self._push(self._plain, None)
        self._refresh()

    def reset(self) -> None:
        self.leave()
        self.seek(0)

    def back(self) -> None:
        self._set_playing(False)
        length = self._levels[-1].replay.length if self._levels else None
        self.seek(max(self._wanted - 1, 0) if self._wanted >= 0 else (length or 1) - 1)

    def step(self) -> None:
        self._set_playing(False)
        self.forward()

    def forward(self) -> None:
        if self._held_back is not None:
            return self.asking.reveal()
        if not self._levels:
            return self.seek(0)
        length = self._levels[-1].replay.length
        if length is None or self._wanted + 1 < length:
            self.seek(self._wanted + 1)
        elif len(self._levels) > 1:
            self._levels.pop()
            self._wanted = self.position
            self.forward()
        else:
            self.leave()
            self.ended.emit()

    def toggle_play(self) -> None:
        if not self._levels:
            return self._after_a_run(self.toggle_play)
        self._set_playing(not self._playing)
        if self._playing and self._held_back is None:
            self.forward()

    def open_step(self) -> None:
        step = self._levels[-1].step if self._levels else None
        if step is not None and step.inside is not None and not self.lane.busy:
            self._push(step.inside, None)
            self.seek(0)

    def close_step(self) -> None:
        if len(self._levels) > 1:
            self._levels.pop()
            self.seek(self.position)

    def go_to(self, positions: Sequence[int], *, testing: bool = False) -> None:
        """Show the step that `positions` gave; one below 0 counts from the end."""
        with QSignalBlocker(self.subject):
            self.subject.setCurrentIndex(int(testing))
        self.leave()
        if self._levels and positions:
            self._descend(positions)

    def turn(self, by: int, span: tuple[int, int | None] = (0, None), depth: int = 1) -> bool:
        """A clicker's step forward or back, unless that would leave the first and last step of
        `span`, which lie `depth` levels down. Says whether the press was used."""
        if self._onward:
            return True
        if self._wanted < 0 or len(self._levels) < depth:
            return False
        opened, (first, last) = len(self._levels) > depth, span
        length = self._length(depth - 1)
        at = self._levels[depth - 1].position if opened else self._wanted
        if by > 0:
            within = self._held_back is not None or (opened and self._wanted + 1 < self._length(-1))
            if not within and at >= min(length - 1, length if last is None else last):
                return False
            self.step()
        elif opened and self._wanted == 0:
            self.close_step()
        elif opened or at > (first if first >= 0 else max(length + first, 0)):
            self.back()
        else:
            return False
        return True

    def _length(self, level: int) -> int:
        return self._levels[level].replay.length or _PAST_THE_END

    def _descend(self, positions: Sequence[int]) -> None:
        self.seek(positions[0] if positions[0] >= 0 else max(self._length(-1) + positions[0], 0))
        self._onward = positions[1:]

    def seek(self, position: int) -> None:
        self._onward = ()
        if not self._levels:
            return self._after_a_run(partial(self.seek, position))
        self._wanted, level = position, self._levels[-1]
        asks = self.ask_button.isChecked()
        self._held_back = None
        self.asking.setEnabled(False)
        self.lane.start(
            partial(_seeking, level, position, asks), partial(self._found, level), self._fail
        )

    def _after_a_run(self, action: Callable[[], None]) -> None:
        self._pending = action
        self.run_needed.emit()

    def _push(self, loop: Loop, length: int | None) -> None:
        self._levels.append(
            _Level(loop, Replay(loop, self._rows, length), measured=length is not None)
        )

    def _found(self, level: _Level, found: _Found | None) -> None:
        self._drop_question()
        if found is None:
            del self._levels[max(len(self._levels) - 1, 1) :]
            self._wanted = self.position
            return self._fail(Text("There are no steps to show here."))
        level.position, level.step, report, guess = found
        self._wanted, onward, self._onward = level.position, self._onward, ()
        if onward and level.step.inside is not None:
            self._push(level.step.inside, None)
            return self._descend(onward)
        self._refresh()
        if guess is None or level.position in level.guessed or not self.ask_button.isChecked():
            return self._show(report)
        self._held_back = report
        hidden = Text("This step is hidden until you have answered below.")
        self.stepped.emit((hidden, *self._to_work_from(level, guess)))
        self.asking.ask(guess)

    def _to_work_from(self, level: _Level, guess: Guess) -> Report:
        """The picture of the step before. A step's own questions speak of the rows, so a small
        table comes instead."""
        position, picture = level.picture
        before = picture if position == level.position - 1 else ()
        if pointed_at := [block for question in guess.questions for block in question.picture]:
            rows = _small_table(self._run.fitted.table) if self._run else ()
            return (Beside((*pointed_at, *rows)),)
        if self._run is None or (before and (guess.blanked or not guess.questions)):
            return before
        return _small_table(self._run.fitted.table) or before

    def _ask_or_not(self) -> None:
        if not self.ask_button.isChecked():
            self._reveal()
            self._drop_question()
        elif self.position < 0:
            self.seek(0)

    def _reveal(self) -> None:
        report, self._held_back = self._held_back, None
        if report is not None:
            self._show(report)

    def _drop_question(self) -> None:
        self._held_back = None
        self.asking.hide()
        self.asking.setEnabled(True)

    def _show(self, report: Report) -> None:
        level = self._levels[-1]
        level.picture = level.position, words_and_picture(report)[1]
        if self.ask_button.isChecked():
            level.guessed.add(level.position)
        self.stepped.emit(report)
        if self._playing:
            self._clock.start(int(_STEP_MILLISECONDS / _SPEEDS[self.speed.currentIndex()]))

    def _fail(self, message: Text) -> None:
        self._drop_question()
        self._onward = ()
        self._set_playing(False)
        self._refresh()
        self.failed.emit(message)

    def _set_playing(self, playing: bool) -> None:
        self._playing = playing
        self._clock.stop()
        self.play_button.setText(tr("Pause") if playing else tr("Play"))
        self.play_button.setIcon(icon("pause" if playing else "play", theme.current().accent))

    def _refresh(self) -> None:
        level = self._levels[-1] if self._levels else None
        length = level.replay.length if level else None
        with QSignalBlocker(self.timeline):
            self.timeline.setMaximum((length or (level.replay.furthest + 9 if level else 2)) - 1)
            if not self.timeline.isSliderDown():
                self.timeline.setValue(max(self.position, 0))
        outer = ".".join(str(each.position + 1) for each in self._levels[:-1])
        number, count = self.position + 1, length or "…"
        if self.position < 0:
            self.place.setText(tr("{count:step|steps}", count=length) if length else tr("Replay"))
        elif outer:
            self.place.setText(
                tr("Step {outer} ({number}/{count})", outer=outer, number=number, count=count)
            )
        else:
            self.place.setText(tr("Step {number} of {count}", number=number, count=count))
        self.open_button.setEnabled(bool(level and level.step and level.step.inside))
        self.close_button.setEnabled(len(self._levels) > 1)
        for control in (self.timeline, self.back_button, self.gif_button):
            control.setEnabled(level is not None)

    def _change_speed(self, by: int) -> None:
        self.speed.setCurrentIndex(min(max(self.speed.currentIndex() + by, 0), len(_SPEEDS) - 1))

    def _key(
        self, picture: str, text: str, action: Callable[[], None], keys: str, *, named: bool = False
    ) -> QToolButton:
        control = icon_tool(picture, text, action, named=named)
        control.setToolTip(tip(f"{text} ({keys})"))
        self._shortcut(keys, control.click)
        return control

    def _shortcut(self, keys: str, action: Callable[[], None]) -> None:
        QShortcut(QKeySequence(keys), self).activated.connect(action)


def _small_table(table: Table) -> Report:
    small = max(table.rows, len(table.columns)) <= MOST_ROWS
    return (table_grid(table),) if small else ()


def _seeking(level: _Level, position: int, asks: bool) -> Steps[_Found | None]:
    if not level.measured:
        level.measured = True
        level.replay.measure(0.25)
    found = yield from level.replay.seeking(position)
    if found is None or found[1].explain is None:
        return None
    report = found[1].explain()
    return *found, report, guess_for(found[1], report) if asks else None
