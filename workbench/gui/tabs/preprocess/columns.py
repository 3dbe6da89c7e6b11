"""The left of the tab: search, the columns, the chosen one's statistics, and their menus."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QSplitter

from algorithms.contract.methods import Filter
from algorithms.contract.steps import Step, Steps
from algorithms.core.table import Column, Table
from algorithms.core.text import Text
from algorithms.explore.summary import statistics, thumbnail, warnings
from algorithms.filters.edits.recode import Recode
from algorithms.filters.edits.steps import ChangeKind, DropColumns, Rename, SetAside
from algorithms.filters.edits.transforms import KINDS, kind_of
from algorithms.report.blocks import Heading, Notice, Report
from workbench.gui.base import theme
from workbench.gui.base.context import Context
from workbench.gui.base.jobs import Lane
from workbench.gui.base.widgets import caption, framed, stack
from workbench.gui.blocks.report_view import ReportView
from workbench.gui.tabs.preprocess.column_list import ROLES, ColumnList, Listed, role_of
from workbench.gui.tabs.preprocess.label_order import MOST_LABELS, LabelOrderDialog
from workbench.gui.tabs.preprocess.steps import listed_filters
from workbench.render.language import tr
from workbench.session.dataset import Prepared
from workbench.session.settings import settings_of

_FIRST_SCREEN = 24


class ColumnPanel(QSplitter):
    step_wanted = Signal(object)
    """A filter to open in the editor."""

    def __init__(self, context: Context) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self.context = context
        self.search, self.list, self.details = QLineEdit(), ColumnList(), ReportView(margin=8)
        self.menu = QMenu(self)
        self._table: Table | None = None
        self._entries: Sequence[Listed] = ()
        self._listing, self._describing = Lane(self), Lane(self)
        self.search.setPlaceholderText(tr("Search columns"))
        self.search.setAccessibleName(tr("Search columns"))
        self.search.setClearButtonEnabled(True)
        self.addWidget(framed(stack(self.search, self.list, margin=8)))
        self.addWidget(self.details)
        self.setStretchFactor(0, 1)
        self.setHandleWidth(1)
        self.setCollapsible(0, False)
        self.setSizes([400, min(theme.current().px(250), 270)])
        self.search.textChanged.connect(self._show_matches)
        self.list.menu_wanted.connect(self._show_menu)
        self.list.columns.renamed.connect(self._rename)
        self.list.selectionModel().currentChanged.connect(self._describe)

    def refresh(self) -> None:
        prepared = self.context.session.prepared
        if prepared.table is not self._table:
            self._listing.start(partial(_listed, prepared), partial(self._show, prepared.table))
        else:
            self._listing.cancel()

    def _show(self, table: Table, entries: Sequence[Listed]) -> None:
        self._table, self._entries = table, entries
        self._show_matches()

    def _show_matches(self, *_: object) -> None:
        if self._table is None:
            return
        model, place = self.list.columns, self.list.currentIndex().row()
        current = model.entries[place].column.name if place >= 0 else None
        scrolled = self.list.verticalScrollBar().value()
        wanted = self.search.text().strip().casefold()
        entries = [entry for entry in self._entries if wanted in entry.column.name.casefold()]
        model.show_columns(self._table, entries)
        self.list.setUniformItemSizes(not any(entry.warnings for entry in entries))
        self.list.setBatchSize(max(place + 100, 500))
        self.list.doItemsLayout()
        self.list.verticalScrollBar().setValue(scrolled)
        names = [entry.column.name for entry in entries]
        place = names.index(current) if current in names else min(max(place, 0), len(names) - 1)
        self.list.setCurrentIndex(model.index(place))
        self._describe()

    def _describe(self, *_: object) -> None:
        model, place = self.list.columns, self.list.currentIndex().row()
        if place < 0:
            self._describing.cancel()
            return self.details.show_report(())
        work = partial(_described, model.table, model.entries[place])
        self._describing.start(work, self.details.show_report)

    def _show_menu(self, part: str, at: QPoint) -> None:
        columns = self.list.selected()
        if not columns:
            return
        self.menu.deleteLater()
        menu = self.menu = QMenu(self)
        if part != "role":
            self._offer_kinds(menu if part == "kind" else menu.addMenu(tr("Kind")), columns)
        if part != "kind":
            self._offer_roles(menu if part == "role" else menu.addMenu(tr("Role")), columns)
        menu.addSeparator()
        if len(columns) == 1:
            first = columns[0]
            if 1 < len(first.labels) <= MOST_LABELS and part != "role":
                menu.addAction(tr("Order labels…"), partial(self._order_labels, first))
            if first.kind == "nominal" and part != "role":
                recode = partial(self.step_wanted.emit, Recode(column=first.name))
                menu.addAction(tr("Rename or merge labels…"), recode)
            menu.addAction(tr("Rename"), partial(self.list.edit, self.list.selectedIndexes()[0]))
        names = tuple(column.name for column in columns)
        if part != "kind":
            drop = partial(self.context.add_step, DropColumns(columns=names))
            menu.addAction(tr("Drop {count:column|columns}", count=len(names)), drop)
        if part == "all":
            self._offer_filters(menu.addMenu(tr("Add a step")), names)
        menu.popup(at)

    def _offer_kinds(self, menu: QMenu, columns: Sequence[Column]) -> None:
        now = {kind_of(column) for column in columns}
        for kind, title in KINDS.items():
            _choice(menu, title, now == {kind}, partial(self._set_kind, columns, kind))

    def _offer_roles(self, menu: QMenu, columns: Sequence[Column]) -> None:
        now = {role_of(column, self.list.columns.table) for column in columns}
        for role, title in ROLES.items():
            if role != "target" or len(columns) == 1:
                _choice(menu, title, now == {role}, partial(self._set_role, columns, role))

    def _offer_filters(self, menu: QMenu, names: tuple[str, ...]) -> None:
        for method in listed_filters():
            settings = settings_of(method)
            if issubclass(method, Recode):
                continue
            if "by" in settings:
                step = method.checked({"by": names})
            elif "columns" in settings and settings["columns"].shape == "names":
                step = method.checked({"columns": names})
            elif "column" in settings and len(names) == 1:
                step = method.checked({"column": names[0]})
            else:
                continue
            entry = menu.addAction(caption(tr(method.title)), partial(self.step_wanted.emit, step))
            entry.setEnabled(not step.objections(self.context.table))

    def _set_kind(self, columns: Sequence[Column], kind: str) -> None:
        self._add(
            [
                ChangeKind.checked({"column": c.name, "to": kind})
                for c in columns
                if kind_of(c) != kind
            ]
        )

    def _set_role(self, columns: Sequence[Column], role: str) -> None:
        if role == "target":
            return self.context.set_target(columns[0].name)
        steps: list[Filter] = []
        if role == "input":
            steps += [ChangeKind(column=c.name, to="nominal") for c in columns if c.kind == "text"]
        aside = role == "aside"
        if names := tuple(c.name for c in columns if c.kind != "text" and c.aside != aside):
            steps.append(SetAside(columns=names, aside=aside))
        self._add(steps)
        if any(column.name == self.context.table.target for column in columns):
            self.context.set_target(None)

    def _add(self, steps: Sequence[Filter]) -> None:
        """Several steps are one change, so that one Undo takes them all back."""
        if len(steps) > 1 and not self.context.lane.busy:
            return self.context.set_steps((*self.context.dataset.steps, *steps))
        for step in steps:
            self.context.add_step(step)

    def _rename(self, old: str, new: str) -> None:
        self.context.add_step(Rename(column=old, name=new))

    def _order_labels(self, column: Column) -> None:
        LabelOrderDialog(self.context, column, self).open()


def _choice(menu: QMenu, title: str, current: bool, chosen: Callable[[], object]) -> None:
    entry = menu.addAction(tr(title), lambda: current or chosen())
    entry.setCheckable(True)
    entry.setChecked(current)


def _listed(prepared: Prepared) -> Steps[list[Listed]]:
    """What the reader said about a column holds until its kind, labels or role are changed."""
    dataset, entries = prepared.dataset, list[Listed]()
    if dataset.pipeline.reshaping:
        dataset = dataset.changed(warnings={})  # they were said of other rows
    for column in prepared.table.columns:
        name = column.name
        for step in reversed(dataset.steps if dataset.warnings else ()):
            name = step.former_name(name)
        read = dataset.warnings.get(name, ()) if name in dataset.source else ()
        if read and _nature(dataset.source[name]) != _nature(column):
            read = ()
        bars = thumbnail(prepared.table, column) if len(entries) < _FIRST_SCREEN else None
        entries.append(Listed(column, read or warnings(prepared.table, column), bars))
        yield Step()
    return entries


def _nature(column: Column) -> tuple[object, ...]:
    return column.kind, column.labels, column.aside


def _from_survey(column: Column) -> Iterator[Text]:
    if column.description:
        yield Text("Variable label: {text}", text=column.description)
    if column.value_labels:
        pairs = [f"{code:.15g} = {label}" for code, label in column.value_labels]
        yield Text("Value labels: {labels}", labels=pairs)


def _described(table: Table, entry: Listed) -> Report:
    return (
        Heading(entry.column.name),
        *_from_survey(entry.column),
        *map(Notice, entry.warnings),
        statistics(table, entry.column),
    )
