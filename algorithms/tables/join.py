"""The columns of another table, beside the rows that have the same key."""

from __future__ import annotations

from functools import partial
from pathlib import PurePath
from typing import Literal, Self

import numpy as np

from algorithms.compute.pacing import detached
from algorithms.contract.methods import Objection
from algorithms.contract.steps import Steps, stages
from algorithms.core.record import Ints, setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Remark, Text
from algorithms.filters.columns.per_column import absent
from algorithms.filters.groups import grouped
from algorithms.filters.stacking import stacked
from algorithms.plots.before_after import SHOWN_ROWS
from algorithms.report.blocks import Beside, Grid, Report
from algorithms.report.formula import Formula
from algorithms.tables.descent import Lookup, moved, overlapping, summaries_of_target
from algorithms.tables.keys import Matching, in_kind_of, matching, proposed_keys
from algorithms.tables.reshape import (
    Combine,
    Reshaped,
    check_size,
    new_table,
    result_grid,
    taken,
    unique_name,
)

RUNAWAY_FACTOR = 10
RUNAWAY_ROWS = 100_000
MATCHING, COPYING = stages({N_("Matching the keys"): 1, N_("Copying the columns"): 1})


class Join(Combine):
    kind = "join"
    title = N_("Join a table")
    about = N_(
        "Makes a table in which each row also has the columns of the row with the same key in "
        "another table, such as an order and its customer."
    )
    source = "Codd, A relational model of data for large shared data banks (1970)"
    order = 70

    on: tuple[str, ...] = setting(
        (), N_("Key in this table"), editor="columns", help=N_("Left empty, Namu proposes one.")
    )
    other: tuple[str, ...] = setting(
        (),
        N_("Key in the other table"),
        editor="other-columns",
        help=N_("Left empty, it has the same name, or Namu proposes one."),
    )
    how: Literal["left", "inner", "right", "outer"] = setting(
        "left",
        N_("Rows to keep"),
        choices={
            "left": N_("All rows of this table"),
            "inner": N_("Only rows that match"),
            "right": N_("All rows of the other table"),
            "outer": N_("All rows of both tables"),
        },
    )

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if found := super().objections(table) or absent(table, self.on):
            return found
        if self.on and self.other and len(self.on) != len(self.other):
            return (Objection(Text("The two keys need the same number of columns.")),)
        return absent(self.operands[0].table, self.other)

    def settled(self, table: Table) -> Self:
        on, other, right = self.on, self.other, self.operands[0].table
        if on and other:
            if set(on) == set(other):
                return self.changed(other=on)
            return self
        if (given := on or other) and all(name in table and name in right for name in given):
            return self.changed(on=given, other=given)
        proposal = proposed_keys(table, right, on, other) if len(given) < 2 else None
        if proposal is None:
            raise Problem(
                "Namu finds no key that this table shares with {table}. Choose the key in both.",
                table=self.operands[0].name,
            )
        return self.changed(on=proposal[0], other=proposal[1])

    def making(self, table: Table) -> Steps[Reshaped]:
        operand, right = self.operands[0], self.operands[0].table
        found = yield from MATCHING.run(detached(partial(self._matching, table)))
        figures = self._figures(found)
        self._refuse_misfit(table, figures)
        ours, theirs = yield from MATCHING.run(detached(partial(self._pairs, found)))
        unmoved = len(ours) == table.rows and figures["matched"] == figures["pairs"]
        unmoved = unmoved and self.how in ("left", "outer")
        partners, names = dict(zip(self.on, self.other, strict=True)), set(table.names)
        brought = [column for column in right.columns if column.name not in self.other]
        own, lookup = COPYING.split(2)
        columns = []
        for column, turn in zip(table.columns, own.split(len(table.columns)), strict=True):
            if column.name in partners and (ours < 0).any():
                key = in_kind_of(right[partners[column.name]], column)
                key = key if key.missing == right[key.name].missing else right[key.name]
                places = np.where(ours < 0, table.rows + theirs, ours)
                columns.append(taken(stacked([column, key]), places))
            else:
                columns.append(column if unmoved else taken(column, ours))
            yield turn.step()
        if not unmoved:
            columns = moved(columns, table.ids, ours, "")
        keys, stem = [table[name] for name in self.on], PurePath(operand.name).stem
        revealing, added = summaries_of_target(table, brought, found), []
        tracer = Lookup(operand, self.home, keys, once=not figures["multiplied"])
        for column, turn in zip(brought, lookup.split(len(brought)), strict=True):
            name = f"{column.name}_{stem}" if column.name in table else column.name
            lineage = tracer.lineage(column, [table.y] if column.name in revealing else [])
            name = unique_name(name, names)
            added.append(taken(column, theirs).changed(name=name, lineage=lineage))
            yield turn.step()
        added = moved(added, right.ids, theirs, self.on[0] if len(self.on) == 1 else "")
        columns = [*overlapping(columns, added), *overlapping(added, columns)]
        weights = table.weights if unmoved else np.append(table.weights, 1.0)[ours]
        return Reshaped(
            step=self,
            source=table,
            result=new_table(columns, table, weights),
            figures=figures,
            notices=self._notices(table, found, figures),
        )

    def working(self, made: Reshaped) -> Report:
        table, result, figures = made.source, made.result, made.figures
        operand, found = self.operands[0], self._matching(table)
        terms = [(figures["pairs"], Text("matching pairs"))]
        if self.how in ("left", "outer"):
            terms.append((figures["unmatched"], Text("only in this table")))
        if self.how in ("right", "outer"):
            terms.append((figures["unused"], Text("only in the other table")))
        parts = [part for count, words in terms for part in (" + ", count, " ", words)][1:]
        sides = (
            (Text("Keys only in this table"), table, self.on, np.flatnonzero(found.partners == 0)),
            (Text("Keys only in the other table"), operand.table, self.other, found.lone_right),
            (Text("Keys that multiply rows"), table, self.on, np.flatnonzero(found.partners > 1)),
        )
        lists = [_key_counts(*side) for side in sides if len(side[-1])]
        added = result.names[len(table.columns) :]
        return (
            Text(
                "{matched} of {rows:row|rows} ({share:.1%}) find their {on} under {other} in "
                "{table}.",
                matched=figures["matched"],
                rows=table.rows,
                share=np.floor(1000 * figures["matched"] / max(table.rows, 1)) / 1000,
                on=self.on,
                other=self.other,
                table=operand.name,
            ),
            *(
                ()
                if figures["multiplied"]
                else (Text("No row matches twice, so none multiplies."),)
            ),
            Formula(Text("rows"), " = ", *parts, " = ", result.rows),
            *((Beside(lists),) if lists else ()),
            result_grid(result, (*self.on, *added[:4])),
        )

    def caption(self) -> Text:
        tables = [operand.name for operand in self.operands]
        if not self.on:
            return Text("Join {table}", table=tables)
        return Text("Join {table} on {key}", table=tables, key=self.on)

    def table_name(self, name: str) -> Text:
        other = PurePath(self.operands[0].name).stem
        return Text("{table} + {other}", table=name, other=other)

    def _matching(self, table: Table) -> Matching:
        right = self.operands[0].table
        return matching([table[name] for name in self.on], [right[name] for name in self.other])

    def _figures(self, found: Matching) -> dict[str, int]:
        matched = int(np.count_nonzero(found.partners))
        return {
            "matched": matched,
            "unmatched": len(found.left) - matched,
            "unused": len(found.lone_right),
            "multiplied": int(np.count_nonzero(found.partners > 1)),
            "pairs": int(found.partners.sum()),
        }

    def _refuse_misfit(self, table: Table, figures: dict[str, int]) -> None:
        right, pairs = self.operands[0].table, figures["pairs"]
        if table.rows and not pairs and self.how != "outer":
            raise Problem(
                "No row matches. {on} holds {ours}, and {other} in {table} holds {theirs}.",
                on=self.on,
                ours=_examples(table, self.on, np.arange(table.rows)),
                other=self.other,
                table=self.operands[0].name,
                theirs=_examples(right, self.other, np.arange(right.rows)),
            )
        if pairs > max(RUNAWAY_FACTOR * (table.rows + right.rows), RUNAWAY_ROWS):
            raise Problem(
                "This join would make {pairs} rows from {left} and {right}, because {on} repeats "
                "in both tables. Choose a key that is unique in one of them, or group that table "
                "first.",
                pairs=pairs,
                left=table.rows,
                right=right.rows,
                on=self.on,
            )
        rows = pairs + figures["unmatched"] + figures["unused"] * (self.how in ("right", "outer"))
        check_size(rows, len(table.columns) + len(right.columns) - len(self.other))

    def _pairs(self, found: Matching) -> tuple[Ints, Ints]:
        """For each row of the result, its place in each table, or -1. The left table's order is
        kept, and rows that only the right table has come last."""
        partners, counts = found.partners, found.right_counts
        repeats = np.maximum(partners, 1) if self.how in ("left", "outer") else partners
        if partners.max(initial=0) <= 1:
            row_of = np.full(found.count + 1, -1)
            row_of[found.right] = np.arange(len(found.right))
            row_of[-1] = -1
            ours = np.flatnonzero(repeats)
            theirs = row_of[found.left if len(ours) == len(repeats) else found.left[ours]]
        else:
            by_key = np.argsort(np.where(found.right < 0, found.count, found.right), kind="stable")
            ours = np.repeat(np.arange(len(repeats)), repeats)
            shift = (np.cumsum(counts) - counts)[found.left] - (np.cumsum(repeats) - repeats)
            places = np.where(partners[ours] > 0, shift[ours] + np.arange(len(ours)), -1)
            theirs = np.append(by_key, -1)[places]
        if self.how in ("right", "outer"):
            lone = found.lone_right
            return np.append(ours, np.full(len(lone), -1)), np.append(theirs, lone)
        return ours, theirs

    def _notices(self, table: Table, found: Matching, figures: dict[str, int]) -> tuple[Text, ...]:
        notices: list[Text] = []
        name = self.operands[0].name
        if figures["unmatched"]:
            keys = _examples(table, self.on, np.flatnonzero(found.partners == 0))
            named = {"count": figures["unmatched"], "table": name, "keys": keys}
            if self.how in ("left", "outer"):
                notice = Text(
                    "{table} has no match for {count:row|rows}, so its columns are missing there. "
                    "Keys: {keys}.",
                    **named,
                )
            else:
                notice = Text(
                    "The join drops {count:row|rows} with no match in {table}. Keys: {keys}.",
                    **named,
                )
            notices.append(notice)
        if figures["multiplied"]:
            notices.append(
                Text(
                    "The join repeats {count:row|rows} whose key occurs more than once in {table}, "
                    "so totals count them more than once. Keys: {keys}.",
                    count=figures["multiplied"],
                    table=name,
                    keys=_examples(table, self.on, np.flatnonzero(found.partners > 1)),
                )
            )
        if figures["unused"] and self.how in ("left", "inner"):
            notices.append(
                Remark(
                    "The join leaves out {count:row|rows} of {table} that no row matches.",
                    count=figures["unused"],
                    table=name,
                )
            )
        return (*notices, *self.reading_notices())


def _shown(keys: list[Column], row: int) -> str:
    return " / ".join(key.show(key.values[row]) for key in keys)


def _examples(table: Table, names: tuple[str, ...], rows: Ints) -> list[str]:
    keys = [table[name] for name in names]
    distinct = list(dict.fromkeys(_shown(keys, row) for row in rows[:200]))
    return [*distinct[:5], *["…"] * (len(distinct) > 5)]


def _key_counts(title: Text, table: Table, names: tuple[str, ...], rows: Ints) -> Grid:
    """The commonest keys of these rows."""
    keys = [taken(table[name], rows) for name in names]
    groups = grouped(keys, len(rows))
    counts = np.bincount(groups.codes)
    commonest = np.argsort(-counts, kind="stable")[: SHOWN_ROWS // 2]
    return Grid(
        title,
        [" / ".join(names), Text("Rows")],
        [[_shown(keys, groups.members[group]), int(counts[group])] for group in commonest],
        caption=Text("{keys:key|keys} in {rows:row|rows}", keys=groups.count, rows=len(rows)),
    )
