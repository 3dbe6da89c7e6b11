"""Typesets a formula: stacked fractions, scripts and roots, wrapped between its parts."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QSize
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QWidget

from algorithms.core.text import Text
from algorithms.report.formula import Formula, Fraction, Part, Root, Sub, Sup
from algorithms.report.printing import printed
from workbench.gui.base import theme
from workbench.gui.base.style import sized_font
from workbench.render.language import say
from workbench.render.text import formula_text

_PADDING = 8
_RELATION = re.compile(" [=≈←] ")
_SIGN = re.compile(" [=≈≤≥<>+−×·→←] ")
_BETWEEN_CLAUSES = re.compile(r"(\n| {2,})")
_BETWEEN_PHRASES = re.compile(f"(?={_SIGN.pattern})|(?<=[,;] )")


@dataclass(frozen=True)
class _Box:
    """Sizes are from the baseline. `draw` takes the baseline's left end."""

    width: float
    above: float
    below: float
    draw: Callable[[QPainter, float, float], None]


def _typeset(part: Part, size: float) -> _Box:
    match part:
        case str() | Text():
            return _words(say(part).replace("\n", ""), size)
        case tuple():
            return _side_by_side([_typeset(each, size) for each in part])
        case Fraction():
            return _fraction(
                _typeset(part.top, size * 0.93), _typeset(part.bottom, size * 0.93), size
            )
        case Sub():
            index = _typeset(part.index, size * 0.72)
            return _side_by_side([_typeset(part.base, size), _raised(index, -index.above * 0.3)])
        case Sup():
            base, power = _typeset(part.base, size), _typeset(part.power, size * 0.72)
            return _side_by_side([base, _raised(power, base.above - power.above * 0.75)])
        case Root():
            return _root(_typeset(part.inside, size), size)
        case _:
            return _words(formula_text(part), size)


def _words(text: str, size: float) -> _Box:
    font = sized_font(size)
    metrics = QFontMetricsF(font)

    def draw(painter: QPainter, x: float, y: float) -> None:
        painter.setFont(font)
        painter.drawText(QPointF(x, y), text)

    return _Box(metrics.horizontalAdvance(text), metrics.ascent(), metrics.descent(), draw)


def _width(boxes: list[_Box]) -> float:
    return sum(box.width for box in boxes)


def _side_by_side(boxes: list[_Box]) -> _Box:
    def draw(painter: QPainter, x: float, y: float) -> None:
        for box in boxes:
            box.draw(painter, x, y)
            x += box.width

    above = max((box.above for box in boxes), default=0.0)
    below = max((box.below for box in boxes), default=0.0)
    return _Box(_width(boxes), above, below, draw)


def _raised(box: _Box, by: float) -> _Box:
    return _Box(
        box.width + 1, box.above + by, box.below - by, lambda p, x, y: box.draw(p, x, y - by)
    )


def _fraction(top: _Box, bottom: _Box, size: float) -> _Box:
    width, bar = max(top.width, bottom.width) + 6, QFontMetricsF(sized_font(size)).xHeight() * 0.6

    def draw(painter: QPainter, x: float, y: float) -> None:
        top.draw(painter, x + (width - top.width) / 2, y - bar - 1 - top.below)
        bottom.draw(painter, x + (width - bottom.width) / 2, y - bar + 1 + bottom.above)
        painter.drawLine(QPointF(x + 1, y - bar), QPointF(x + width - 1, y - bar))

    return _Box(width, bar + 1 + top.above + top.below, 1 + bottom.above + bottom.below - bar, draw)


def _root(inside: _Box, size: float) -> _Box:
    hook = 9 * size * theme.current().scale

    def draw(painter: QPainter, x: float, y: float) -> None:
        top, foot = y - inside.above - 1, y + inside.below - 1
        corners = [(0, foot - hook * 0.55), (hook * 0.2, foot - hook * 0.7), (hook * 0.5, foot)]
        corners += [(hook, top), (hook + inside.width + 3, top)]
        painter.drawPolyline(QPolygonF([QPointF(x + dx, height) for dx, height in corners]))
        inside.draw(painter, x + hook + 2, y)

    return _Box(hook + inside.width + 4, inside.above + 3, inside.below, draw)


def _pieces(part: Part) -> Iterator[Part]:
    if isinstance(part, tuple):
        for each in part:
            yield from _pieces(each)
    elif isinstance(part, str):
        for clause in _BETWEEN_CLAUSES.split(part):
            yield from _BETWEEN_PHRASES.split(clause)
    else:
        yield part


@dataclass
class _Clause:
    """An equation, as its sides, each as phrases that stay whole."""

    on_new_line: bool
    sides: list[list[_Box]]


def _clauses(formula: Formula) -> list[_Clause]:
    """Two spaces or a new line part equations. A phrase ends before a sign or after a comma."""
    clauses, phrase = [_Clause(False, [[]])], list[Part]()

    def end_phrase() -> None:
        if phrase:
            clauses[-1].sides[-1].append(_typeset(tuple(phrase), 1.04))
            phrase.clear()

    for piece in _pieces(printed(formula.parts)):
        text = piece if isinstance(piece, str) else "?"
        if _SIGN.match(text) or _BETWEEN_CLAUSES.match(text):
            end_phrase()
        if _BETWEEN_CLAUSES.match(text):
            clauses.append(_Clause(text == "\n", [[]]))
        elif text:
            clauses[-1].sides += [[]] if _RELATION.match(text) else []
            phrase.append(piece)
        if text.endswith((", ", "; ")):
            end_phrase()
    end_phrase()
    return clauses


class FormulaWidget(QWidget):
    def __init__(self, formula: Formula) -> None:
        super().__init__()
        self._clauses = _clauses(formula)
        self.setAccessibleName(formula_text(formula.parts))
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def sizeHint(self) -> QSize:
        return QSize(120, 20)

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        lines = self._lines(width)
        return int(sum((line.above + line.below + 4) * shrink for line, shrink in lines)) + _PADDING

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint_into(painter)

    def paint_into(self, painter: QPainter) -> None:
        colours = theme.current()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(self.rect(), QColor(colours.panel))
        painter.fillRect(0, 0, 3, self.height(), QColor(colours.accent))
        painter.setPen(QPen(QColor(colours.ink), colours.scale))
        top = _PADDING / 2
        for line, shrink in self._lines(self.width()):
            painter.save()
            painter.translate(_PADDING + 2, top)
            painter.scale(shrink, shrink)
            line.draw(painter, 0, line.above + 2)
            painter.restore()
            top += (line.above + line.below + 4) * shrink

    def _lines(self, width: int) -> list[tuple[_Box, float]]:
        """Each line, and how much it must shrink to fit."""
        room = max(width - 2 * _PADDING, 20)
        lines: list[list[_Box]] = [[]]

        def make_room(boxes: list[_Box], *, always: bool = False) -> None:
            if lines[-1] and (always or _width(lines[-1] + boxes) > room):
                lines.append([])

        gap = [_words("   ", 1.0)]
        for clause in self._clauses:
            make_room(gap + [b for side in clause.sides for b in side], always=clause.on_new_line)
            lines[-1] += gap if lines[-1] else []
            for side in clause.sides:
                if _width(side) <= room and _width(lines[-1]) > room / 4:
                    make_room(side)
                for box in side:
                    make_room([box])
                    lines[-1].append(box)
        return [(line, min(room / (line.width or 1), 1.0)) for line in map(_side_by_side, lines)]
