"""The menus, and keeping them, the title and the bars in step with the open work."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from workbench import VERSION
from workbench.files.samples import PREFIX, samples
from workbench.gui.base import dialogs, preferences
from workbench.gui.base.widgets import caption, tip
from workbench.gui.shell.frame import WindowFrame
from workbench.gui.shell.top_bar import TopBar
from workbench.gui.windows.help import HelpWindow
from workbench.lessons import TABS, TOPICS, lessons
from workbench.render.language import LANGUAGES, language, tr

if TYPE_CHECKING:
    from workbench.gui.shell.documents import Documents
    from workbench.gui.shell.workspace import Workspace

_Key = QKeySequence.StandardKey


class Menus(QObject):
    """`documents` is called only when an entry is chosen, since it loads the algorithms."""

    def __init__(self, window: WindowFrame, documents: Callable[[], Documents]) -> None:
        super().__init__(window)
        self.window, self._documents = window, documents
        self.actions: dict[str, QAction] = {}
        self.bar: TopBar | None = None
        self._workspace: Workspace | None = None
        self._menus: list[QMenu] = []
        self._needs_data: list[QAction] = []

    def rebuild(self, workspace: Workspace | None) -> None:
        self._workspace = workspace
        self.window.menuBar().clear()
        for action in self.actions.values():
            action.setShortcuts([])  # they are deleted later, and would be ambiguous until then
        for old in (*self._menus, *filter(None, [self.bar])):
            old.deleteLater()
        self.actions, self._menus, self._needs_data = {}, [], []
        self._file_menu()
        self._edit_menu()
        self._view_menu()
        self._lesson_menu()
        self._exercise_menu()
        menu = self._menu(tr("Help"))
        self._add(menu, "help", tr("Manual"), self._show_manual, "F1")
        self._add(menu, "about", tr("About Namu"), self._about)
        context = None if workspace is None else workspace.context
        self.bar = TopBar(self.window.tabs, self.actions, self.samples, self.tables, context)
        self.refresh()

    def refresh(self) -> None:
        for action in self._needs_data:
            action.setEnabled(self._workspace is not None)
        if self._workspace is None or self.bar is None:
            return self.window.setWindowTitle("Namu")
        session, table = self._workspace.context.session, self._workspace.context.table
        dataset = session.dataset
        self.actions["undo"].setEnabled(bool(session.earlier))
        self.actions["redo"].setEnabled(bool(session.undone))
        self.actions["remove-table"].setEnabled(bool(session.others))
        self.actions["edit-cells"].setEnabled(session.is_typed)
        self.actions["import"].setEnabled(self._documents().reopenable is not None)
        name = session.path.name if session.path else dataset.name
        self.window.setWindowTitle(f"{name}{' •' if session.unsaved else ''} – Namu")
        size = tr(
            "{name}: {rows:row|rows}, {columns:column|columns}",
            name=dataset.name if len(dataset.name) < 32 else dataset.name[:30] + "…",
            rows=table.rows,
            columns=len(table.columns),
        )
        self.window.status_bar.table_size.setText(size)
        self.window.status_bar.notices.setVisible(bool(dataset.notices))
        self.bar.refresh()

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

    def _on_documents(self, method: str, *arguments: object) -> Callable[[], object]:
        return lambda: getattr(self._documents(), method)(*arguments)

    def _on_workspace(self, method: str) -> Callable[[], object]:
        return lambda: getattr(self._workspace, method)()

    def _file_menu(self) -> None:
        menu, add, call = self._menu(tr("File")), self._add, self._on_documents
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
            add(recent, f"recent:{path}", Path(path).name, call("open_or_add", path))
        add(menu, "paste", tr("Paste cells"), call("paste"), "Ctrl+Shift+V")
        add(menu, "type", tr("Type a table…"), call("type_table"))
        add(menu, "paint", tr("Paint data…"), call("paint"))
        self._needs_data.append(add(menu, "import", tr("Import options…"), call("ask_options")))
        menu.addSeparator()
        self._table_menu(menu)
        menu.addSeparator()
        self._needs_data += [
            add(menu, "save", tr("Save"), call("save"), _Key.Save),
            add(menu, "save-as", tr("Save as…"), call("save_as"), "Ctrl+Shift+S"),
            add(menu, "export", tr("Export data…"), call("export_data")),
            add(menu, "report", tr("Report…"), self._on_workspace("ask_report")),
        ]
        menu.addSeparator()
        add(menu, "quit", tr("Quit"), self.window.close, "Ctrl+Q")

    def _table_menu(self, file_menu: QMenu) -> None:
        """It also drops down beside the chooser of tables."""

        def call(method: str) -> Callable[[], object]:
            return lambda: getattr(self._documents().tables, method)()

        add = self._add
        self.tables = menu = file_menu.addMenu(tr("Tables"))
        self._needs_data += [
            menu.menuAction(),
            add(menu, "add-table", tr("Add a table…"), self._on_documents("ask_add")),
            add(menu, "edit-cells", tr("Edit the cells…"), call("edit_cells")),
            add(menu, "rename-table", tr("Rename the table…"), call("rename")),
            add(menu, "remove-table", tr("Remove the table"), call("remove")),
            add(file_menu, "replace", tr("Replace the data…"), call("ask_replacement")),
        ]
        menu.insertAction(self.actions["edit-cells"], self.actions["type"])
        menu.addSeparator()
        menu.addAction(self.actions["replace"])

    def _edit_menu(self) -> None:
        menu, add, call = self._menu(tr("Edit")), self._add, self._on_workspace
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
        turns = ("PgDown", tr("Next step or page"), 1), ("PgUp", tr("Previous step or page"), -1)
        for key, title, by in turns:
            # Away from a projector these keys scroll tables and lists.
            turn = self._add(menu, key, title, self._on_documents("turn", by), key)
            turn.setEnabled(window.projector and self._workspace is not None)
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
        menu, call = self._menu(tr("Lessons")), self._on_documents
        topics = {key: menu.addMenu(caption(tr(title))) for key, title in TOPICS.items()}
        for place, lesson in enumerate(lessons()):
            title, start = lesson.title[language()], call("start_lesson", lesson)
            self._add(topics[lesson.topic], f"lesson:{place}", title, start)
        menu.addSeparator()
        self._add(menu, "open-lesson", tr("Open a lesson file…"), call("ask_lesson"))

    def _exercise_menu(self) -> None:
        def call(method: str) -> Callable[[], object]:
            return lambda: getattr(self._documents().classroom, method)()

        menu, add = self._menu(tr("Exercises")), self._add
        add(menu, "practise", tr("Practise…"), call("practise"))
        add(menu, "answer", tr("Answer an assignment…"), call("ask_assignment"))
        menu.addSeparator()
        add(menu, "assign", tr("Set an assignment…"), call("set_assignment"))
        add(menu, "mark", tr("Mark a folder of answers…"), call("ask_marking"))

    def _show_manual(self) -> None:
        entry = ("window", "") if self._workspace is None else self._workspace.manual_entry()
        (self.window.findChild(HelpWindow) or HelpWindow(self.window)).show_entry(*entry)

    def _about(self) -> None:
        about = tr(
            "Namu {version}, a data-mining workbench that shows its working. "
            "It makes no network calls. Its Korean translation is model-written.",
            version=VERSION,
        )
        box = dialogs.plain_box(self.window, about)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()
