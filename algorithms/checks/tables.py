"""A small ordinary table, and ways to make a table awkward."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from algorithms.core.record import Floats
from algorithms.core.table import Column, Table

Change: TypeAlias = Callable[[Table, np.random.Generator], Table]
_ValueChange: TypeAlias = Callable[[Floats, np.random.Generator], Floats]


def mixed_table(numeric_target: bool = False) -> Table:
    """Sixty rows of numbers and labels, with a few missing cells."""
    random = np.random.default_rng(5)
    group = random.integers(0, 3, 60)
    a, b, c, d = (random.normal(group * slope, 1.0).round(2) for slope in (2, -1, 0.5, 1))
    a[[3, 17]] = np.nan
    colours = [("red", "green", "blue")[(g + (random.random() < 0.2)) % 3] for g in group]
    colour = _nominal("colour", [None if row == 9 else c for row, c in enumerate(colours)])
    target = _nominal("y", [f"class {g}" for g in group])
    if numeric_target:
        target = Column("y", (b - c).round(1) + group)
    return Table.of([*map(Column, "abcd", (a, b, c, d)), colour, target], "y")


def _nominal(name: str, cells: list[str | None]) -> Column:
    labels = tuple(dict.fromkeys(cell for cell in cells if cell is not None))
    codes = [np.nan if cell is None else labels.index(cell) for cell in cells]
    return Column(name, np.array(codes), "nominal", labels)


def _numbers(change: _ValueChange) -> Change:
    def changed(table: Table, random: np.random.Generator) -> Table:
        numeric = [column for column in table.inputs if not column.labelled]
        return table.put(*(c.changed(values=change(c.values, random)) for c in numeric))

    return changed


def _target(change: _ValueChange) -> Change:
    return lambda table, random: table.put(table.y.changed(values=change(table.y.values, random)))


def _first(column: Callable[[int], Column]) -> Change:
    return lambda table, _: table.with_columns([column(table.rows), *table.columns])


def _gaps(filler: float) -> _ValueChange:
    def changed(values: Floats, random: np.random.Generator) -> Floats:
        values = values.copy()
        values[random.choice(len(values), 3)] = filler
        return values

    return changed


def _lone_class(table: Table, _: np.random.Generator) -> Table:
    if table.classes is None:
        return table
    values = table.y.values.copy()
    values[0] = len(table.y.labels)
    return table.put(table.y.changed(values=values, labels=(*table.y.labels, "lone")))


NEVER_STOP_A_RUN: dict[str, Change] = {
    "constant column": _first(lambda rows: Column("same", np.full(rows, 7.0))),
    "empty column": _first(lambda rows: Column("blank", np.full(rows, np.nan))),
    "empty labels": _first(lambda rows: Column("blank", np.full(rows, np.nan), "nominal")),
    "class of one row": _lone_class,
    "missing targets": _target(_gaps(np.nan)),
}
MAY_BE_REFUSED: dict[str, Change] = {
    "one row": lambda table, _: table.take(slice(0, 1)),
    "two rows": lambda table, _: table.take(slice(0, 2)),
    "duplicates": lambda table, _: replace(table.take(np.arange(40) % 2), ids=np.arange(1, 41)),
    "constants": _numbers(lambda values, _: np.full(len(values), 3.0)),
    "all missing": lambda table, _: table.put(
        *(column.changed(values=np.full(table.rows, np.nan)) for column in table.inputs)
    ),
    "infinities": _numbers(_gaps(np.inf)),
    "huge": _numbers(lambda values, _: values * 1e300),
    "large": _numbers(lambda values, _: values * 1e100),
    "tiny": _numbers(lambda values, _: values * 1e-300),
    "near 1e12": _numbers(lambda values, _: values.round() + 1e12),
    "one class": _target(lambda values, _: np.zeros(len(values))),
    "no targets": _target(lambda values, _: np.full(len(values), np.nan)),
    "some zero weights": lambda table, random: replace(
        table, weights=random.integers(0, 3, table.rows).astype(np.float64)
    ),
    "all zero weights": lambda table, _: replace(table, weights=np.zeros(table.rows)),
}


def made_awkward(table: Table, change: Change) -> Table:
    """The same way each time. A table without a target first takes its last column."""
    return change(table.with_target(table.target or table.names[-1]), np.random.default_rng(3))
