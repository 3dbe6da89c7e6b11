"""A long table made wide, with a column for each label, and a wide table made long."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial

import numpy as np

from algorithms.compute.pacing import detached
from algorithms.contract.methods import Objection
from algorithms.contract.steps import WHOLE, Steps
from algorithms.core.record import setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Text
from algorithms.filters.columns.per_column import absent, captioned
from algorithms.filters.edits.conversion import parsed
from algorithms.filters.groups import compacted, grouped
from algorithms.filters.stacking import kinds_differ, stacked
from algorithms.pipeline.target import YEARS
from algorithms.plots.before_after import cells
from algorithms.report.blocks import Report
from algorithms.report.formula import Formula
from algorithms.tables.descent import merged, moved, part_of, summarised
from algorithms.tables.group import GROUPING, SUMMARISING, key_columns, key_notices
from algorithms.tables.reshape import (
    Reshape,
    Reshaped,
    check_size,
    new_table,
    result_grid,
    unique_name,
)
from algorithms.tables.summaries import group_caption, parse_summaries, summary_faults

_NUMBER = re.compile(r"\s*(-?\d+(?:\.\d+)?)\s*년?\s*")
_MONTH = re.compile(r"\s*(\d{4})\s*[-./년]\s*(\d{1,2})\s*월?\s*")


class Pivot(Reshape):
    kind = "pivot"
    title = N_("Pivot")
    about = N_(
        "Makes a table with a column for each label of one column, such as what each customer "
        "spent on each product."
    )
    order = 73

    rows: tuple[str, ...] = setting((), N_("A row for each"), editor="columns")
    columns: str = setting("", N_("A column for each"), editor="column")
    summary: str = setting(
        "count()",
        N_("In the cells"),
        editor="summary",
        help=N_("One summary, such as count(), sum(amount) or mean(price)."),
    )
    zeros: bool = setting(False, N_("Fill empty cells with 0"))
    expected: tuple[str, ...] = setting((), N_("Columns"), editor="hidden")

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if not self.rows or not self.columns:
            return (Objection(Text("Choose the columns that give the rows and the columns.")),)
        if self.columns in self.rows:
            reason = Text("{name} cannot give both the rows and the columns.", name=self.columns)
            return (Objection(reason),)
        found = absent(table, (*self.rows, self.columns)) or summary_faults(self.summary, table)
        if not found and len(parse_summaries(self.summary)) != 1:
            return (Objection(Text("A pivot takes one summary, such as sum(amount).")),)
        return found

    def making(self, table: Table) -> Steps[Reshaped]:
        keys, across = [table[name] for name in dict.fromkeys(self.rows)], table[self.columns]
        down = yield from GROUPING.run(detached(partial(grouped, keys, table.rows)))
        heads = grouped([across], table.rows)
        check_size(down.count, len(keys) + heads.count)
        (summary,) = parse_summaries(self.summary)
        places = heads.codes * down.count + down.codes
        filled = compacted(places, heads.count * down.count)
        column = yield from SUMMARISING.run(detached(partial(summary.of, table, filled)))
        column = summarised(column, table, summary.column)
        counts = summary.function in ("count", "distinct")
        empty = 0.0 if counts or (self.zeros and column.kind == "numeric") else np.nan
        grid = np.full(heads.count * down.count, empty)
        grid[places[filled.members]] = column.values
        columns, names = key_columns(keys, down.members), set(self.rows)
        for head, values in zip(heads.members, grid.reshape(heads.count, down.count), strict=True):
            name = unique_name(across.show(across.values[head]), names)
            columns.append(part_of(column.changed(name=name, values=values), across))
        # New rows for a model need its columns, even those whose label they lack.
        blank = column.changed(values=np.full(down.count, empty))
        columns += [blank.changed(name=name) for name in self.expected if name not in names]
        return Reshaped(
            step=self.changed(expected=tuple(c.name for c in columns[len(keys) :])),
            source=table,
            result=new_table(columns, table),
            notices=key_notices([*keys, across], columns),
        )

    def working(self, made: Reshaped) -> Report:
        table, result = made.source, made.result
        keys = [table[name] for name in dict.fromkeys((*self.rows, self.columns))]
        sentence = Text(
            "Each cell holds {summary} of the rows that have its {rows} and its {columns}.",
            summary=self.summary,
            rows=self.rows,
            columns=self.columns,
        )
        if not result.rows:
            return (sentence,)
        (summary,) = parse_summaries(self.summary)
        groups = grouped(keys, table.rows)
        group = int((np.bincount(groups.codes) > 1).argmax())
        rows = np.flatnonzero(groups.codes == group)
        caption = group_caption(keys, rows[0])
        read = dict.fromkeys((*self.rows, self.columns, summary.column or self.columns))
        return (
            sentence,
            Text("Here is the group {group}, of {rows:row|rows}.", group=caption, rows=len(rows)),
            summary.formula(table, rows, summary.of(table, groups), group),
            result_grid(result),
            cells(
                Text("The rows of {group}", group=caption), table, [table[n] for n in read], rows
            ),
        )

    def caption(self) -> Text:
        named = {"rows": self.rows, "columns": self.columns, "summary": self.summary}
        return Text("Pivot {rows} by {columns}: {summary}", **named)

    def table_name(self, name: str) -> Text:
        return Text("{table} by {columns}", table=name, columns=(*self.rows, self.columns))


class Unpivot(Reshape):
    kind = "unpivot"
    title = N_("Unpivot")
    about = N_(
        "Makes a table with a row for each cell of some columns, so that a column for each year "
        "becomes a series."
    )
    order = 74

    columns: tuple[str, ...] = setting(
        (),
        N_("Columns to stack"),
        editor="columns",
        help=N_(
            "With none chosen, the step takes the columns that are named for years, dates or "
            "numbers, or else all numeric columns."
        ),
    )
    name: str = setting(
        "", N_("Column for their names"), help=N_("Left empty, it is year, date or name.")
    )
    value: str = setting("value", N_("Column for their cells"))

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if objections := absent(table, self.columns):
            return objections
        if not self._stacked(table):
            return (Objection(Text("Choose the columns to stack.")),)
        return () if self.value.strip() else (Objection(Text("A column needs a name.")),)

    def making(self, table: Table) -> Steps[Reshaped]:
        parts = [table[name] for name in self._stacked(table)]
        gone = {part.name for part in parts}
        kept = [column for column in table.columns if column.name not in gone]
        check_size(table.rows * len(parts), len(kept) + 2)
        if kinds_differ(parts):
            raise Problem(
                "Columns of different kinds cannot be stacked: {names}. Change their kinds first.",
                names=list({part.kind: part.name for part in parts}.values()),
            )
        columns = []
        for column, turn in zip(kept, WHOLE.split(len(kept)), strict=True):
            columns.append(replace(column, values=np.tile(column.values, len(parts))))
            yield turn.step()
        origins = np.tile(np.arange(table.rows), len(parts))
        columns = moved(columns, table.ids, origins, "")
        names = {column.name for column in kept}
        heads = _headings(tuple(part.name for part in parts))
        name = unique_name(self.name.strip() or heads.name, names)
        columns.append(heads.changed(name=name, values=np.repeat(heads.values, table.rows)))
        value = merged(stacked(parts), parts)
        columns.append(value.changed(name=unique_name(self.value.strip(), names), aside=False))
        return Reshaped(
            step=self,
            source=table,
            result=new_table(columns, table, table.weights[origins]),
        )

    def working(self, made: Reshaped) -> Report:
        table, result, names = made.source, made.result, self._stacked(made.source)
        name, value = result.names[-2:]
        return (
            Text(
                "Each cell of {columns} becomes a row. {name} says which column it came from, and "
                "{value} holds the cell.",
                columns=names,
                name=name,
                value=value,
            ),
            Formula(Text("rows"), " = ", table.rows, " × ", len(names), " = ", result.rows),
            result_grid(result, (*result.names[:-2][:4], name, value)),
            cells(Text("Before"), table, table.columns),
        )

    def caption(self) -> Text:
        return captioned(Text(self.title), self.columns)

    def table_name(self, name: str) -> Text:
        return Text("{table}, stacked", table=name)

    def _stacked(self, table: Table) -> tuple[str, ...]:
        """Left automatic, next year's file may have one more column."""
        if self.columns:
            return tuple(dict.fromkeys(self.columns))
        timed = [c for c in table.columns if not np.isnan(_heading(c.name)[1])]
        numeric = [c for c in table.columns if c.kind == "numeric" and not c.aside]
        return tuple(column.name for column in (timed if len(timed) > 1 else numeric))


def _heading(name: str) -> tuple[bool, float]:
    """Whether a column's name is a date, and its number or seconds; NaN if it is neither."""
    if month := _MONTH.fullmatch(name):
        return True, float(parsed([f"{month[1]}-{month[2]}-1"], "year-first")[0])
    if number := _NUMBER.fullmatch(name):
        return False, float(number[1])
    return True, float(parsed([name], "year-first")[0]) if name[:4].isdigit() else np.nan


def _headings(names: tuple[str, ...]) -> Column:
    """The names as dates or numbers if all are such, and else as labels."""
    dated, values = map(np.array, zip(*map(_heading, names), strict=True))
    if np.isnan(values).any() or dated.any() != dated.all() or len(set(values)) < len(names):
        return Column("name", np.arange(float(len(names))), "nominal", names)
    if dated.all():
        return Column("date", values, "date")
    return Column("year" if np.isin(values, YEARS).all() else "name", values)
