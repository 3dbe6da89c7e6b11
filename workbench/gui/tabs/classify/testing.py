"""How a learner is to be tested."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from algorithms.contract.methods import Algorithm
from algorithms.core.text import Problem, Text
from algorithms.evaluation.baseline import ZeroR
from algorithms.evaluation.protocols import Protocol
from workbench.files.opening import reading_like
from workbench.files.options import AUTOMATIC, ImportOptions
from workbench.files.reading import Reading
from workbench.gui.base import dialogs
from workbench.gui.base.context import Context, TabMemory
from workbench.gui.base.jobs import Lane
from workbench.gui.base.widgets import Banner, button, label, stack
from workbench.gui.forms.form import SettingsForm
from workbench.gui.panes.import_dialog import ask_options
from workbench.render.language import tr
from workbench.session.runs import Request

_SETTINGS = {
    "cv": ("folds", "repeats"),
    "split": ("percent", "repeats"),
    "group": ("column",),
    "time": ("column",),
}


class TestOptions(QWidget):
    """Only the settings of the chosen way are shown."""

    def __init__(self, context: Context, memory: TabMemory) -> None:
        super().__init__()
        self._context, self._kept = context, memory.extra
        self._lane = Lane(self)
        self.form: SettingsForm[Protocol] = SettingsForm()
        self.chooser = button(tr("Choose the test file…"), self._ask_for_file)
        self.file_name, self.remarks = label(tone="muted"), Banner(below=True)
        self.importer = button(tr("Import options…"), self._ask_options)
        parts = self.form, self.chooser, self.file_name, self.importer, self.remarks
        self.setLayout(stack(*parts, gap=4))
        self.form.edited.connect(self._refresh)
        context.data_changed.connect(self._follow_data)
        self._follow_data()

    def _follow_data(self) -> None:
        """A column or a cost matrix that no longer fits the table is forgotten."""
        table = self._context.session.prepared.table_for(ZeroR())
        protocol: Protocol = self._kept.get("protocol", Protocol())
        classes = table.classes.labels if table.classes else ()
        if self._kept.setdefault("classes", classes) != classes:
            self._kept["classes"], protocol = classes, protocol.changed(costs=(), least_cost=False)
        if protocol.column not in table:
            protocol = protocol.changed(column="")
        self.form.show_record(protocol, table)
        self.form.advanced.setVisible(bool(classes))
        self._refresh()

    def show_protocol(self, protocol: Protocol) -> None:
        self._kept["protocol"] = protocol
        self._follow_data()

    def protocol(self) -> Protocol:
        """Raises a `Problem` if a setting in view is out of range."""
        typed = {name: self.form.editors[name].get() for name in self._names()}
        return Protocol.checked(typed, titled=True)

    def request(self, algorithm: Algorithm) -> Request:
        session, protocol = self._context.session, self.protocol()
        if protocol.method != "file":
            return Request(session.prepared, algorithm, protocol, session.seed)
        if self._lane.busy:
            raise Problem("The test file is still being read.")
        if "test" not in self._kept:
            raise Problem("Choose a test file first.")
        path, options = self._kept["test_source"]
        origin = str(path) if options == AUTOMATIC else ""  # no command can pass its own options
        table = self._kept["test"].table
        return Request(session.prepared, algorithm, protocol, session.seed, table, origin)

    def _names(self) -> tuple[str, ...]:
        costs = ("costs", "least_cost") if len(self._kept["classes"]) == 2 else ("costs",)
        return "method", *costs, *_SETTINGS.get(self.form.editors["method"].get(), ())

    def _refresh(self) -> None:
        self.form.show_only(self._names())
        with suppress(Problem):  # half-typed; Run says what is wrong
            self._kept["protocol"] = self.protocol()
        wanted = self.form.editors["method"].get() == "file"
        self.chooser.setVisible(wanted)
        self.file_name.setVisible(wanted and "test" in self._kept)
        self.importer.setVisible(wanted and "test_source" in self._kept)
        self.remarks.clear()
        if wanted and "test" in self._kept:
            read = self._kept["test"]
            self.file_name.setText(
                tr("{name}: {rows:row|rows}", name=read.name, rows=read.table.rows)
            )
            self.remarks.tell_all(read.notices)

    def _ask_for_file(self) -> None:
        if path := dialogs.ask_to_open(self, tr("Choose the test file")):
            self._read(path, AUTOMATIC)

    def _ask_options(self) -> None:
        path, options = self._kept["test_source"]
        if chosen := ask_options(self, self._context.dataset, path, options):
            self._read(path, chosen)

    def _read(self, path: Path, options: ImportOptions) -> None:
        self._kept["test_source"] = path, options
        self._kept.pop("test", None)
        self._refresh()
        work = partial(reading_like, self._context.dataset, path, options)
        self._lane.start(work, self._keep, self._refuse)

    def _keep(self, read: Reading) -> None:
        self._kept["test"] = read
        self._refresh()

    def _refuse(self, message: Text) -> None:
        self.remarks.tell(message, "error")
