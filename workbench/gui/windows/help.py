"""Shows the manual, with no network: its pages on the left, and one of them on the right."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QImage,
    QTextBlock,
    QTextCursor,
    QTextFrameFormat,
    QTextTable,
)
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QTextBrowser, QWidget

from workbench import manual
from workbench.gui.base import theme
from workbench.gui.base.icons import icon
from workbench.gui.base.style import fixed_font, sized_font
from workbench.gui.base.widgets import label, row, stack
from workbench.render.language import tr

_MARGIN = 24


class _Page(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self.path = manual.FOLDER
        self.setOpenLinks(False)
        self.setFrameShape(QTextBrowser.Shape.NoFrame)
        self.setFont(sized_font(1.08))
        self.setAccessibleName(tr("Manual"))

    def show_page(self, path: Path) -> None:
        self.path, document = path, self.document()
        document.clear()
        document.setMarkdown(path.read_text(encoding="utf-8"))
        document.setDocumentMargin(_MARGIN)
        for block in self._blocks():
            _space_out(block)
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                _rule(frame)
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def scroll_to(self, words: str) -> None:
        """To the heading that has these words, or else to where they first stand as code."""
        blocks = self._blocks()
        headings = [b for b in blocks if b.blockFormat().headingLevel()]
        named = [b for b in headings if _slug(b.text()) == _slug(words)]
        coded = [b for b in blocks if words in (text for text, _ in _code_in(b))]
        for block in [*named, *coded][:1]:
            top = self.document().documentLayout().blockBoundingRect(block).top()
            self.document().size()  # finishes the layout, and so the scroll bar's range
            self.verticalScrollBar().setValue(int(top) - _MARGIN)

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """Pictures come from beside the page alone, and are made to fit its width."""
        image = QImage(str(self.path.parent / QUrl(name).path()))
        room = self.viewport().width() - 2 * _MARGIN - 16
        if image.width() > room:
            density = self.devicePixelRatioF()
            smooth = Qt.TransformationMode.SmoothTransformation
            image = image.scaledToWidth(int(room * density), smooth)
            image.setDevicePixelRatio(density)
        self.document().addResource(kind, QUrl(name), image)
        return image

    def _blocks(self) -> list[QTextBlock]:
        document = self.document()
        return [document.findBlockByNumber(number) for number in range(document.blockCount())]


def _slug(heading: str) -> str:
    return re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-"))


def _code_in(block: QTextBlock) -> list[tuple[str, int]]:
    """Each run of code, and where it starts in the block."""
    text = block.text()
    runs = (run for run in block.textFormats() if run.format.fontFixedPitch())
    return [(text[run.start : run.start + run.length], run.start) for run in runs]


def _space_out(block: QTextBlock) -> None:
    """Qt sets Markdown tight, and its code in the system's own size."""
    cursor, style = QTextCursor(block), block.blockFormat()
    if style.headingLevel():
        style.setTopMargin(20 if style.headingLevel() > 1 else 0)
        style.setBottomMargin(8)
    elif style.hasProperty(style.Property.BlockCodeLanguage):
        style.setBackground(QColor(theme.current().panel))
        style.setNonBreakableLines(False)
    elif cursor.currentTable() is None:
        style.setBottomMargin(3 if block.textList() else 10)
        style.setLineHeight(3, style.LineHeightTypes.LineDistanceHeight.value)
    cursor.setBlockFormat(style)
    for text, start in () if style.headingLevel() else _code_in(block):
        cursor.setPosition(block.position() + start)
        cursor.setPosition(block.position() + start + len(text), QTextCursor.MoveMode.KeepAnchor)
        look = cursor.charFormat()
        look.setFont(fixed_font())
        look.setFontFixedPitch(True)
        cursor.setCharFormat(look)


def _rule(table: QTextTable) -> None:
    style = table.format()
    style.setBorderCollapse(True)
    style.setBorder(1)
    style.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
    style.setBorderBrush(QColor(theme.current().line))
    style.setCellPadding(5)
    style.setTopMargin(6)
    style.setBottomMargin(10)
    table.setFormat(style)


class HelpWindow(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Manual"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._names = manual.page_names()
        self.page, self.contents, self.search = _Page(), QListWidget(), QLineEdit()
        self.contents.addItems([manual.title_of(manual.page(name)) for name in self._names])
        self.contents.setAccessibleName(tr("Pages"))
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.setFixedWidth(theme.current().px(220))
        self.contents.currentRowChanged.connect(self._turn_to)
        self.search.setPlaceholderText(tr("Search the manual"))
        self.search.setAccessibleName(tr("Search the manual"))
        self.search.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.textChanged.connect(self._list_matches)
        self.search.returnPressed.connect(self._find_next)
        self._said = label(tone="muted")
        self.page.anchorClicked.connect(self._follow)
        layout = row(stack(self.search, self.contents, self._said, margin=10), self.page, gap=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.resize(QSize(theme.current().px(1080), 760).boundedTo(parent.size() * 0.92))

    def show_entry(self, name: str, words: str = "") -> None:
        self.show()
        self.raise_()
        self.contents.setCurrentRow(self._names.index(name))
        if words:
            self.page.scroll_to(words)

    def _turn_to(self, place: int) -> None:
        if place >= 0:
            self.page.show_page(manual.page(self._names[place]))
            self.page.find(self.search.text())

    def _list_matches(self, typed: str) -> None:
        for place, name in enumerate(self._names):
            text = manual.page(name).read_text(encoding="utf-8")
            self.contents.setRowHidden(place, typed.casefold() not in text.casefold())

    def _find_next(self) -> None:
        if not self.page.find(self.search.text()):
            self.page.moveCursor(QTextCursor.MoveOperation.Start)
            self.page.find(self.search.text())

    def _follow(self, link: QUrl) -> None:
        name = Path(link.path()).name.partition(".")[0] or self._names[self.contents.currentRow()]
        if link.isRelative() and name in self._names:
            return self.show_entry(name, link.fragment())
        QGuiApplication.clipboard().setText(link.toString())
        self._said.setText(tr("That link leads out of the manual. Its address has been copied."))
