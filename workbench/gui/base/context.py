"""The session as the tabs see it: signals when it changes, and changes that run off this thread."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from algorithms.contract.methods import Filter
from algorithms.contract.steps import Steps
from algorithms.core.record import Ints
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.pipeline.target import last_usable
from algorithms.tables.reshape import Reshape
from workbench.gui.base.jobs import Lane
from workbench.gui.base.runner import Runner
from workbench.render.language import say, tr
from workbench.session.dataset import Dataset, Prepared, preparing
from workbench.session.rerun import Rerun
from workbench.session.runs import Run
from workbench.session.selection import Selection
from workbench.session.state import Session
from workbench.session.tables import stem

Then = Callable[[], object] | None


@dataclass
class TabMemory:
    """What a tab shows, kept here because tabs are built again when the language changes."""

    method: str | None = None
    run: int | None = None
    view: str | None = None
    extra: dict[str, Any] = field(default_factory=dict)


class Context(QObject):
    """One for each opened dataset. Tabs are built again when another is opened."""

    data_changed = Signal()
    """The steps or the target have changed."""
    runs_changed = Signal()
    selection_changed = Signal()
    revised = Signal()
    """Anything worth saving has changed."""
    problem = Signal(object)
    """A `Text` to show at the top of the window."""
    status = Signal(str)
    run_wanted = Signal(object)
    """An algorithm to run in the tab that it belongs to."""
    tree_wanted = Signal(object)
    """A run to show in Tree View."""
    tree_of_wanted = Signal(object)
    """A `Prepared` table to grow a tree on."""
    painted = Signal()

    def __init__(self, session: Session, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.session = session
        self.lane = Lane(self)
        self._changes: deque[Callable[[], None]] = deque()
        self._memories: dict[str, TabMemory] = {}
        self._runners: dict[str, Runner] = {}
        self.lane.busy_changed.connect(self._next_change)
        self.data_changed.connect(self.revised)
        self.runs_changed.connect(self.revised)

    @property
    def table(self) -> Table:
        return self.session.prepared.table

    @property
    def dataset(self) -> Dataset:
        return self.session.dataset

    @property
    def selection(self) -> Selection:
        return self.session.selection

    def memory(self, tab: str) -> TabMemory:
        return self._memories.setdefault(tab, TabMemory())

    def runner(self, tab: str) -> Runner:
        if tab not in self._runners:
            self._runners[tab] = Runner(self.session, self)
            self._runners[tab].added.connect(partial(self._run_added, tab))
        return self._runners[tab]

    def stop(self, *, runs: bool = False) -> None:
        self._changes.clear()
        self.lane.cancel()
        for runner in self._runners.values() if runs else ():
            runner.stop()

    def select(self, ids: Ints | None, *, add: bool = False, by_outcome: bool = False) -> None:
        make = self.selection.plus if add else Selection
        self.session.selection = Selection() if ids is None else make(ids, by_outcome=by_outcome)
        self.selection_changed.emit()

    def add_step(self, step: Filter, then: Then = None) -> None:
        """A step that `branches` makes a new table, and shows it."""

        def wanted(now: Dataset) -> Dataset:
            after = now.changed(steps=(*now.steps, step))
            if not (isinstance(step, Reshape) and step.branches):
                return after
            return self.session.as_new_table(after, say(step.table_name(stem(now.name))))

        self._change(wanted, self.session.advance, then)

    def show_table(self, number: int, then: Then = None) -> None:
        self._change(lambda _: self.session.table(number), self.session.switch, then)

    def add_table(self, dataset: Dataset, then: Then = None) -> None:
        session = self.session
        self._change(lambda _: session.as_new_table(dataset, dataset.name), session.advance, then)

    def set_table(self, dataset: Dataset) -> None:
        self._change(lambda _: dataset, self.session.advance)

    def rename_table(self, name: str) -> None:
        self._change(lambda now: now.changed(name=name), self.session.advance)

    def remove_table(self, then: Then = None) -> None:
        session = self.session
        self._change(lambda _: (None, *session.others)[-1], session.remove_table, then)

    def replace_data(
        self, work: Callable[[], Steps[Rerun]], then: Callable[[Rerun], object]
    ) -> None:
        def done(rerun: Rerun) -> None:
            self.session.replace_data(rerun)
            for memory in self._memories.values():
                memory.run = None  # each tab then shows its newest
            for signal in (self.selection_changed, self.data_changed, self.runs_changed):
                signal.emit()
            then(rerun)

        self._changes.append(lambda: self.lane.start(work, done, self.problem.emit))
        self._next_change()

    def set_steps(self, steps: Sequence[Filter], then: Then = None) -> None:
        self._change(lambda now: now.changed(steps=tuple(steps)), self.session.advance, then)

    def set_target(self, name: str | None, then: Then = None) -> None:
        self._change(lambda now: now.aimed_at(name), self.session.advance, then)

    def set_positive(self, label: str, then: Then = None) -> None:
        self._change(lambda now: now.changed(positive=label), self.session.advance, then)

    def set_threshold(self, run: Run, threshold: float) -> None:
        """Score a run again, in its own place in the history."""

        def done(scored: Run) -> None:
            if any(each.number == run.number for each in self.session.runs):
                self.session.add_run(scored, run)
                self.runs_changed.emit()

        def begin() -> None:
            self.lane.start(partial(run.at_threshold, threshold), done, self.problem.emit)

        self._changes.append(begin)
        self._next_change()

    def undo(self) -> None:
        earlier = self.session.earlier
        self._change(lambda _: earlier[-1].shown if earlier else None, self.session.undo)

    def redo(self) -> None:
        undone = self.session.undone
        self._change(lambda _: undone[-1].shown if undone else None, self.session.redo)

    def show_painted(self, table: Table, *, continues: bool = False) -> None:
        """Make a painted table the dataset, and have the current tab refit. One that `continues`
        a stroke is undone together with the last."""
        dataset = Dataset(
            number=self.dataset.number,
            name=tr("Painted data"),
            source=table.with_target(None),
            target=table.target or last_usable(table),
            target_chosen=True,
        )
        commit = self.session.amend if continues else self.session.advance
        self._change(lambda _: dataset, commit, self.painted.emit)

    def remove_run(self, run: Run) -> None:
        self.session.remove_run(run)
        self.runs_changed.emit()

    def _run_added(self, tab: str, run: Run) -> None:
        self.memory(tab).run = run.number
        self.runs_changed.emit()
        if self.session.awaits_target_of(run):
            self._change(
                lambda _: run.dataset if self.session.awaits_target_of(run) else None,
                self._settle_target,
            )

    def _settle_target(self, prepared: Prepared) -> None:
        """If the run was not unsaved work, as a lesson's is not, neither is the target it chose."""
        saved = not self.session.unsaved
        self.session.advance(prepared)
        if saved:
            self.session.saved_revision = self.session.revision

    def _change(
        self,
        wanted: Callable[[Dataset], Dataset | None],
        commit: Callable[[Prepared], None],
        then: Then = None,
    ) -> None:
        """Changes queue up, each starting from the last one's result, so that none is lost."""

        def begin() -> None:
            if (dataset := wanted(self.dataset)) is not None:
                self.lane.start(partial(preparing, dataset, self.session.prepared), done, refuse)

        def done(prepared: Prepared) -> None:
            before = self.selection
            commit(prepared)
            if self.selection is not before:
                self.selection_changed.emit()
            self.data_changed.emit()
            if then is not None:
                then()

        def refuse(message: Text) -> None:
            self.problem.emit(message)
            self.data_changed.emit()  # controls that ran ahead go back to the truth

        self._changes.append(begin)
        self._next_change()

    def _next_change(self, *_: object) -> None:
        while self._changes and not self.lane.busy:
            self._changes.popleft()()
