"""A report as a Word document, with Word's own headings, tables and pictures."""

from __future__ import annotations

import io
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Emu, Mm, Pt, RGBColor
from docx.table import _Cell

from algorithms.contract.steps import Step, Steps
from workbench.render.language import language
from workbench.render.paper import (
    ACCENT,
    INK,
    MUTED,
    RULE,
    WARNING,
    Box,
    Figure,
    Piece,
    Sheet,
    Style,
    Words,
)

_PIXEL = 9525  # in Word's units
_WHOLE_ROWS = 12
_CELL = "Table Text"
_LOOKS: dict[str, tuple[str, float, bool, str, int, int]] = {
    # Word's style; points; bold; colour; points before and after
    "title": ("Title", 20, True, INK, 0, 8),
    "heading": ("Heading 1", 13, True, ACCENT, 14, 4),
    "subheading": ("Heading 2", 10.5, True, INK, 8, 3),
    "label": ("Heading 3", 10, True, INK, 6, 2),
    "body": ("Normal", 10, False, INK, 4, 4),
    "notice": ("Notice", 10, False, INK, 4, 4),
    "caption": ("Caption", 9, False, MUTED, 2, 4),
    "code": ("Code", 8, False, INK, 4, 4),
    "cell": (_CELL, 9, False, INK, 1, 1),
}


def write_word(title: str, pieces: Sequence[Piece], path: Path) -> Steps[None]:
    document = _blank(title)
    under_figure = False
    for place, piece in enumerate(pieces):
        following = pieces[place + 1] if place + 1 < len(pieces) else None
        captioned = isinstance(following, Words) and following.style == "caption"
        if isinstance(piece, Sheet):
            yield from _add_table(document, piece, captioned)
            if isinstance(following, Sheet | Figure):  # Word would join two tables that touch
                document.add_paragraph(style=_CELL)
        elif isinstance(piece, Figure):
            paragraph = document.add_paragraph(style="Caption")
            paragraph.paragraph_format.keep_together = True
            shape = paragraph.add_run().add_picture(io.BytesIO(piece.png), piece.width * _PIXEL)
            for side in ("distT", "distB", "distL", "distR"):
                shape._inline.set(side, "0")
            shape._inline.docPr.set("descr", piece.description)
        elif under_figure:
            # In the picture's paragraph. Were the two only chained, LibreOffice would break the
            # chain above them and leave their heading behind.
            paragraph.add_run("\n" + piece.text)
        else:
            paragraph = document.add_paragraph(piece.text, _style_name(piece.style))
            paragraph.paragraph_format.keep_with_next = piece.leads and following is not None
        under_figure = isinstance(piece, Figure) and captioned
        yield Step(place / len(pieces))
    document.save(str(path))


def _style_name(style: Style) -> str:
    return _LOOKS[style][0]


def _blank(title: str) -> Document:
    document = docx.Document()
    facts = document.core_properties
    facts.title, facts.author, facts.comments, facts.language = title[:255], "", "", language()
    facts.created = facts.modified = datetime.now(UTC)
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = Mm(15)
    page.bottom_margin, page.footer_distance = Mm(18), Mm(9)
    for kind, (name, points, bold, colour, before, after) in _LOOKS.items():
        styles = document.styles
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.element.remove_all("w:rPr", "w:pPr")
        style.font.name = "Consolas" if kind == "code" else "Calibri"
        style.element.rPr.rFonts.set(qn("w:eastAsia"), "Malgun Gothic")
        style.font.size, style.font.bold = Pt(points), bold
        style.font.color.rgb = RGBColor.from_string(colour)
        if kind == "notice":
            style.element.get_or_add_pPr().append(_shading(WARNING))
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1.0
        spacing.widow_control = True
        if name.startswith("Heading"):
            spacing.keep_with_next = spacing.keep_together = True
            style.element.pPr.append(_element("w:outlineLvl", val=str(int(name[-1]) - 1)))
    footer = page.footer.paragraphs[0]
    footer.style, footer.alignment = document.styles["Caption"], WD_ALIGN_PARAGRAPH.RIGHT
    footer._p.append(_element("w:fldSimple", instr="PAGE"))
    return document


def _add_table(document: Document, sheet: Sheet, captioned: bool) -> Steps[None]:
    """The header repeats on each page. A short table stays whole, and any keeps its first rows."""
    table, lines = (
        document.add_table(0, len(sheet.widths)),
        [*filter(None, [sheet.header]), *sheet.rows],
    )
    table.autofit = False
    borders = _element("w:tblBorders")
    for side in ("w:bottom", "w:insideH"):
        borders.append(_element(side, val="single", sz="4", color=RULE))
    margins = _element("w:tblCellMar")
    for side in ("w:left", "w:right"):
        margins.append(_element(side, w="60", type="dxa"))  # twentieths of a point
    looks = table._tbl.tblPr
    looks.insert_element_before(_element("w:tblInd", w="60", type="dxa"), "w:tblLayout")
    looks.insert_element_before(borders, "w:tblLayout")
    looks.insert_element_before(margins, "w:tblLook")
    for column, width in zip(table.columns, sheet.widths, strict=True):
        column.width = Emu(width * _PIXEL)
    style = document.styles[_CELL].style_id
    for place, boxes in enumerate(lines):
        row = table.add_row()
        marks = row._tr.get_or_add_trPr()
        marks.append(_element("w:cantSplit"))
        if place == 0 and sheet.header:
            marks.append(_element("w:tblHeader"))
        last = place == len(lines) - 1
        held = captioned if last else place < 2 or len(lines) <= _WHOLE_ROWS
        for cell, box in zip(row.cells, boxes, strict=True):
            _fill(cell, box, style, held)
        yield Step()


def _fill(cell: _Cell, box: Box, style: str, held: bool) -> None:
    paragraph = cell.paragraphs[0]
    paragraph._p.style = style  # by its id, since finding a style by name takes a millisecond
    paragraph.paragraph_format.keep_with_next = held or None
    if box.number:
        paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    run = paragraph.add_run(box.text)
    run.bold = box.bold or None
    if box.colour != INK:
        run.font.color.rgb = RGBColor.from_string(box.colour)
    if box.fill:
        cell._tc.get_or_add_tcPr().append(_shading(box.fill))


def _shading(colour: str) -> BaseOxmlElement:
    return _element("w:shd", val="clear", color="auto", fill=colour)


def _element(tag: str, **attributes: str) -> BaseOxmlElement:
    return OxmlElement(tag, {qn(f"w:{name}"): value for name, value in attributes.items()})
