"""Charts as data. A `group` is an index into the palette, so a class keeps its colour and shape
everywhere; -1 is the neutral grey of noise, missing values and backgrounds."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from algorithms.core.record import Bools, Floats, Ints
from algorithms.core.table import Column
from algorithms.core.text import Label

_Reply: TypeAlias = Any  # a `blocks.Reply`, which may hold blocks like these in its turn


@dataclass(frozen=True)
class Axis:
    """`ticks` name the positions 0, 1, 2, …; `whole` keeps ticks to whole numbers. Give true
    values on a `log` axis. `reverse` puts the least value at the top or right."""

    title: Label = ""
    ticks: Sequence[Label] | None = None
    limits: tuple[float, float] | None = None
    log: bool = False
    whole: bool = False
    dates: bool = False
    reverse: bool = False
    hidden: bool = False

    @staticmethod
    def of(column: Column) -> Axis:
        ticks = column.labels if column.labelled else None
        return Axis(column.name, ticks, dates=column.kind == "date")


@dataclass(frozen=True, eq=False)
class Points:
    """Any number of points; NaN ones are left out. With `ids` they join the shared selection.

    `groups` colours by index and `names` are the groups' legend; `values` colours by a ramp.
    `name` is one legend entry for the whole layer. `strength` fades points, from 0 to 1.
    `image` gives the small picture shown while the pointer is on a point, and `row_name`
    its row's name, which row_names.py fills in.
    """

    x: Floats
    y: Floats
    ids: Ints | None = None
    groups: Ints | int = 0
    names: Sequence[Label] = ()
    name: Label | None = None
    style: Literal["dot", "small", "hollow", "ring", "cross", "centre"] = "dot"
    values: Floats | None = None
    sizes: Floats | None = None
    strength: Floats | None = None
    image: Callable[[int], Floats] | None = None
    row_name: Callable[[int], str] | None = None


@dataclass(frozen=True, eq=False)
class Line:
    """NaN breaks the line, so one layer can hold many segments. Group None is the ink colour."""

    x: Floats
    y: Floats
    group: int | None = 0
    name: Label | None = None
    dashed: bool = False
    markers: bool = False
    thin: bool = False


@dataclass(frozen=True, eq=False)
class Bars:
    """`heights` has one value a bar, or one row a group to stack them, with `names` as legend.
    Bars rise from `starts`."""

    positions: Floats
    heights: Floats
    width: float = 0.8
    groups: Ints | int = 0
    names: Sequence[Label] = ()
    horizontal: bool = False
    starts: Floats | float = 0.0


@dataclass(frozen=True, eq=False)
class Field:
    """A coloured background: `values[row, column]`, row 0 at the bottom, over left, right,
    bottom and top. Whole-number arrays are groups, faded by `strength`; others use a ramp."""

    values: Floats | Ints
    extent: tuple[float, float, float, float]
    strength: Floats | None = None


@dataclass(frozen=True, eq=False)
class Labels:
    """Words at points. Where two would overlap the later is hidden until the user zooms in.
    They stand `beside` points that must stay in sight."""

    x: Floats
    y: Floats
    texts: Sequence[Label]
    boxed: bool = False
    groups: Ints | None = None
    beside: bool = False


@dataclass(frozen=True, eq=False)
class Arrows:
    from_x: Floats
    from_y: Floats
    to_x: Floats
    to_y: Floats
    group: int | None = None
    widths: Floats | None = None


@dataclass(frozen=True)
class Guide:
    """A dashed line across the chart where `axis` has this value."""

    axis: Literal["x", "y"]
    value: float
    name: Label = ""


@dataclass(frozen=True)
class Handle:
    """Something to drag: a point, or a line across the chart when x or y is None. `on_drop`
    gets the new x and y, in a worker thread."""

    x: float | None
    y: float | None
    on_drop: Callable[[float, float], _Reply]
    name: Label = ""
    group: int | None = None


Layer: TypeAlias = Points | Line | Bars | Field | Labels | Arrows | Guide | Handle


@dataclass(frozen=True, eq=False)
class Chart:
    """Layers are drawn in order. `on_click` gets the x and y of a click, in a worker thread.
    `pointer_radius` draws a circle of these x and y radii under the pointer. `height` and
    `width` are its share of the room beside other charts."""

    title: Label
    x: Axis
    y: Axis
    layers: Sequence[Layer]
    caption: Label | None = None
    square: bool = False
    on_click: Callable[[float, float], _Reply] | None = None
    pointer_radius: tuple[float, float] | None = None
    height: float = 1.0
    width: float = 1.0


def marked(points: Points, which: Bools, name: Label) -> Points:
    """Rings around some of the points, such as those a model got wrong."""
    ids = None if points.ids is None else points.ids[which]
    return Points(points.x[which], points.y[which], ids, name=name, style="ring")
