"""The menus and the bar at the top: Open, Samples, Save, Undo, the dataset and its target."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QProgressBar, QSizePolicy, QToolBar, QToolButton

from workbench import VERSION, warmup
from workbench.files.samples import PREFIX, samples
from workbench.gui.base import dialogs, preferences
from workbench.gui.base.widgets import caption, combo, label, tip, tool
from workbench.lessons import TABS, lessons
from workbench.render.language import LANGUAGES, language, tr

if TYPE_CHECKING:
    from workbench.gui.shell.window import MainWindow

_Key = QKeySequence.StandardKey


class Menus(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.window = window
        self.actions: dict[str, QAction] = {}
        self._menus: list[QMenu] = []
        self._needs_data: list[QAction] = []
        self._bar: QToolBar | None = None
        self._busy = False
        self._target_names: list[str] = []
        self._working: list[QAction] = []
        self._patience = QTimer(self, singleShot=True, interval=150)
        self._patience.timeout.connect(partial(self._show_working, True))
        watch = QTimer(self, interval=500)
        watch.timeout.connect(self._watch_warm_up)
        watch.start()
        self._fading = QTimer(self, singleShot=True, interval=8000)
        self._fading.timeout.connect(partial(self.show_status, ""))

    def rebuild(self) -> None:
        self.window.menuBar().clear()
        for action in self.actions.values():
            action.setShortcuts([])  # they are deleted later, and would be ambiguous until then
        for menu in self._menus:
            menu.deleteLater()
        self.actions, self._menus, self._needs_data = {}, [], []
        self._file_menu()
        self._edit_menu()
        self._view_menu()
        self._lesson_menu()
        self._add(self._menu(tr("Help")), "about", tr("About Namu"), self._about)
        self._tool_bar()
        self.refresh()

    def refresh(self) -> None:
        workspace = self.window.workspace
        for action in self._needs_data:
            action.setEnabled(workspace is not None)
        self.window.setWindowTitle("Namu")
        if workspace is None:
            return
        session, table = workspace.context.session, workspace.context.table
        dataset = session.dataset
        self.actions["undo"].setEnabled(bool(session.earlier))
        self.actions["redo"].setEnabled(bool(session.undone))
        self.actions["import"].setEnabled(self.window.documents.reopenable is not None)
        name = session.path.name if session.path else dataset.name
        self.window.setWindowTitle(f"{name}{' •' if session.unsaved else ''} – Namu")
        size = tr(
            "{name}: {rows:row|rows}, {columns:column|columns}",
            name=dataset.name if len(dataset.name) < 32 else dataset.name[:30] + "…",
            rows=table.rows,
            columns=len(table.columns),
        )
        self.size.setText(size)
        automatic = tr("{name} (default)", name=dataset.target or tr("None"))
        items = [tr("Automatic") if dataset.target_chosen else automatic, tr("None"), *table.names]
        with QSignalBlocker(self.target):
            if items[2:] != self._target_names:
                self.target.clear()
                self.target.addItems(items)
                self._target_names = items[2:]
            self.target.setItemText(0, items[0])
            chosen = 2 + table.names.index(table.target) if table.target else 1
            self.target.setCurrentIndex(chosen if dataset.target_chosen else 0)

    def show_status(self, text: str) -> None:
        self.status.setText(text.replace("\n", " "))
        self.status.setToolTip(tip(text))
        if text:
            self._fading.start()

    def show_busy(self, busy: bool) -> None:
        self._busy = busy
        if not busy:
            self._show_working(False)
        elif not self._patience.isActive():
            self._patience.start()

    def show_progress(self, share: float | None) -> None:
        if share is not None:
            self._progress.setRange(0, 100)
            self._progress.setValue(int(100 * share))

    def _watch_warm_up(self) -> None:
        waiting = tr("Preparing for first use…")
        if warmup.preparing():
            self.show_status(waiting)
        elif self.status.text() == waiting:
            self.show_status("")

    def _show_working(self, shown: bool) -> None:
        if not shown:
            self._progress.setRange(0, 0)
        for action in self._working:
            action.setVisible(shown and self._busy)

    def _menu(self, title: str) -> QMenu:
        self._menus.append(self.window.menuBar().addMenu(caption(title)))
        return self._menus[-1]

    def _add(
        self,
        menu: QMenu,
        key: str,
        text: str,
        chosen: Callable[[], object],
        keys: _Key | str | None = None,
        *,
        checked: bool | None = None,
    ) -> QAction:
        action = self.actions[key] = menu.addAction(caption(text))
        action.triggered.connect(lambda: chosen())
        if keys is not None:
            action.setShortcut(QKeySequence(keys))
        if checked is not None:
            action.setCheckable(True)
            action.setChecked(checked)
        return action

    def _call(self, owner: str, method: str, *arguments: object) -> Callable[[], object]:
        """Look the owner up only when chosen: the documents load late, and workspaces change."""
        return lambda: getattr(getattr(self.window, owner), method)(*arguments)

    def _file_menu(self) -> None:
        menu, add, call = self._menu(tr("File")), self._add, partial(self._call, "documents")
        add(menu, "open", tr("Open…"), call("ask_open"), _Key.Open)
        self.samples = menu.addMenu(tr("Samples"))
        self.samples.setToolTipsVisible(True)
        for sample in samples():
            source = PREFIX + sample.name
            action = add(self.samples, source, tr(sample.title), call("open_source", source))
            action.setToolTip(tip(f"{tr(sample.about)}\n{sample.credit}"))
        recent = menu.addMenu(tr("Recent files"))
        recent.setEnabled(bool(preferences.recent_files()))
        for path in preferences.recent_files():
            add(recent, f"recent:{path}", Path(path).name, call("open_source", path))
        add(menu, "paste", tr("Paste cells"), call("paste"), "Ctrl+Shift+V")
        add(menu, "paint", tr("Paint data…"), call("paint"))
        self._needs_data.append(add(menu, "import", tr("Import options…"), call("ask_options")))
        menu.addSeparator()
        self._needs_data += [
            add(menu, "save", tr("Save"), call("save"), _Key.Save),
            add(menu, "save-as", tr("Save as…"), call("save_as"), "Ctrl+Shift+S"),
            add(menu, "export", tr("Export data…"), call("export_data")),
            add(menu, "report", tr("Report…"), self._call("workspace", "ask_report")),
        ]
        menu.addSeparator()
        add(menu, "quit", tr("Quit"), self.window.close, "Ctrl+Q")

    def _edit_menu(self) -> None:
        menu, add, call = self._menu(tr("Edit")), self._add, partial(self._call, "workspace")
        self._needs_data += [
            add(menu, "undo", tr("Undo"), call("undo"), _Key.Undo),
            add(menu, "redo", tr("Redo"), call("redo"), _Key.Redo),
            add(menu, "all", tr("Select all rows"), call("select_all"), "Ctrl+Shift+A"),
            add(menu, "none", tr("Clear selection"), call("select_none"), "Ctrl+Shift+D"),
            add(menu, "seed", tr("Seed…"), call("ask_seed")),
            add(menu, "notes", tr("Notes…"), call("edit_notes")),
        ]

    def _view_menu(self) -> None:
        menu, window = self._menu(tr("View")), self.window
        for place, key in enumerate(TABS):
            title = window.tabs.tabText(place)
            self._add(menu, key, title, partial(window.show_tab, key), f"Ctrl+{place + 1}")
        menu.addSeparator()
        toggle = partial(window.set_projector, not window.projector)
        self._add(menu, "projector", tr("Projector mode"), toggle, "F11", checked=window.projector)
        looks = {"system": tr("Follow the system"), "light": tr("Light"), "dark": tr("Dark")}
        colours, look_now = menu.addMenu(tr("Colours")), preferences.recall("look", "system")
        for look, title in looks.items():
            self._add(
                colours, look, title, partial(window.set_look, look), checked=look == look_now
            )
        menu.addSeparator()
        for code, title in LANGUAGES.items():
            self._add(
                menu, code, title, partial(window.set_language, code), checked=code == language()
            )

    def _lesson_menu(self) -> None:
        menu, call = self._menu(tr("Lessons")), partial(self._call, "documents")
        for place, lesson in enumerate(lessons()):
            self._add(
                menu, f"lesson:{place}", lesson.title[language()], call("start_lesson", lesson)
            )
        menu.addSeparator()
        self._add(menu, "open-lesson", tr("Open a lesson file…"), call("ask_lesson"))

    def _tool_bar(self) -> None:
        if self._bar is not None:
            self.window.removeToolBar(self._bar)
            self._bar.deleteLater()
        bar = self._bar = self.window.addToolBar(tr("File"))
        bar.setMovable(False)
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
        opener = tool(tr("Samples"))
        opener.setMenu(self.samples)
        opener.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        bar.addAction(self.actions["open"])
        bar.addWidget(opener)
        bar.addActions([self.actions[key] for key in ("save", "undo", "redo")])
        bar.addSeparator()
        self.size, self.status = label("", "heading", wrap=False), label("", "muted", wrap=False)
        self.size.setContentsMargins(6, 0, 12, 0)
        self.status.setContentsMargins(12, 0, 6, 0)
        self.status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.target, self._target_names = combo(tr("Target"), letters=16), []
        self.target.currentIndexChanged.connect(self._choose_target)
        if self.window.workspace is not None:
            for widget in (self.size, label(tr("Target"), "muted", wrap=False), self.target):
                bar.addWidget(widget)
        else:
            self.size.setParent(bar)
            self.target.setParent(bar)
            self.size.hide()
            self.target.hide()
        bar.addWidget(self.status)
        self._progress = QProgressBar(textVisible=False, maximum=0)
        self._progress.setMaximumWidth(140)
        self._progress.setAccessibleName(tr("Progress"))
        self.stop = tool(tr("Stop"), self._call("documents", "stop"))
        self._working = [bar.addWidget(self._progress), bar.addWidget(self.stop)]
        self._show_working(True)

    def _choose_target(self, index: int) -> None:
        assert self.window.workspace is not None
        context = self.window.workspace.context
        if index == 0:
            context.use_default_target()
        else:
            context.set_target(None if index == 1 else self._target_names[index - 2])

    def _about(self) -> None:
        about = tr(
            "Namu {version}, a data-mining workbench that shows its working. "
            "It makes no network calls. Its Korean translation is model-written.",
            version=VERSION,
        )
        box = dialogs.plain_box(self.window, about)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()
