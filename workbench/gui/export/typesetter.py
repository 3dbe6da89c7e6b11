"""Lays a report out and writes it as HTML, PDF or Word. Its pieces are built in a worker; their
figures are painted here, one at a time, so that the window stays alive."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from PySide6.QtGui import QImage

from algorithms.contract.steps import Steps
from algorithms.core.text import Text
from algorithms.report.blocks import Block
from algorithms.report.chart import Chart
from algorithms.report.formula import Formula
from workbench.files.atomic import replacing
from workbench.gui.base import theme
from workbench.gui.base.jobs import Lane
from workbench.gui.blocks.report_view import ReportView
from workbench.gui.export import pictures
from workbench.gui.export.pages import Pages, paginating, write_pdf
from workbench.render.paper import WIDTH, Figure, Piece, Words
from workbench.render.sections import Sections, title_of
from workbench.render.web_page import as_html
from workbench.session.report import Composition
from workbench.session.selection import Selection

REPORT_SUFFIXES = (".pdf", ".docx", ".html")
_SHARPNESS = 2.5  # 240 dots to the inch
_TALLEST = 860


@dataclass(frozen=True)
class Document:
    title: str
    pieces: list[Piece]
    pages: Pages


class Typesetter:
    """Starting on a report drops the one before. `sections` keeps the pins that were worked out."""

    def __init__(
        self, lane: Lane, sections: Sections, failed: Callable[[Text], object] | None = None
    ) -> None:
        self._start, self._sections = partial(lane.start, failed=failed), sections

    def set(self, report: Composition, done: Callable[[Document], object]) -> None:
        paint = partial(self._paint, Words(title_of(report)).text, done)
        self._start(partial(self._sections.pieces, report), paint)

    def write(self, report: Composition, path: Path, done: Callable[[], object]) -> None:
        self.set(report, partial(self._save, path, done))

    def write_pieces(
        self, title: str, items: Callable[[], Any], path: Path, done: Callable[[], object]
    ) -> None:
        """A document that is no report. `items` runs in a worker, and gives lists of pieces."""
        self._start(items, partial(self._paint, title, partial(self._save, path, done)))

    def _save(self, path: Path, done: Callable[[], object], document: Document) -> None:
        self._start(partial(writing, document, path), lambda _: done())

    def _paint(
        self, title: str, done: Callable[[Document], object], items: list[list[Piece]]
    ) -> None:
        figures = (piece for piece in chain(*items) if isinstance(piece, Figure))
        figure = next((each for each in figures if not each.png), None)
        if figure is None:
            return self._start(partial(_document, title, items), done)
        self._finish(figure, _views(figure), partial(self._paint, title, done, items))

    def _finish(self, figure: Figure, views: list[ReportView], then: Callable[[], None]) -> None:
        """Many points are drawn by a worker, so the figure waits for them."""
        if any(cloud.busy for view in views for chart in view.charts for cloud in chart.clouds):
            return self._start(
                partial(time.sleep, 0.01), lambda _: self._finish(figure, views, then)
            )
        self._start(partial(_pack, figure, _image(views)), lambda _: then())


def _document(title: str, items: list[list[Piece]]) -> Steps[Document]:
    return Document(title, list(chain(*items)), (yield from paginating(title, items)))


def writing(document: Document, path: Path) -> Steps[None]:
    """In the format that the path's suffix names."""
    with replacing(path) as temporary:
        if path.suffix.lower() == ".pdf":
            yield from write_pdf(document.title, document.pages, temporary)
        elif path.suffix.lower() == ".docx":
            from workbench.render.word import write_word  # slow to import

            yield from write_word(document.title, document.pieces, temporary)
        else:
            temporary.write_text(as_html(document.title, document.pieces), encoding="utf-8")


@contextmanager
def _on_paper() -> Iterator[None]:
    """Pages are white, whatever the window's theme."""
    shown = theme.current()
    theme.use(theme.LIGHT)
    try:
        yield
    finally:
        theme.use(shown)


@_on_paper()
def _views(figure: Figure) -> list[ReportView]:
    shares = [block.width if isinstance(block, Chart) else 1.0 for block in figure.blocks]
    return [
        _view(figure, block, int(figure.width * share / sum(shares)))
        for block, share in zip(figure.blocks, shares, strict=True)
    ]


@_on_paper()
def _image(views: list[ReportView]) -> tuple[QImage, int, int]:
    """With the size to show it at."""
    picture = pictures.side_by_side([pictures.picture_of(view) for view in views])
    width, height = picture.size.width(), picture.size.height()
    shrink = min(WIDTH / width, _TALLEST / height, 1.0)
    image = picture.image(max(_SHARPNESS * shrink, 1.0))
    for view in views:
        view.close()
        view.deleteLater()
    return image, int(width * shrink), max(int(height * shrink), 1)


def _view(figure: Figure, block: Block, width: int) -> ReportView:
    if isinstance(block, Chart):
        block = replace(block, height=0.0)  # it asks for little, and the page decides
    height = 10 if isinstance(block, Formula) else figure.height
    view = pictures.laid_out([block], width, height, margin=0)
    if figure.selected is not None:
        view.show_selection(Selection(figure.selected))
    if (framing := figure.framing) is not None:
        held = dict.fromkeys(framing.opened, False) | dict.fromkeys(framing.folded, True)
        view.trees[0].set_folds(framing.depth, framing.sideways, held)
    return view


def _pack(figure: Figure, painted: tuple[QImage, int, int]) -> None:
    image, figure.width, figure.height = painted
    figure.png = pictures.png_of(image)
