"""The Report window: the items in their order, the words of one of them, and the pages."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QLineEdit,
    QListWidget,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QSplitter,
    QWidget,
)

from algorithms.core.text import N_, Text
from workbench.gui.base import dialogs, theme
from workbench.gui.base.context import Context
from workbench.gui.base.exports import exports
from workbench.gui.base.jobs import Lane
from workbench.gui.base.progress import Progress
from workbench.gui.base.widgets import (
    Banner,
    FlowBar,
    button,
    caption,
    combo,
    framed,
    label,
    row,
    stack,
)
from workbench.gui.export.preview import Preview
from workbench.gui.export.typesetter import REPORT_SUFFIXES, Document, Typesetter
from workbench.render.language import say, tr
from workbench.render.sections import Sections, data_names, report_of, title_of
from workbench.session.report import OVERVIEW, Composition, Item, Part, Passage, Pin

_PARTS: dict[Part, str] = {
    "pictures": N_("Pictures"),
    "tables": N_("Tables"),
    "formulas": N_("Formulas"),
    "explanation": N_("Explanation"),
}


def show_report_dialog(context: Context, window: QWidget) -> None:
    """One at a time, since two would overwrite each other's changes."""
    shown = (each for each in window.findChildren(ReportDialog) if each.isVisible())
    dialog = next(shown, None) or ReportDialog(context, window)
    dialog.show()
    dialog.activateWindow()


class ReportDialog(QDialog):
    """Every change goes straight into the session, so closing the window loses nothing. With no
    items of its own it shows the standard report, which becomes the user's at the first change."""

    def __init__(self, context: Context, parent: QWidget) -> None:
        super().__init__(parent)
        self._context, self._sections, self._lane = context, Sections(), Lane(self, serial=True)
        self._earlier: list[Composition] = []
        self._own, self._typed_in = context.session.report, -1
        self.report = report_of(context.session.project())
        self.setWindowTitle(tr("Report"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.preview, self.failure = Preview(), Banner()
        self.chooser, self.listed = combo(tr("Report")), QListWidget()
        self.title, self.heading, self.comment = QLineEdit(), QLineEdit(), QPlainTextEdit()
        self.parts = {part: QCheckBox(tr(title)) for part, title in _PARTS.items()}
        self.summaries = button(tr("Add summary"), lambda: None)
        self.summaries.setMenu(menu := QMenu(self))
        menu.aboutToShow.connect(self._offer_summaries)
        self.up, self.down = (
            button(tr("Move up"), partial(self._move, -1)),
            button(tr("Move down"), partial(self._move, 1)),
        )
        self.remove, self.undo = button(tr("Remove"), self._remove), button(tr("Undo"), self._undo)
        self.save = button(tr("Save as PDF, Word or HTML…"), self._save, primary=True)
        self._about, self._count = label(tone="muted"), label(tone="muted", wrap=False)
        self._typing = QTimer(self, singleShot=True, interval=250)
        self._lay_out()
        self._connect()
        self._show(0)

    def _lay_out(self) -> None:
        for control, name in (
            (self.title, tr("Title")),
            (self.listed, tr("Items of the report")),
            (self.heading, tr("Heading")),
            (self.comment, tr("Your text")),
        ):
            control.setAccessibleName(name)
        self.comment.setPlaceholderText(tr("Your text"))
        self.comment.setTabChangesFocus(True)
        self.listed.setUniformItemSizes(True)
        self.listed.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        adding = button(tr("Add text"), partial(self._add, Passage()))
        left = stack(
            self.chooser,
            row(label(tr("Title"), wrap=False), self.title),
            self.listed,
            FlowBar(self.up, self.down, self.remove, self.undo),
            FlowBar(adding, self.summaries),
            row(label(tr("Heading"), wrap=False), self.heading),
            self.comment,
            FlowBar(*self.parts.values(), gap=10),
        )
        left.setStretchFactor(self.listed, 3)
        left.setStretchFactor(self.comment, 2)
        left.setContentsMargins(0, 0, 8, 0)
        sides = QSplitter()
        sides.addWidget(framed(left))
        sides.addWidget(self.preview)
        sides.setStretchFactor(1, 1)
        sides.setChildrenCollapsible(False)
        sides.setSizes([theme.current().px(370), 760])
        foot = row(self._about, self._count, button(tr("Close"), self.reject), self.save, gap=10)
        foot.setStretch(0, 1)
        progress = Progress(self._lane)
        self.setLayout(layout := stack(sides, self.failure, progress, foot, margin=10, gap=4))
        layout.setStretch(0, 1)
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)  # or Enter in a heading would press one
        self.resize(1150, 690)

    def _connect(self) -> None:
        self.chooser.activated.connect(self._choose)
        self.listed.currentRowChanged.connect(self._show_item)
        self.title.textEdited.connect(self._retitle)
        self.heading.textEdited.connect(self._edit_heading)
        self.comment.textChanged.connect(self._edit_comment)
        for tick in self.parts.values():
            tick.clicked.connect(self._edit_parts)
        self._typing.timeout.connect(self._typeset)
        exports().told.connect(self._tell)
        self._context.revised.connect(self._follow)
        self._context.destroyed.connect(self.close)

    @property
    def _item(self) -> Item:
        return self.report.items[self.listed.currentRow()]

    def _follow(self) -> None:
        """A view was pinned, or the runs of the standard report have changed."""
        session = self._context.session
        pinned = session.report is not self._own
        if pinned or not self._own.items:
            self._earlier, self._own = [] if pinned else self._earlier, session.report
            self.report = report_of(session.project())
            self._show(len(self.report.items) - 1 if pinned else self.listed.currentRow())

    def _commit(self, report: Composition) -> None:
        self._context.session.set_report(report)
        self._own, self.report = report, report_of(self._context.session.project())
        self._context.revised.emit()

    def _arrange(self, items: Sequence[Item], current: int) -> None:
        self._earlier.append(self._own)
        self._commit(self.report.changed(items=tuple(items)))
        self._show(current)

    def _add(self, item: Item) -> None:
        items, place = list(self.report.items), self.listed.currentRow() + 1
        items.insert(place, item)
        self._arrange(items, place)
        self.heading.setFocus()

    def _move(self, by: int) -> None:
        items, place = list(self.report.items), self.listed.currentRow()
        items.insert(place + by, items.pop(place))
        self._arrange(items, place + by)

    def _remove(self) -> None:
        items, place = list(self.report.items), self.listed.currentRow()
        del items[place]
        self._arrange(items, place)

    def _undo(self) -> None:
        self._commit(self._earlier.pop().changed(title=self.report.title))
        self._show(self.listed.currentRow())

    def _offer_summaries(self) -> None:
        menu = self.summaries.menu()
        menu.clear()
        menu.addAction(
            tr("Data"), partial(self._add, Pin(view=OVERVIEW, dataset=self._context.dataset))
        )
        for run in self._context.session.runs:
            menu.addAction(
                caption(say(run.title)), partial(self._add, Pin(view=OVERVIEW, runs=(run,)))
            )

    def _choose(self, place: int) -> None:
        """The list shows the current report first."""
        reports = self._context.session.reports
        reports.append(reports.pop(-1 - place))
        self._earlier.clear()
        self._commit(reports[-1])
        self._show(0)

    def _retitle(self, title: str) -> None:
        self._commit(self._own.changed(title=title))
        self._typing.start()

    def _edit_heading(self, heading: str) -> None:
        self._edit(heading=heading)

    def _edit_comment(self) -> None:
        self._edit(comment=self.comment.toPlainText())

    def _edit_parts(self) -> None:
        self._edit(parts=tuple(part for part, tick in self.parts.items() if tick.isChecked()))

    def _edit(self, **changes: Any) -> None:
        items = list(self.report.items)
        items[self.listed.currentRow()] = self._item.changed(**changes)
        if self._typed_in != self.listed.currentRow():  # a spell of typing is undone as one
            self._typed_in = self.listed.currentRow()
            self._earlier.append(self._own)
        self._commit(self.report.changed(items=tuple(items)))
        self._name_items()
        self._typing.start()

    def _show(self, current: int) -> None:
        reports, self._typed_in = self._context.session.reports[::-1], -1
        self.chooser.clear()
        self.chooser.addItems([f"{title_of(r)} ({', '.join(data_names(r))})" for r in reports])
        self.chooser.setVisible(len(reports) > 1)
        if self.title.text() != self.report.title:
            self.title.setText(self.report.title)
        self.title.setPlaceholderText(title_of(self.report))
        with QSignalBlocker(self.listed):
            self.listed.clear()
            self.listed.addItems([""] * len(self.report.items))
            self.listed.setCurrentRow(min(max(current, 0), len(self.report.items) - 1))
        self._show_item()
        self._typeset()

    def _show_item(self) -> None:
        item, place = self._item, self.listed.currentRow()
        self.heading.setText(item.heading)
        with QSignalBlocker(self.comment):
            self.comment.setPlainText(item.comment)
        self.up.setEnabled(place > 0)
        self.down.setEnabled(place < len(self.report.items) - 1)
        self._name_items()
        self.preview.show_item(place + 1)

    def _name_items(self) -> None:
        """Also sets what depends on the items' sections, which may only just have been built."""
        for place, item in enumerate(self.report.items):
            name = item.heading.strip() or self._own_heading(item) or item.comment.strip()[:80]
            self.listed.item(place).setText(" ".join(name.split()) or tr("Your text"))
        item = self._item
        section = self._sections.get(item) if isinstance(item, Pin) else None
        present = {piece.part for piece in section.pieces} if section else set()
        for part, tick in self.parts.items():
            tick.setEnabled(part in present)
            tick.setChecked(part in present and isinstance(item, Pin) and part in item.parts)
        self.heading.setPlaceholderText(self._own_heading(item))
        self.undo.setEnabled(bool(self._earlier))
        standard = tr(
            "Nothing is pinned, so this is the standard report. Add to report pins a view."
        )
        own = tr("The report is saved with the project.")
        self._about.setText(own if self._own.items else standard)

    def _own_heading(self, item: Item) -> str:
        if isinstance(item, Passage):
            return ""
        section = self._sections.get(item)
        return section.title if section else "…"

    def _typeset(self) -> None:
        self.failure.clear()
        Typesetter(self._lane, self._sections, self._fail).set(self.report, self._show_document)

    def _show_document(self, document: Document) -> None:
        self.preview.show_pages(document.pages)
        self.preview.show_item(self.listed.currentRow() + 1)
        self._count.setText(tr("{count:page|pages}", count=len(document.pages.marks)))
        self._name_items()

    def _save(self) -> None:
        stem = self.report.title.strip()[:60] or Path(self._context.dataset.name).stem
        if path := dialogs.ask_to_save(self, tr("Report"), stem, REPORT_SUFFIXES):
            saved = partial(exports().told.emit, Text("Saved {name}.", name=path.name), ())
            # The file has a lane of its own, so it is finished even if this window closes.
            writer = Typesetter(exports().lane(path), self._sections)
            writer.write(self.report, path, saved)

    def _tell(self, message: Text, _notices: object) -> None:
        """The status bar, which says it too, may lie behind this window."""
        self._about.setText(say(message))

    def _fail(self, message: Text) -> None:
        self.failure.tell(message, "error")
