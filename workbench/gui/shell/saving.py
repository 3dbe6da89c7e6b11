"""Saves the project, and never over what another window or the command has saved meanwhile."""

from __future__ import annotations

import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from algorithms.contract.steps import Steps
from workbench.files.project.archive import checksum, save_project
from workbench.gui.base import dialogs, preferences
from workbench.gui.base.jobs import Lane
from workbench.render.language import tr
from workbench.session.project import Project
from workbench.session.state import Session

Then = Callable[[], object] | None


def version_of(path: Path) -> str | None:
    """What tells one save of a project from another. None if no project is there."""
    try:
        with zipfile.ZipFile(path) as archive:
            return checksum(archive)
    except (OSError, zipfile.BadZipFile):
        return None


class Saver(QObject):
    """One for each session. `version` is that of its file when it was opened or last saved."""

    saved = Signal(object)

    def __init__(self, session: Session, version: str | None, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._version, self._window = session, version, window
        self._next: Callable[[], object] | None = None
        self.lane = Lane(self)

    def save(self, then: Then = None) -> None:
        if self._session.path is None:
            return self.save_as(then)
        self._save_to(self._session.path, then)

    def save_as(self, then: Then = None) -> None:
        session = self._session
        stem = Path(session.path or session.dataset.name).stem
        if path := dialogs.ask_to_save(self._window, tr("Save the project"), stem, (".namu",)):
            self._save_to(path, then)

    def afterwards(self, action: Callable[[], object]) -> None:
        """Do this once the save under way has succeeded."""
        self._next = action

    def _save_to(self, path: Path, then: Then) -> None:
        if self.lane.busy:  # or this window's own save would be taken for another's
            return self.afterwards(partial(self._save_to, path, then))
        own = self._session.path is not None and path.resolve() == self._session.path.resolve()
        if own and version_of(path) not in (self._version, None):
            question = tr(
                "{name} has been saved by another window or program since this window opened or "
                "saved it. Replacing it would erase that work.",
                name=path.name,
            )
            answer = dialogs.choose(self._window, question, tr("Save as…"), tr("Replace"))
            if answer != 1:
                return None if answer is None else self.save_as(then)
        self._next = None
        work = partial(_saving, self._session.project(), path)
        self.lane.start(work, partial(self._saved, path, self._session.revision, then))

    def _saved(self, path: Path, revision: int, then: Then, version: str | None) -> None:
        self._session.path, self._session.saved_revision, self._version = path, revision, version
        preferences.add_recent(str(path))
        self.saved.emit(path)
        for action in (self._next, then):
            if action is not None:
                action()


def _saving(project: Project, path: Path) -> Steps[str | None]:
    yield from save_project(project, path)
    return version_of(path)
