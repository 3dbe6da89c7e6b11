"""Opens the real window and runs every algorithm in it, from inside the program being checked."""

from __future__ import annotations

import json
import time
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QApplication

from algorithms.contract.roles import ROLES
from algorithms.core.text import Text
from workbench.gui.base.jobs import hub
from workbench.gui.shell.app import launch
from workbench.gui.shell.window import MainWindow
from workbench.render.language import say

_PATIENCE = 300


def main(arguments: list[str]) -> int:
    """`REPORT PROJECT`: the findings go to REPORT as JSON, as a windowed program cannot print."""
    report, project = map(Path, arguments)
    application = QApplication(["namu"])
    QTimer.singleShot(0, lambda: Tour(report, project).take())
    status = launch(None, "en")
    del application
    return status


class Tour:
    def __init__(self, report: Path, project: Path) -> None:
        self.report, self.project = report, project
        self.faults: list[str] = []
        self.ran: list[str] = []
        self.doing = "opening"
        tops = QApplication.topLevelWidgets()
        self.window = next(top for top in tops if isinstance(top, MainWindow))
        hub().crashed.connect(lambda _, details: self.fault(details))

    def fault(self, what: Text | str) -> None:
        self.faults.append(f"{self.doing}: {say(what)}")

    def take(self) -> None:
        found: dict[str, object] = {"ran": self.ran, "faults": self.faults}
        try:
            while not self.window.windowHandle().isExposed():
                QApplication.processEvents()
            found |= {"shown_at": time.time(), "platform": QGuiApplication.platformName()}
            self.settle(0.2)
            self.every_algorithm()
            self.saved_project()
            self.korean_lesson()
        except Exception as error:
            self.fault(repr(error))
        self.report.write_text(json.dumps(found), "utf-8")
        QApplication.exit()

    def settle(self, at_least: float = 0.02) -> None:
        began = quiet_since = time.monotonic()
        while hub().jobs or time.monotonic() - quiet_since < at_least:
            QApplication.processEvents()
            time.sleep(0.002)
            quiet_since = time.monotonic() if hub().jobs else quiet_since
            if time.monotonic() - began > _PATIENCE:
                raise TimeoutError

    def keep_nothing(self) -> None:
        """So that the window does not ask whether to save."""
        if self.window.workspace is not None:
            session = self.window.workspace.context.session
            session.saved_revision = session.revision

    def open(self, source: str) -> None:
        self.keep_nothing()
        self.window.documents.open_source(source)
        self.settle()

    def every_algorithm(self) -> None:
        from algorithms import catalog
        from workbench.rehearsal import example

        for method in catalog.methods():
            self.doing = method.kind
            if not getattr(method, "listed", True) or (found := example(method)) is None:
                continue
            algorithm, prepared = found
            self.open(f"sample:{prepared.dataset.name}")
            workspace = self.window.workspace
            for step in prepared.dataset.steps:
                workspace.context.add_step(step)
                self.settle()
            if method.role == "filter":
                self.window.show_tab("preprocess")
                workspace.context.add_step(algorithm)
                self.settle()
                worked = bool(workspace.context.dataset.steps)
            else:
                tab = workspace.go_to(
                    "tree" if getattr(method, "grows_trees", False) else ROLES[method.role].tab
                )
                tab.run_algorithm(algorithm)
                self.settle()
                worked = self.look_through(tab)
            if worked:
                self.ran.append(method.kind)
            else:
                self.fault(self.window.banner.text() or "no result")

    def look_through(self, tab) -> bool:
        if tab.run is None:
            self.fault(tab.failure.text())
            return False
        for key in [key for key, view in tab.pane.views.items() if not view.on_demand]:
            tab.pane.buttons[key].click()
            self.settle()
        tab.player.seek(0)
        self.settle()
        return bool(tab.pane.report.widgets)

    def saved_project(self) -> None:
        self.doing = self.project.name
        self.open(str(self.project))
        if not self.look_through(self.window.workspace.go_to("tree")):
            self.fault("its tree is not shown")

    def korean_lesson(self) -> None:
        from workbench.lessons import lessons

        self.doing = "Korean"
        english = self.window.tabs.tabText(1)
        self.window.set_language("ko")
        if self.window.tabs.tabText(1) == english:
            self.fault("nothing is translated")
        if "Pretendard" not in QFontDatabase.applicationFontFamilies(0):
            self.fault("the bundled font is not loaded")
        self.keep_nothing()
        self.window.documents.start_lesson(lessons()[0])
        self.settle()
        if self.window.documents.guide is None:
            self.fault("the first lesson does not start")
