"""A report's pieces broken into A4 pages, for the preview and for PDF alike.

Every piece becomes strips that cannot be split: a line, a table's row, a figure. A strip may hold
on to the next, which keeps a heading with its text and a table's header with its first rows.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from PySide6.QtCore import QMarginsF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QImage,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextLayout,
    QTextOption,
)

from algorithms.contract.steps import Step, Steps
from algorithms.core.text import Problem
from workbench.gui.base.style import fixed_font, sized_font
from workbench.render.paper import (
    ACCENT,
    INK,
    MUTED,
    PADDING,
    RULE,
    WARNING,
    WIDTH,
    Box,
    Figure,
    Piece,
    Sheet,
    Words,
)

PAGE_WIDTH, PAGE_HEIGHT = 794, 1123
_MARGIN, _BODY = 57, 1000
_WHOLE_ROWS = 12
_LEADING = 1.45
_Align = Qt.AlignmentFlag


@dataclass(frozen=True)
class Look:
    """Sizes in pixels. `before` is the gap above a piece."""

    size: int
    bold: bool = False
    colour: str = INK
    before: int = 8
    fixed: bool = False

    @property
    def line(self) -> int:
        return round(self.size * _LEADING)

    def font(self) -> QFont:
        font = fixed_font() if self.fixed else sized_font(bold=self.bold)
        font.setPixelSize(self.size)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # alike at any zoom
        return font


_LOOKS = {
    "title": Look(25, bold=True),
    "heading": Look(17, bold=True, colour=ACCENT, before=20),
    "subheading": Look(14, bold=True, before=12),
    "label": Look(13, bold=True),
    "body": Look(13, before=6),
    "notice": Look(13),
    "caption": Look(12, colour=MUTED, before=3),
    "code": Look(11, fixed=True),
}
_CELL = Look(12)


@dataclass(frozen=True)
class Mark:
    """A figure, a line of text, or else a patch of the look's colour."""

    box: QRectF
    look: Look
    text: str | None = None
    right: bool = False
    figure: Figure | None = None


@dataclass
class Strip:
    """`header` is set above it if it opens a page. One that `breaks` always opens one."""

    height: float
    marks: list[Mark]
    before: int = 0
    holds: bool = False
    header: Strip | None = None
    breaks: bool = False


@dataclass
class Pages:
    """`marks` for each page, and for each item the page and the height at which it starts."""

    marks: list[list[Mark]] = field(default_factory=list)
    starts: list[tuple[int, float]] = field(default_factory=list)


def paginating(title: str, items: Sequence[Sequence[Piece]]) -> Steps[Pages]:
    strips: list[Strip] = []
    firsts = []
    for pieces in items:
        firsts.append(len(strips))
        for place, piece in enumerate(pieces):
            own = list(_strips(piece))
            if isinstance(piece, Words):
                if piece.style == "caption" and strips:
                    strips[-1].holds = True
                # The words that open a figure's section stay with it.
                ahead = pieces[place + 1 :]
                opens = piece.style in ("body", "notice") and place < 3 and len(own) < 6
                if opens and any(not isinstance(later, Words) for later in ahead[:3]):
                    own = [replace(strip, holds=True) for strip in own]
            strips += own
            yield Step()
    pages, places = _broken(strips)
    pages.starts = [places[min(first, len(places) - 1)] for first in firsts]
    for number, marks in enumerate(pages.marks, 1):
        look = Look(10, colour=MUTED)
        foot = QRectF(_MARGIN, _MARGIN + _BODY + 14, WIDTH, look.line)
        marks.append(Mark(foot, look, _wrapped(title, look, WIDTH - 80)[0]))
        marks.append(Mark(foot, look, f"{number} / {len(pages.marks)}", right=True))
    return pages


def _broken(strips: Sequence[Strip]) -> tuple[Pages, list[tuple[int, float]]]:
    """The pages, and where each strip went."""
    needs = [strip.height for strip in strips]
    for place in range(len(strips) - 2, -1, -1):
        if strips[place].holds:
            needs[place] += strips[place + 1].before + needs[place + 1]
    pages, places, top = Pages([[]]), [], 0.0
    for place, strip in enumerate(strips):
        held = place > 0 and strips[place - 1].holds
        # What is held together moves as one, unless no page could take it.
        need = strip.height if held else min(needs[place], _BODY)
        above: list[Strip] = []
        if top and (strip.breaks or top + strip.before + need > _BODY):
            pages.marks.append([])
            top, above = 0.0, [strip.header] if strip.header else []
        elif top:
            top += strip.before
        places.append((len(pages.marks) - 1, _MARGIN + top))
        for each in (*above, strip):
            moved = (replace(m, box=m.box.translated(_MARGIN, _MARGIN + top)) for m in each.marks)
            pages.marks[-1] += moved
            top += each.height
    return pages, places


def _strips(piece: Piece) -> Iterator[Strip]:
    if isinstance(piece, Figure):
        box = QRectF(0, 0, piece.width, piece.height)
        yield Strip(piece.height, [Mark(box, _CELL, figure=piece)], before=6)
    elif isinstance(piece, Sheet):
        header = _row(piece.header, piece.widths) if piece.header else None
        if header:
            yield replace(header, before=8, holds=True)
        count = len(piece.rows)
        for place, boxes in enumerate(piece.rows):
            holds = place < count - 1 and (count <= _WHOLE_ROWS or place in (0, 1, count - 2))
            before = 8 if place == 0 and not header else 0
            yield replace(_row(boxes, piece.widths), before=before, holds=holds, header=header)
    else:
        yield from _lines(piece)


def _lines(words: Words) -> Iterator[Strip]:
    look, inset = _LOOKS[words.style], 8 * (words.style == "notice")
    lines = _wrapped(words.text, look, WIDTH - 2 * inset)
    for place, text in enumerate(lines):
        last = place == len(lines) - 1
        above = inset / 2 * (place == 0)
        height = look.line + above + inset / 2 * last
        marks = [Mark(QRectF(0, 0, WIDTH, height + 0.5), Look(0, colour=WARNING))] if inset else []
        marks.append(Mark(QRectF(inset, above, WIDTH - inset, look.line), look, text))
        holds = words.leads or (not last and place in (0, len(lines) - 2))
        breaks = words.style == "title" and place == 0
        yield Strip(height, marks, look.before * (place == 0), holds, breaks=breaks)


def _row(boxes: Sequence[Box], widths: Sequence[int]) -> Strip:
    looks = [replace(_CELL, bold=box.bold, colour=box.colour) for box in boxes]
    texts = [
        _wrapped(box.text, look, width - 2 * PADDING)
        for box, look, width in zip(boxes, looks, widths, strict=True)
    ]
    height, left, marks = max(map(len, texts)) * _CELL.line + 5, 0, []
    for box, look, lines, width in zip(boxes, looks, texts, widths, strict=True):
        if box.fill:
            marks.append(Mark(QRectF(left, 0, width + 0.3, height), Look(0, colour=box.fill)))
        for place, text in enumerate(lines):
            area = QRectF(left + PADDING, 2 + place * look.line, width - 2 * PADDING, look.line)
            marks.append(Mark(area, look, text, box.number))
        left += width
    return Strip(height, [*marks, Mark(QRectF(0, height - 0.7, left, 0.7), Look(0, colour=RULE))])


def _wrapped(text: str, look: Look, width: float) -> list[str]:
    if len(text) * look.size <= width and "\n" not in text:
        return [text]
    lines, font, option = [], look.font(), QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    for paragraph in text.split("\n"):
        layout = QTextLayout(paragraph, font)
        layout.setTextOption(option)
        units = paragraph.encode("utf-16-le", "replace")  # Qt counts in these
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            part = units[2 * line.textStart() : 2 * (line.textStart() + line.textLength())]
            lines.append(part.decode("utf-16-le", "replace").rstrip())
        layout.endLayout()
    return lines or [""]


def paint_page(
    painter: QPainter, marks: Sequence[Mark], image_of: Callable[[Figure], QImage]
) -> None:
    hints = QPainter.RenderHint
    painter.setRenderHints(
        hints.Antialiasing | hints.SmoothPixmapTransform | hints.LosslessImageRendering
    )
    fonts = {look: look.font() for look in {mark.look for mark in marks if mark.text}}
    for mark in marks:
        if mark.figure is not None:
            painter.drawImage(mark.box, image_of(mark.figure))
        elif mark.text is None:
            painter.fillRect(mark.box, QColor(f"#{mark.look.colour}"))
        elif mark.text:
            painter.setFont(fonts[mark.look])
            painter.setPen(QColor(f"#{mark.look.colour}"))
            side = _Align.AlignRight if mark.right else _Align.AlignLeft
            flags = (
                side | _Align.AlignVCenter | Qt.TextFlag.TextDontClip | Qt.TextFlag.TextSingleLine
            )
            painter.drawText(mark.box, flags, mark.text)


def write_pdf(title: str, pages: Pages, path: Path) -> Steps[None]:
    writer = QPdfWriter(str(path))
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(96)
    writer.setTitle(title)
    writer.setCreator("Namu")
    with QPainter(writer) as painter:
        if not painter.isActive():
            raise Problem("The PDF file could not be written.")
        for number, marks in enumerate(pages.marks):
            if number:
                writer.newPage()
            paint_page(painter, marks, lambda figure: QImage.fromData(figure.png))
            yield Step(number / len(pages.marks))
