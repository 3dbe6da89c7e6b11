"""Columns as a matrix of numbers: missing cells filled, labels as indicators, numbers scaled."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import ClassVar, Literal, Self, TypeAlias, TypeVar

import numpy as np
from pydantic import model_validator

from algorithms.compute import pool
from algorithms.compute.kernels import kernel, reordered_kernel
from algorithms.compute.pacing import paced
from algorithms.contract.steps import Steps, finish
from algorithms.core.record import Floats, Record, setting
from algorithms.core.sparse import MANY_COLUMNS
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Text

T = TypeVar("T")
Scale: TypeAlias = Literal["standard", "range", "none"]

MAX_CELLS = 400_000_000


def scale_setting(default: Scale) -> Scale:
    choices = {"standard": N_("Standardised"), "range": N_("Range 0 to 1"), "none": N_("None")}
    return setting(default, N_("Scaling"), choices=choices)


class Encoder(Record):
    """A matrix column is (value − `shift`) / `spread`. A missing cell takes `fill` first: the
    training mean, or the commonest label. Standardising uses the population deviation."""

    kind: ClassVar[str] = "encoder"
    schema_table: Table
    scale: Scale
    fill: Floats
    shift: Floats
    spread: Floats
    notices: tuple[Text, ...] = ()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        width = sum(_width(column) for column in self.columns)
        if self.fill.shape != (len(self.columns),) or not (
            self.shift.shape == self.spread.shape == (width,)
        ):
            raise ValueError("shapes")
        # Kernels take a label's code as an index, unchecked.
        fills = zip(self.columns, self.fill, strict=True)
        if not all(0 <= fill < max(len(c.labels), 1) for c, fill in fills if c.labelled):
            raise ValueError("fill")
        return self

    @staticmethod
    def fit(
        table: Table,
        scale: Scale,
        columns: Sequence[Column] | None = None,
        indicator: float = 1.0,
    ) -> Encoder:
        """Columns that never vary are left out, with a notice. `indicator` is the value of a
        label's column: with √½, two different labels are a distance of 1 apart."""
        return finish(Encoder.fitting(table, scale, columns, indicator))

    @staticmethod
    def fitting(
        table: Table,
        scale: Scale,
        columns: Sequence[Column] | None = None,
        indicator: float = 1.0,
    ) -> Steps[Encoder]:
        """`fit`, with pauses."""
        offered = table.inputs if columns is None else tuple(columns)
        yield from _each_column(lambda column: column.span, offered, table.rows)
        kept = [column for column in offered if column.varies]
        notices = []
        if idle := [column.name for column in offered if not column.varies]:
            notices.append(Text("Set aside as constant or empty: {names}.", names=idle))
        if gaps := [column.name for column in kept if column.missing]:
            notices.append(
                Text("Missing cells take the mean or the commonest label in: {names}.", names=gaps)
            )
        weights = table.weights if table.rows and np.ptp(table.weights) else table.weights[:0]
        total = float(table.weights.sum())
        parts = yield from _each_column(
            lambda c: _statistics(c, weights, total, scale, indicator), kept, table.rows
        )
        widths = [_width(column) for column in kept]
        fill, shift, spread = np.array(parts).reshape(-1, 3).T
        return Encoder(
            schema_table=table.with_columns(kept).schema(),
            scale=scale,
            fill=fill.copy(),
            shift=np.repeat(shift, widths),
            spread=np.repeat(spread, widths),
            notices=tuple(notices),
        )

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.schema_table.columns

    @property
    def width(self) -> int:
        return len(self.shift)

    @property
    def names(self) -> list[str]:
        """A name for each matrix column, such as `age` or `outlook=sunny`."""
        return [
            name
            for column in self.columns
            for name in (
                [f"{column.name}={label}" for label in column.labels]
                if column.labelled
                else [column.name]
            )
        ]

    def encode(self, table: Table) -> Floats:
        result = self.room(table)
        size = max(2**16 // max(self.width, 1), 2048)
        pool.each(lambda rows: self.write(table, rows, result[rows]), pool.chunks(table.rows, size))
        return result

    def room(self, table: Table) -> Floats:
        """An unfilled matrix for the table's rows."""
        if table.rows * self.width > MAX_CELLS:
            raise Problem(
                "{rows} rows by {width} encoded columns pass the limit of {limit} cells. "
                "Sample the rows, merge rare labels or set columns aside.",
                rows=table.rows,
                width=self.width,
                limit=MAX_CELLS,
            )
        return np.empty((table.rows, self.width))

    def write(self, table: Table, rows: slice, out: Floats) -> None:
        """Encode some rows into `out`, which is quickest if it is stored column by column."""
        place, shift, spread = 0, self.shift.tolist(), self.spread.tolist()
        for column, fill in zip(self.columns, self.fill.tolist(), strict=True):
            values = table[column.name].values[rows]
            if column.labelled:
                codes = np.where(np.isnan(values), fill, values).astype(np.int64)
                marks = out[:, place : place + len(column.labels)]
                marks[:] = 0.0
                marks[np.arange(len(marks)), codes] = 1 / spread[place]
                place += len(column.labels)
            else:
                _scale(values, fill, shift[place], spread[place], out[:, place])
                place += 1

    def centred(self) -> Encoder:
        """The same scaling, with each number measured from its training mean."""
        widths = [_width(column) for column in self.columns]
        means = np.where([column.labelled for column in self.columns], 0.0, self.fill)
        return self.changed(shift=np.repeat(means, widths))

    def uncentred(self) -> Encoder:
        """Where many columns are sparse, they are divided by their deviation but keep their mean,
        so that 0 stays 0. A model with an intercept loses nothing by it."""
        sparse = np.array([column.block is not None for column in self.columns], bool)
        if self.scale != "standard" or sparse.sum() <= MANY_COLUMNS:
            return self
        widths = [_width(column) for column in self.columns]
        return self.changed(shift=np.where(np.repeat(sparse, widths), 0.0, self.shift))

    def decode(self, matrix: Floats) -> Floats:
        """Back to original units; a label's column becomes its share."""
        return matrix * self.spread + self.shift

    def statement(self) -> Text:
        """The scaling in words, so that a hand calculation can agree."""
        centred = np.array_equal(self.shift, self.centred().shift)
        if self.scale == "standard" and not centred and any(c.block for c in self.columns):
            return Text(
                "Numbers are standardised: (x − mean) / standard deviation. Sparse columns, such "
                "as words, are only divided by their deviation."
            )
        if self.scale == "standard":
            return Text("Numbers are standardised: (x − mean) / standard deviation.")
        if self.scale == "range":
            return Text("Numbers are scaled from 0 to 1: (x − minimum) / (maximum − minimum).")
        return Text("Numbers are in their original units.")


def _width(column: Column) -> int:
    return len(column.labels) if column.labelled else 1


def _each_column(
    function: Callable[[Column], T], columns: Sequence[Column], rows: int
) -> Steps[list[T]]:
    # Short columns go in batches, since handing one to a thread costs more than reading it.
    batches = pool.chunks(len(columns), 2**19 // max(rows, 1000) + 1)
    parts = yield from paced(lambda batch: [function(column) for column in columns[batch]], batches)
    return [result for part in parts for result in part]


def _statistics(
    column: Column, weights: Floats, total: float, scale: Scale, indicator: float
) -> tuple[float, float, float]:
    """`weights` is empty where all rows count alike, and `total` is the weight of all rows."""
    if column.block is None:
        values = column.values
    else:  # one cell stands for all the zeros
        rows, values = column.block.listed(column.place)
        weights, total = (
            (weights[rows], total) if len(weights) else (np.ones(len(rows)), column.rows)
        )
        values, weights = np.append(values, 0.0), np.append(weights, max(total - weights.sum(), 0))
        values.flags.writeable = weights.flags.writeable = False
    if len(weights) and not weights[~np.isnan(values)].any():
        weights = weights[:0]
    if column.labelled:
        counts = np.bincount(column.codes + 1, weights if len(weights) else None)[1:]
        return float(counts.argmax()), 0.0, 1 / indicator
    low, high = column.span
    if not high - low < 1e150:
        raise Problem("{name} holds values too large to compute with.", name=column.name)
    # Working from 0 to 1 keeps the squares of very large and very small values in range.
    unit = max(high - low, 1e-300)
    mean = low + unit * _moments(values, weights, low, 1 / unit)[0]
    if scale == "standard":
        offset, square = _moments(values, weights, mean, 1 / unit)
        return mean, mean, unit * math.sqrt(max(square - offset**2, 0.0)) or 1.0
    return (mean, low, high - low) if scale == "range" else (mean, 0.0, 1.0)


@kernel
def _scale(values: Floats, fill: float, shift: float, spread: float, out: Floats) -> None:
    for row in range(min(len(values), len(out))):
        out[row] = ((fill if np.isnan(values[row]) else values[row]) - shift) / spread


@reordered_kernel
def _moments(values: Floats, weights: Floats, origin: float, factor: float) -> tuple[float, float]:
    """The mean of (value − origin) × factor over the known values, and that of its square."""
    mass = first = second = 0.0
    for row in range(len(values)):
        known = not np.isnan(values[row])
        gap = (values[row] - origin if known else 0.0) * factor
        weight = (weights[row] if len(weights) else 1.0) if known else 0.0
        mass += weight
        first += weight * gap
        second += weight * gap * gap
    return first / mass, second / mass
