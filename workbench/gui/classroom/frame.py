"""What the classroom's windows share: their place above the main one, and writing files."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from algorithms.core.text import Text
from workbench.classroom.worksheets import SUFFIXES
from workbench.gui.base import dialogs, theme
from workbench.gui.base.exports import exports
from workbench.gui.base.jobs import Lane, hub
from workbench.gui.base.widgets import Banner
from workbench.gui.export.typesetter import Typesetter
from workbench.render.language import tr
from workbench.render.sections import Sections


class ClassroomWindow(QWidget):
    """`banner` says how the latest job ended."""

    def __init__(self, parent: QWidget, title: str, width: int, height: int) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.lane, self.banner = Lane(self), Banner(closable=True, lines=4)
        wanted = QSize(theme.current().px(width), theme.current().px(height))
        self.resize(wanted.boundedTo(parent.size()))

    def start(self, work: Callable[[], Any], done: Callable[[Any], object]) -> None:
        self.banner.clear()
        self.lane.start(work, done, self.refuse)

    def refuse(self, message: Text) -> None:
        self.banner.tell(message, "error")

    def write(
        self, path: Path, work: Callable[[], Any], then: Callable[[], object] | None = None
    ) -> None:
        """The file is finished even if this window closes first."""
        saved, failed = self._reporters(path, then)
        exports().lane(path).start(work, lambda _: saved(), failed)

    def print_sheets(self, title: str, solutions: bool, sheets: Callable[..., Any]) -> None:
        """`sheets(solutions=…)` runs in a worker, and gives lists of pieces."""
        what = tr("Solutions") if solutions else tr("Worksheet")
        if path := dialogs.ask_to_save(self, what, f"{title} - {what}", SUFFIXES):
            saved, failed = self._reporters(path, None)
            typesetter = Typesetter(exports().lane(path), Sections(), failed)
            typesetter.write_pieces(title, partial(sheets, solutions=solutions), path, saved)

    def _reporters(
        self, path: Path, then: Callable[[], object] | None
    ) -> tuple[Callable[[], None], Callable[[Text], None]]:
        self.banner.tell(Text("Writing {name}…", name=path.name), "info")

        def saved() -> None:
            message = Text("Saved {name}.", name=path.name)
            exports().told.emit(message, ())
            if isValid(self):
                self.banner.tell(message, "info")
                if then is not None:
                    then()

        def failed(message: Text) -> None:
            self.refuse(message) if isValid(self) else hub().failed.emit(message)

        return saved, failed
