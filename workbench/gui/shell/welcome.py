"""The empty window, which invites a file, a sample or a lesson."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter
from PySide6.QtWidgets import (
    QFrame,
    QListWidget,
    QListWidgetItem,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
)

import resources
from workbench.files.samples import PREFIX, samples
from workbench.gui.base import preferences, theme
from workbench.gui.base.style import sized_font
from workbench.gui.base.widgets import button, label, row, stack, tip
from workbench.lessons import TOPICS, lessons
from workbench.render.language import language, tr

Entry = tuple[str, str, Callable[[], object] | None]
"""A title, a description, and what a click does. A heading does nothing."""


class _WithDescription(QStyledItemDelegate):
    """The first line of an entry's description follows its title, as far as there is room."""

    def __init__(self, listed: QListWidget, entries: Sequence[Entry]) -> None:
        super().__init__(listed)
        self._entries = entries
        self._indent = max(listed.fontMetrics().horizontalAdvance(e[0]) for e in entries) + 24

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        super().paint(painter, option, index)
        room = option.rect.adjusted(self._indent, 0, -4, 0)
        if room.width() > 120:
            about = self._entries[index.row()][1].partition("\n")[0]
            shown = option.fontMetrics.elidedText(about, Qt.TextElideMode.ElideRight, room.width())
            painter.setPen(QColor(theme.current().muted))
            painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, shown)


class Welcome(QFrame):
    open_wanted = Signal()
    paste_wanted = Signal()
    typing_wanted = Signal()
    paint_wanted = Signal()
    exercises_wanted = Signal()
    source_chosen = Signal(str)
    lesson_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("tone", "paper")
        self.lists: dict[str, QListWidget] = {}
        icon, name = label(wrap=False), label("Namu", wrap=False)
        side = theme.current().px(64)
        icon.setPixmap(
            QIcon(str(resources.FOLDER / "icons" / "namu.png")).pixmap(QSize(side, side))
        )
        name.setFont(sized_font(2.2, bold=True))
        motto = label(tr("Open a table, or drop one here, and see how each method works on it."))
        head = row(icon, stack(name, motto, gap=0), gap=16)
        head.setStretch(1, 1)
        self.open_button = button(tr("Open a file…"), self.open_wanted.emit, primary=True)
        starts = row(
            self.open_button,
            button(tr("Paste cells"), self.paste_wanted.emit),
            button(tr("Type a table…"), self.typing_wanted.emit),
            button(tr("Paint data…"), self.paint_wanted.emit),
            button(tr("Practise exercises…"), self.exercises_wanted.emit),
            None,
        )
        self._detail = label(" ", "muted")
        self._detail.setMinimumHeight(3 * self._detail.fontMetrics().lineSpacing())
        self._detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        columns = [
            self._column("samples", tr("Samples"), self._samples()),
            self._column("lessons", tr("Lessons"), self._lessons()),
        ]
        if recent := self._recent():
            columns[1].addLayout(self._column("recent", tr("Recent files"), recent), 1)
            columns[1].setStretch(1, 3)
        layout = stack(head, starts, lists := row(*columns, gap=20), self._detail, gap=14)
        layout.setContentsMargins(36, 20, 36, 6)
        layout.setStretchFactor(lists, 1)
        self.setLayout(layout)

    def _samples(self) -> list[Entry]:
        return [
            (
                tr(sample.title),
                f"{tr(sample.about)}\n{sample.credit}",
                partial(self.source_chosen.emit, PREFIX + sample.name),
            )
            for sample in samples()
        ]

    def _lessons(self) -> list[Entry]:
        code = language()
        entries: list[Entry] = []
        for topic, group in groupby(lessons(), lambda lesson: lesson.topic):
            entries.append((tr(TOPICS[topic]), "", None))
            entries += [
                (f"    {one.title[code]}", one.about[code], partial(self.lesson_chosen.emit, one))
                for one in group
            ]
        return entries

    def _recent(self) -> list[Entry]:
        return [
            (Path(path).name, path, partial(self.source_chosen.emit, path))
            for path in preferences.recent_files()
        ]

    def _column(self, key: str, title: str, entries: Sequence[Entry]) -> QVBoxLayout:
        listed = self.lists[key] = QListWidget()
        listed.setAccessibleName(title)
        listed.setMouseTracking(True)
        listed.setItemDelegate(_WithDescription(listed, entries))
        listed.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        listed.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        for text, about, chosen in entries:
            item = QListWidgetItem(text, listed)
            item.setToolTip(tip(about))
            item.setSizeHint(QSize(100, theme.current().px(25)))
            if chosen is None:
                item.setFlags(Qt.ItemFlag.ItemIsEnabled)
                item.setFont(sized_font(bold=True))
                item.setForeground(QColor(theme.current().accent))

        def choose(item: QListWidgetItem) -> None:
            if (action := entries[listed.row(item)][2]) is not None:
                action()

        for signal in (listed.itemClicked, listed.itemActivated):
            signal.connect(choose)
        for moved in (listed.itemEntered, listed.currentItemChanged):
            moved.connect(lambda item, *_: self._detail.setText(entries[listed.row(item)][1]))
        heading = label(title, wrap=False)
        heading.setFont(sized_font(1.15, bold=True))
        return stack(heading, listed)
