"""Observed columns as the arrays that the passes read: symbols for labels, numbers for the rest."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from algorithms.compute import pool
from algorithms.compute.encoding import Encoder, Scale
from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.steps import Step, Steps, aside, finish
from algorithms.core.record import Bools, Floats, Ints, Record
from algorithms.core.table import Column, Table
from algorithms.core.text import Problem, Text
from algorithms.methods.sequence.grouping import Sequences

MAX_CELLS = 100_000_000


@dataclass(frozen=True, eq=False)
class Observations:
    """Rows in sequence order. `symbols` index the labels of all nominal columns laid end to end,
    with -1 for a missing cell; a missing number is NaN. `ids` are the rows' ids."""

    symbols: NDArray[np.int32]
    numbers: Floats
    first: Bools
    ids: Ints

    def __len__(self) -> int:
        return len(self.first)

    @property
    def bounds(self) -> Ints:
        """Where each sequence begins, and where the last one ends."""
        return np.append(np.flatnonzero(self.first), len(self))

    def take(self, places: Ints) -> Observations:
        """Ascending places; a new sequence begins wherever they jump."""
        first = self.first[places] | (np.diff(places, prepend=-2) != 1)
        return Observations(self.symbols[places], self.numbers[places], first, self.ids[places])

    def sequence_at(self, place: int) -> tuple[int, int]:
        bounds = self.bounds
        number = int(np.searchsorted(bounds, place, "right"))
        return int(bounds[number - 1]), int(bounds[number])


class Observer(Record):
    """Reads tables as training did. A number is (value − `shift`) / `spread`, and a label that is
    not `known` counts as missing. `resolution` is the least deviation a state may have."""

    kind: ClassVar[str] = "hmm-observer"
    schema_table: Table
    sequence: str | None
    scale: Scale
    known: Bools
    shift: Floats
    spread: Floats
    centre: Floats
    deviation: Floats
    resolution: Floats

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        sized = (self.shift, self.spread, self.centre, self.deviation, self.resolution)
        if self.known.shape != (self.offsets[-1],) or self.known.dtype != np.bool_:
            raise ValueError("labels")
        if any(array.shape != (len(self.numeric),) for array in sized) or not self.columns:
            raise ValueError("shapes")
        return self

    @staticmethod
    def fit(
        table: Table,
        columns: Sequence[Column],
        sequence: str | None,
        scale: Scale,
        *,
        every_label: bool = False,
    ) -> Steps[Observer]:
        if empty := [column.name for column in columns if column.missing == table.rows]:
            raise Problem("There is nothing to observe in: {names}.", names=empty)
        if not columns:
            raise Problem("No column is left to observe.")
        seen = [
            np.bincount(column.codes + 1, minlength=len(column.labels) + 1)[1:] > 0
            for column in columns
            if column.labelled
        ]
        numeric = [column for column in columns if not column.labelled]
        measuring = pool.stepping(lambda column: _measured(column, scale), numeric)
        measures = yield from aside(measuring)
        shift, spread, centre, deviation, resolution = np.array(measures).reshape(-1, 5).T.copy()
        return Observer(
            schema_table=table.with_columns(columns).schema(),
            sequence=sequence,
            scale=scale,
            known=np.concatenate([np.empty(0, np.bool_), *seen]) | every_label,
            shift=shift,
            spread=spread,
            centre=centre,
            deviation=deviation,
            resolution=resolution,
        )

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.schema_table.columns

    @property
    def nominal(self) -> list[Column]:
        return [column for column in self.columns if column.labelled]

    @property
    def numeric(self) -> list[Column]:
        return [column for column in self.columns if not column.labelled]

    @property
    def offsets(self) -> Ints:
        """Where each nominal column's labels begin among the symbols, and where the last end."""
        return np.cumsum([0, *(len(column.labels) for column in self.nominal)])

    @property
    def used(self) -> tuple[str, ...]:
        names = self.schema_table.names
        return names if self.sequence is None else (self.sequence, *names)

    def read(self, table: Table, sequences: Sequences | None = None) -> Observations:
        return finish(self.reading(table, sequences or Sequences.of(table, self.sequence)))

    def reading(self, table: Table, sequences: Sequences) -> Steps[Observations]:
        nominal, numeric = self.nominal, [column.name for column in self.numeric]
        table, offsets = table.with_columns(table[c.name] for c in self.columns), self.offsets
        symbols = np.empty((table.rows, len(nominal)), np.int32)
        numbers = np.empty((table.rows, len(numeric)))
        for rows in pool.chunks(table.rows, 2**20 // len(self.columns)):
            part = table.take(sequences.rows[rows])
            for place, column in enumerate(nominal):
                symbols[rows, place] = self._symbols(part, column, offsets[place])
            with np.errstate(over="ignore"):
                values = (part.matrix(numeric) - self.shift) / self.spread
            numbers[rows] = np.where(np.isinf(values), np.nan, values)
            yield Step()
        return Observations(symbols, numbers, sequences.first, table.ids[sequences.rows])

    def strangers(self, table: Table) -> tuple[Text, ...]:
        """A notice for each column that holds labels which training never met."""
        notices = []
        for column, offset in zip(self.nominal, self.offsets, strict=False):
            given = table[column.name]
            codes = np.unique(given.codes[self._symbols(table, column, offset) < 0])
            if labels := [given.labels[code] for code in codes if code >= 0]:
                notices.append(
                    Text(
                        "Labels of {name} not seen in training count as missing: {labels}.",
                        name=column.name,
                        labels=labels,
                    )
                )
        return tuple(notices)

    def cautions(self, table: Table) -> list[Text]:
        """Notices about numbers that look like symbols, such as the faces of a die."""
        heads = {c.name: np.unique(table[c.name].values[:5000]) for c in self.numeric[:50]}
        names = [
            name
            for name, values in heads.items()
            if table.rows >= 30 and 1 < len(values) <= 10 and not (values % 1 > 0).any()
        ]
        if not names:
            return []
        return [
            Text(
                "These hold only a few whole numbers, and are modelled by normal curves: {names}. "
                "If the numbers are symbols, make the columns nominal.",
                names=names,
            )
        ]

    def spoken(self, data: Observations, place: int) -> list[str]:
        """What was observed at one place, a word for each column."""
        words = {}
        for column, symbol, offset in zip(
            self.nominal, data.symbols[place], self.offsets, strict=False
        ):
            words[column.name] = column.labels[symbol - offset] if symbol >= 0 else "?"
        for column, number in zip(self.numeric, data.numbers[place], strict=True):
            words[column.name] = "?" if np.isnan(number) else f"{number:.6g}"
        return [words[column.name] for column in self.columns]

    def statement(self) -> tuple[Text, ...]:
        """The scaling in words, if any number is observed."""
        if not self.numeric:
            return ()
        return (Encoder.fit(self.schema_table, self.scale).statement(),)

    def _symbols(self, table: Table, column: Column, offset: int) -> Ints:
        codes, count = table[column.name].codes, len(column.labels)
        known = np.append(self.known[offset : offset + count], False)
        return np.where(known[np.minimum(codes, count)], codes + offset, -1)


def check_size(rows: int, states: int, columns: int) -> None:
    if rows * max(states, columns) > MAX_CELLS:
        raise Problem(
            "{rows} rows with {states} states and {columns} columns pass the limit of {limit} "
            "cells. Use a sample of the sequences, or fewer states or columns.",
            rows=rows,
            states=states,
            columns=columns,
            limit=MAX_CELLS,
        )


def _measured(column: Column, scale: Scale) -> tuple[float, ...]:
    """Shift and spread; then centre, deviation and resolution in the scaled units."""
    low, high = column.span
    if not column.varies:
        return 0.0, 1.0, low if np.isfinite(low) else 0.0, 1.0, 1.0
    if high - low < 1e-290:
        raise Problem("{name} holds values too small to compute with.", name=column.name)
    standard = Encoder.fit(Table.of([column]), "standard", [column])
    mean, deviation = float(standard.shift[0]), float(standard.spread[0])
    shift, spread = {"standard": (mean, deviation), "range": (low, high - low)}.get(scale, (0, 1))
    values = column.values[spread_sample(len(column.values), 20_000)]
    gaps = np.diff(np.unique(values[~np.isnan(values)]))
    # Values rounded to a step carry that rounding's deviation, so no state can be narrower.
    rounding = min(float(gaps.min()) / np.sqrt(12), deviation / 2) if len(gaps) else 0.0
    resolution = max(rounding, 1e-7 * deviation)
    return shift, spread, (mean - shift) / spread, deviation / spread, resolution / spread
