"""The small tables that exercises are set on: made up, or cut from a teacher's own."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from algorithms.core.table import Column, Table
from algorithms.core.text import Label, Problem, Text
from algorithms.report.blocks import Cell, Grid
from workbench.classroom.dice import Dice

MOST_ROWS, MOST_LABELS, DECIMALS, LARGEST = 30, 5, 3, 1e6


def numbers(name: str, values: Sequence[float]) -> Column:
    return Column(name, np.array(values, np.float64))


def labels(name: str, codes: Sequence[int], names: Sequence[str]) -> Column:
    return Column(name, np.array(codes, np.float64), "nominal", tuple(names))


def yes_or_no(name: str, codes: Sequence[int]) -> Column:
    """Code 0 is yes, the positive class."""
    return labels(name, codes, ("yes", "no")).changed(positive="yes")


def with_classes(dice: Dice, *inputs: Column) -> Table:
    """Each class gets at least a third of the rows."""
    rows = len(inputs[0].values)
    third = -(-rows // 3)
    codes = dice.sample([0, 1] * third + dice.several(rows - 2 * third, 0, 1), rows)
    return Table.of([*inputs, yes_or_no("class", codes)], "class")


def points(dice: Dice, rows: int, high: int, names: Sequence[str] = "xy") -> list[Column]:
    return [numbers(name, dice.several(rows, 0, high)) for name in names]


def categories(dice: Dice, rows: int, *sizes: int) -> list[Column]:
    """Columns A, B, … with labels a1, a2, …, each of which occurs at least twice."""
    return [
        labels(
            letter,
            dice.sample([*range(size)] * 2 + dice.several(rows - 2 * size, 0, size - 1), rows),
            [f"{letter.lower()}{number + 1}" for number in range(size)],
        )
        for letter, size in zip("ABCD", sizes, strict=False)
    ]


def counted_pairs(down: Column, across: Column, counts: Sequence[int]) -> Table:
    """A row for each pair of labels, weighted by its count. `across` is the target."""
    pairs = np.indices((len(down.labels), len(across.labels))).reshape(2, -1)
    columns = [c.changed(values=codes) for c, codes in zip((down, across), pairs, strict=True)]
    return Table.of(columns, across.name, np.array(counts, np.float64))


def values_of(table: Table) -> list[list[str | float | None]]:
    """Row by row. A whole number is an `int`."""

    def cell(column: Column, value: float) -> str | float | None:
        if np.isnan(value):
            return None
        if column.kind != "numeric":
            return column.show(value)
        return int(value) if value % 1 == 0 else value

    columns = [[cell(c, value) for value in c.values.tolist()] for c in table.columns]
    return [list(cells) for cells in zip(*columns, strict=True)]


def table_grid(table: Table) -> Grid:
    """With the decimals that the table holds. Row weights are shown as counts."""
    heads: list[Label] = [*table.names]
    cells: list[list[Cell]] = [["?" if c is None else c for c in row] for row in values_of(table)]
    if (table.weights != 1).any():
        heads.append(Text("Count"))
        cells = [[*row, weight] for row, weight in zip(cells, table.weights.tolist(), strict=True)]
    formats = {
        place: min(max((len(c.show(v).partition(".")[2]) for v in c.values), default=0), 6)
        for place, c in enumerate(table.columns)
        if c.kind == "numeric"
    }
    return Grid("", heads, cells, row_numbers(table), formats=formats)


def row_numbers(table: Table) -> list[str]:
    return [str(row) for row in table.ids]


@dataclass(frozen=True)
class Needs:
    """What a kind takes from a teacher's table: the first `numbers` numeric or `labels` nominal
    columns, up to `more` further ones, and a target of 2 to `classes` classes unless that is 0."""

    numbers: int = 0
    labels: int = 0
    more: int = 0
    classes: int = 0
    rows: tuple[int, int] = (3, MOST_ROWS)
    most_labels: int = MOST_LABELS

    def cut(self, table: Table) -> Table:
        if not self.rows[0] <= table.rows <= self.rows[1]:
            raise Problem(
                "This exercise takes {least} to {most} rows, and the table has {rows}.",
                least=self.rows[0],
                most=self.rows[1],
                rows=table.rows,
            )
        if (table.weights != 1).any():
            raise Problem("An exercise cannot be set on weighted rows.")
        columns = self._inputs(table)
        target = self._target(table) if self.classes else None
        used = [*columns, *filter(None, [target])]
        if gaps := [column.name for column in used if column.missing]:
            raise Problem("An exercise needs every cell. Some are missing in: {names}.", names=gaps)
        return Table.of(map(_plain, used), None if target is None else target.name)

    def _inputs(self, table: Table) -> list[Column]:
        wanted, kind = self.numbers or self.labels, "numeric" if self.numbers else "nominal"
        found = [column for column in table.inputs if column.kind == kind]
        aim = table.y if table.target and not self.classes and table.y.kind == kind else None
        # A target of the right kind comes last, as the y of a pair.
        found = found[: wanted + self.more]
        if aim is not None and (wanted > 1 or not found):
            found = [*found[: wanted + self.more - 1], aim]
        if len(found) < wanted and self.numbers:
            raise Problem(
                "This exercise needs {count:numeric column|numeric columns}.", count=wanted
            )
        if len(found) < wanted:
            raise Problem(
                "This exercise needs {count:nominal column|nominal columns}.", count=wanted
            )
        for column in found:
            if column.labelled and len(np.unique(column.values)) > self.most_labels:
                raise Problem(
                    "{name} has more than {most} labels, too many for an exercise.",
                    name=column.name,
                    most=self.most_labels,
                )
            if not column.labelled and np.abs(column.span).max() > LARGEST:
                raise Problem("{name} holds values too large to compute with.", name=column.name)
        return found

    def _target(self, table: Table) -> Column:
        target = table.classes
        count = 0 if target is None else len(np.unique(target.codes[target.codes >= 0]))
        if target is None or not 2 <= count <= self.classes:
            if self.classes == 2:
                raise Problem("This exercise needs a target with two classes.")
            raise Problem(
                "This exercise needs a target with 2 to {most} classes.", most=self.classes
            )
        positive = table.positive
        return target.changed(positive=None if positive is None else target.labels[positive])


def _plain(column: Column) -> Column:
    """Numbers as short as a formula prints them, and only the labels that occur."""
    if not column.labelled:
        return Column(column.name, column.values.round(DECIMALS) + 0.0)
    used, codes = np.unique(column.codes, return_inverse=True)
    names = [column.labels[code] for code in used]
    return labels(column.name, codes.tolist(), names).changed(positive=column.positive)
