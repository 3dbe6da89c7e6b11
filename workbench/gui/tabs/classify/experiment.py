"""Compares learners on several tables, and fills the table of results pair by pair."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QDialog,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPushButton,
    QSplitter,
    QWidget,
)

from algorithms.contract.choices import by_name
from algorithms.contract.methods import Algorithm, Learner
from algorithms.core.text import Problem, Text
from algorithms.evaluation.protocols import Protocol
from workbench.files.export.writing import writing
from workbench.files.opening import dataset_of
from workbench.files.options import WRITE_SUFFIXES
from workbench.files.reading import Reading, reading
from workbench.files.samples import PREFIX, samples
from workbench.gui.base import dialogs, theme
from workbench.gui.base.context import Context
from workbench.gui.base.exports import exports
from workbench.gui.base.jobs import Lane
from workbench.gui.base.progress import Progress
from workbench.gui.base.widgets import Banner, button, caption, framed, label, row, stack
from workbench.gui.export.pinning import add_pin
from workbench.gui.forms.form import SettingsForm
from workbench.gui.panes.explain_pane import ExplainPane
from workbench.gui.panes.view_pane import ViewPane
from workbench.render.language import say, tr
from workbench.session.dataset import Dataset
from workbench.session.experiment import REPEATS, Entrant, Experiment, Line, advancing, entrants_of
from workbench.session.experiment_view import EXPERIMENT, experiment_table, experiment_view, name_of
from workbench.session.report import Pin
from workbench.session.settings import changed_settings

T = TypeVar("T")


class Ticks(QListWidget, Generic[T]):
    """Things to tick, each under its name."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.things: list[T] = []

    def add(self, name: str, thing: T, ticked: bool = True) -> None:
        self.things.append(thing)
        state = Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked
        QListWidgetItem(name, self).setCheckState(state)

    def ticked(self) -> list[T]:
        states = (self.item(place).checkState() for place in range(self.count()))
        return [t for t, s in zip(self.things, states, strict=True) if s == Qt.CheckState.Checked]


class ResultsPane(ViewPane):
    experiment: Experiment | None = None

    def show_experiment(self, experiment: Experiment) -> None:
        self.experiment, self.linked = experiment, False
        self.show_views([experiment_view(experiment)], keep_options=True)

    def pin(self) -> None:
        chosen = by_name(self.views[EXPERIMENT], self._chosen.get(EXPERIMENT, {}))
        add_pin(self.context, Pin(view=EXPERIMENT, experiment=self.experiment, options=chosen))


class ExperimentDialog(QDialog):
    """`chosen` are ticked at first, unless the project has an experiment already. The `others`
    can be ticked too."""

    def __init__(
        self,
        context: Context,
        chosen: Sequence[Algorithm],
        others: Sequence[Algorithm],
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self._context, self._lane, self._reading = context, Lane(self), Lane(self)
        self._unread: list[str] = []
        self.setWindowTitle(tr("Compare on several tables"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.tables: Ticks[Dataset] = Ticks(tr("Tables"))
        self.methods: Ticks[Entrant] = Ticks(tr("Methods to compare with"))
        self.typed, self.samples = QLineEdit(), QPushButton(tr("Add a sample"))
        self.form: SettingsForm[Protocol] = SettingsForm()
        self.failure, self.pane = Banner(closable=True), ResultsPane(context)
        self.run_button = button(tr("Run"), self._run_or_stop, primary=True)
        self.exporter = button(tr("Export the figures…"), self._export)
        self._lay_out()
        self._fill(chosen, others)
        self._lane.busy_changed.connect(self._follow)

    def _lay_out(self) -> None:
        self.typed.setPlaceholderText(tr("Add a method: knn k=3, or a WEKA line"))
        self.typed.setAccessibleName(self.typed.placeholderText())
        self.typed.returnPressed.connect(self._add_typed)
        self.samples.setMenu(menu := QMenu(self))
        for sample in samples():
            menu.addAction(caption(tr(sample.title)), partial(self.read, [PREFIX + sample.name]))
        adding = row(button(tr("Add files…"), self._ask_for_files), self.samples)
        side = stack(
            *(label(tr("Tables"), "heading"), self.tables, adding),
            *(label(tr("Methods"), "heading"), self.methods, self.typed),
            *(self.form, self.run_button, Progress(self._lane), self.exporter),
            margin=8,
        )
        results, whole = QSplitter(Qt.Orientation.Vertical), QSplitter()
        results.addWidget(framed(stack(self.failure, self.pane, gap=0), "paper"))
        results.addWidget(ExplainPane(self.pane, side="bottom"))
        whole.addWidget(framed(side))
        whole.addWidget(results)
        px = theme.current().px
        for splitter, sizes in ((results, (480, 160)), (whole, (290, 810))):
            splitter.setChildrenCollapsible(False)
            splitter.setSizes([px(size) for size in sizes])
        whole.setStretchFactor(1, 1)
        self.setLayout(stack(whole))
        self.resize(self.screen().availableSize().boundedTo(QSize(px(1100), px(640))))
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)  # Enter adds the typed method

    def _fill(self, chosen: Sequence[Algorithm], others: Sequence[Algorithm]) -> None:
        session = self._context.session
        last = session.experiments[-1] if session.experiments else None
        earlier = last.datasets if last else list(session.tables)
        for table in session.tables:
            self.tables.add(table.name, table, _key(table) in map(_key, earlier))
        for table in earlier:
            if _key(table) not in map(_key, session.tables):
                self.tables.add(table.name, table)
        ticked = list(last.entrants) if last else _entrants(chosen)
        names = [name_of(entrant) for entrant in ticked]
        rest = {name_of(each): each for each in _entrants([*chosen, *others])}
        for entrant in (*ticked, *(each for name, each in rest.items() if name not in names)):
            self.methods.add(say(name_of(entrant)), entrant, name_of(entrant) in names)
        self.form.show_record(
            last.protocol if last else Protocol(repeats=REPEATS), session.prepared.table
        )
        self.form.show_only(("folds", "repeats"))
        self.form.advanced.hide()
        self.exporter.setEnabled(False)
        if last is not None:
            return self._show(last)
        invitation = Text(
            "Tick the tables and the methods, and press Run. Each table keeps its own steps and "
            "target, and gets the automatic test."
        )
        self.pane.show_instead((invitation,))

    def _ask_for_files(self) -> None:
        self.read([str(path) for path in dialogs.ask_to_open_several(self, tr("Add files…"))])

    def read(self, sources: Sequence[str]) -> None:
        """They are read in turn. One that cannot be is named, and the rest go on."""
        self._unread += sources
        if self._unread and not self._reading.busy:
            source = self._unread.pop(0)
            self._reading.start(partial(reading, source), partial(self._add, source), self._refuse)

    def _add(self, source: str, read: Reading) -> None:
        self.tables.add(read.name, dataset_of(read, source))
        self.tables.scrollToBottom()
        self.read(())

    def _refuse(self, message: Text) -> None:
        self.failure.tell(message, "error")
        self.read(())

    def _add_typed(self) -> None:
        try:
            entrants = entrants_of(self.typed.text())
        except Problem as problem:
            return self._refuse(problem.text)
        for entrant in entrants:
            self.methods.add(entrant.name, entrant)
        self.methods.scrollToBottom()
        self.typed.clear()
        self.failure.clear()

    def _run_or_stop(self) -> None:
        if self._lane.busy:
            self._lane.cancel()
            return
        self.failure.clear()
        tables, entrants = self.tables.ticked(), self.methods.ticked()
        try:
            protocol = self.form.value()
            if self._reading.busy:
                raise Problem("A file is still being read.")
            if not tables or not entrants:
                raise Problem("Tick at least one table and one method.")
        except Problem as problem:
            return self._refuse(problem.text)
        session = self._context.session
        # The project's tables may have changed since the list was filled.
        now = {_key(table): table for table in session.tables}
        tables = [now.get(_key(table), table) for table in tables]
        lines = tuple(Line(name=table.name, dataset=table) for table in tables)
        self._advance(
            Experiment(entrants=tuple(entrants), lines=lines, protocol=protocol, seed=session.seed)
        )

    def _advance(self, experiment: Experiment) -> None:
        if experiment.waiting:
            self._lane.start(partial(advancing, experiment), self._advance, self._refuse)
        self._context.session.set_experiment(experiment)
        self._context.revised.emit()
        self._show(experiment)

    def _show(self, experiment: Experiment) -> None:
        self.pane.show_experiment(experiment)
        self.exporter.setEnabled(any(line.outcomes for line in experiment.lines))

    def _follow(self, busy: bool) -> None:
        self.run_button.setText(tr("Stop") if busy else tr("Run"))

    def _export(self) -> None:
        experiment = self.pane.experiment
        path = dialogs.ask_to_save(self, tr("Export the figures…"), EXPERIMENT, WRITE_SUFFIXES)
        if path is not None and experiment is not None:
            exports().write(path, partial(writing, experiment_table(experiment, say), path))


def _key(table: Dataset) -> tuple[int, int]:
    """The same for a table through any change of its steps."""
    return id(table.source), table.number


def _entrants(methods: Sequence[Algorithm]) -> list[Entrant]:
    """One whose settings were changed is named by them."""
    entrants = []
    for method in methods:
        if isinstance(method, Learner) and not method.grown_by_hand:
            typed = [f"{path}={text}" for path, text in (changed_settings(method) or {}).items()]
            name = " ".join([method.kind, *typed]) if typed else ""
            entrants.append(Entrant(learner=method, name=name))
    return entrants
