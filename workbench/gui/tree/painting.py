"""Paints the part of a drawing that is in view: in full where it can be read, else as a sketch."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QTransform

from algorithms.core.record import Floats, Ints
from algorithms.core.text import format_number
from workbench.gui.base import theme
from workbench.gui.tree.drawing import BAR_ROW, KNOB, LINE, PAD, SWATCH, Drawing, Font
from workbench.render.language import say, tr

WORDS_FROM = 0.5
"""The zoom below which words are dropped."""
_CURVES_AT_MOST = 400
_LONGEST_CURVE = 3_000
_WIDEST_BRANCH = 11.0
_LEGEND_AT_MOST = 24
_CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip


@dataclass
class Highlights:
    """Nodes that stand out: the chosen one, the one under the pointer, a row's path, and finds."""

    chosen: int | None = None
    hovered: int | None = None
    path: frozenset[int] = frozenset()
    found: set[int] = field(default_factory=set)


def paint_tree(
    painter: QPainter, drawing: Drawing, marks: Highlights, to_pixels: QTransform, area: QRectF
) -> None:
    """`to_pixels` takes the layout into the painter's own units, of which `area` is seen."""
    if min(to_pixels.m11(), to_pixels.m22()) < WORDS_FROM:
        paint_sketch(painter, drawing, marks, to_pixels, area)
    else:
        paint_in_full(painter, drawing, marks, to_pixels, area)


def nodes_in(drawing: Drawing, area: QRectF) -> Ints:
    """The places in the layout of the nodes whose centres lie in an area of it."""
    return _meeting(drawing.layout.centres, drawing.layout.centres, area)


def paint_in_full(
    painter: QPainter, drawing: Drawing, marks: Highlights, to_pixels: QTransform, area: QRectF
) -> None:
    layout = drawing.layout
    seen = to_pixels.inverted()[0].mapRect(area).adjusted(-150, -90, 150, 90)
    centres = layout.centres
    places = nodes_in(drawing, seen)
    branches = _meeting(centres, centres[layout.parents], seen)
    # Of a fan of thousands, the branches that only pass through the view lie on top of each other.
    passing = np.setdiff1d(branches, places)
    branches = np.union1d(places, passing[:: len(passing) // 60 + 1])
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setTransform(to_pixels, True)
    brush = _NodePainter(painter, drawing, marks)
    for place, group in zip(branches.tolist(), drawing.groups(layout.nodes[branches]), strict=True):
        if place:
            brush.branch(place, int(group), thin=len(branches) > _CURVES_AT_MOST)
    for place, group in zip(places.tolist(), drawing.groups(layout.nodes[places]), strict=True):
        brush.node(place, int(group))
    painter.restore()


class _NodePainter:
    def __init__(self, painter: QPainter, drawing: Drawing, marks: Highlights) -> None:
        self.painter, self.drawing, self.marks = painter, drawing, marks
        self.tree, self.layout = drawing.tree, drawing.layout
        self.look = theme.current()
        self.paper = QColor(self.look.paper)

    def branch(self, place: int, group: int, thin: bool) -> None:
        layout, node = self.layout, int(self.layout.nodes[place])
        across, along = (1, 0) if layout.sideways else (0, 1)
        start, end = layout.centres[layout.parents[place]], layout.centres[place]
        leaves, arrives = layout.bends[place]

        def at(side: float, depth: float) -> QPointF:
            return QPointF(depth, side) if layout.sideways else QPointF(side, depth)

        middle = (leaves + arrives) / 2
        path = QPainterPath(at(start[across], start[along]))
        path.lineTo(at(start[across], leaves))
        if abs(end[across] - start[across]) < _LONGEST_CURVE:
            bent = at(start[across], middle), at(end[across], middle)
            path.cubicTo(*bent, at(end[across], arrives))
        else:
            path.lineTo(at(end[across], arrives))
        path.lineTo(at(end[across], end[along]))
        share = min(self.tree.weights[node] / max(self.tree.weights[0], 1e-300), 1.0)
        pen = QPen(self._tint(self._colour(group), 0.5), 1.3 + _WIDEST_BRANCH * share**0.75)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        if node in self.marks.path:
            pen.setColor(QColor(self.look.ink))
            pen.setWidthF(max(pen.widthF(), 3.5))
        elif self._faded(node):
            pen = QPen(self._tint(self.look.muted, 0.6), 1.3, Qt.PenStyle.DashLine)
        elif thin:
            pen.setWidth(0)
        self.painter.strokePath(path, pen)

    def node(self, place: int, group: int) -> None:
        painter, look, node = self.painter, self.look, int(self.layout.nodes[place])
        words, box = self.drawing.words(node), QRectF(*self.layout.boxes[place])
        faded, leaf = self._faded(node), not self.tree.child_count[node]
        ink = look.muted if faded else look.ink

        if words.branch:
            label = QRectF(QPointF(), QPointF(*words.label))
            label.moveCenter(QRectF(*self.layout.labels[place]).center())
            self._plate(label, self.paper, None, 5)
            self._write(label, words.branch, self.drawing.branch_font, ink)

        if node in self.marks.found:
            self._plate(box.adjusted(-4, -4, 4, 4), QColor("#ffd43b"), None, 10)
        elif node == self.marks.chosen:
            self._plate(box.adjusted(-4, -4, 4, 4), self._tint(look.accent, 0.3), None, 10)
        fill, border = self.paper, QPen(self._tint(look.muted, 0.65), 1.1)
        if faded:
            border.setStyle(Qt.PenStyle.DashLine)
        elif leaf:
            colour = self._colour(group)
            fill, border = self._tint(colour, 0.16), QPen(colour, 1.2)
        if node == self.marks.chosen or node in self.marks.path:
            strong = look.ink if node in self.marks.path else look.accent
            border = QPen(QColor(strong), 2.2, border.style())
        elif node == self.marks.hovered:
            border.setColor(QColor(look.ink))
        self._plate(box, fill, border, 10 if leaf else 4)
        self._write(box.adjusted(0, 4, 0, 4 - BAR_ROW), words.title, self.drawing.title_font, ink)

        foot = QRectF(box.left() + PAD, box.bottom() - BAR_ROW + 4, box.width() - 2 * PAD, 14)
        painter.setFont(self.drawing.small_font.font)
        painter.setPen(QColor(look.muted))
        painter.drawText(foot, _RIGHT, words.rows)
        if group >= 0:
            swatch = QRectF(foot.left(), foot.center().y() - SWATCH / 2, SWATCH, SWATCH)
            painter.fillRect(swatch, self._tint(self._colour(group), 0.4 if faded else 1))
        painter.setPen(QColor(ink))
        painter.drawText(foot.adjusted((SWATCH + 3) * (group >= 0), 0, 0, 0), _LEFT, words.share)
        if self.tree.shares is not None or self.tree.values is not None:
            self._bar(QRectF(foot.left(), foot.bottom() + 1, foot.width(), 4), node)
        if not leaf:
            self._tag(QRectF(*self.layout.tags[place]), node)

    def _bar(self, bar: QRectF, node: int) -> None:
        self.painter.fillRect(bar, self._tint(self.look.muted, 0.22))
        parts: list[tuple[QColor, float]] = []
        if self.tree.shares is not None and (total := self.tree.shares[node].sum()) > 0:
            shares = self.tree.shares[node] / total
            shown = np.flatnonzero(shares * bar.width() >= 0.4).tolist()
            parts = [(self._colour(group), shares[group]) for group in shown]
        elif self.tree.values is not None and np.isfinite(self.tree.values[node]):
            low, high = self.drawing.value_range
            share = (self.tree.values[node] / 2 - low / 2) / (high / 2 - low / 2 or 1)
            parts = [(self._colour(0), max(share, 0.03))]
        left = bar.left()
        for colour, share in parts:
            part = QRectF(left, bar.top(), share * bar.width(), bar.height())
            self.painter.fillRect(part, self._tint(colour, 0.4 if self._faded(node) else 1))
            left = part.right()

    def _tag(self, tag: QRectF, node: int) -> None:
        look = self.look
        if self.drawing.folded[node]:
            tag = tag.adjusted(1, 1, 0, -1) if self.layout.sideways else tag.adjusted(0, 2, 0, 0)
            self._plate(tag, self._tint(look.accent, 0.16), None, KNOB / 2)
            self._write(tag, [self.drawing.tag(node)], self.drawing.small_font, look.ink)
        elif node in (self.marks.hovered, self.marks.chosen):
            self._plate(tag.adjusted(1, 1, -1, -1), self.paper, QPen(QColor(look.muted)), KNOB / 2)
            self.painter.drawLine(tag.center() - QPointF(3.5, 0), tag.center() + QPointF(3.5, 0))

    def _plate(self, area: QRectF, fill: QColor, border: QPen | None, radius: float) -> None:
        self.painter.setPen(border or Qt.PenStyle.NoPen)
        self.painter.setBrush(fill)
        self.painter.drawRoundedRect(area, radius, radius)

    def _write(self, area: QRectF, lines: Sequence[str], face: Font, ink: str | QColor) -> None:
        self.painter.setFont(face.font)
        self.painter.setPen(QColor(ink))
        top = area.center().y() - len(lines) * LINE / 2
        for number, line in enumerate(lines):
            row = QRectF(area.left(), top + number * LINE, area.width(), LINE)
            self.painter.drawText(row, _CENTRED, line)

    def _faded(self, node: int) -> bool:
        return self.tree.faded is not None and bool(self.tree.faded[node])

    def _colour(self, group: int) -> QColor:
        return self.look.colour(0 if self.tree.values is not None else group)

    def _tint(self, colour: str | QColor, strength: float) -> QColor:
        """Mixed with the paper rather than translucent, so that crossing branches do not blot."""
        return _mixed(QColor(colour).rgb(), self.paper.rgb(), strength)


@lru_cache(maxsize=256)
def _mixed(own: int, paper: int, strength: float) -> QColor:
    channels = zip(own.to_bytes(4)[1:], paper.to_bytes(4)[1:], strict=True)
    return QColor(*(round(front * strength + back * (1 - strength)) for front, back in channels))


def paint_sketch(
    painter: QPainter, drawing: Drawing, marks: Highlights, to_pixels: QTransform, area: QRectF
) -> None:
    """Lines and coloured blocks. What would fall on the same pixels is drawn once."""
    layout, look = drawing.layout, theme.current()
    scales = np.array([to_pixels.m11(), to_pixels.m22()])
    points = layout.centres * scales + (to_pixels.dx(), to_pixels.dy())
    seen = area.adjusted(-40, -40, 40, 40)
    painter.save()

    def strokes(places: Ints, pen: QPen) -> None:
        ends = np.stack([points[layout.parents[places]], points[places]], axis=1).reshape(-1, 2)
        if len(ends):
            painter.strokePath(pg.arrayToQPath(ends[:, 0], ends[:, 1], "pairs", False), pen)

    branches = _meeting(points, points[layout.parents], seen)
    branches = branches[_apart(points[branches], 1)]
    branches = branches[_apart(points[branches], 1 + len(branches) / 4_000)]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(branches) <= _CURVES_AT_MOST)
    pale = QColor(look.muted)
    pale.setAlpha(130)
    strokes(branches, QPen(pale, 0))
    if marks.path:
        strokes(np.flatnonzero(np.isin(layout.nodes, list(marks.path))), QPen(QColor(look.ink), 3))

    places = _meeting(points, points, seen)
    places = places[_apart(points[places], 2)]
    groups = drawing.groups(layout.nodes[places])
    if len(places) > 2 * _CURVES_AT_MOST:
        _paint_dots(painter, points[places], groups, area)
    else:
        sizes = np.maximum(layout.boxes[places, 2:] * scales.min(), 3)
        blocks = np.hstack([points[places] - sizes / 2, sizes]).tolist()
        painter.setPen(Qt.PenStyle.NoPen)
        for block, group in zip(blocks, groups.tolist(), strict=True):
            painter.setBrush(look.colour(group))
            painter.drawRoundedRect(QRectF(*block), block[3] / 5, block[3] / 5)

    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(QColor(look.ink), 1.5))
    ringed = [*marks.found, *([] if marks.chosen is None else [marks.chosen])]
    rings = places[np.isin(layout.nodes[places], ringed)]
    for place in rings[_apart(points[rings], 12)][:_CURVES_AT_MOST]:
        size = np.maximum(layout.boxes[place, 2:] * scales.min(), 3) + 6
        painter.drawRoundedRect(QRectF(*(points[place] - size / 2), *size), 4, 4)
    painter.restore()


def _paint_dots(painter: QPainter, points: Floats, groups: Ints, area: QRectF) -> None:
    width, height = int(area.width() / 2) + 1, int(area.height() / 2) + 1
    x, y = ((points - (area.left(), area.top())) // 2).astype(np.int64).T
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    used, which = np.unique(groups[inside], return_inverse=True)
    colours = [theme.current().colour(group).rgba() for group in used.tolist()]
    pixels = np.zeros((height, width), np.uint32)
    pixels[y[inside], x[inside]] = np.array(colours, np.uint32)[which]
    image = QImage(pixels.data, width, height, QImage.Format.Format_ARGB32_Premultiplied)
    painter.drawImage(QRectF(area.left(), area.top(), 2 * width, 2 * height), image.copy())


def _meeting(one: Floats, other: Floats, area: QRectF) -> Ints:
    """Which of the rectangles between two corners meet the area."""
    low, high = np.minimum(one, other), np.maximum(one, other)
    across = (high[:, 0] >= area.left()) & (low[:, 0] <= area.right())
    return np.flatnonzero(across & (high[:, 1] >= area.top()) & (low[:, 1] <= area.bottom()))


def _apart(points: Floats, cell: float) -> Ints:
    """One point from each square of a grid."""
    x, y = np.floor(points / cell).astype(np.int64).T
    return np.unique((x << 32) + y, return_index=True)[1]


def legend_entries(
    drawing: Drawing, width: float, most_rows: int
) -> list[tuple[QRectF, int | None, str]]:
    """Where each entry goes, with its group and words. Classes that do not fit are counted."""
    tree, face = drawing.tree, drawing.branch_font
    entries: list[tuple[int | None, str]] = []
    if tree.shares is not None:
        names = enumerate(tree.names[:_LEGEND_AT_MOST])
        entries = [(group, "".join(face.wrap(say(name), 160, 1))) for group, name in names]
    elif tree.values is not None:
        low, high = (format_number(end) for end in drawing.value_range)
        entries = [(0, tr("mean, from {low} to {high}", low=low, high=high))]
    placed: list[tuple[QRectF, int | None, str]] = []
    x, row = 0.0, 0
    for number, (group, words) in enumerate(entries):
        room = face.width(words) + 26
        spare = 70 * (row == most_rows - 1 and number < len(tree.names) - 1)
        if x and x + room + spare > width:
            if row == most_rows - 1:
                break
            x, row = 0.0, row + 1
        placed.append((QRectF(x, row * (LINE + 2), room, LINE + 2), group, words))
        x += room
    if tree.shares is not None and len(placed) < len(tree.names):
        more = tr("+{count} more", count=len(tree.names) - len(placed))
        placed.append((QRectF(x, row * (LINE + 2), 70, LINE + 2), None, more))
        return placed
    key = (
        tr("% = share of all rows") if tree.shares is None else tr("% = share of the largest class")
    )
    if x + face.width(key) <= width:
        placed.append((QRectF(x, row * (LINE + 2), face.width(key), LINE + 2), None, key))
    return placed


def paint_legend(
    painter: QPainter, drawing: Drawing, entries: list[tuple[QRectF, int | None, str]]
) -> None:
    look = theme.current()
    painter.setFont(drawing.branch_font.font)
    painter.setPen(QColor(look.muted))
    for area, group, words in entries:
        if group is not None:
            swatch = QRectF(area.left(), area.center().y() - 5, 10, 10)
            painter.fillRect(swatch, look.colour(group))
        area = area.adjusted(14 * (group is not None), 0, 0, 0)
        painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, words)
