"""Starts the window, and loads the algorithms behind it."""

from __future__ import annotations

import gc
import importlib
import os
import sys
from collections.abc import Sequence
from types import TracebackType

from PySide6.QtCore import QEvent, QLocale, QObject, QProcess, QTimer
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

import resources
from algorithms.core.text import Problem
from workbench import VERSION, error_log, warmup
from workbench.gui.base import preferences
from workbench.gui.base.jobs import Lane, hub
from workbench.gui.shell.window import MainWindow
from workbench.render.language import set_language, system_language


def launch(file: str | None, language: str | None, more_files: Sequence[str] = ()) -> int:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        raise Problem("There is no display to open the window on. See namu --help for commands.")
    application = QApplication.instance() or QApplication(sys.argv[:1])
    QApplication.setApplicationName("Namu")
    QApplication.setApplicationVersion(VERSION)
    QApplication.setWindowIcon(QIcon(str(resources.FOLDER / "icons" / "namu.png")))
    system = "ko" if QLocale().uiLanguages()[0].startswith("ko") else system_language()
    set_language(language or preferences.recall("language", system))
    sys.excepthook = _report
    window = MainWindow()
    window.show()
    loader = Lane(window)
    requests = OpenRequests(window, [] if file is None else [file, *more_files])
    if sys.platform == "darwin":
        application.installEventFilter(requests)

    def ready(_: None) -> None:
        requests.begin()
        gc.freeze()

    QTimer.singleShot(30, lambda: loader.start(_load_algorithms, ready))
    status = application.exec()
    hub().stop_all(0)
    warmup.stop()
    if not hub().stop_all():
        os._exit(status)  # a worker that cannot be stopped would crash an orderly exit
    return status


class OpenRequests(QObject):
    """The files that wait until the window is ready. Finder and the Dock send theirs as events."""

    def __init__(self, window: MainWindow, files: list[str]) -> None:
        super().__init__(window)
        self._window = window
        self._waiting: list[str] | None = files

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent):
            return False
        if self._waiting is None:
            self._window.documents.open_source(event.file())
        else:
            self._waiting.append(event.file())
        return True

    def begin(self) -> None:
        self._window.documents.offer_recovery()
        waiting, self._waiting = self._waiting or [], None
        for name in waiting[:1]:
            self._window.documents.open_source(name)
        for name in waiting[1:]:
            _open_elsewhere(name)


def _open_elsewhere(file: str) -> None:
    """In a window of its own."""
    program = [] if getattr(sys, "frozen", False) else sys.argv[:1]
    QProcess.startDetached(sys.executable, [*program, file])


def _load_algorithms() -> None:
    warmup.start()
    importlib.import_module("algorithms.catalog").methods()
    importlib.import_module("workbench.files.opening")


def _report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """An error on the GUI thread is shown and logged, and the work stays open."""
    if (message := error_log.expected(error)) is not None:
        hub().failed.emit(message)
    else:
        hub().crashed.emit(*error_log.record(error))
