"""Wrong labels or jittered numbers in the training rows, to see how a method bears them."""

from __future__ import annotations

from typing import Any

import numpy as np

from algorithms.contract.methods import Filter, Objection, Scope
from algorithms.contract.models import Transform
from algorithms.contract.steps import Steps
from algorithms.core.record import Ints, seed_setting, setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Text
from algorithms.filters.columns.per_column import absent
from algorithms.pipeline.target import target_as_classes
from algorithms.plots.before_after import Previewed, histograms
from algorithms.report.blocks import Report
from algorithms.report.formula import Formula, Fraction


class AddNoise(Filter):
    kind = "add-noise"
    title = N_("Add noise")
    about = N_(
        "Spoils a share of one column's cells in the training rows: a label becomes another, and "
        "a number is swapped for another row's. Test rows stay true."
    )
    source = "Witten and Frank, Data Mining: Practical Machine Learning Tools and Techniques"
    order = 25

    column: str = setting(
        "", N_("Column"), help=N_("With none chosen, the target."), editor="column"
    )
    percent: float = setting(10.0, N_("Per cent of the rows"), ge=0.0, le=100.0)
    seed: int = seed_setting()

    def scope(self) -> Scope:
        return "sampling"

    def fit(self, table: Table) -> Steps[Transform]:
        self.check(table)
        column = table[self.column] if self.column else table.y
        known, random = np.flatnonzero(~np.isnan(column.values)), np.random.default_rng(self.seed)
        rows = random.choice(known, round(len(known) * self.percent / 100), replace=False)
        values = column.values.copy()
        if not column.labelled:
            values[rows] = column.values[random.choice(known, len(rows))] if len(rows) else []
        elif (count := len(column.labels)) > 1:
            values[rows] = (values[rows] + random.integers(1, count, len(rows))) % count
        noisy = NoisyColumn(ids=table.ids, column=column.changed(values=values), spoiled=len(rows))
        return (yield from noisy.shown(table))

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if self.column or table.target is None:
            return absent(table, [self.column])
        if (classes := target_as_classes(table)) is not None and len(classes.values) == 2:
            return (Objection(Text("Treat the target's two numbers as classes first."), classes),)
        return ()

    def caption(self) -> Text:
        name = self.column or Text("the target")
        return Text("Noise in {percent}% of {name}", percent=self.percent, name=name)


class NoisyColumn(Previewed):
    kind = "noisy-column"
    ids: Ints
    column: Column
    spoiled: int

    def apply(self, table: Table) -> Table:
        return table.put(self.column) if np.array_equal(table.ids, self.ids) else table

    def facts(self) -> dict[str, Any]:
        return {"column": self.column.name, "spoiled": self.spoiled}

    def preview(self, table: Table) -> Report:
        name, share = self.column.name, self.spoiled / max(table.rows, 1)
        return (
            Text("This spoils {name} in {count:row|rows}.", name=name, count=self.spoiled),
            Formula(Text("share"), " = ", Fraction(self.spoiled, table.rows), " = ", share),
            histograms(table[name], self.column, table),
        )
