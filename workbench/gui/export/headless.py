"""Pictures and reports for the command, which needs no display."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from PySide6.QtCore import QCoreApplication, QEventLoop, QLoggingCategory
from PySide6.QtWidgets import QApplication

from algorithms.core.text import Problem, Text
from algorithms.report.blocks import Report
from workbench.gui.base import theme
from workbench.gui.base.jobs import Lane
from workbench.gui.base.style import apply_theme
from workbench.gui.export import pictures
from workbench.gui.export.typesetter import Typesetter
from workbench.render.sections import Sections, report_of
from workbench.session.project import Project


@cache
def _application() -> QCoreApplication:
    # Elsewhere the offscreen platform cannot find the system's fonts, and none is needed.
    platform = ["-platform", "offscreen"] if sys.platform == "linux" else []
    application = QApplication.instance() or QApplication(["namu", *platform])
    QLoggingCategory.setFilterRules("default.warning=false")  # its remarks on having no screen
    apply_theme(theme.LIGHT)
    return application


def write_plot(picture: Report, path: Path) -> None:
    _application()
    view = pictures.laid_out(picture, 1000, 680)
    try:
        pictures.exporting(view, path)()
    finally:
        view.close()
        view.deleteLater()


def write_report(project: Project, path: Path) -> None:
    """The project's current report, or the standard one of its runs if nothing is pinned."""
    _typeset(lambda typesetter, done: typesetter.write(report_of(project), path, done))


def write_pieces(title: str, items: Callable[[], Any], path: Path) -> None:
    _typeset(lambda typesetter, done: typesetter.write_pieces(title, items, path, done))


def _typeset(write: Callable[[Typesetter, Callable[[], None]], None]) -> None:
    _application()
    loop = QEventLoop()
    failures: list[Text] = []

    def fail(message: Text) -> None:
        failures.append(message)
        loop.quit()

    write(Typesetter(Lane(loop), Sections(), fail), loop.quit)
    loop.exec()
    if failures:
        raise Problem(failures[0])
