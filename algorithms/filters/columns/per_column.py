"""The frame of filters that learn one rule for each column, such as impute and standardise."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, ClassVar

from algorithms.compute import pool
from algorithms.contract.methods import Filter, Objection, Scope
from algorithms.contract.models import Transform
from algorithms.contract.steps import WHOLE, Step, Steps
from algorithms.contract.views import Pick, View
from algorithms.core.record import Record, setting
from algorithms.core.table import Column, Kind, Table
from algorithms.core.text import N_, Problem, Text
from algorithms.plots.before_after import histograms, preview_view
from algorithms.report.blocks import Report
from algorithms.report.chart import Layer

MAX_FILLED_CELLS = 200_000_000


def columns_setting() -> tuple[str, ...]:
    help = N_("With none chosen, the step takes every input column that it suits.")
    return setting((), N_("Columns"), editor="columns", help=help)


def absent(table: Table, names: Iterable[str]) -> tuple[Objection, ...]:
    """An objection if the table lacks one of these columns."""
    for name in names:
        if not name:
            return (Objection(Text("Choose a column for this step.")),)
        if name not in table:
            reason = Text("There is no column {name}. Columns: {all}.", name=name, all=table.names)
            return (Objection(reason),)
    return ()


def unsuited(
    step: Filter, table: Table, names: Sequence[str], kinds: Sequence[Kind]
) -> tuple[Objection, ...]:
    """An objection if one of these columns is absent or of another kind."""
    if objections := absent(table, names):
        return objections
    others = [name for name in names if table[name].kind not in kinds]
    if not others:
        return ()
    named = {"step": Text(step.title), "names": others}
    if "numeric" in kinds:
        return (Objection(Text("{step} needs numeric columns, unlike {names}.", **named)),)
    return (Objection(Text("{step} needs nominal columns, unlike {names}.", **named)),)


def captioned(title: Text, columns: Sequence[str]) -> Text:
    return Text("{step}: {columns}", step=title, columns=columns) if columns else title


class IfPresent(Filter):
    """A step inside a fold, where an earlier one may have dropped a column that it names."""

    step: Filter

    def scope(self) -> Scope:
        return self.step.scope()

    def former_name(self, name: str) -> str:
        return self.step.former_name(name)

    def fit(self, table: Table) -> Steps[Transform]:
        settings = dict(self.step)
        named = [settings["column"]] if "column" in settings else settings.get("columns", ())
        present = tuple(name for name in named if name in table)
        if named and not present:
            return Rules(rules=(), fact_name="skipped")
        step = self.step if len(present) == len(named) else self.step.changed(columns=present)
        return (yield from step.fit(table))


class Rule(Record):
    """What was learned about one column."""

    column: str

    def applied(self, column: Column) -> Column:
        raise NotImplementedError

    def working(self, column: Column, table: Table) -> Report:
        """A sentence and a formula about the incoming column."""
        raise NotImplementedError

    def marks(self) -> Sequence[Layer]:
        """Lines to draw over the incoming column's histogram."""
        return ()

    def fact(self) -> Any:
        raise NotImplementedError

    def preview(self, table: Table) -> Report:
        before = table[self.column]
        picture = histograms(before, self.applied(before), table, marks=self.marks())
        return (*self.working(before, table), picture)


class Rules(Transform):
    """`opening` is the place of the rule that the preview shows first."""

    kind = "column-rules"
    rules: tuple[Rule, ...]
    fact_name: str
    opening: int = 0

    def apply(self, table: Table) -> Table:
        present = [rule for rule in self.rules if rule.column in table]

        def applied(rule: Rule) -> Column:
            return rule.applied(table[rule.column])

        # Threads pay only where a column is long.
        return table.put(*(pool.each if table.rows > 50_000 else map)(applied, present))

    def views(self, table: Table) -> tuple[View, ...]:
        if not self.rules:
            return (preview_view(nothing_to_do),)
        pick = Pick("column", Text("Column"), [rule.column for rule in self.rules], self.opening)
        return (preview_view(lambda column: self.rules[column].preview(table), pick),)

    def facts(self) -> dict[str, Any]:
        return {self.fact_name: {rule.column: rule.fact() for rule in self.rules}}

    def used(self, table: Table) -> tuple[str, ...]:
        return tuple(rule.column for rule in self.rules)


class ColumnFilter(Filter):
    """It leaves the target alone: refitted in each fold, it would change what is predicted."""

    column_kinds: ClassVar[tuple[Kind, ...]]
    fact_name: ClassVar[str]

    columns: tuple[str, ...] = columns_setting()

    def learn(self, column: Column, table: Table) -> Steps[Rule | None]:
        """The column's rule, or None if it has no value to learn from."""
        raise NotImplementedError

    def fit(self, table: Table) -> Steps[Rules]:
        self.check(table)
        chosen = self.chosen(table)
        if (filled := sum(c.rows for c in chosen if c.block is not None)) > MAX_FILLED_CELLS:
            raise Problem(
                "This would fill in {cells} cells of sparse columns, past the limit of {limit}. "
                "Keep fewer columns first.",
                cells=filled,
                limit=MAX_FILLED_CELLS,
            )
        rules, empty = [], []
        for column, turn in zip(chosen, WHOLE.split(len(chosen)), strict=True):
            rule = yield from turn.run(self.learn(column, table))
            if rule is None:
                empty.append(column.name)
            else:
                rules.append(rule)
                yield turn.step(partial(rule.preview, table))
        notices = []
        if empty:
            notices.append(Text("Left as they are, having no values: {names}.", names=empty))
        if table.target in self.columns and table.y not in chosen:
            notices.append(Text("{name} is the target, so it is left as it is.", name=table.target))
        sparse = sum(map(_stays_sparse, table.inputs))
        if sparse and not self.columns and "numeric" in self.column_kinds:
            notices.append(
                Text(
                    "{step} leaves the {count} sparse columns as they are, unless you choose them.",
                    step=Text(self.title),
                    count=sparse,
                )
            )
        elif not chosen:
            notices.append(Text("{step} found no column to work on.", step=Text(self.title)))
        if not rules:
            yield Step(1.0, nothing_to_do)
        return Rules(
            rules=tuple(rules),
            fact_name=self.fact_name,
            opening=self.most_telling(rules, table),
            notices=tuple(notices),
        )

    def chosen(self, table: Table) -> list[Column]:
        if self.columns:
            return [table[name] for name in dict.fromkeys(self.columns) if name != table.target]
        return [c for c in table.inputs if c.kind in self.column_kinds and not _stays_sparse(c)]

    def in_folds(self, fitted: Transform) -> Filter:
        return IfPresent(step=self)

    def most_telling(self, rules: Sequence[Rule], table: Table) -> int:
        return 0

    def objections(self, table: Table) -> tuple[Objection, ...]:
        return unsuited(self, table, self.columns, self.column_kinds)

    def caption(self) -> Text:
        return captioned(Text(self.title), self.columns)


def _stays_sparse(column: Column) -> bool:
    """Words and indicators share a scale already, and a rule would fill in their zeros."""
    return column.block is not None and not column.missing


def nothing_to_do() -> Report:
    return (Text("No column suits this step, so the table stays as it is."),)
