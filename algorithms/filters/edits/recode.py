"""Labels renamed, and merged by giving them the same name."""

from __future__ import annotations

import numpy as np

from algorithms.compute.labels import by_label
from algorithms.contract.methods import Filter, Objection, Scope
from algorithms.contract.models import Transform
from algorithms.contract.steps import Steps
from algorithms.core.record import setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.filters.columns.per_column import IfPresent, absent
from algorithms.filters.edits.conversion import as_labels
from algorithms.plots.before_after import Previewed, histograms
from algorithms.report.blocks import Report
from algorithms.report.formula import Formula, joined

MISSING = "?"


class Recode(Filter):
    kind = "recode"
    title = N_("Rename or merge labels")
    about = N_(
        "Gives labels new names, such as a name for each cluster. Labels that get the same name "
        "are merged, and ? makes a label missing."
    )
    order = 15

    column: str = setting("", N_("Column"), editor="column")
    old: tuple[str, ...] = setting((), N_("Labels"))
    new: tuple[str, ...] = setting((), N_("New names"))

    def scope(self) -> Scope:
        return "edit"

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if objections := absent(table, [self.column]):
            return objections
        if not self.old:
            return (Objection(Text("Type a new name for at least one label.")),)
        if len(self.new) not in (1, len(self.old)):
            return (Objection(Text("Give one new name for each label, or one for them all.")),)
        return ()

    def fit(self, table: Table) -> Steps[Transform]:
        """A label that these rows lack is no fault: a fold, or next month's file, may lack it."""
        self.check(table)
        labels = as_labels(table[self.column]).labels
        notices = []
        if unknown := sorted(set(self.old) - set(labels)):
            named = {"name": self.column, "label": unknown, "all": labels}
            notices.append(Text("{name} has no label {label}. Labels: {all}.", **named))
        recoded = Recoded(column=self.column, names=self.names(), notices=tuple(notices))
        return (yield from recoded.shown(table))

    def names(self) -> dict[str, str]:
        new = self.new * len(self.old) if len(self.new) == 1 else self.new
        return dict(zip(self.old, new, strict=False))

    def in_folds(self, fitted: Transform) -> Filter:
        return IfPresent(step=self)

    def caption(self) -> Text:
        changes = [f"{old} → {new}" for old, new in self.names().items()]
        return Text("Labels of {name}: {changes}", name=self.column, changes=changes)


class Recoded(Previewed):
    kind = "recoded"
    column: str
    names: dict[str, str]

    def apply(self, table: Table) -> Table:
        if self.column not in table:
            return table
        column = as_labels(table[self.column])
        renamed = [self.names.get(label, label) for label in column.labels]
        gone = {MISSING} & set(self.names.values())
        labels = tuple(dict.fromkeys(label for label in renamed if label not in gone))
        codes = {label: float(code) for code, label in enumerate(labels)}
        values = by_label(column, np.array([codes.get(label, np.nan) for label in renamed]))
        positive = self.names.get(column.positive or "", column.positive)
        return table.put(
            column.changed(values=values, labels=labels, positive=positive, spelling=None)
        )

    def preview(self, table: Table) -> Report:
        before, after = as_labels(table[self.column]), self.apply(table)[self.column]
        counts = dict(zip(before.labels, np.bincount(before.codes + 1)[1:].tolist(), strict=False))
        formulas = []
        for new in list(dict.fromkeys(self.names.values()))[:6]:
            old = [label for label in before.labels if self.names.get(label, label) == new]
            sizes = [counts.get(label, 0) for label in old]
            total = (*joined(" + ", list(sizes)), " = ") if len(old) > 1 else ()
            names = (*joined(", ", list(old)), " → ", new, ":  ")
            formulas += [Formula(*names, Text("rows"), " = ", *total, sum(sizes))] if old else []
        return (
            Text(
                "{name} had {before:label|labels}, and now has {after}.",
                name=self.column,
                before=len(before.labels),
                after=len(after.labels),
            ),
            *formulas,
            histograms(before, after, table),
        )
