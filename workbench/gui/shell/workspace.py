"""One opened dataset in the window: its tabs, and what passes between them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QBoxLayout, QInputDialog, QWidget

from algorithms.contract.methods import Algorithm
from algorithms.contract.roles import ROLES
from workbench import manual
from workbench.gui.base import theme
from workbench.gui.base.context import Context
from workbench.gui.base.jobs import Lane, hub
from workbench.gui.export.reports import show_report_dialog
from workbench.gui.panes.selected_rows import SelectedRows
from workbench.gui.shell.frame import WindowFrame
from workbench.gui.tabs.classify import ClassifyTab
from workbench.gui.tabs.cluster import ClusterTab
from workbench.gui.tabs.method_tab import MethodTab
from workbench.gui.tabs.preprocess import PreprocessTab
from workbench.gui.tabs.reduce import ReduceTab
from workbench.gui.tabs.tree_view import TreeViewTab
from workbench.gui.windows.notes import NotesDialog
from workbench.lessons import TABS
from workbench.render.language import tr
from workbench.session.dataset import Prepared
from workbench.session.runs import Run
from workbench.session.state import Session

Tab = PreprocessTab | MethodTab
_TABS: dict[str, Callable[[Context, QWidget | None], Tab]] = dict(
    zip(TABS, (PreprocessTab, ClassifyTab, ClusterTab, ReduceTab, TreeViewTab), strict=True)
)


class Workspace(QObject):
    def __init__(self, window: WindowFrame, session: Session) -> None:
        super().__init__(window)
        self.window, self.context = window, Context(session, self)
        self._tabs: dict[str, Tab] = {}
        self._unbuilt: Iterator[None] = iter(())
        self._turns = Lane(self)
        self.selected: SelectedRows | None = None
        context = self.context
        context.problem.connect(window.show_problem)
        context.status.connect(window.show_status)
        context.run_wanted.connect(self._run)
        context.tree_wanted.connect(self._show_tree)
        context.tree_of_wanted.connect(self._grow_tree)
        context.painted.connect(self._refit)

    def tab(self, key: str) -> Tab:
        self._begin(key)
        self._finish()
        return self._tabs[key]

    def fill(self, key: str) -> None:
        """Build a tab over several turns, so that the window never stalls."""
        self._begin(key)
        if not self._turns.busy:
            self._go_on()

    @property
    def current(self) -> Tab:
        return self.tab(TABS[self.window.tabs.currentIndex()])

    def turn(self, by: int) -> None:
        """A clicker's press: through the replay, and from its last step to the result."""
        player = self.current.player
        if not self.current.busy and player.isVisible() and not player.turn(by):
            player.step() if by > 0 else player.back()

    def keep_places(self) -> None:
        self._finish()
        for tab in self._tabs.values():
            tab.keep_place()

    def go_to(self, key: str) -> MethodTab:
        self.window.show_tab(key)
        tab = self.tab(key)
        assert isinstance(tab, MethodTab)
        return tab

    def manual_entry(self) -> tuple[str, str]:
        """The manual's page for the method in view, or else for the tab, and where to start."""
        key = TABS[self.window.tabs.currentIndex()]
        tab, entry = self.tab(key), None
        if isinstance(tab, MethodTab) and not isinstance(tab, TreeViewTab):
            entry = manual.entry_for(tab.panel.method.kind, tab.panel.method.title)
        return entry or (manual.TAB_PAGES[key], "")

    def rebuild(self) -> None:
        """The window has deleted the tabs; they are made again as they are shown."""
        self._tabs = {}
        self._remove_rows()
        self.selected = SelectedRows(self.context)
        self.window.splitter.addWidget(self.selected)
        self.window.splitter.setSizes([600, theme.current().px(140)])

    def stop(self) -> None:
        self.context.stop(runs=True)

    def close(self) -> None:
        self._finish()
        self.stop()
        self._remove_rows()
        self.context.blockSignals(True)
        for key, tab in self._tabs.items():
            self.window.pages[key].removeWidget(tab)
            tab.hide()
        self._turns.next_turn(self._dissolve)

    def undo(self) -> None:
        self.context.undo()

    def redo(self) -> None:
        self.context.redo()

    def select_all(self) -> None:
        self.context.select(self.context.table.ids)

    def select_none(self) -> None:
        self.context.select(None)

    def ask_seed(self) -> None:
        session, question = self.context.session, tr("The seed drives the folds and the methods.")
        seed, given = QInputDialog.getInt(
            self.window, tr("Seed"), question, min(session.seed, 2**31 - 1), 0
        )
        if given:
            session.seed = seed

    def edit_notes(self) -> None:
        NotesDialog(self.context, self.window).show()

    def ask_report(self) -> None:
        show_report_dialog(self.context, self.window)

    def _begin(self, key: str) -> None:
        if key not in self._tabs:
            self._finish()
            page = self.window.pages[key]
            # Built in its place, since a widget that gets a new parent is styled all over again.
            tab = self._tabs[key] = _TABS[key](self.context, page.parentWidget())
            self._unbuilt = _built_into(page, tab)

    def _go_on(self) -> None:
        for _ in self._unbuilt:
            return self._turns.next_turn(self._go_on)

    def _finish(self) -> None:
        for _ in self._unbuilt:
            pass

    def _dissolve(self) -> None:
        """A tab takes a while to delete, so each has a turn of its own."""
        if self._tabs:
            self._tabs.popitem()[1].deleteLater()
            return self._turns.next_turn(self._dissolve)
        self.deleteLater()
        hub().untidy = True

    def _remove_rows(self) -> None:
        if self.selected is not None:
            self.selected.hide()
            self.selected.setParent(None)
            self.selected.deleteLater()
            self.selected = None

    def _run(self, algorithm: Algorithm) -> None:
        current = self.current
        if not (isinstance(current, MethodTab) and type(algorithm) in current.panel.methods):
            current = self.go_to(ROLES[algorithm.role].tab)
        current.run_algorithm(algorithm)

    def _show_tree(self, run: Run) -> None:
        self.context.memory("tree").run = run.number
        self.context.memory("tree").view = None
        self.window.show_tab("tree")
        self._unbuilt = chain(self._unbuilt, self._showing_tree(run))
        self.fill("tree")

    def _showing_tree(self, run: Run) -> Iterator[None]:
        yield
        tab = self._tabs["tree"]
        if isinstance(tab, MethodTab) and tab.has(run):
            tab.panel.show_algorithm(run.algorithm)
            tab.show_run(run)

    def _grow_tree(self, prepared: Prepared) -> None:
        tab = self.go_to("tree")
        assert isinstance(tab, TreeViewTab)
        tab.grow_on(prepared)

    def _refit(self) -> None:
        current = self.current
        if isinstance(current, MethodTab):
            current.refit()


def _built_into(page: QBoxLayout, tab: Tab) -> Iterator[None]:
    tab.hide()
    yield from tab.building()
    yield
    page.addWidget(tab)
    tab.show()
