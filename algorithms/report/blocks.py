"""What algorithms show: reports made of a closed set of blocks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from algorithms.core.record import Bools, Floats, Ints
from algorithms.core.text import Label, Text
from algorithms.report.chart import Chart
from algorithms.report.formula import Formula
from algorithms.report.hierarchy import Hierarchy

Cell: TypeAlias = "Label | float | None"
Format: TypeAlias = int | Literal["p", "percent", "mixed"]


@dataclass(frozen=True)
class Heading:
    text: Label


@dataclass(frozen=True)
class Notice:
    """Something the reader should not miss."""

    text: Text


@dataclass(frozen=True)
class Verbatim:
    """Lines in a fixed-width font, never translated."""

    text: str


@dataclass(frozen=True, eq=False)
class Grid:
    """A table of cells, of any size; None and NaN are blank.

    `shade` tints cells from -1 to 1, which makes a heat map. `faded` and `strong` mark cells.
    `on_cell` gets the row and column of a click, in a worker thread. A row's name counts as its
    first cell, unless clicks are `by_column`; then a column's name does.

    A column's floats share one number of decimals, about `digits`; an `int` is a count and has
    none. `formats` overrules that, by a column's place: a number of decimals, "p" for p-values
    (small ones read "< 0.001"), "percent" for shares of 1, or "mixed" for unlike quantities.
    """

    title: Label
    columns: Sequence[Label]
    cells: Sequence[Sequence[Cell]] | Floats | Ints
    rows: Sequence[Label] | None = None
    digits: int = 3
    shade: Floats | None = None
    faded: Bools | None = None
    strong: Bools | None = None
    on_cell: Callable[[int, int], Reply] | None = None
    caption: Label | None = None
    formats: Mapping[int, Format] = field(default_factory=dict)
    by_column: bool = False


@dataclass(frozen=True)
class Offer:
    """A button. Outside the window it is left out."""

    title: Text
    on_press: Callable[[], Reply]


@dataclass(frozen=True)
class Beside:
    """Blocks set side by side. More than three wrap into rows."""

    blocks: Sequence[Block]


Block: TypeAlias = (
    Text | Heading | Notice | Verbatim | Formula | Grid | Chart | Hierarchy | Offer | Beside
)
Report: TypeAlias = tuple[Block, ...]


@dataclass(frozen=True, eq=False)
class Reply:
    """What a click or a drag asks of the window. Any mix may be given."""

    explain: Report | None = None
    """Shown in the Explain pane."""
    rows: Ints | None = None
    """Row ids that become the selection."""
    adds: bool = False
    """The rows join the selection instead."""
    options: Mapping[str, Any] | None = None
    """The view is built again with these options changed."""
    settings: Mapping[str, Any] | None = None
    """The method runs again with these settings changed."""
    step: Any = None
    """A `Filter`, added to the dataset's steps."""
    run: Any = None
    """An `Algorithm`, run on the same data, in the tab that it belongs to."""
    threshold: float | None = None
    """The run predicts its positive class from this probability up."""
    testing: Mapping[str, Any] | None = None
    """The method runs again with these settings of its test changed."""
    positive: str | None = None
    """This class becomes the positive one, and the method runs again."""


def flattened(report: Sequence[Block]) -> Iterator[Block]:
    """Every block in reading order, with `Beside` opened."""
    for block in report:
        if isinstance(block, Beside):
            yield from flattened(block.blocks)
        else:
            yield block


def words_and_picture(report: Sequence[Block]) -> tuple[Report, Report]:
    """Part a step's report into what is read and what is looked at."""
    words = (Text, Formula, Notice, Heading)
    return (
        tuple(block for block in report if isinstance(block, words)),
        tuple(block for block in report if not isinstance(block, words)),
    )
