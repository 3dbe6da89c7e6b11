"""A nominal column as one 0/1 column for each label."""

from __future__ import annotations

from functools import cached_property, partial
from typing import Self

import numpy as np
from pydantic import model_validator

from algorithms.compute.labels import relabelled
from algorithms.contract.methods import Filter, Objection, Scope
from algorithms.contract.models import Transform
from algorithms.contract.steps import Step, Steps
from algorithms.contract.views import Pick, View
from algorithms.core.record import Floats, Record, setting
from algorithms.core.sparse import MANY_COLUMNS, SparseBlock
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Text
from algorithms.filters.columns.per_column import (
    IfPresent,
    captioned,
    columns_setting,
    nothing_to_do,
    unsuited,
)
from algorithms.plots.before_after import cells, preview_view
from algorithms.report.blocks import Beside, Report
from algorithms.report.formula import Formula, joined

MAX_NEW_COLUMNS = 20_000
MAX_NEW_CELLS = 200_000_000


class OneHot(Filter):
    kind = "one-hot"
    title = N_("One-hot encode")
    about = N_("Replaces a nominal column with a column of 0 and 1 for each of its labels.")
    source = "Suits, Use of dummy variables in regression equations (1957)"
    order = 14

    columns: tuple[str, ...] = columns_setting()
    drop_first: bool = setting(
        False,
        N_("Leave out the first label"),
        help=N_("The other columns imply it, which would make a regression collinear."),
    )

    def scope(self) -> Scope:
        return "edit"

    def fit(self, table: Table) -> Steps[Transform]:
        self.check(table)
        chosen, taken, groups = self._chosen(table), set(table.names), []
        for place, column in enumerate(chosen):
            labels = column.labels[self.drop_first and len(column.labels) > 1 :]
            names = []
            for label in labels:
                name = f"{column.name}={label}"
                while name in taken:
                    name += "_"
                taken.add(name)
                names.append(name)
            groups.append(Indicators(column=column.name, labels=labels, names=tuple(names)))
            yield Step((place + 1) / len(chosen), partial(groups[-1].preview, table))
        notices = []
        if table.target in self.columns:
            notices.append(Text("{name} is the target, so it is left as it is.", name=table.target))
        if not chosen:
            notices.append(Text("{step} found no column to work on.", step=Text(self.title)))
            yield Step(1.0, nothing_to_do)
        return OneHotColumns(groups=tuple(groups), notices=tuple(notices))

    def in_folds(self, fitted: Transform) -> Filter:
        return IfPresent(step=self)

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if objections := unsuited(self, table, self.columns, ("nominal", "text")):
            return objections
        chosen = self._chosen(table)
        count = sum(len(column.labels) for column in chosen)
        if count > MAX_NEW_COLUMNS or sum(map(_cells_held, chosen)) > MAX_NEW_CELLS:
            reason = Text(
                "This would make {count} columns of {rows} rows, past the limit of {columns} "
                "columns or {cells} cells. Merge rare labels or sample the rows first.",
                count=count,
                rows=table.rows,
                columns=MAX_NEW_COLUMNS,
                cells=MAX_NEW_CELLS,
            )
            return (Objection(reason),)
        return ()

    def caption(self) -> Text:
        return captioned(Text(self.title), self.columns)

    def _chosen(self, table: Table) -> list[Column]:
        offered = [table[name] for name in dict.fromkeys(self.columns)] or table.inputs
        return [column for column in offered if column.labels and column.name != table.target]


def _cells_held(column: Column) -> int:
    """A sparse block lists one cell for a row, or all of them if its label is missing."""
    count = len(column.labels)
    return (
        count * column.rows if count <= MANY_COLUMNS else column.rows + 2 * count * column.missing
    )


class Indicators(Record):
    kind = "indicators"
    column: str
    labels: tuple[str, ...]
    names: tuple[str, ...]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.labels) != len(self.names):
            raise ValueError("names")
        return self

    def made_from(self, column: Column) -> list[Column]:
        codes = relabelled(column, self.labels, otherwise=-1).values
        aside = column.aside and column.kind != "text"
        if len(self.names) > MANY_COLUMNS:
            made = Column.sparse(self.names, _block(codes, len(self.names)))
            return [each.changed(aside=True) for each in made] if aside else made
        blank = np.where(np.isnan(codes), np.nan, 0.0)
        return [
            Column(name, blank + (codes == code), aside=aside)
            for code, name in enumerate(self.names)
        ]

    def preview(self, table: Table) -> Report:
        table = table.with_columns([table[self.column]]).take(slice(0, 100))
        before = table[self.column]
        made = zip(self.made_from(before), self.labels, strict=True)
        after = [column.changed(name=label) for column, label in made]
        sentence = Text(
            "{name} becomes {count:column|columns}, with a 1 under the row's label and 0 "
            "elsewhere. A missing label stays missing in all of them.",
            name=self.column,
            count=len(after),
        )
        if not table.rows:
            return (sentence,)
        row = int(np.isfinite(before.values).argmax())
        code = joined(", ", [float(column.values[row]) for column in after])
        return (
            sentence,
            Formula(before.show(before.values[row]), " → (", *code, ")"),
            Beside((cells(Text("Before"), table, [before]), cells(Text("After"), table, after))),
        )


def _block(codes: Floats, width: int) -> SparseBlock:
    from scipy.sparse import csr_array

    gaps = np.isnan(codes)
    counts = np.where(gaps, width, codes >= 0)
    starts = np.append(0, np.cumsum(counts))
    firsts = np.where(gaps, 0, codes).astype(np.int64)
    places = np.arange(starts[-1]) + np.repeat(firsts - starts[:-1], counts)
    values = np.repeat(np.where(gaps, np.nan, 1.0), counts)
    return SparseBlock.of(csr_array((values, places, starts), (len(codes), width)))


class OneHotColumns(Transform):
    kind = "one-hot-columns"
    groups: tuple[Indicators, ...]

    def apply(self, table: Table) -> Table:
        groups = {group.column: group for group in self.groups}
        return table.with_columns(
            made
            for column in table.columns
            for made in (
                groups[column.name].made_from(column) if column.name in groups else [column]
            )
        )

    def sources(self, name: str) -> tuple[str, ...]:
        return (self._made_from.get(name, name),)

    @cached_property
    def _made_from(self) -> dict[str, str]:
        return {name: group.column for group in self.groups for name in group.names}

    def views(self, table: Table) -> tuple[View, ...]:
        if not self.groups:
            return (preview_view(nothing_to_do),)
        pick = Pick("column", Text("Column"), [group.column for group in self.groups])
        return (preview_view(lambda column: self.groups[column].preview(table), pick),)

    def used(self, table: Table) -> tuple[str, ...]:
        return tuple(group.column for group in self.groups)
