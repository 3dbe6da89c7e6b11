"""Opening and saving. Whatever goes wrong, the open data and runs stay as they were."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QGuiApplication

from algorithms import catalog
from algorithms.contract.steps import Steps
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.explore.point_patterns import SHAPES
from workbench.classroom.assignments import ANSWERS_SUFFIX, ASSIGNMENT_SUFFIX
from workbench.files.atomic import remove_leftovers
from workbench.files.export.writing import writing
from workbench.files.opening import dataset_of, is_project
from workbench.files.options import READ_SUFFIXES, WRITE_SUFFIXES, ImportOptions
from workbench.files.project.archive import open_project, save_project
from workbench.files.reading import reading, reading_pasted
from workbench.files.samples import PREFIX
from workbench.files.text.columns import TOTALS_NOTICES
from workbench.gui.base import dialogs, preferences
from workbench.gui.base.exports import exports
from workbench.gui.base.jobs import Lane, hub
from workbench.gui.base.widgets import Action, empty
from workbench.gui.classroom.actions import Classroom
from workbench.gui.shell.frame import WindowFrame
from workbench.gui.shell.guide import Guide
from workbench.gui.shell.recovery import Recovery
from workbench.gui.shell.rereading import rereading
from workbench.gui.shell.saving import Saver, Then, version_of
from workbench.gui.shell.workspace import Workspace
from workbench.gui.tabs.preprocess.sheet import SheetDialog
from workbench.gui.tabs.preprocess.tables import TableActions
from workbench.lessons import Lesson, read_lesson
from workbench.render.language import say, tr
from workbench.session.absent import waiting_notices
from workbench.session.dataset import Dataset, Prepared, preparing
from workbench.session.state import Session

_CLASSWORK = ASSIGNMENT_SUFFIX, ANSWERS_SUFFIX
_COPY_EVERY_MILLISECONDS = 20_000


@dataclass(frozen=True)
class Source:
    name: str
    options: ImportOptions
    adding: bool = False


def opening(source: str, options: ImportOptions) -> Steps[tuple[Session, str | None]]:
    """The session, and for a project the version of its file."""
    if not is_project(source):
        dataset = dataset_of((yield from reading(source, options)), source, options)
        return Session((yield from preparing(dataset))), None
    path = Path(source).absolute()
    remove_leftovers(path.parent)
    version = version_of(path)
    project = yield from open_project(Path(source))
    session = Session((yield from preparing(project.dataset)), project)
    session.path = path
    return session, version


class Documents(QObject):
    adopted = Signal(object)
    """The `Workspace` that is now the open work."""
    revised = Signal()

    def __init__(self, window: WindowFrame) -> None:
        super().__init__(window)
        self.window = window
        self.workspace: Workspace | None = None
        self.tables: TableActions | None = None
        self._files: WeakKeyDictionary[Table, Source] = WeakKeyDictionary()
        self.guide: Guide | None = None
        self.lane, self.copying = Lane(self), Lane(self, serial=True)
        self.recovery, self.classroom = Recovery(), Classroom(window, self._open_table)
        self._saver: Saver | None = None
        self._copied: tuple[Session, int] | None = None
        self._after_exports: Then = None
        window.status_bar.follow(self.lane)
        window.status_bar.stop_wanted.connect(self.stop)
        window.status_bar.notices_wanted.connect(self._show_all_notices)
        exports().changed.connect(self._exports_changed)
        hub().failed.connect(self._stay_open)
        timer = QTimer(self)
        timer.timeout.connect(self.keep_copy)
        timer.start(_COPY_EVERY_MILLISECONDS)

    @property
    def session(self) -> Session | None:
        return None if self.workspace is None else self.workspace.context.session

    @property
    def reopenable(self) -> Source | None:
        """The shown table's file, if this window has read it."""
        return None if self.session is None else self._files.get(self.session.dataset.source)

    def ask_open(self) -> None:
        if path := dialogs.ask_to_open(
            self.window, tr("Open"), (*READ_SUFFIXES, ".namu", *_CLASSWORK)
        ):
            self.open_or_add(str(path))

    def open_or_add(self, name: str) -> None:
        """A data file may join the open work, unless that is only a sample that was looked at."""
        session = self.session
        if session is None or is_project(name) or name.lower().endswith((".toml", *_CLASSWORK)):
            return self.open_source(name)
        origin = session.dataset.origin
        if origin and origin[0].startswith(PREFIX) and not (session.revision or session.path):
            return self.open_source(name)
        question = tr("What should Namu do with {name}?", name=Path(name).name)
        answers = tr("Add to this project"), tr("Replace the data"), tr("Start a new project")
        answer = dialogs.choose(self.window, question, *answers)
        if answer == 0:
            self.add_source(name)
        elif answer == 1 and self.tables is not None:
            self.tables.replace(name)
        elif answer == 2:
            self.open_source(name)

    def ask_add(self) -> None:
        if path := dialogs.ask_to_open(self.window, tr("Add a table")):
            self.add_source(str(path))

    def add_source(self, name: str, options: ImportOptions | None = None) -> None:
        source = Source(name, options or ImportOptions(), adding=True)

        def read() -> Steps[Dataset]:
            return dataset_of((yield from reading(name, source.options)), name, source.options)

        def add(dataset: Dataset) -> None:
            self._files[dataset.source] = source
            self._add(dataset)

        self.lane.start(read, add, partial(self._not_opened, source))

    def type_table(self) -> None:
        dialog = SheetDialog(self.window)
        dialog.typed.connect(self._add)
        dialog.open()

    def open_source(self, name: str, options: ImportOptions | None = None) -> None:
        if name.lower().endswith(".toml"):
            return self._open_lesson(Path(name))
        if name.lower().endswith(_CLASSWORK):
            return self.classroom.open(Path(name))
        source = Source(name, options or ImportOptions())
        self.lane.start(
            partial(opening, name, source.options),
            lambda opened: self._opened(source, *opened),
            partial(self._not_opened, source),
        )

    def ask_options(self, source: Source | None = None) -> None:
        from workbench.gui.panes.import_dialog import ImportDialog

        if (source := source or self.reopenable) is not None:
            dialog = ImportDialog(Path(source.name), source.options, self.window)
            if dialog.exec():
                if source is self.reopenable:
                    self._read_again(source, dialog.options)
                elif source.adding:
                    self.add_source(source.name, dialog.options)
                else:
                    self.open_source(source.name, dialog.options)
            dialog.deleteLater()

    def paste(self) -> None:
        text = QGuiApplication.clipboard().text()

        def pasting() -> Steps[Session]:
            dataset = dataset_of((yield from reading_pasted(text)), None)
            return Session((yield from preparing(dataset)))

        self.lane.start(pasting, partial(self._opened, None))

    def paint(self) -> None:
        from workbench.gui.windows.paint import PaintWindow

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
            assert self.workspace is not None
            context = self.workspace.context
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
            self.window.show_bars()

    def end_lesson(self) -> None:
        self.guide = None
        empty(self.window.guide_place)
        self.window.show_bars()

    def turn(self, by: int) -> None:
        """A clicker's press: 1 for Page Down, -1 for Page Up."""
        if (driven := self.guide or self.workspace) is not None:
            driven.turn(by)

    def adopt(self, session: Session, version: str | None = None) -> None:
        """Replace the open work, with no question asked."""
        self._drop_copy()
        old, old_saver = self.workspace, self._saver
        self.workspace = Workspace(self.window, session)
        self.workspace.context.revised.connect(self.revised)
        self.tables = TableActions(self.workspace.context, self.window)
        self.tables.replaced.connect(self._show_replacement)
        self._saver = Saver(session, version, self.window)
        self._saver.saved.connect(self._saved)
        self.window.status_bar.follow(self.lane, self._saver.lane, self.workspace.context.lane)
        if old is not None and old_saver is not None:
            old.close()
            old_saver.deleteLater()
        self.adopted.emit(self.workspace)

    def save(self, then: Then = None) -> None:
        if self._saver is not None:
            self._saver.save(then)

    def save_as(self) -> None:
        if self._saver is not None:
            self._saver.save_as()

    def export_data(self) -> None:
        if (session := self.session) is None:
            return
        stem = Path(session.dataset.name).stem
        if path := dialogs.ask_to_save(self.window, tr("Export data"), stem, WRITE_SUFFIXES):
            exports().write(path, partial(writing, session.prepared.table, path))

    def may_leave(self, after_saving: Callable[[], object]) -> bool:
        """Ask about unsaved work. If it is to be saved, `after_saving` is called after that."""
        if self._saver is not None and self._saver.lane.busy:
            self._saver.afterwards(after_saving)
            return False
        session = self.session
        if session is None or not session.unsaved:
            return True
        question = tr("Save your work on {name}?", name=session.dataset.name)
        answer = dialogs.choose(self.window, question, tr("Save"), tr("Discard"))
        if answer == 0:
            self.save(after_saving)
        return answer == 1

    def may_close(self, later: Callable[[], object]) -> bool:
        """Ask about files being written and unsaved work. `later` is called if they are awaited."""
        self._after_exports = None
        if not self.classroom.close_all():
            return False
        if names := exports().names:
            question = tr("Namu is still writing {names}.", names=names)
            answers = tr("Close when it is done"), tr("Stop writing")
            answer = dialogs.choose(self.window, question, *answers)
            if answer == 0 and exports().names:
                self._after_exports = later
            if answer is None or self._after_exports is not None:
                return False
            exports().stop()
        return self.may_leave(later)

    def practise(self, kind: str | None = None) -> None:
        self.classroom.practise(kind)

    def retranslate(self) -> None:
        self.classroom.retranslate()
        if self.guide is not None:
            self.guide.rebuild()
        if self.window.offer.text():
            self.offer_recovery()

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
        self.window.offer.clear()
        for copy in self.recovery.abandoned()[:1]:
            when = f"{datetime.fromtimestamp(copy.stat().st_mtime):%Y-%m-%d %H:%M}"
            actions: list[Action] = [
                (tr("Recover"), partial(self._recover, copy)),
                (tr("Discard"), partial(self._discard_abandoned, copy)),
            ]
            found = tr("Unsaved work from {time} was found.", time=when)
            self.window.offer.tell(found, "info", actions)

    def stop(self) -> None:
        self.lane.cancel()
        if self.workspace is not None and self._saver is not None:
            self._saver.lane.cancel()
            self.workspace.context.stop()

    def close(self) -> None:
        self.stop()
        self._drop_copy()
        if self.workspace is not None:
            self.workspace.stop()

    def _open_table(self) -> Table | None:
        return None if self.session is None else self.session.prepared.table

    def _exports_changed(self) -> None:
        if self._after_exports is not None and not exports().names:
            self._after_exports()

    def _stay_open(self) -> None:
        """A window that waits to close must not take the news of a failure with it."""
        self._after_exports = None

    def _open_lesson(self, path: Path) -> None:
        self.lane.start(partial(read_lesson, path), self.start_lesson)

    def _opened(
        self, source: Source | None, session: Session, version: str | None = None, then: Then = None
    ) -> None:
        if not self.may_leave(partial(self._opened, source, session, version, then)):
            return
        is_file = source is not None and not source.name.startswith(PREFIX)
        if source is not None and is_file:
            preferences.add_recent(str(Path(source.name).absolute()))
        self.end_lesson()
        self.adopt(session, version)
        if source is not None and is_file and session.path is None:
            self._files[session.dataset.source] = source
        self.revised.emit()
        if session.path is None or session.waiting or catalog.plugins().notices:
            self._show_notices()
        if then is not None:
            then()

    def _add(self, dataset: Dataset) -> None:
        if self.workspace is not None:
            return self.workspace.context.add_table(dataset, self._show_notices)

        def starting() -> Steps[Session]:
            session = Session((yield from preparing(dataset)))
            session.saved_revision = -1  # it stands in no file yet
            return session

        self.lane.start(starting, partial(self._opened, None))

    def _show_replacement(self, notices: list[Text]) -> None:
        if len(notices) > 1:
            return self.window.banner.tell_all(notices)
        self.window.banner.tell(notices[0], "info")

    def _read_again(self, source: Source, options: ImportOptions) -> None:
        """The steps, runs and notes stay, and Undo gives the earlier reading."""
        assert self.workspace is not None
        context, changed = self.workspace.context, Source(source.name, options)

        def show(result: tuple[Prepared, list[Text]]) -> None:
            self._files[result[0].dataset.source] = changed
            context.session.advance(result[0])
            context.select(None)
            context.data_changed.emit()
            self._show_notices(*result[1])

        work = partial(rereading, context.dataset, source.name, source.options, options)
        context.lane.start(work, show, self.window.show_problem)

    def _show_notices(self, *first: Text, remarks: bool = False) -> None:
        assert self.session is not None
        options: list[Action] = (
            [(tr("Import options…"), self.ask_options)] if self.reopenable else []
        )
        plugins = *waiting_notices(self.session.waiting), *catalog.plugins().notices
        notices = [*first, *plugins, *self.session.dataset.notices]
        if (source := self.reopenable) and any(n.template in TOTALS_NOTICES for n in notices):
            keep = partial(self._read_again, source, replace(source.options, keep_totals=True))
            options.insert(0, (tr("Keep the totals"), keep))
        self.window.banner.tell_all(notices, options, remarks=remarks)

    def _show_all_notices(self) -> None:
        self._show_notices(remarks=True)

    def _not_opened(self, source: Source, message: Text) -> None:
        mendable = Path(source.name).is_file() and not is_project(source.name)
        options = [(tr("Import options…"), partial(self.ask_options, source))] if mendable else []
        self.window.banner.tell(message, "error", options)

    def _saved(self, path: Path) -> None:
        if self.session is not None and not self.session.unsaved:
            self._drop_copy()
        self.revised.emit()
        self.window.show_status(tr("Saved {name}.", name=path.name))

    def _drop_copy(self) -> None:
        old, self.recovery, self._copied = self.recovery, Recovery(), None
        old.discard()
        if self.copying.busy:  # the copy being written may still arrive
            self.copying.start(old.discard, lambda _: None)

    def _recover(self, copy: Path) -> None:
        def keep() -> None:
            # The copy becomes this window's own, so that a second crash cannot lose it.
            copy.replace(self.recovery.claim())
            self.offer_recovery()

        def recovered(opened: tuple[Session, str | None]) -> None:
            session = opened[0]
            session.path, session.saved_revision = None, -1
            self._opened(None, session, then=keep)

        self.lane.start(partial(opening, str(copy), ImportOptions()), recovered)

    def _discard_abandoned(self, copy: Path) -> None:
        copy.unlink(missing_ok=True)
        self.offer_recovery()
