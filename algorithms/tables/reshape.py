"""What the steps that make a new table have in common."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from algorithms.contract.methods import Filter, Objection, Scope
from algorithms.contract.models import Transform
from algorithms.contract.steps import Steps, finish
from algorithms.core.record import Ints, Record, setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Remark, Text
from algorithms.plots.before_after import Previewed, cells
from algorithms.report.blocks import Grid, Report

MAX_CELLS = 200_000_000
MAX_COLUMNS = 20_000


class Reshape(Filter):
    """Its result has rows, and row ids, of its own. In the window, a step that `branches` leaves
    its table as it is and adds the result to the project as another."""

    branches: ClassVar[bool] = True

    def scope(self) -> Scope:
        return "reshape"

    def fit(self, table: Table) -> Steps[Transform]:
        self.check(table)
        made = yield from self.settled(table).making(table)
        return (yield from made.shown(table))

    def settled(self, table: Table) -> Self:
        """The step with whatever was left to Namu filled in, so that new data cannot change it."""
        return self

    def making(self, table: Table) -> Steps[Reshaped]:
        raise NotImplementedError

    def working(self, made: Reshaped) -> Report:
        """A sentence, a formula and pictures of what the step did."""
        raise NotImplementedError

    def table_name(self, name: str) -> Text:
        """What to call the result of this step on the table of this name."""
        raise NotImplementedError


class Reshaped(Previewed):
    """`result` is what `step` made of `source`, and its columns carry their own lineage.
    `figures` are counts for the preview and the command."""

    kind = "reshaped"
    step: Reshape
    source: Table
    result: Table
    figures: dict[str, int] = {}  # noqa: RUF012 - pydantic copies defaults

    def apply(self, table: Table) -> Table:
        if table is self.source:
            return self.result
        self.step.check(table)
        return finish(self.step.making(table)).result

    def sources(self, name: str) -> tuple[str, ...]:
        return ()

    def used(self, table: Table) -> tuple[str, ...]:
        return tuple(name for name in table.names if name in self.source)

    def preview(self, table: Table) -> Report:
        return self.step.working(self)

    def facts(self) -> dict[str, Any]:
        return {"rows_before": self.source.rows, "rows_after": self.result.rows, **self.figures}


class Operand(Record):
    """Another table that a step reads: `table` is what `steps` make of `source`. The recipe is
    kept so that the table can be made again from new data."""

    kind: ClassVar[str] = "operand"
    name: str
    source: Table
    steps: tuple[Filter, ...] = ()
    target: str | None = None
    table: Table
    notices: tuple[Text, ...] = ()

    @staticmethod
    def of(name: str, table: Table) -> Operand:
        return Operand(name=name, source=table, table=table)


class Combine(Reshape):
    """A step that reads other tables. Whoever can open files turns `file` into `operands`, and
    gives the name of the step's own table and, as `home`, the fingerprint of its source. One that
    `stacks` rows reads its files as it did its own, and also takes a folder."""

    stacks: ClassVar[bool] = False

    file: str = setting("", N_("File"))
    operands: tuple[Operand, ...] = setting((), N_("Other tables"), editor="hidden")
    own_name: str = setting("", N_("Name of this table"), editor="hidden")
    home: str = setting("", N_("Source of this table"), editor="hidden")

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if self.operands:
            return ()
        return (Objection(Text("Choose the other table. In the command, give file=FILE.")),)

    def reading_notices(self) -> list[Text]:
        """What was said of the other files as they were read, such as cells that did not fit."""
        return [
            (Remark if isinstance(notice, Remark) else Text)(
                "{file}: {notice}", file=operand.name, notice=notice
            )
            for operand in self.operands
            for notice in operand.notices
        ]


def new_table(columns: Sequence[Column], like: Table, weights: Any = None) -> Table:
    """Rows numbered afresh. The target stays if its column does."""
    table = Table.of(columns, None, weights)
    return replace(table, target=like.target if like.target in table else None)


def taken(column: Column, places: Ints) -> Column:
    """The cells at these places; -1 gives a missing cell."""
    return replace(column, values=np.append(column.values, np.nan).take(places))


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise Problem(
            "The result would have {rows:row|rows} of {columns:column|columns}. The limits are "
            "{most} columns and {cells} cells. Drop some rows or columns first.",
            rows=rows,
            columns=columns,
            most=MAX_COLUMNS,
            cells=MAX_CELLS,
        )


def result_grid(table: Table, first: Sequence[str] = ()) -> Grid:
    """The first rows of a result, with the columns named in `first` at the left."""
    title = Text(
        "Result: {rows:row|rows}, {columns:column|columns}",
        rows=table.rows,
        columns=len(table.columns),
    )
    return cells(title, table, [table[name] for name in dict.fromkeys((*first, *table.names))])


def unique_name(wanted: str, taken_names: set[str]) -> str:
    """A name that is not yet in `taken_names`, to which it is then added."""
    name, number = wanted, 1
    while name in taken_names:
        number += 1
        name = f"{wanted}_{number}"
    taken_names.add(name)
    return name
