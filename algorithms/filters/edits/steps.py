"""Steps made by clicks: a column's role, kind, name and label order, cells, and chosen rows."""

from __future__ import annotations

from typing import ClassVar

import numpy as np

from algorithms.contract.methods import Filter, Objection, Scope
from algorithms.contract.models import Transform
from algorithms.contract.steps import Steps
from algorithms.core.record import Ints, setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Text
from algorithms.filters.columns.per_column import IfPresent, absent
from algorithms.filters.edits.conversion import as_labels
from algorithms.filters.edits.transforms import (
    KINDS,
    AddedColumns,
    Dropped,
    EditedCell,
    KindChange,
    LabelOrder,
    NewKind,
    Renamed,
    Roles,
    to_numbers,
    typed_cell,
)
from algorithms.filters.kept import RowChoice

MAX_LABELS = 100_000

_NO_IDS: Ints = np.empty(0, np.int64)


class Edit(Filter):
    listed = False
    order = 90

    def scope(self) -> Scope:
        return "edit"

    def in_folds(self, fitted: Transform) -> Filter:
        return IfPresent(step=self)


class SetAside(Edit):
    kind = "set-aside"
    title = N_("Set columns aside")
    about = N_("A column that is set aside is shown and exported, but not learned from.")

    columns: tuple[str, ...] = setting((), N_("Columns"), editor="columns")
    aside: bool = setting(True, N_("Set aside"))

    def fit(self, table: Table) -> Steps[Transform]:
        self.check(table)
        return (yield from Roles(columns=self.columns, aside=self.aside).shown(table))

    def objections(self, table: Table) -> tuple[Objection, ...]:
        return absent(table, self.columns)

    def caption(self) -> Text:
        if self.aside:
            return Text("Set aside: {columns}", columns=self.columns)
        return Text("Use as input: {columns}", columns=self.columns)


class DropColumns(Edit):
    kind = "drop-columns"
    title = N_("Drop columns")
    about = N_("Removes columns from the table.")

    columns: tuple[str, ...] = setting((), N_("Columns"), editor="columns")

    def fit(self, table: Table) -> Steps[Transform]:
        self.check(table)
        return (yield from Dropped(columns=self.columns).shown(table))

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if table.columns and set(table.names) <= set(self.columns):
            return (Objection(Text("At least one column must stay.")),)
        return absent(table, self.columns)

    def caption(self) -> Text:
        return Text("Drop: {columns}", columns=self.columns)


class ChangeKind(Edit):
    kind = "change-kind"
    title = N_("Change a column's kind")
    about = N_("Reads a column as numbers, categories, dates or text.")

    column: str = setting("", N_("Column"), editor="column")
    to: NewKind = setting("nominal", N_("Kind"), choices=KINDS)

    def fit(self, table: Table) -> Steps[Transform]:
        self.check(table)
        column = table[self.column]
        if self.to == "numeric" or self.to == "date":
            change = to_numbers(column, self.to)
        elif not column.labelled and len(np.unique(column.values)) > MAX_LABELS:
            raise Problem(
                "{name} has more than {limit} different values. Discretise it instead.",
                name=self.column,
                limit=MAX_LABELS,
            )
        else:
            labels = None if column.labelled else as_labels(column).labels
            change = KindChange(column=self.column, to=self.to, labels=labels)
        return (yield from change.shown(table))

    def objections(self, table: Table) -> tuple[Objection, ...]:
        return absent(table, [self.column])

    def caption(self) -> Text:
        return Text("Kind of {name}: {kind}", name=self.column, kind=Text(KINDS[self.to]))


class Rename(Edit):
    kind = "rename"
    title = N_("Rename a column")
    about = N_("Gives a column another name.")

    column: str = setting("", N_("Column"), editor="column")
    name: str = setting("", N_("New name"))

    def fit(self, table: Table) -> Steps[Transform]:
        self.check(table)
        return (yield from Renamed(column=self.column, name=self.name).shown(table))

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if not self.name.strip():
            return (Objection(Text("A column needs a name.")),)
        if self.name in table and self.name != self.column:
            return (Objection(Text("There is already a column {name}.", name=self.name)),)
        return absent(table, [self.column])

    def former_name(self, name: str) -> str:
        return self.column if name == self.name else name

    def caption(self) -> Text:
        return Text("Rename {old} to {new}", old=self.column, new=self.name)


class OrderLabels(Edit):
    """Labels that are not listed follow those that are, in their former order."""

    kind = "order-labels"
    title = N_("Order labels")
    about = N_("Puts a column's labels in an order, such as low, medium, high.")

    column: str = setting("", N_("Column"), editor="nominal-column")
    labels: tuple[str, ...] = setting((), N_("Labels"))
    ordered: bool = setting(True, N_("The order has a meaning"))

    def fit(self, table: Table) -> Steps[Transform]:
        self.check(table)
        labels = tuple(dict.fromkeys(self.labels))
        order = LabelOrder(column=self.column, labels=labels, ordered=self.ordered)
        return (yield from order.shown(table))

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if self.column in table and not table[self.column].labelled:
            return (Objection(Text("{name} has no labels to order.", name=self.column)),)
        return absent(table, [self.column])

    def caption(self) -> Text:
        return Text("Order of {name}: {labels}", name=self.column, labels=self.labels)


class EditCell(Edit):
    """`row` is the row's id, and `value` is as typed: nothing or `?` makes the cell missing."""

    kind = "edit-cell"
    title = N_("Edit a cell")
    about = N_("Puts another value in one cell.")

    row: int = setting(1, N_("Row"), ge=1, lt=2**62)
    column: str = setting("", N_("Column"), editor="column")
    value: str = setting("", N_("Value"))

    def scope(self) -> Scope:
        return "cells"

    def fit(self, table: Table) -> Steps[Transform]:
        self.check(table)
        edited = EditedCell(row=self.row, column=self.column, value=self.value)
        return (yield from edited.shown(table))

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if objections := absent(table, [self.column]):
            return objections
        try:
            typed_cell(table[self.column], self.value)
        except Problem as problem:
            return (Objection(problem.text),)
        return ()

    def caption(self) -> Text:
        named = {"row": str(self.row), "name": self.column, "value": self.value.strip() or "?"}
        return Text("Row {row}: {name} = {value}", **named)


class KeepRows(Edit):
    """Rows picked from a model's scores, such as its mistakes, change the training rows only: a
    test without its hard rows would flatter."""

    kind = "keep-rows"
    title = N_("Keep or drop chosen rows")
    about = N_("Keeps only the rows that were selected, or drops them.")
    repeats: ClassVar[bool] = False

    ids: Ints = setting(_NO_IDS, N_("Rows"), editor="hidden")
    keep: bool = setting(True, N_("Keep these rows and drop the others"))
    training_only: bool = setting(False, N_("Training rows only"), editor="hidden")

    def scope(self) -> Scope:
        return "sampling" if self.training_only else "rows"

    def fit(self, table: Table) -> Steps[Transform]:
        kept = np.isin(table.ids, self.ids) == self.keep
        if self.keep:
            sentence = Text("Only the selected rows are kept.")
        else:
            sentence = Text("The selected rows are dropped.")
        choice = RowChoice.of(table, np.flatnonzero(kept), sentence)
        if self.training_only:
            notice = Text(
                "These rows were picked from a model's results, so the choice applies to the "
                "training rows only. All rows are tested."
            )
            choice = choice.changed(notices=(notice,))
        return (yield from choice.shown(table))

    def caption(self) -> Text:
        if self.keep:
            line = Text("Keep {count:selected row|selected rows}", count=len(self.ids))
        else:
            line = Text("Drop {count:selected row|selected rows}", count=len(self.ids))
        return Text("{step} (training rows only)", step=line) if self.training_only else line


class AddColumns(Edit):
    """Each column has a value for each of `ids`; other rows get none. `drop` goes first, and a
    column that still has the name of a new one is replaced."""

    kind = "add-columns"
    title = N_("Add columns")
    about = N_("Adds a result, such as clusters or components, to the rows that it came from.")

    ids: Ints = setting(_NO_IDS, N_("Rows"), editor="hidden")
    columns: tuple[Column, ...] = setting((), N_("Columns"), editor="hidden")
    drop: tuple[str, ...] = setting((), N_("Columns to drop"), editor="hidden")

    def scope(self) -> Scope:
        return "cells"

    def fit(self, table: Table) -> Steps[Transform]:
        added = AddedColumns(ids=self.ids, columns=self.columns, drop=self.drop)
        return (yield from added.shown(table))

    def in_folds(self, fitted: Transform) -> Filter:
        return self

    def caption(self) -> Text:
        return Text("Add: {columns}", columns=[column.name for column in self.columns])
