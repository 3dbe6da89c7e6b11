"""A kernel slid along a signal: at each row, the dot product of the weights and a window of values.

With zeros past the ends, a flipped kernel gives `numpy.convolve(x, k, "same")` and an unflipped one
`numpy.correlate(x, k, "same")`. Oppenheim and Schafer, Discrete-Time Signal Processing (1989).
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np

from algorithms.compute.pool import chunks
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Remark, Text
from algorithms.report.blocks import Beside
from algorithms.report.chart import Axis, Bars, Chart, Layer, Line, Points
from algorithms.report.formula import Formula, Part, joined

Shape: TypeAlias = Literal["average", "gaussian", "edge", "typed"]
Edges: TypeAlias = Literal["zero", "nearest", "mirror", "wrap", "missing"]

SHAPES: dict[str, str] = {
    "average": N_("Moving average"),
    "gaussian": N_("Gaussian"),
    "edge": N_("Edge detector"),
    "typed": N_("Typed weights"),
}
EDGES: dict[str, str] = {
    "zero": N_("Zeros"),
    "nearest": N_("Repeat the end"),
    "mirror": N_("Mirror"),
    "wrap": N_("Wrap around"),
    "missing": N_("Leave missing"),
}
MAX_WIDTH = 2001
_DRAWN = 4000
_PADDING: dict[str, dict[str, Any]] = {
    "zero": {"mode": "constant"},
    "nearest": {"mode": "edge"},
    "mirror": {"mode": "reflect"},
    "wrap": {"mode": "wrap"},
    "missing": {"mode": "constant", "constant_values": np.nan},
}


def preset(shape: str, width: int) -> Floats:
    """Unflipped, the edge detector gives the mean ahead minus the mean behind. The Gaussian's
    window spans two and a half deviations on each side."""
    offsets = np.arange(width) - (width - 1) / 2
    if shape == "edge":
        return np.asarray(np.sign(offsets) / (width // 2))
    weights = np.exp(-0.5 * (5 * offsets / width) ** 2) if shape == "gaussian" else np.ones(width)
    return np.asarray(weights / weights.sum())


@dataclass(frozen=True, eq=False)
class Signal:
    """A column in order. `rows` are the table's positions; those without a time are left out."""

    name: str
    rows: Ints
    ids: Ints
    x: Floats
    axis: Axis
    values: Floats

    @staticmethod
    def of(
        table: Table,
        column: Column,
        order: Column | None,
        *,
        bridge: bool = False,
        trailing: bool = False,
    ) -> Signal:
        """`bridge` draws a line over missing values: a level one if it may not look ahead."""
        if order is None:
            rows, x = np.arange(table.rows), table.ids.astype(np.float64)
            axis = Axis(Text("Row"), whole=True)
        else:
            rows = np.argsort(order.values, kind="stable")[: table.rows - order.missing]
            x, axis = order.values[rows], Axis.of(order)
        values = column.values[rows]
        gaps = ~np.isfinite(values)
        values[gaps] = np.nan
        if bridge and trailing:
            values = values[np.maximum.accumulate(np.where(gaps, 0, np.arange(len(gaps))))]
        elif bridge and not gaps.all():
            values[gaps] = np.interp(np.flatnonzero(gaps), np.flatnonzero(~gaps), values[~gaps])
        return Signal(column.name, rows, table.ids[rows], x, axis, values)


@dataclass(frozen=True, eq=False)
class Slide:
    """`weights` are as they lie over the signal, so already flipped if `flipped`."""

    signal: Signal
    weights: Floats
    edges: str
    flipped: bool
    trailing: bool = False

    @property
    def behind(self) -> int:
        """How many values of a window come before its own row."""
        return len(self.weights) - 1 if self.trailing else len(self.weights) // 2

    @cached_property
    def padded(self) -> Floats:
        if not len(self.signal.values):
            raise Problem("No row has a place in the signal.")
        reach = self.behind, len(self.weights) - 1 - self.behind
        return np.asarray(np.pad(self.signal.values, reach, **_PADDING[self.edges]))

    def window(self, place: int) -> Floats:
        return self.padded[place : place + len(self.weights)]

    def filtered(self) -> Steps[Floats]:
        return (yield from dot_products(self.padded, self.weights))

    def statement(self) -> Text:
        if self.flipped:
            return Remark("The kernel is flipped before it slides: this is convolution.")
        return Remark("The kernel is not flipped: this is cross-correlation.")

    def sentence(self, place: int) -> Text:
        return Text(
            "At row {row}, each weight multiplies the value under it, and the products are added.",
            row=str(self.signal.ids[place]),
        )

    def formula(self, place: int, result: Floats) -> Formula:
        def factor(value: float) -> Part:
            return ("(", value, ")") if value < 0 else value

        pairs = zip(self.weights.tolist(), self.window(place).tolist(), strict=True)
        terms = joined(" + ", [(factor(w), " × ", factor(x)) for w, x in pairs], 7)
        return Formula("w · x = ", *terms, " = ", float(result[place]))

    def chart(self, result: Floats, place: int | None, *extra: Layer) -> Chart:
        """The raw and filtered lines, with the window at `place`."""
        x, raw = self.signal.x, self.signal.values
        layers: list[Layer] = [
            Line(*_outline(x, raw), group=-1, name=Text("raw"), thin=True, markers=len(x) <= 60),
            Line(*_outline(x, result), group=0, name=Text("filtered")),
        ]
        if place is not None:
            start = place - self.behind
            under, here = slice(max(start, 0), start + len(self.weights)), slice(place, place + 1)
            layers.append(Line(x[under], raw[under], 1, Text("window"), markers=self.behind < 15))
            layers.append(Points(x[here], result[here], style="centre"))
        caption = None
        if len(x) > _DRAWN:
            caption = Text(
                "The lines are drawn through the highs and lows of {count} rows.", count=len(x)
            )
        axis = Axis(self.signal.name)
        return Chart(Text("Signal"), self.signal.axis, axis, (*layers, *extra), caption, height=1.2)

    def close_up(self, place: int, *on_kernel: Layer) -> Beside:
        """The weights beside the values that they multiply."""
        offsets = np.arange(len(self.weights), dtype=np.float64) - self.behind
        axis = Axis(whole=True, limits=(offsets[0] - 0.6, offsets[-1] + 0.6))
        reach = 1.6 * float(np.abs(self.weights).max()) or 1.0  # room to drag a weight either way
        bars = Bars(offsets, self.weights, 0.5, groups=2)
        values = Line(offsets, self.window(place), 1, markers=True)
        return Beside(
            (
                Chart(
                    Text("Weights w"),
                    axis,
                    Axis(limits=(-reach, reach)),
                    (bars, *on_kernel),
                    height=0.7,
                ),
                Chart(Text("Values x in the window"), axis, Axis(), (values,), height=0.7),
            )
        )


def dot_products(values: Floats, weights: Floats) -> Steps[Floats]:
    """One for each whole window. Missing where the window has a gap or the sum overflows."""
    result = np.empty(len(values) - len(weights) + 1)
    for piece in chunks(len(result), max(1024, 20_000_000 // (len(weights) + 20))):
        result[piece] = np.correlate(values[piece.start : piece.stop + len(weights) - 1], weights)
        yield Step(piece.stop / len(result))
    result[np.isinf(result)] = np.nan
    return result


def _outline(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The least and greatest point of each short stretch, so that no spike is lost."""
    if len(x) <= _DRAWN:
        return x, y
    size = -(-2 * len(x) // _DRAWN)
    blocks = np.append(y, np.full(-len(y) % size, np.nan)).reshape(-1, size)
    starts = np.arange(len(blocks)) * size
    lows = starts + np.fmin(blocks, np.inf).argmin(axis=1)
    highs = starts + np.fmax(blocks, -np.inf).argmax(axis=1)
    kept = np.union1d(lows, highs)
    return x[kept], y[kept]
