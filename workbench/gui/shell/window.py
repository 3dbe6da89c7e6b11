"""The main window. It imports nothing heavy, so that it shows before the algorithms load."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication

from algorithms.core.text import Text
from workbench.gui.base import preferences
from workbench.gui.base.jobs import Lane, hub
from workbench.gui.base.widgets import empty
from workbench.gui.shell.frame import WindowFrame
from workbench.gui.shell.menus import Menus
from workbench.gui.shell.welcome import Welcome
from workbench.lessons import TABS
from workbench.render.language import tr

if TYPE_CHECKING:
    from workbench.gui.shell.documents import Documents
    from workbench.gui.shell.workspace import Workspace

_FIRST_SIZE, _TITLE_BAR = QSize(1366, 768), QSize(16, 48)


class MainWindow(WindowFrame):
    def __init__(self) -> None:
        super().__init__()
        self.workspace: Workspace | None = None
        self.welcome: Welcome | None = None
        self._documents: Documents | None = None
        self._turns = Lane(self)
        self.setAcceptDrops(True)
        self.menus = Menus(self, self._loaded_documents)
        self.tabs.currentChanged.connect(self._fill_page)
        self.restyled.connect(self._rebuild)
        hub().failed.connect(self.show_problem)
        hub().crashed.connect(self._show_crash)
        self._build()
        saved = QByteArray.fromBase64(preferences.recall("geometry", "").encode())
        if not self.restoreGeometry(saved):
            self.resize((self.screen().availableSize() - _TITLE_BAR).boundedTo(_FIRST_SIZE))
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowFullScreen)

    @property
    def documents(self) -> Documents:
        return self._loaded_documents()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._documents is not None and not self._documents.may_close(self.close):
            return event.ignore()
        preferences.remember("geometry", bytes(self.saveGeometry().toBase64().data()).decode())
        if self._documents is not None:
            self._documents.close()
        event.accept()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        files = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        if files:
            event.acceptProposedAction()
            self.documents.open_or_add(files[0])

    def _loaded_documents(self) -> Documents:
        if self._documents is None:
            from workbench.gui.shell.documents import Documents

            self._documents = Documents(self)
            self._documents.adopted.connect(self._show_workspace)
            self._documents.revised.connect(self.menus.refresh)
        return self._documents

    def _show_workspace(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.banner.clear()
        self._build(later=True)

    def _rebuild(self) -> None:
        """Build every control again, in the language and theme now in use. The work stays."""
        self.banner.clear()
        if self.workspace is not None:
            self.workspace.keep_places()
        self._clear_pages()
        self.apply_look()
        self._build()
        if self._documents is not None:
            self._documents.retranslate()

    def _clear_pages(self) -> None:
        self.welcome = None
        for page in self.pages.values():
            empty(page)

    def _build(self, *, later: bool = False) -> None:
        self._clear_pages()
        self.name_tabs()
        self.status_bar.rebuild()
        if self.workspace is not None:
            self.workspace.rebuild()
        self.menus.rebuild(self.workspace)
        self.show_bars()
        self._turns.next_turn(self._fill_page) if later else self._fill_page()

    def _fill_page(self, *_: object) -> None:
        """A tab is built when it is first shown. Until there is data, all show the welcome."""
        key = TABS[self.tabs.currentIndex()]
        if self.workspace is None:
            self.welcome = self.welcome or self._welcome()
            self.pages[key].addWidget(self.welcome)
        else:
            self.workspace.fill(key)

    def _welcome(self) -> Welcome:
        welcome = Welcome()
        welcome.open_wanted.connect(lambda: self.documents.ask_open())
        welcome.paste_wanted.connect(lambda: self.documents.paste())
        welcome.typing_wanted.connect(lambda: self.documents.type_table())
        welcome.paint_wanted.connect(lambda: self.documents.paint())
        welcome.exercises_wanted.connect(lambda: self.documents.practise())
        welcome.source_chosen.connect(lambda source: self.documents.open_source(source))
        welcome.lesson_chosen.connect(lambda lesson: self.documents.start_lesson(lesson))
        return welcome

    def _show_crash(self, message: Text, details: str) -> None:
        copy = partial(QGuiApplication.clipboard().setText, details)
        self.banner.tell(message, "error", [(tr("Copy details"), copy)])
