"""One step's settings, with a preview that follows them as they are typed."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from algorithms.contract.methods import Filter, Scope
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem
from algorithms.filters.edits.recode import Recode
from algorithms.tables.reshape import Combine
from workbench.gui.base.context import Context
from workbench.gui.base.jobs import Lane
from workbench.gui.base.progress import Progress
from workbench.gui.base.widgets import button, framed, label, row, stack
from workbench.gui.forms.form import SettingsForm
from workbench.gui.tabs.preprocess.preview import StepPreview
from workbench.gui.tabs.preprocess.step_parts import LabelNames, OperandChooser
from workbench.render.language import tr
from workbench.session.dataset import Dataset, Prepared, preparing
from workbench.session.settings import settings_of
from workbench.session.tables import branches

_SCOPES: dict[Scope, str] = {
    "edit": N_("It treats every row alike, in testing and in new files too."),
    "cells": N_("It changes these rows only, and not those of a new file."),
    "rows": N_("Dropped rows are used neither for training nor for testing."),
    "reshape": N_("It is done once, before any rows are held out for testing."),
    "learned": N_("In cross-validation it learns again from each fold's training rows."),
    "sampling": N_("In cross-validation it changes the training rows only."),
}

_BRANCHES = N_("The result becomes a new table of the project, and this one stays as it is.")


class StepEditor(QWidget):
    """Adds a step, or edits the one at `_place`. Nothing changes until Apply."""

    toggled = Signal(bool)

    def __init__(self, context: Context, preview: StepPreview) -> None:
        super().__init__()
        self.context, self._preview = context, preview
        self.form: SettingsForm[Filter] = SettingsForm()
        self._step: Filter | None = None
        self._place: int | None = None
        self._dataset: Dataset = context.dataset
        self._incoming: Table | None = None
        self._applied = self._proposing = False
        self._lane = Lane(self)
        self._typing = QTimer(self, singleShot=True, interval=200)
        self._title, self._about = label(tone="heading"), label()
        self._scope, self._help = label(tone="muted"), label(tone="muted")
        self.apply = button(tr("Apply"), self._apply, primary=True)
        self.cancel = button(tr("Cancel"), self.finish)
        self.operand, self.labels = OperandChooser(context), LabelNames()
        controls = self.operand, self.form, self.labels
        page = stack(self._title, self._about, *controls, self._help, self._scope, None)
        scroller = QScrollArea()
        scroller.setWidget(framed(page))
        scroller.setWidgetResizable(True)
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        buttons = row(None, self.cancel, self.apply)
        self.setLayout(stack(scroller, Progress(self._lane), buttons, margin=8, gap=3))
        self.form.edited.connect(self._edited)
        self.labels.edited.connect(self._edited)
        self.operand.chosen.connect(self._take_operands)
        self.operand.failed.connect(preview.refuse)
        preview.settled.connect(self._show_proposal)
        self._typing.timeout.connect(self.try_out)
        context.lane.busy_changed.connect(self._wait_while)

    def add(self, step: Filter) -> None:
        self._lane.cancel()
        self._open(step.seeded(self.context.session.seed), None)
        self._fill(self.context.session.prepared)

    @property
    def opened(self) -> tuple[Filter | None, int | None]:
        """The step as typed so far, and its place if it is in the list already."""
        return (self._step if self._incoming is None else self._typed_if_valid()), self._place

    def edit(self, place: int, typed: Filter | None = None) -> None:
        dataset = self.context.dataset
        self._open(typed or dataset.steps[place], place)
        earlier = dataset.changed(steps=dataset.steps[:place])
        work = partial(preparing, earlier, self.context.session.prepared)
        self._lane.start(work, self._fill, self._preview.refuse)

    def finish(self) -> None:
        if self._step is not None:
            self._step = self._incoming = None
            self._lane.cancel()
            self._typing.stop()
            self._preview.clear()
            self.toggled.emit(False)

    def refresh(self) -> None:
        """A new step follows a change of the data; an edit of an old one cannot."""
        if self._step is None or self._dataset.same_as(self.context.dataset):
            return
        other_table = self._dataset.number != self.context.dataset.number
        if self._applied or self._place is not None or other_table:
            self.finish()
        else:
            self.add(self._typed_if_valid())

    def try_out(self) -> None:
        self._typing.stop()
        if (table := self._incoming) is None:
            return
        try:
            step = self._typed()
        except Problem as problem:
            return self._preview.refuse(problem.text)
        self._scope.setText(tr(_BRANCHES if self._branches(step) else _SCOPES[step.scope()]))
        self._preview.show_step(step, table)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.finish()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.apply.click()
        else:
            super().keyPressEvent(event)

    def _open(self, step: Filter, place: int | None) -> None:
        self._step, self._place, self._dataset = step, place, self.context.dataset
        self._incoming, self._applied = None, False
        self._title.setText(tr(step.title))
        self._about.setText(tr(step.about))
        # Someone facing an empty line needs its examples in view, not in a tooltip.
        lines = [s for s in settings_of(type(step)).values() if s.shape in ("text", "numbers")]
        helps = [tr(s.help) for s in lines if s.help and not (s.default or s.advanced or s.hidden)]
        self._help.setText("\n".join(helps))
        self._help.setHidden(not helps)
        self.form.hide()
        self.labels.hide()
        self.operand.show_step(None)
        self.apply.setEnabled(False)
        self._preview.clear()
        self.toggled.emit(True)

    def _fill(self, prepared: Prepared) -> None:
        assert self._step is not None
        self._incoming = prepared.table
        self._show_form(self._step)
        self.operand.show_step(self._step if isinstance(self._step, Combine) else None)
        self.apply.setEnabled(not self.context.lane.busy)
        if self._place is None:
            controls = (self.operand, *(editor.widget for editor in self.form.editors.values()))
            next((each for each in controls if not each.isHidden()), self.apply).setFocus()
        self.try_out()

    def _show_form(self, step: Filter) -> None:
        """The settings that have controls of their own are left out of the form."""
        assert self._incoming is not None
        other = step.operands[0].table if isinstance(step, Combine) and step.operands else None
        self.form.show_record(step, self._incoming, other)
        own = {"file"} if isinstance(step, Combine) else set()
        if isinstance(step, Recode):
            own = {"old", "new"}
            self._show_labels(step.column, step.names())
        self.form.show_only(self.form.editors.keys() - own)
        self.form.show()

    def _show_labels(self, name: str, names: dict[str, str]) -> None:
        assert self._incoming is not None
        self.labels.show_labels(
            next((c for c in self._incoming.columns if c.name == name), None), names
        )
        self.labels.show()

    def _take_operands(self, step: Combine) -> None:
        """A key that was chosen for another table is forgotten."""
        if self._step is None or self._incoming is None:
            return
        typed = self._typed_if_valid()
        keys = [s.name for s in settings_of(type(step)).values() if "columns" in (s.editor or "")]
        read = {name: getattr(step, name) for name in Combine.model_fields}
        read |= {n: v for n, v in step.field_values().items() if n not in read and not typed.at(n)}
        step = step.changed(**typed.field_values() | read | dict.fromkeys(keys, ()))
        self._step, self._proposing = step, True
        self._show_form(step)
        self.operand.show_step(step)
        self.try_out()

    def _show_proposal(self, step: Filter) -> None:
        """What Namu chose for the step goes into the form, once, and is applied with it."""
        if self._proposing and self._incoming is not None:
            self._proposing = False
            self._show_form(step)

    def _branches(self, step: Filter) -> bool:
        return self._place is None and branches(step)

    def _typed(self) -> Filter:
        """The form forgets hidden settings on an edit, but here they are the step's own rows."""
        assert self._step is not None
        settings = settings_of(type(self._step))
        hidden = {name: getattr(self._step, name) for name, s in settings.items() if s.hidden}
        if isinstance(self._step, Recode):
            hidden = {"old": tuple(self.labels.names()), "new": tuple(self.labels.names().values())}
        return self.form.value().changed(**hidden)

    def _typed_if_valid(self) -> Filter:
        assert self._step is not None
        try:
            return self._typed()
        except Problem:
            return self._step

    def _wait_while(self, busy: bool) -> None:
        """Apply comes back after a change that was refused or stopped."""
        self.apply.setEnabled(not busy and self._incoming is not None)
        self._applied &= busy or not self._dataset.same_as(self.context.dataset)

    def _edited(self) -> None:
        self._proposing = False
        if isinstance(self._step, Recode):
            name = self.form.editors["column"].get()
            if self.labels.listed is None or self.labels.listed.name != name:
                self._show_labels(name, {})
        self._typing.start()

    def _apply(self) -> None:
        assert self._incoming is not None
        self.apply.setFocus()  # which commits a name that is being typed
        try:
            step = self._typed()
            step.check(self._incoming)
        except Problem as problem:
            return self._preview.refuse(problem.text)
        self._typing.stop()
        self._preview.lane.cancel()
        self._applied = True
        self.apply.setEnabled(False)
        if self._place is None:
            self.context.add_step(step)
        else:
            steps = self._dataset.steps
            self.context.set_steps((*steps[: self._place], step, *steps[self._place + 1 :]))
