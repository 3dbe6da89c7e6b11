"""Blocks as pieces of a page: the words, tables and figures that HTML, PDF and Word all write.

Lengths are in pixels, 96 to the inch.
"""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal, TypeAlias, assert_never

import numpy as np

from algorithms.core.record import Ints
from algorithms.core.text import Remark, Text
from algorithms.report.blocks import (
    Beside,
    Block,
    Grid,
    Heading,
    Notice,
    Offer,
    Verbatim,
    flattened,
)
from algorithms.report.chart import Chart
from algorithms.report.formula import Formula
from algorithms.report.hierarchy import Hierarchy
from workbench.render.gestures import printed
from workbench.render.language import tr
from workbench.render.text import SHOWN_COLUMNS, SHOWN_ROWS, formula_text, grid_rows, letter_width
from workbench.session.report import Framing, Part

Style: TypeAlias = Literal[
    "title", "heading", "subheading", "label", "body", "notice", "caption", "code"
]

WIDTH, TREE_HEIGHT = 680, 520
"""The width of an A4 page within margins of 15 mm, and the room that a tree is folded to fit."""
INK, MUTED, ACCENT, RULE, PANEL, WARNING = (
    "1c2420",
    "5c6862",
    "1f7a4d",
    "d3d9d4",
    "f3f5f3",
    "fff4d6",
)
PADDING = 6
"""Beside the text of a cell."""

_LETTER, _LINE = 7.4, 19
_NARROWEST_TEXT, _LONGEST_CELL, _MOST_LINES, _LONGEST_LINE = 14, 300, 400, 1000
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Words:
    """`part` is the part of a view that they belong to, and go with."""

    text: str
    style: Style = "body"
    part: Part | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", _UNPRINTABLE.sub(" ", self.text))

    @property
    def leads(self) -> bool:
        """Whether they must stay on the page of what follows."""
        return self.style in ("title", "heading", "subheading", "label")


@dataclass(frozen=True)
class Box:
    """A cell. `fill` is a colour as six hexadecimal digits."""

    text: str
    number: bool = False
    bold: bool = False
    colour: str = INK
    fill: str | None = None


@dataclass(frozen=True)
class Sheet:
    """A table that fits across the page. `header` may be empty."""

    header: Sequence[Box]
    rows: Sequence[Sequence[Box]]
    widths: Sequence[int]
    part: Part | None = "tables"


@dataclass(eq=False)
class Figure:
    """Charts side by side, a tree or a formula. The window paints `png`, and sets its true size."""

    blocks: Sequence[Chart | Hierarchy | Formula]
    description: str
    height: int
    part: Part | None = "pictures"
    framing: Framing | None = None
    selected: Ints | None = None
    width: int = WIDTH
    png: bytes = b""


Piece: TypeAlias = Words | Sheet | Figure


def pieces_of(
    report: Sequence[Block],
    framings: Sequence[Framing] = (),
    selected: Ints | None = None,
    most_rows: int = SHOWN_ROWS,
) -> list[Piece]:
    pictures = [block for block in flattened(report) if isinstance(block, Chart | Hierarchy)]
    framed = {id(pictures[f.picture]): f for f in framings if 0 <= f.picture < len(pictures)}
    pieces = [piece for block in report for piece in _pieces(block, framed, most_rows)]
    for piece in pieces:
        if isinstance(piece, Figure):
            piece.selected = selected
    return [piece for piece in pieces if not isinstance(piece, Words) or piece.text.strip()]


def _pieces(block: Block, framed: dict[int, Framing], most_rows: int) -> Iterator[Piece]:
    match block:
        case Text():
            yield Words(printed(block))
        case Heading():
            yield Words(printed(block.text), "subheading")
        case Notice():
            yield Words(
                printed(block.text), "caption" if isinstance(block.text, Remark) else "notice"
            )
        case Verbatim():
            lines = [line[:_LONGEST_LINE] for line in block.text.split("\n", _MOST_LINES)]
            yield Words("\n".join(lines[:_MOST_LINES]).expandtabs(), "code")
            if len(lines) > _MOST_LINES:
                yield _rest_left_out()
        case Grid():
            yield from _sheets(block, most_rows)
        case Formula():
            yield Figure([block], _clean(formula_text(block.parts)), 4 * _LINE, "formulas")
        case Hierarchy():
            title = printed(block.title)
            tree = replace(block, title=title)
            yield Figure([tree], _clean(title), TREE_HEIGHT, framing=framed.get(id(block)))
        case Chart():
            yield from _charts([block], framed)
        case Beside():
            for charted, blocks in groupby(block.blocks, lambda each: isinstance(each, Chart)):
                if charted:
                    yield from _charts([b for b in blocks if isinstance(b, Chart)], framed)
                else:
                    yield from (p for inner in blocks for p in _pieces(inner, framed, most_rows))
        case Offer():
            pass
        case _:
            assert_never(block)


def _charts(charts: Sequence[Chart], framed: dict[int, Framing]) -> Iterator[Piece]:
    """Up to three across. Captions, and the title of a lone chart, are set as text."""
    across = 2 if len(charts) == 4 else min(len(charts), 3)
    if across == 1:
        yield Words(printed(charts[0].title), "label", "pictures")
    for start in range(0, len(charts), across):
        line = charts[start : start + across]
        titles = [printed(chart.title) for chart in line]
        bare = [
            _framed(replace(chart, title=title * (across > 1), caption=None), framed.get(id(chart)))
            for chart, title in zip(line, titles, strict=True)
        ]
        height = max(_chart_height(chart, across) for chart in line)
        yield Figure(bare, _clean(", ".join(titles)), height, width=WIDTH * len(line) // across)
    for caption in dict.fromkeys(printed(chart.caption) for chart in charts):
        yield Words(caption, "caption", "pictures")


def _framed(chart: Chart, framing: Framing | None) -> Chart:
    if framing is None or framing.limits is None:
        return chart
    x, y = framing.limits[:2], framing.limits[2:]
    return replace(chart, x=replace(chart.x, limits=x), y=replace(chart.y, limits=y))


def _chart_height(chart: Chart, across: int) -> int:
    if chart.y.ticks is not None and chart.y.reverse:  # a list of names, each with its own line
        return int(np.clip(70 + 22 * len(chart.y.ticks), 140, TREE_HEIGHT))
    usual = (420 if chart.square else 310, 270, 190)[across - 1]
    return int(usual * np.clip(chart.height, 0.7, 1.1))


def _sheets(grid: Grid, most_rows: int) -> Iterator[Piece]:
    """A table too wide for the page is cut into several, each with the rows' names."""
    header, *body = grid_rows(grid, most_rows, SHOWN_COLUMNS)
    named = int(grid.rows is not None)
    rows = [
        [
            Box(_clean(text)) if n < named else _box(grid, row, n - named, text)
            for n, text in enumerate(texts)
        ]
        for row, texts in enumerate(body)
    ]
    columns = [[row[n] for row in rows if n < len(row)] for n in range(len(header))]
    heads = [
        Box(_clean(text), any(box.number for box in boxes), bold=True, fill=PANEL)
        for text, boxes in zip(header, columns, strict=True)
    ]
    needs = [_widths(head, boxes) for head, boxes in zip(heads, columns, strict=True)]
    bands = [list(range(named))]
    for place in range(named, len(heads)):
        if len(bands[-1]) > named and sum(needs[n][0] for n in (*bands[-1], place)) > WIDTH:
            bands.append(list(range(named)))
        bands[-1].append(place)
    yield Words(printed(grid.title), "label", "tables")
    for band in bands if rows and heads else ():
        cells = [[row[n] if n < len(row) else Box("") for n in band] for row in rows]
        top = [heads[n] for n in band] if any(header) else []
        yield Sheet(top, cells, _shared([needs[n] for n in band]))
    if len(grid.cells) > most_rows or len(grid.columns) > SHOWN_COLUMNS:
        cut = tr(
            "Only the start of this table is shown. It has {rows:row|rows} and "
            "{columns:column|columns}.",
            rows=len(grid.cells),
            columns=len(grid.columns),
        )
        yield Words(cut, "caption", "tables")
    yield Words(printed(grid.caption), "caption", "tables")


def _box(grid: Grid, row: int, column: int, text: str) -> Box:
    fill = None
    if grid.shade is not None and not math.isnan(shade := float(grid.shade[row, column])):
        hue = (0, 114, 178) if shade > 0 else (213, 94, 0)
        fill = "".join(f"{round(255 + (c - 255) * 0.5 * min(abs(shade), 1.0)):02x}" for c in hue)
    return Box(
        _clean(text),
        isinstance(grid.cells[row][column], numbers.Real),
        grid.strong is not None and bool(grid.strong[row, column]),
        MUTED if grid.faded is not None and grid.faded[row, column] else INK,
        fill,
    )


def _clean(text: str) -> str:
    text = _UNPRINTABLE.sub(" ", text).replace("\n", " ").replace("\t", " ")
    return text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 1] + "…"


def _widths(head: Box, boxes: Sequence[Box]) -> tuple[int, int]:
    """The least and the ideal width of a column. Words wrap, and numbers never do."""
    ideal = max([letter_width(head.text) + 1, *(letter_width(box.text) for box in boxes)])
    unbroken = [letter_width(box.text) for box in boxes if box.number]
    wrapping = [*head.text.split(), *(box.text for box in boxes if not box.number)]
    least = max([2, *unbroken, *(min(letter_width(text), _NARROWEST_TEXT) for text in wrapping)])
    least, ideal = (math.ceil(n * _LETTER) + 2 * PADDING + 4 for n in (least, max(least, ideal)))
    return least, ideal


def _shared(needs: Sequence[tuple[int, int]]) -> list[int]:
    """The widest columns give way first."""
    least, ideal = np.array(needs).T
    if ideal.sum() <= WIDTH:
        return [int(width) for width in ideal + min((WIDTH - ideal.sum()) // len(ideal), 16)]
    choices = np.clip(np.arange(WIDTH)[:, None], least, ideal)
    return [int(width) for width in choices[max((choices.sum(axis=1) <= WIDTH).sum() - 1, 0)]]


def shortened(pieces: Sequence[Piece], room: int) -> list[Piece]:
    """As much of the start as fills about this height, and a line to say so if that is not all."""
    kept: list[Piece] = []
    for piece in pieces:
        heights = np.cumsum(_heights(piece))
        fitting = int((heights <= room).sum())
        if fitting == len(heights) or (isinstance(piece, Figure) and room >= TREE_HEIGHT / 2):
            kept.append(piece)
            room -= heights[-1]
            continue
        if isinstance(piece, Sheet) and fitting > 3:
            kept.append(replace(piece, rows=piece.rows[: fitting - 1]))
        elif isinstance(piece, Words) and fitting > 3:
            kept.append(replace(piece, text="\n".join(piece.text.split("\n")[:fitting])))
        while kept and isinstance(kept[-1], Words) and kept[-1].leads:
            kept.pop()
        return [*kept, _rest_left_out()]
    return kept


def _heights(piece: Piece) -> list[float]:
    """Roughly, for each row or line; a table's header comes first."""

    def lines(text: str, width: int) -> int:
        return max(math.ceil(letter_width(text) * _LETTER / (width - 2 * PADDING)), 1)

    if isinstance(piece, Figure):
        return [piece.height + 8]
    if isinstance(piece, Words):
        return [_LINE * lines(line, WIDTH) + 6 for line in piece.text.split("\n")]
    texts = ([box.text for box in row] for row in (piece.header, *piece.rows))
    return [_LINE * max(map(lines, row, piece.widths), default=0) + 4 for row in texts]


def _rest_left_out() -> Words:
    return Words(tr("The rest is left out here."), "caption")
