"""Columns as a matrix of numbers: missing cells filled, labels as indicators, numbers scaled."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, Literal, Self, TypeAlias

import numpy as np
from pydantic import model_validator

from algorithms.core import pool
from algorithms.core.record import Floats, Record, setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Text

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
        offered = table.inputs if columns is None else tuple(columns)
        pool.each(lambda column: column.span, offered)
        kept = [column for column in offered if column.varies]
        notices = []
        if idle := [column.name for column in offered if not column.varies]:
            notices.append(Text("Set aside as constant or empty: {names}.", names=idle))
        if gaps := [column.name for column in kept if column.missing]:
            notices.append(
                Text("Missing cells take the mean or the commonest label in: {names}.", names=gaps)
            )
        weights = None if np.ptp(table.weights if table.rows else 0) == 0 else table.weights
        parts = pool.each(lambda column: _statistics(column, weights, scale, indicator), kept)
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
        if table.rows * self.width > MAX_CELLS:
            raise Problem(
                "{rows} rows by {width} encoded columns pass the limit of {limit} cells. "
                "Sample the rows, merge rare labels or set columns aside.",
                rows=table.rows,
                width=self.width,
                limit=MAX_CELLS,
            )
        result = np.zeros((table.rows, self.width))
        sources = [table[column.name] for column in self.columns]

        def fill_in(rows: slice) -> None:
            part, place = result[rows], 0
            for column, source, fill in zip(self.columns, sources, self.fill, strict=True):
                values = source.values[rows]
                if source.missing:
                    values = np.where(np.isnan(values), fill, values)
                if column.labelled:
                    part[np.arange(len(part)), place + values.astype(np.int64)] = 1.0
                else:
                    part[:, place] = values
                place += _width(column)
            part -= self.shift
            part /= self.spread

        pool.each(fill_in, pool.chunks(table.rows, 8192))
        return result

    def decode(self, matrix: Floats) -> Floats:
        """Back to original units; a label's column becomes its share."""
        return matrix * self.spread + self.shift

    def statement(self) -> Text:
        """The scaling in words, so that a hand calculation can agree."""
        if self.scale == "standard":
            return Text("Numbers are standardised: (x − mean) / standard deviation.")
        if self.scale == "range":
            return Text("Numbers are scaled from 0 to 1: (x − minimum) / (maximum − minimum).")
        return Text("Numbers are in their original units.")


def _width(column: Column) -> int:
    return len(column.labels) if column.labelled else 1


def _statistics(
    column: Column, weights: Floats | None, scale: Scale, indicator: float
) -> tuple[float, float, float]:
    values = column.values
    if column.missing:
        known = ~np.isnan(values)
        values, weights = values[known], None if weights is None else weights[known]
    if weights is not None and not weights.any():
        weights = None
    if column.labelled:
        return float(np.bincount(values.astype(np.int64), weights).argmax()), 0.0, 1 / indicator
    low, high = column.span
    if not high - low < 1e150:
        raise Problem("{name} holds values too large to compute with.", name=column.name)
    # Working from 0 to 1 keeps the squares of very large and very small values in range.
    unit = (values - low) / (high - low)
    centre = float(np.average(unit, weights=weights))
    mean = low + centre * (high - low)
    if scale == "standard":
        unit -= centre
        deviation = float(np.sqrt(np.average(unit * unit, weights=weights))) * (high - low)
        return mean, mean, deviation or 1.0
    return (mean, low, high - low) if scale == "range" else (mean, 0.0, 1.0)
