"""The main window. It imports nothing heavy, so that it shows before the algorithms load."""

from __future__ import annotations

from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QSplitter, QTabWidget

from algorithms.core.text import N_, Text
from workbench.gui.base import preferences, theme
from workbench.gui.base.jobs import Lane, hub
from workbench.gui.base.style import apply_theme
from workbench.gui.base.widgets import Banner, empty, framed, stack
from workbench.gui.shell.menus import Menus
from workbench.gui.shell.welcome import Welcome
from workbench.lessons import TABS
from workbench.render.language import say, set_language, tr

if TYPE_CHECKING:
    from workbench.gui.shell.documents import Documents
    from workbench.gui.shell.workspace import Workspace

TAB_TITLES = (N_("Preprocess"), N_("Classify"), N_("Cluster"), N_("Reduce"), N_("Tree View"))


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.workspace: Workspace | None = None
        self.welcome: Welcome | None = None
        self.projector = False
        self._turns = Lane(self)
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self._apply_theme()
        self.tabs = QTabWidget()
        self.tabs.setObjectName("main")
        self.pages = {key: stack() for key in TABS}
        for page in self.pages.values():
            self.tabs.addTab(framed(page), "")
        self.banner, self.guide_place = Banner(closable=True), stack()
        self.splitter = QSplitter(Qt.Orientation.Vertical)
        self.splitter.addWidget(self.tabs)
        self.splitter.setStretchFactor(0, 1)
        self.splitter.setHandleWidth(1)
        self.splitter.setChildrenCollapsible(False)
        layout = stack(self.banner, self.guide_place, self.splitter, gap=0)
        layout.setStretch(2, 1)
        self.setCentralWidget(framed(layout))
        self.menus = Menus(self)
        self.tabs.currentChanged.connect(self._fill_page)
        hub().failed.connect(self.show_problem)
        hub().crashed.connect(self._show_crash)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.rebuild)
        self._build()
        saved = QByteArray.fromBase64(preferences.recall("geometry", "").encode())
        if not self.restoreGeometry(saved):
            self.resize(self.screen().availableSize().boundedTo(QSize(1366, 768)))

    @cached_property
    def documents(self) -> Documents:
        from workbench.gui.shell.documents import Documents

        return Documents(self)

    def show_workspace(self, workspace: Workspace) -> None:
        old, self.workspace = self.workspace, workspace
        self.banner.clear()
        self._build(later=True)
        if old is not None:
            old.close()

    def show_tab(self, key: str) -> None:
        self.tabs.setCurrentIndex(TABS.index(key))

    def show_problem(self, message: Text) -> None:
        self.banner.tell(say(message), "error")

    def show_status(self, text: str) -> None:
        self.menus.show_status(text)

    def set_language(self, code: str) -> None:
        set_language(code)
        preferences.remember("language", code)
        self.rebuild()

    def set_look(self, look: str) -> None:
        """`look` is "system", "light" or "dark"."""
        preferences.remember("look", look)
        self.rebuild()

    def set_projector(self, on: bool) -> None:
        self.projector = on
        self.rebuild()

    def rebuild(self, *_: object) -> None:
        """Build every control again, in the language and theme now in use. The work stays."""
        self.banner.clear()
        self._clear_pages()
        self._apply_theme()
        self._build()
        if self.workspace is not None and self.documents.guide is not None:
            self.documents.guide.show_words()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.workspace is not None and not self.documents.may_leave(self.close):
            return event.ignore()
        preferences.remember("geometry", bytes(self.saveGeometry().toBase64().data()).decode())
        if self.workspace is not None:
            self.documents.close()
            self.workspace.stop()
        event.accept()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        files = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        if files:
            event.acceptProposedAction()
            self.documents.open_source(files[0])

    def _apply_theme(self) -> None:
        look = preferences.recall("look", "system")
        system_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = look == "dark" or (look == "system" and system_dark)
        apply_theme(theme.PROJECTOR if self.projector else theme.DARK if dark else theme.LIGHT)

    def _clear_pages(self) -> None:
        self.welcome = None
        for page in self.pages.values():
            empty(page)

    def _build(self, *, later: bool = False) -> None:
        self._clear_pages()
        for place, title in enumerate(TAB_TITLES):
            self.tabs.setTabText(place, tr(title))
        if self.workspace is not None:
            self.workspace.rebuild()
        self.menus.rebuild()
        self._turns.next_turn(self._fill_page) if later else self._fill_page()

    def _fill_page(self, *_: object) -> None:
        """A tab is built when it is first shown. Until there is data, all show the welcome."""
        key = TABS[self.tabs.currentIndex()]
        if self.workspace is None:
            self.welcome = self.welcome or self._welcome()
            self.pages[key].addWidget(self.welcome)
        else:
            self.workspace.tab(key)

    def _welcome(self) -> Welcome:
        welcome = Welcome()
        welcome.open_wanted.connect(lambda: self.documents.ask_open())
        welcome.paste_wanted.connect(lambda: self.documents.paste())
        welcome.paint_wanted.connect(lambda: self.documents.paint())
        welcome.source_chosen.connect(lambda source: self.documents.open_source(source))
        welcome.lesson_chosen.connect(lambda lesson: self.documents.start_lesson(lesson))
        return welcome

    def _show_crash(self, message: Text, details: str) -> None:
        copy = partial(QGuiApplication.clipboard().setText, details)
        self.banner.tell(say(message), "error", [(tr("Copy details"), copy)])
