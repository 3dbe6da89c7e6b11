"""Opening and saving. Whatever goes wrong, the open data and runs stay as they were."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox

from algorithms.contract.steps import Step, Steps
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.explore.point_patterns import SHAPES
from workbench.files.export.writing import writing
from workbench.files.opening import dataset_of, is_project
from workbench.files.options import READ_SUFFIXES, WRITE_SUFFIXES, ImportOptions
from workbench.files.project.archive import open_project, save_project
from workbench.files.reading import reading, reading_pasted
from workbench.files.samples import PREFIX
from workbench.gui.base import dialogs, preferences
from workbench.gui.base.jobs import Lane
from workbench.gui.base.widgets import Action, empty
from workbench.gui.shell.guide import Guide
from workbench.gui.shell.recovery import Recovery
from workbench.gui.shell.workspace import Workspace
from workbench.lessons import Lesson, read_lesson
from workbench.render.language import say, tr
from workbench.session.dataset import Dataset, preparing
from workbench.session.state import Session

if TYPE_CHECKING:
    from workbench.gui.shell.window import MainWindow

_COPY_EVERY_MILLISECONDS = 20_000


@dataclass(frozen=True)
class Source:
    name: str
    options: ImportOptions


def opening(source: str, options: ImportOptions) -> Steps[Session]:
    if not is_project(source):
        dataset = dataset_of((yield from reading(source, options)), source, options)
        return Session((yield from preparing(dataset)))
    project = yield from open_project(Path(source))
    session = Session((yield from preparing(project.dataset)), project)
    session.path = Path(source).absolute()
    return session


class Documents(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.window = window
        self.reopenable: Source | None = None
        self.guide: Guide | None = None
        self.lane, self.saving, self.copying = Lane(self), Lane(self), Lane(self, serial=True)
        self.recovery = Recovery()
        self._copied: tuple[Session, int] | None = None
        for lane in (self.lane, self.saving):
            self._follow(lane)
        timer = QTimer(self)
        timer.timeout.connect(self.keep_copy)
        timer.start(_COPY_EVERY_MILLISECONDS)

    @property
    def session(self) -> Session | None:
        return None if self.window.workspace is None else self.window.workspace.context.session

    def ask_open(self) -> None:
        if path := dialogs.ask_to_open(self.window, tr("Open"), (*READ_SUFFIXES, ".namu")):
            self.open_source(str(path))

    def open_source(self, name: str, options: ImportOptions | None = None) -> None:
        if name.lower().endswith(".toml"):
            return self._open_lesson(Path(name))
        source = Source(name, options or ImportOptions())
        self.lane.start(
            partial(opening, name, source.options),
            partial(self._opened, source),
            partial(self._not_opened, source),
        )

    def ask_options(self, source: Source | None = None) -> None:
        from workbench.gui.shell.import_dialog import ImportDialog

        if (source := source or self.reopenable) is not None:
            dialog = ImportDialog(Path(source.name), source.options, self.window)
            if dialog.exec():
                self.open_source(source.name, dialog.options)
            dialog.deleteLater()

    def paste(self) -> None:
        text = QGuiApplication.clipboard().text()

        def pasting() -> Steps[Session]:
            dataset = dataset_of((yield from reading_pasted(text)), None)
            return Session((yield from preparing(dataset)))

        self.lane.start(pasting, partial(self._opened, None))

    def paint(self) -> None:
        from workbench.gui.shell.paint import PaintWindow

        def starting() -> Steps[Session]:
            table: Table = SHAPES["blobs"](90, 1)
            dataset = Dataset(
                name=tr("Painted data"),
                source=table.with_target(None),
                target=table.names[-1],
                target_chosen=True,
            )
            return Session((yield from preparing(dataset)))

        def show_painter() -> None:
            assert self.window.workspace is not None
            context = self.window.workspace.context
            painter = PaintWindow(context, self.window)
            context.destroyed.connect(painter.close)
            painter.show()

        self.lane.start(starting, partial(self._opened, None, then=show_painter))

    def ask_lesson(self) -> None:
        if path := dialogs.ask_to_open(self.window, tr("Open a lesson file…"), (".toml",)):
            self._open_lesson(path)

    def start_lesson(self, lesson: Lesson) -> None:
        if self.may_leave(partial(self.start_lesson, lesson)):
            self.end_lesson()
            self.guide = Guide(self, lesson)
            self.window.guide_place.addWidget(self.guide)

    def end_lesson(self) -> None:
        self.guide = None
        empty(self.window.guide_place)

    def adopt(self, session: Session) -> None:
        """Replace the open work, with no question asked."""
        self._drop_copy()
        self.reopenable = None
        self.window.show_workspace(workspace := Workspace(self.window, session))
        self._follow(workspace.context.lane)

    def save(self, then: Callable[[], object] | None = None) -> None:
        if self.session is not None and self.session.path is not None:
            self._save_to(self.session.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        if path := self._ask_where(tr("Save the project"), (".namu",)):
            self._save_to(path, then)

    def export_data(self) -> None:
        if self.session and (path := self._ask_where(tr("Export data"), WRITE_SUFFIXES)):
            work = partial(writing, self.session.prepared.table, path)
            self.lane.start(work, lambda _: self._say_saved(path))

    def may_leave(self, after_saving: Callable[[], object]) -> bool:
        """Ask about unsaved work. If it is to be saved, `after_saving` is called after that."""
        session = self.session
        if session is None or not session.unsaved:
            return True
        box = dialogs.plain_box(
            self.window, tr("Save your work on {name}?", name=session.dataset.name)
        )
        save = box.addButton(tr("Save"), QMessageBox.ButtonRole.AcceptRole)
        discard = box.addButton(tr("Discard"), QMessageBox.ButtonRole.DestructiveRole)
        box.addButton(tr("Cancel"), QMessageBox.ButtonRole.RejectRole)
        box.exec()
        box.deleteLater()
        if box.clickedButton() is save:
            self.save(after_saving)
        return box.clickedButton() is discard

    def keep_copy(self) -> None:
        session = self.session
        if session is None or not session.unsaved or self.copying.busy:
            return
        if self._copied != (session, session.revision):
            self._copied = (session, session.revision)
            work = partial(save_project, session.project(), self.recovery.claim())
            self.copying.start(
                work, lambda _: None, lambda message: self.window.show_status(say(message))
            )

    def offer_recovery(self) -> None:
        for copy in self.recovery.abandoned()[:1]:
            when = f"{datetime.fromtimestamp(copy.stat().st_mtime):%Y-%m-%d %H:%M}"
            actions: list[Action] = [
                (tr("Recover"), partial(self._recover, copy)),
                (tr("Discard"), partial(self._discard_abandoned, copy)),
            ]
            self.window.banner.tell(
                tr("Unsaved work from {time} was found.", time=when), "info", actions
            )

    def stop(self) -> None:
        self.lane.cancel()
        self.saving.cancel()
        if self.window.workspace is not None:
            self.window.workspace.context.stop()

    def close(self) -> None:
        self.stop()
        self._drop_copy()

    def _follow(self, lane: Lane) -> None:
        lane.busy_changed.connect(self._show_busy)
        lane.stepped.connect(self._show_progress)

    def _show_busy(self, busy: bool) -> None:
        self.window.menus.show_busy(busy)

    def _show_progress(self, step: Step) -> None:
        self.window.menus.show_progress(step.progress)

    def _open_lesson(self, path: Path) -> None:
        self.lane.start(partial(read_lesson, path), self.start_lesson)

    def _opened(
        self, source: Source | None, session: Session, then: Callable[[], object] | None = None
    ) -> None:
        if not self.may_leave(partial(self._opened, source, session, then)):
            return
        is_file = source is not None and not source.name.startswith(PREFIX)
        if source is not None and is_file:
            preferences.add_recent(str(Path(source.name).absolute()))
        self.end_lesson()
        self.adopt(session)
        self.reopenable = source if is_file and session.path is None else None
        self.window.menus.refresh()
        options = [(tr("Import options…"), self.ask_options)] if self.reopenable else []
        if session.path is None:
            self.window.banner.tell_all([say(n) for n in session.dataset.notices], options)
        if then is not None:
            then()

    def _not_opened(self, source: Source, message: Text) -> None:
        mendable = Path(source.name).is_file() and not is_project(source.name)
        options = [(tr("Import options…"), partial(self.ask_options, source))] if mendable else []
        self.window.banner.tell(say(message), "error", options)

    def _ask_where(self, title: str, suffixes: tuple[str, ...]) -> Path | None:
        stem = Path(self.session.dataset.name).stem if self.session else ""
        return dialogs.ask_to_save(self.window, title, stem, suffixes)

    def _save_to(self, path: Path, then: Callable[[], object] | None) -> None:
        session = self.session
        assert session is not None
        revision = session.revision

        def saved(_: object) -> None:
            session.path, session.saved_revision = path, revision
            preferences.add_recent(str(path))
            if not session.unsaved:
                self._drop_copy()
            self.window.menus.refresh()
            self._say_saved(path)
            if then is not None:
                then()

        self.saving.start(partial(save_project, session.project(), path), saved)

    def _say_saved(self, path: Path) -> None:
        self.window.show_status(tr("Saved {name}.", name=path.name))

    def _drop_copy(self) -> None:
        old, self.recovery, self._copied = self.recovery, Recovery(), None
        old.discard()
        if self.copying.busy:  # the copy being written may still arrive
            self.copying.start(old.discard, lambda _: None)

    def _recover(self, copy: Path) -> None:
        def recovered(session: Session) -> None:
            session.path, session.saved_revision = None, -1
            # The copy becomes this window's own, so that a second crash cannot lose it.
            self._opened(None, session, lambda: copy.replace(self.recovery.claim()))

        self.lane.start(partial(opening, str(copy), ImportOptions()), recovered)

    def _discard_abandoned(self, copy: Path) -> None:
        copy.unlink(missing_ok=True)
        self.window.banner.clear()
        self.offer_recovery()
