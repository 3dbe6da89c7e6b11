"""A control for each shape of setting."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QHeaderView,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPushButton,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
    QWidgetAction,
)

from algorithms.core.table import Table
from algorithms.filters.expressions.evaluator import FUNCTIONS
from workbench.gui.base import theme
from workbench.gui.base.widgets import caption, combo, tip
from workbench.gui.forms.expressions import CompletingLine, SummaryLine
from workbench.render.language import tr
from workbench.session.settings import Setting

Edited = Callable[..., None]
_LARGEST_SPIN = 2**31 - 1
_MOST_CLASSES = 50


@dataclass(frozen=True)
class Editor:
    """`get` gives a value that is not yet validated."""

    widget: QWidget
    get: Callable[[], Any]
    set: Callable[[Any], object]


def editor_for(setting: Setting, table: Table, edited: Edited) -> Editor:
    if setting.editor == "expression":
        typed = CompletingLine(table.names, FUNCTIONS)
        typed.textEdited.connect(edited)
        return Editor(typed, typed.text, typed.setText)
    if setting.editor in ("summaries", "summary"):
        summaries = SummaryLine(table, several=setting.editor == "summaries")
        summaries.line.textEdited.connect(edited)
        return Editor(summaries, summaries.line.text, summaries.line.setText)
    if setting.editor in ("columns", "other-columns"):
        return _columns(table, edited)
    if setting.editor == "class-matrix":
        labels = table.classes.labels if table.classes else ()
        fits = 0 < len(labels) <= _MOST_CLASSES
        return _class_matrix(setting, labels, edited) if fits else _matrix(setting, edited)
    if setting.editor is not None:
        return _column(setting, table, edited)
    if setting.shape == "bool" and not setting.optional:
        box = QCheckBox(caption(tr(setting.title)))
        box.toggled.connect(edited)
        return Editor(box, box.isChecked, box.setChecked)
    if setting.shape in ("bool", "choice"):
        titles: dict[Any, str] = {value: tr(title) for value, title in setting.choices.items()}
        titles = titles or {True: tr("Yes"), False: tr("No")}
        return _choice(({None: tr("Automatic")} if setting.optional else {}) | titles, edited)
    if setting.shape == "int":
        return _whole_number(setting, edited)
    if setting.shape == "matrix":
        return _matrix(setting, edited)
    line = QLineEdit()
    line.setPlaceholderText(tr("Automatic") if setting.optional else "")
    line.textEdited.connect(edited)

    def show(value: Any) -> None:
        line.setText("" if value is None else setting.show(value))
        line.setCursorPosition(0)

    return Editor(line, lambda: setting.parse(line.text()), show)


def _choice(titles: dict[Any, str], edited: Edited) -> Editor:
    values, box = list(titles), combo("", titles.values())
    box.currentIndexChanged.connect(edited)
    return Editor(
        box,
        lambda: values[max(box.currentIndex(), 0)],
        lambda value: box.setCurrentIndex(values.index(value) if value in values else 0),
    )


def _column(setting: Setting, table: Table, edited: Edited) -> Editor:
    wanted = {"numeric-column": (False,), "nominal-column": (True,)}.get(setting.editor or "")
    names = [c.name for c in table.columns if wanted is None or c.labelled in wanted]
    unset: dict[Any, str] = {None if setting.optional else "": tr("Automatic")}
    return _choice(unset | {name: name for name in names}, edited)


def _whole_number(setting: Setting, edited: Edited) -> Editor:
    spin = QSpinBox()
    low = int(-_LARGEST_SPIN + 1 if setting.low is None else setting.low) - setting.optional
    spin.setRange(
        low, int(min(_LARGEST_SPIN if setting.high is None else setting.high, _LARGEST_SPIN))
    )
    spin.setSpecialValueText(tr("Automatic") if setting.optional else "")
    spin.setMinimumWidth(60)
    spin.valueChanged.connect(edited)

    def get() -> int | None:
        return None if setting.optional and spin.value() == low else spin.value()

    return Editor(spin, get, lambda value: spin.setValue(low if value is None else value))


def _columns(table: Table, edited: Edited) -> Editor:
    """Ticks in a drop-down list, which is filled only when it opens."""
    opener, names = QPushButton(), QListWidget()
    ticked: set[str] = set()
    names.setUniformItemSizes(True)
    names.setAccessibleName(tr("Columns"))
    menu = QMenu(opener)
    holder = QWidgetAction(menu)
    holder.setDefaultWidget(names)
    menu.addAction(holder)
    opener.setMenu(menu)
    opener.setMinimumWidth(60)

    def fill() -> None:
        with QSignalBlocker(names):
            names.clear()
            for name in table.names:
                state = Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked
                QListWidgetItem(name, names).setCheckState(state)
        names.setFocus()

    def put(value: Iterable[str] | None) -> None:
        ticked.clear()
        ticked.update(name for name in value or () if name in table)
        many = tr("{count:column|columns}", count=len(ticked)) if ticked else tr("None ticked")
        opener.setText(caption(min(ticked)[:18]) if len(ticked) == 1 else many)

    def toggle(item: QListWidgetItem) -> None:
        on = item.checkState() == Qt.CheckState.Checked
        put(ticked | {item.text()} if on else ticked - {item.text()})
        edited()

    menu.aboutToShow.connect(fill)
    names.itemChanged.connect(toggle)
    return Editor(opener, lambda: tuple(name for name in table.names if name in ticked), put)


def _matrix(setting: Setting, edited: Edited) -> Editor:
    """A table of numbers that always has a spare row and column to type in."""
    grid = QTableWidget()
    grid.setTabKeyNavigation(False)
    grid.horizontalHeader().hide()
    grid.verticalHeader().hide()
    grid.horizontalHeader().setMinimumSectionSize(theme.current().px(38))
    grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
    line = grid.fontMetrics().height() + 6
    grid.verticalHeader().setDefaultSectionSize(line)

    def typed() -> list[list[str]]:
        cells = [
            [
                item.text().strip() if (item := grid.item(r, c)) else ""
                for c in range(grid.columnCount())
            ]
            for r in range(grid.rowCount())
        ]
        width = max((c + 1 for row in cells for c, cell in enumerate(row) if cell), default=0)
        return [[cell or "0" for cell in row[:width]] for row in cells if any(row)]

    def make_room(rows: int, columns: int) -> None:
        grid.setRowCount(max(rows + 1, 2, grid.rowCount()))
        grid.setColumnCount(max(columns + 1, 3, grid.columnCount()))
        grid.setFixedHeight(min(grid.rowCount(), 6) * line + (18 if grid.columnCount() > 5 else 3))

    def changed(item: QTableWidgetItem) -> None:
        make_room(item.row() + 1, item.column() + 1)
        edited()

    def put(value: tuple[tuple[float, ...], ...] | None) -> None:
        rows = value or ()
        with QSignalBlocker(grid):
            grid.setRowCount(0)
            grid.setColumnCount(0)
            make_room(len(rows), max(map(len, rows), default=0))
            for r, row in enumerate(rows):
                for c, number in enumerate(row):
                    grid.setItem(r, c, QTableWidgetItem(repr(number).removesuffix(".0")))

    grid.itemChanged.connect(changed)
    return Editor(grid, lambda: typed() or (None if setting.optional else ()), put)


def _class_matrix(setting: Setting, labels: tuple[str, ...], edited: Edited) -> Editor:
    """Costs, headed by the classes' names. Left unset, every mistake costs 1."""
    size, places = len(labels), range(len(labels))
    usual = [["0" if r == c else "1" for c in places] for r in places]
    grid = QTableWidget(size, size)
    grid.setTabKeyNavigation(False)
    grid.setCornerButtonEnabled(False)
    for place, name in enumerate(labels):
        predicted, actual = QTableWidgetItem(f"→ {name}"), QTableWidgetItem(name)
        predicted.setToolTip(tip(tr("Predicted as {label}", label=name)))
        actual.setToolTip(tip(tr("Actually {label}", label=name)))
        grid.setHorizontalHeaderItem(place, predicted)
        grid.setVerticalHeaderItem(place, actual)
    across, down = grid.horizontalHeader(), grid.verticalHeader()
    across.setMinimumSectionSize(theme.current().px(44))
    across.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
    down.setMaximumWidth(theme.current().px(84))
    line = grid.fontMetrics().height() + 6
    down.setMinimumSectionSize(line)
    down.setDefaultSectionSize(line)
    across.setFixedHeight(line)
    for header in (across, down):
        header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    grid.setFixedHeight((min(size, 6) + 1) * line + (18 if size > 3 else 3))

    def get() -> list[list[str]] | tuple[()] | None:
        cells = [
            [(item.text().strip() if (item := grid.item(r, c)) else "") or "0" for c in places]
            for r in places
        ]
        return cells if cells != usual else None if setting.optional else ()

    def put(value: tuple[tuple[float, ...], ...] | None) -> None:
        cells = [[repr(number).removesuffix(".0") for number in row] for row in value or ()]
        with QSignalBlocker(grid):
            for r, row in enumerate(cells if list(map(len, cells)) == [size] * size else usual):
                for c, cell in enumerate(row):
                    grid.setItem(r, c, QTableWidgetItem(cell))

    grid.itemChanged.connect(edited)
    return Editor(grid, get, put)
