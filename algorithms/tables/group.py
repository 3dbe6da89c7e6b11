"""One row for each group of rows, with summaries of its cells."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from algorithms.compute.pacing import detached
from algorithms.contract.methods import Objection
from algorithms.contract.steps import Steps, stages
from algorithms.core.record import Ints, setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Remark, Text
from algorithms.filters.columns.per_column import absent
from algorithms.filters.groups import grouped
from algorithms.pipeline.target import YEARS
from algorithms.plots.before_after import cells
from algorithms.report.blocks import Report
from algorithms.tables.descent import summarised, uncopied
from algorithms.tables.reshape import Reshape, Reshaped, new_table, result_grid, unique_name
from algorithms.tables.summaries import group_caption, parse_summaries, summary_faults

GROUPING, SUMMARISING = stages({N_("Finding the groups"): 1, N_("Summarising"): 2})
_EXPLAINED = 4


class Group(Reshape):
    kind = "group"
    title = N_("Group rows")
    about = N_(
        "Makes a table with one row for each group, such as each customer of an order log, and "
        "its counts, sums or means."
    )
    order = 72

    by: tuple[str, ...] = setting((), N_("Group by"), editor="columns")
    summaries: str = setting(
        "count()",
        N_("Summaries"),
        editor="summaries",
        help=N_("Such as count(), sum(amount), days_since(date) or spent = sum(amount)."),
    )

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if not self.by:
            return (Objection(Text("Choose the columns whose values make a group.")),)
        return absent(table, self.by) or summary_faults(self.summaries, table)

    def making(self, table: Table) -> Steps[Reshaped]:
        keys = [table[name] for name in dict.fromkeys(self.by)]
        groups = yield from GROUPING.run(detached(lambda: grouped(keys, table.rows)))
        columns = key_columns(keys, groups.members)
        names, summaries = set(self.by), parse_summaries(self.summaries)
        for summary, turn in zip(summaries, SUMMARISING.split(len(summaries)), strict=True):
            column = summarised(summary.of(table, groups), table, summary.column)
            columns.append(column.changed(name=unique_name(column.name, names)))
            yield turn.step()
        return Reshaped(
            step=self,
            source=table,
            result=new_table(columns, table),
            notices=key_notices(keys, columns),
        )

    def working(self, made: Reshaped) -> Report:
        table, result = made.source, made.result
        sentence = Text(
            "Rows that are equal in {columns} form a group: {rows:row|rows} become {groups}.",
            columns=self.by,
            rows=table.rows,
            groups=result.rows,
        )
        if not result.rows:
            return (sentence,)
        keys = [table[name] for name in dict.fromkeys(self.by)]
        codes = grouped(keys, table.rows).codes
        group = int((np.bincount(codes) > 1).argmax())
        rows, summaries = np.flatnonzero(codes == group), parse_summaries(self.summaries)
        caption = group_caption(keys, rows[0])
        read = dict.fromkeys((*self.by, *(s.column for s in summaries if s.column)))
        pairs = list(zip(summaries, result.columns[len(keys) :], strict=True))[:_EXPLAINED]
        return (
            sentence,
            Text("Here is the group {group}, of {rows:row|rows}.", group=caption, rows=len(rows)),
            *(summary.formula(table, rows, column, group) for summary, column in pairs),
            result_grid(result),
            cells(
                Text("The rows of {group}", group=caption), table, [table[n] for n in read], rows
            ),
        )

    def caption(self) -> Text:
        return Text("Group by {columns}: {summaries}", columns=self.by, summaries=self.summaries)

    def table_name(self, name: str) -> Text:
        return Text("{table} by {columns}", table=name, columns=self.by)


def key_columns(keys: list[Column], members: Ints) -> list[Column]:
    """The keys of each group. A lone key now only names its row, unless it is a time."""
    columns = [uncopied(replace(key, values=key.values[members])) for key in keys]
    if len(columns) == 1 and not _is_time(columns[0]):
        return [columns[0].changed(aside=True)]
    return columns


def key_notices(keys: list[Column], columns: list[Column]) -> tuple[Text, ...]:
    notices: list[Text] = [
        Text(
            "{name} is missing in {count:row|rows}. They are kept, and grouped under a missing "
            "{name}.",
            name=key.name,
            count=key.missing,
        )
        for key in keys
        if key.missing
    ]
    if columns[0].aside and not keys[0].aside:
        notices.append(Remark("{name} now names the rows, so it is set aside.", name=keys[0].name))
    return tuple(notices)


def _is_time(key: Column) -> bool:
    low, high = key.span
    return key.kind == "date" or (not key.labelled and YEARS.start <= low <= high < YEARS.stop)
