"""Steps made by clicks: a column's role, kind, name and label order, cells, and chosen rows."""

from __future__ import annotations

import unicodedata
from dataclasses import replace
from typing import Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from pydantic import model_validator

from algorithms.core.contract import Filter, Objection, Scope, Steps, Transform
from algorithms.core.formula import Formula, joined
from algorithms.core.record import Ints, setting
from algorithms.core.report import Beside, Grid, Report
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Text
from algorithms.preprocess.conversion import (
    READINGS,
    Reading,
    as_labels,
    best_reading,
    parsed,
    read_as,
)
from algorithms.preprocess.labels import label_code, relabelled
from algorithms.preprocess.preview import Previewed, cells, count_formula, histograms
from algorithms.preprocess.rows import RowChoice
from algorithms.preprocess.rules import absent

NewKind: TypeAlias = Literal["numeric", "nominal", "ordered", "date", "text"]

KINDS: dict[str, str] = {
    "numeric": N_("Numeric"),
    "nominal": N_("Nominal"),
    "ordered": N_("Ordered"),
    "date": N_("Date"),
    "text": N_("Text"),
}
MAX_LABELS = 100_000
_NO_IDS: Ints = np.empty(0, np.int64)


def kind_of(column: Column) -> NewKind:
    return "ordered" if column.kind == "nominal" and column.ordered else column.kind


class Edit(Filter):
    listed = False
    order = 90

    def scope(self) -> Scope:
        return "edit"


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


class Roles(Previewed):
    kind = "column-roles"
    columns: tuple[str, ...]
    aside: bool

    def apply(self, table: Table) -> Table:
        return table.put(*(table[n].changed(aside=self.aside) for n in self.columns if n in table))

    def preview(self, table: Table) -> Report:
        if self.aside:
            sentence = Text("No method learns from: {columns}.", columns=self.columns)
        else:
            sentence = Text("Methods now learn from: {columns}.", columns=self.columns)
        after = self.apply(table)
        formula = count_formula(Text("inputs"), len(table.inputs), len(after.inputs))
        return (sentence, formula, _input_lists(table, after))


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


class Dropped(Previewed):
    kind = "dropped-columns"
    columns: tuple[str, ...]

    def apply(self, table: Table) -> Table:
        gone = set(self.columns)
        return table.with_columns(column for column in table.columns if column.name not in gone)

    def preview(self, table: Table) -> Report:
        after = self.apply(table)
        return (
            Text("These columns are removed: {columns}.", columns=self.columns),
            count_formula(Text("columns"), len(table.columns), len(after.columns)),
            _input_lists(table, after),
        )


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
            change = _to_numbers(column, self.to)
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


class KindChange(Previewed):
    kind = "kind-change"
    column: str
    to: NewKind
    reading: Reading = "same"
    labels: tuple[str, ...] | None = None

    def apply(self, table: Table) -> Table:
        if self.column not in table:
            return table
        column = table[self.column]
        aside = column.aside and column.kind != "text"
        if self.to == "numeric" or self.to == "date":
            if self.reading == "places" and self.labels is not None:
                column = relabelled(column, self.labels)
            return table.put(
                Column(self.column, read_as(column, self.reading), self.to, aside=aside)
            )
        column = as_labels(column)
        if self.labels is not None:
            column = relabelled(column, self.labels)
        kind = "text" if self.to == "text" else "nominal"
        return table.put(column.changed(kind=kind, ordered=self.to == "ordered", aside=aside))

    def preview(self, table: Table) -> Report:
        before, after = table[self.column], self.apply(table)[self.column]
        return (
            Text(
                "The kind of {name} changes from {old} to {new}.",
                name=self.column,
                old=Text(KINDS[kind_of(before)]),
                new=Text(KINDS[self.to]),
            ),
            count_formula(Text("missing cells"), before.missing, after.missing),
            histograms(before, after, table),
        )


def _to_numbers(column: Column, to: Literal["numeric", "date"]) -> KindChange:
    reading = best_reading(column, to)
    notices = [Text(READINGS[reading], name=column.name)] if reading in READINGS else []
    lost = np.isnan(read_as(column, reading)) & ~np.isnan(column.values)
    if lost.any():
        examples = [column.show(value) for value in pd.unique(column.values[lost])[:12]]
        named = {"name": column.name, "count": int(lost.sum()), "examples": examples}
        if lost.sum() == len(lost) - column.missing and to == "date":
            raise Problem(
                "No cell of {name} reads as a date, like 2024-01-31: {examples}.", **named
            )
        notices.append(
            Text(
                "In {name}, {count:cell|cells} could not be read and became missing: {examples}.",
                **named,
            )
        )
    labels = column.labels if reading == "places" else None
    return KindChange(
        column=column.name, to=to, reading=reading, labels=labels, notices=tuple(notices)
    )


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


class Renamed(Previewed):
    kind = "renamed-column"
    column: str
    name: str

    def apply(self, table: Table) -> Table:
        columns = (c.changed(name=self.name) if c.name == self.column else c for c in table.columns)
        target = self.name if table.target == self.column else table.target
        return replace(table, columns=tuple(columns), target=target)

    def sources(self, name: str) -> tuple[str, ...]:
        return (self.column if name == self.name else name,)

    def preview(self, table: Table) -> Report:
        column = table[self.column]
        return (
            Text("The column gets a new name and keeps its cells."),
            Formula(self.column, " → ", self.name),
            histograms(column, column.changed(name=self.name), table),
        )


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


class LabelOrder(Previewed):
    kind = "label-order"
    column: str
    labels: tuple[str, ...]
    ordered: bool

    def apply(self, table: Table) -> Table:
        if self.column not in table:
            return table
        column = table[self.column]
        present = set(column.labels)
        first = [label for label in self.labels if label in present]
        labels = tuple(dict.fromkeys((*first, *column.labels)))
        return table.put(relabelled(column, labels).changed(ordered=self.ordered))

    def preview(self, table: Table) -> Report:
        after = self.apply(table)[self.column]
        return (
            Text("The labels of {name} take a new order; no cell changes.", name=self.column),
            Formula(*joined(" < " if self.ordered else ", ", list(after.labels))),
            histograms(table[self.column], after, table),
        )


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
            _typed(table[self.column], self.value)
        except Problem as problem:
            return (Objection(problem.text),)
        return ()

    def caption(self) -> Text:
        named = {"row": str(self.row), "name": self.column, "value": self.value.strip() or "?"}
        return Text("Row {row}: {name} = {value}", **named)


class EditedCell(Previewed):
    kind = "edited-cell"
    row: int
    column: str
    value: str

    def apply(self, table: Table) -> Table:
        if self.column not in table:
            return table
        column, value = _typed(table[self.column], self.value)
        values = np.where(table.ids == self.row, value, column.values)
        return table.put(column.changed(values=values))

    def preview(self, table: Table) -> Report:
        rows = np.flatnonzero(table.ids == self.row)
        if not len(rows):
            return (Text("Row {row} is not in the table, so nothing changes.", row=str(self.row)),)
        before, after, row = table[self.column], self.apply(table)[self.column], rows[0]
        near = np.arange(max(row - 3, 0), min(row + 4, table.rows))
        return (
            Text("One cell of {name} changes, in row {row}.", name=self.column, row=str(self.row)),
            Formula(before.show(before.values[row]), " → ", after.show(after.values[row])),
            Beside(
                (
                    cells(Text("Before"), table, [before], near),
                    cells(Text("After"), table, [after], near),
                )
            ),
        )


def _typed(column: Column, text: str) -> tuple[Column, float]:
    text = unicodedata.normalize("NFC", text.strip())
    if text in ("", "?"):
        return column, np.nan
    if column.labelled:
        return label_code(column, text)
    (value,) = parsed([text], "year-first" if column.kind == "date" else "point")
    if not np.isnan(value):
        return column, float(value)
    if column.kind == "date":
        raise Problem(
            "{name} holds dates like 2024-01-31, not {text}.", name=column.name, text=text
        )
    raise Problem("{name} holds numbers like 3.14, not {text}.", name=column.name, text=text)


class KeepRows(Edit):
    kind = "keep-rows"
    title = N_("Keep or drop chosen rows")
    about = N_("Keeps only the rows that were selected, or drops them.")

    ids: Ints = setting(_NO_IDS, N_("Rows"), editor="hidden")
    keep: bool = setting(True, N_("Keep these rows and drop the others"))

    def scope(self) -> Scope:
        return "rows"

    def fit(self, table: Table) -> Steps[Transform]:
        kept = np.isin(table.ids, self.ids) == self.keep
        if self.keep:
            sentence = Text("Only the selected rows are kept.")
        else:
            sentence = Text("The selected rows are dropped.")
        return (yield from RowChoice.of(table, np.flatnonzero(kept), sentence).shown(table))

    def caption(self) -> Text:
        if self.keep:
            return Text("Keep {count:selected row|selected rows}", count=len(self.ids))
        return Text("Drop {count:selected row|selected rows}", count=len(self.ids))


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

    def caption(self) -> Text:
        return Text("Add: {columns}", columns=[column.name for column in self.columns])


class AddedColumns(Previewed):
    kind = "added-columns"
    ids: Ints
    columns: tuple[Column, ...]
    drop: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if any(column.values.shape != self.ids.shape for column in self.columns):
            raise ValueError("shapes")
        return self

    def apply(self, table: Table) -> Table:
        added = self.columns
        if not np.array_equal(self.ids, table.ids):
            ids, firsts = np.unique(self.ids, return_index=True)
            places = np.append(firsts, -1)[pd.Index(ids).get_indexer(pd.Index(table.ids))]
            added = tuple(c.changed(values=np.append(c.values, np.nan)[places]) for c in added)
        return Dropped(columns=self.drop).apply(table).put(*added)

    def sources(self, name: str) -> tuple[str, ...]:
        if any(column.name == name for column in self.columns):
            raise Problem(
                "New rows lack {name}, which the model needs. That column was added to the "
                "training rows from an earlier result, and cannot be worked out for others.",
                name=name,
            )
        return (name,)

    def preview(self, table: Table) -> Report:
        after = self.apply(table)
        names = [column.name for column in self.columns]
        return (
            Text("These columns are added, matched by row number: {columns}.", columns=names),
            count_formula(Text("columns"), len(table.columns), len(after.columns)),
            cells(Text("After"), after, [after[name] for name in names]),
        )


def _input_lists(before: Table, after: Table) -> Beside:
    def listed(title: Text, table: Table, other: Table) -> Grid:
        shared = {column.name for column in other.inputs}
        names = [column.name for column in table.inputs]
        differs = np.array([name not in shared for name in names], dtype=np.bool_).reshape(-1, 1)
        return Grid(title, [Text("Input columns")], [[name] for name in names], strong=differs)

    return Beside((listed(Text("Before"), before, after), listed(Text("After"), after, before)))
