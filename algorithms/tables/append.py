"""The rows of other tables under a table's own, with columns matched by name."""

from __future__ import annotations

from typing import ClassVar

import numpy as np

from algorithms.contract.steps import WHOLE, Steps
from algorithms.core.record import setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Text
from algorithms.filters.stacking import kinds_differ, stacked
from algorithms.report.blocks import Grid, Report
from algorithms.report.formula import Formula, joined
from algorithms.tables.descent import merged
from algorithms.tables.reshape import (
    Combine,
    Reshaped,
    check_size,
    new_table,
    result_grid,
    unique_name,
)


class Append(Combine):
    kind = "append"
    title = N_("Append rows")
    about = N_(
        "Adds the rows of another table, or of every file in a folder. Columns are matched by name."
    )
    order = 71
    branches = False
    repeats: ClassVar[bool] = False
    stacks = True

    source_column: str = setting(
        "",
        N_("Column for the source"),
        help=N_(
            "A new column of this name says which file each row came from. Rows from a folder "
            "always get one."
        ),
    )

    def making(self, table: Table) -> Steps[Reshaped]:
        tables = [table, *(operand.table for operand in self.operands)]
        for operand in self.operands:
            if not any(name in table for name in operand.table.names):
                raise Problem(
                    "{file} has no column in common with this table. Its columns: {all}.",
                    file=operand.name,
                    all=operand.table.names,
                )
        names = list(dict.fromkeys(name for each in tables for name in each.names))
        check_size(sum(each.rows for each in tables), len(names))
        columns, mixed = [], []
        for name, turn in zip(names, WHOLE.split(len(names)), strict=True):
            present = [each[name] for each in tables if name in each]
            parts = [
                each[name]
                if name in each
                else present[0].changed(values=np.full(each.rows, np.nan))
                for each in tables
            ]
            mixed += [name] * kinds_differ(parts)
            columns.append(merged(stacked(parts), present))
            yield turn.step()
        if self.source_column.strip():
            labels: set[str] = set()
            codes = np.repeat(np.arange(len(tables)), [each.rows for each in tables])
            name = unique_name(self.source_column.strip(), set(names))
            files = tuple(unique_name(file, labels) for file in self._names())
            columns.insert(0, Column(name, codes.astype(np.float64), "nominal", files, aside=True))
        weights = np.concatenate([each.weights for each in tables])
        return Reshaped(
            step=self,
            source=table,
            result=new_table(columns, table, weights),
            notices=self._notices(tables, names, mixed),
        )

    def working(self, made: Reshaped) -> Report:
        tables, result = [made.source, *(each.table for each in self.operands)], made.result
        names = list(dict.fromkeys(name for each in tables for name in each.names))
        parts = Grid(
            Text("The tables"),
            [Text("Rows"), Text("Columns"), Text("Columns that it lacks")],
            [
                [each.rows, len(each.columns), ", ".join([n for n in names if n not in each][:6])]
                for each in tables
            ],
            self._names(),
        )
        total = joined(" + ", [each.rows for each in tables])
        return (
            Text("The rows follow one another, and each cell goes to the column of its name."),
            Formula(Text("rows"), " = ", total, " = ", result.rows),
            parts,
            result_grid(result),
        )

    def caption(self) -> Text:
        return Text("Append {tables}", tables=self._names()[1:])

    def _names(self) -> list[str]:
        return [self.own_name or "1", *(operand.name for operand in self.operands)]

    def _notices(self, tables: list[Table], names: list[str], mixed: list[str]) -> tuple[Text, ...]:
        lacking: dict[tuple[str, ...], list[str]] = {}
        for file, table in zip(self._names(), tables, strict=True):
            lacking.setdefault(tuple(n for n in names if n not in table), []).append(file)
        notices = [
            Text("The rows of {files} have no value for {names}.", files=files, names=absent)
            for absent, files in lacking.items()
            if absent
        ]
        if mixed:
            notices.append(
                Text(
                    "The tables hold different kinds of value in {names}, so those cells became "
                    "labels. Change the kind to read them as numbers or dates.",
                    names=mixed,
                )
            )
        return (*notices, *self.reading_notices())
