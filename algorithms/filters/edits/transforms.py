"""What the steps in `edits` do to a table, and how each is previewed."""

from __future__ import annotations

import unicodedata
from dataclasses import replace
from typing import Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from pydantic import model_validator

from algorithms.compute.labels import label_code, relabelled
from algorithms.core.record import Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Text
from algorithms.filters.edits.conversion import (
    READINGS,
    Reading,
    as_labels,
    best_reading,
    parsed,
    read_as,
)
from algorithms.plots.before_after import Previewed, cells, count_formula, histograms
from algorithms.report.blocks import Beside, Grid, Report
from algorithms.report.formula import Formula, joined

NewKind: TypeAlias = Literal["numeric", "nominal", "ordered", "date", "text"]

KINDS: dict[str, str] = {
    "numeric": N_("Numeric"),
    "nominal": N_("Nominal"),
    "ordered": N_("Ordered"),
    "date": N_("Date"),
    "text": N_("Text"),
}


def kind_of(column: Column) -> NewKind:
    return "ordered" if column.kind == "nominal" and column.ordered else column.kind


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
            read = Column(self.column, read_as(column, self.reading), self.to, aside=aside)
            coded = column.value_labels if self.reading in ("codes", "same") else ()
            return table.put(read.changed(description=column.description, value_labels=coded))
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


def to_numbers(column: Column, to: Literal["numeric", "date"]) -> KindChange:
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


class EditedCell(Previewed):
    kind = "edited-cell"
    row: int
    column: str
    value: str

    def apply(self, table: Table) -> Table:
        if self.column not in table:
            return table
        column, value = typed_cell(table[self.column], self.value)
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


def typed_cell(column: Column, text: str) -> tuple[Column, float]:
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
