"""Choose how a file is read, beside a preview of what that gives."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFormLayout,
    QPlainTextEdit,
    QSpinBox,
    QTabWidget,
    QWidget,
)

from algorithms.core.table import Table
from algorithms.core.text import Text
from workbench.files.opening import options_like
from workbench.files.options import ImportOptions
from workbench.files.preview import Preview, previewing
from workbench.gui.base import theme
from workbench.gui.base.jobs import Lane
from workbench.gui.base.style import fixed_font
from workbench.gui.base.widgets import Banner, button, combo, label, row, stack
from workbench.gui.panes.rows import RowsView
from workbench.render.language import tr
from workbench.session.dataset import Dataset


def _choices() -> dict[str, tuple[str, Mapping[str, str]]]:
    """For each option that is a list: its title, and the title of each value."""
    encodings = {
        "utf-8": tr("Unicode (UTF-8)"),
        "utf-16": tr("Unicode (UTF-16)"),
        "utf-16-le": tr("Unicode (UTF-16, no mark)"),
        "cp949": tr("Korean (CP949, EUC-KR)"),
        "cp1252": tr("Western European (CP1252)"),
        "mac-roman": tr("Western European (Mac)"),
        "cp1250": tr("Central European (CP1250)"),
        "cp1251": tr("Cyrillic (CP1251)"),
        "cp1254": tr("Turkish (CP1254)"),
        "cp932": tr("Japanese (Shift JIS)"),
        "gb18030": tr("Simplified Chinese (GB18030)"),
        "cp950": tr("Traditional Chinese (Big5)"),
    }
    separators = {
        ",": tr("Comma"),
        ";": tr("Semicolon"),
        "\t": tr("Tab"),
        "|": tr("Vertical bar"),
        " ": tr("Spaces"),
        ":": tr("Colon"),
    }
    orders = {
        "ymd": tr("year, month, day"),
        "mdy": tr("month, day, year"),
        "dmy": tr("day, month, year"),
    }
    return {
        "sheet": (tr("Sheet"), {}),
        "encoding": (tr("Encoding"), encodings),
        "separator": (tr("Separator"), separators),
        "decimal": (tr("Decimal mark"), {".": tr("Point (1,234.5)"), ",": tr("Comma (1.234,5)")}),
        "date_order": (tr("Date order"), orders),
    }


class ImportDialog(QDialog):
    """`options` always holds what the controls show."""

    def __init__(self, path: Path, options: ImportOptions, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.path, self.options = path, options
        self.setWindowTitle(tr("Import options: {name}", name=path.name))
        self.lane = Lane(self)
        self.form = QFormLayout()
        self.form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
        self.controls: dict[str, Any] = {}
        for name, (title, values) in _choices().items():
            self._add(name, title, self._list(title, values, getattr(options, name)))
            if name == "separator":
                self._add_header_controls()
        first_rows = self._number(tr("All"), 0, 10**9, options.max_rows or 0)
        first_rows.setSingleStep(1000)
        self._add("max_rows", tr("Rows to read"), first_rows)
        totals = self.controls["keep_totals"] = QCheckBox(tr("Keep rows of totals"))
        totals.setChecked(options.keep_totals)
        totals.toggled.connect(self._changed)
        self.form.addRow(totals)
        self.form.setRowVisible(self.controls["sheet"], False)

        self.rows, self.raw = RowsView(), QPlainTextEdit()
        self.raw.setReadOnly(True)
        self.raw.setFont(fixed_font())
        self.raw.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.raw.setAccessibleName(tr("The file's first lines"))
        self.pages = QTabWidget()
        self.pages.addTab(self.rows, tr("Preview"))
        self.pages.addTab(self.raw, tr("The file's first lines"))
        self.banner, self.summary = Banner(), label(tone="muted")
        self.open_button = button(tr("Open"), self.accept, primary=True)
        self.open_button.setDefault(True)
        preview = stack(self.pages, self.banner, self.summary)
        preview.setStretch(0, 1)
        sides = row(stack(self.form, None), preview, gap=14)
        sides.setStretch(1, 1)
        buttons = row(None, button(tr("Cancel"), self.reject), self.open_button)
        self.setLayout(stack(sides, buttons, margin=12, gap=10))
        size = self.screen().availableSize() * 0.9
        self.resize(min(theme.current().px(920), size.width()), min(560, size.height()))
        self.finished.connect(self._stop)
        self._refresh()

    def _add(self, name: str, title: str, control: QComboBox | QSpinBox) -> None:
        self.controls[name] = control
        control.setAccessibleName(title)
        self.form.addRow(title, control)
        if isinstance(control, QComboBox):
            control.currentIndexChanged.connect(self._changed)
        else:
            control.valueChanged.connect(self._changed)

    def _add_header_controls(self) -> None:
        line = self.options.header_row
        header = combo("", [tr("Automatic"), tr("None"), tr("On a chosen line")])
        header.setCurrentIndex(0 if line is None else 2 if line else 1)
        self._add("header", tr("Column names"), header)
        self._add("header_row", tr("Line of the names"), self._number("", 1, 50_000, line or 1))

    def _list(self, title: str, values: Mapping[str, str], chosen: str | None) -> QComboBox:
        box = combo(title, [tr("Automatic")], letters=28)
        for value, text in values.items():
            box.addItem(text, value)
        if chosen is not None:
            if chosen not in values:
                box.addItem(chosen, chosen)
            box.setCurrentIndex(box.findData(chosen))
        return box

    def _number(self, lowest_means: str, low: int, high: int, value: int) -> QSpinBox:
        box = QSpinBox()
        box.setRange(low, high)
        box.setSpecialValueText(lowest_means)
        box.setValue(value)
        return box

    def _changed(self, *_: object) -> None:
        controls = self.controls
        self.options = replace(
            self.options,
            header_row=(None, 0, controls["header_row"].value())[controls["header"].currentIndex()],
            keep_totals=controls["keep_totals"].isChecked(),
            max_rows=controls["max_rows"].value() or None,
            **{name: controls[name].currentData() for name in _choices()},
        )
        self._refresh()

    def _refresh(self) -> None:
        self.controls["header_row"].setEnabled(self.controls["header"].currentIndex() == 2)
        self.summary.setText(tr("Reading…"))
        self.lane.start(partial(previewing, self.path, self.options), self._show, self._refuse)

    def _stop(self, *_: object) -> None:
        self.lane.cancel()

    def _show(self, preview: Preview) -> None:
        for name, control in self.controls.items():
            self.form.setRowVisible(control, name.removesuffix("_row") in preview.choices)
        self._show_findings(preview)
        self.raw.setPlainText(preview.lines)
        self.pages.setTabVisible(1, bool(preview.lines))
        if preview.fault is not None:
            return self._refuse(preview.fault)
        table = preview.table
        if not self.pages.isTabEnabled(0):
            self.pages.setTabEnabled(0, True)
            self.pages.setCurrentIndex(0)
        self.rows.show_rows(table)
        self.banner.tell_all(preview.notices, remarks=True)
        kinds = [column.kind for column in table.columns]
        self.summary.setText(
            tr(
                "The first {rows:row|rows}. Columns: {numeric} numeric, {nominal} nominal, "
                "{date} date, {text} text.",
                rows=table.rows,
                **{kind: kinds.count(kind) for kind in ("numeric", "nominal", "date", "text")},
            )
        )
        self.open_button.setEnabled(True)

    def _show_findings(self, preview: Preview) -> None:
        """Say what each automatic choice came to."""
        sheets = self.controls["sheet"]
        with QSignalBlocker(sheets):
            for name in preview.sheets:
                if sheets.findData(name) < 0:
                    sheets.addItem(name, name)
        for name in ("sheet", "encoding", "separator"):
            box, found = self.controls[name], getattr(preview.options, name)
            title = box.itemText(box.findData(found)) if found else ""
            automatic = title and not box.currentIndex()
            box.setItemText(
                0, tr("Automatic: {found}", found=title) if automatic else tr("Automatic")
            )
        if self.options.header_row is None and preview.options.header_row:
            with QSignalBlocker(self.controls["header_row"]):
                self.controls["header_row"].setValue(preview.options.header_row)

    def _refuse(self, reason: Text) -> None:
        self.rows.show_rows(Table.of([]))
        if self.raw.toPlainText():
            self.pages.setCurrentIndex(1)
            self.pages.setTabEnabled(0, False)
        self.banner.tell(reason, "error")
        self.summary.clear()
        self.open_button.setEnabled(False)


def ask_options(
    parent: QWidget, dataset: Dataset, path: Path, options: ImportOptions
) -> ImportOptions | None:
    """Options of its own for a file of more rows for a dataset, or None if cancelled."""
    dialog = ImportDialog(path, options_like(dataset, options), parent)
    chosen = replace(dialog.options, like=None, conventions={}) if dialog.exec() else None
    dialog.deleteLater()
    return chosen
