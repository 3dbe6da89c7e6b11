"""Labels with few rows gathered under one name."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from algorithms.compute.labels import relabelled
from algorithms.compute.moments import label_weights
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Text
from algorithms.filters.columns.per_column import ColumnFilter, Rule
from algorithms.report.blocks import Report
from algorithms.report.formula import Formula, joined


class MergeRare(ColumnFilter):
    kind = "merge-rare"
    title = N_("Merge rare labels")
    about = N_("Gathers the labels that have too few rows to learn from under one label.")
    source = "Kuhn and Johnson, Feature Engineering and Selection (2019)"
    order = 15
    column_kinds = ("nominal", "text")
    fact_name = "kept_labels"

    min_rows: int = setting(5, N_("Fewest rows for a label"), ge=1, le=10**12)
    max_labels: int = setting(20, N_("Most labels to keep"), ge=1, le=10**9)
    name: str = setting("other", N_("Name of the merged label"), min_length=1)

    def learn(self, column: Column, table: Table) -> Steps[Rule | None]:
        yield Step()
        totals = label_weights(column, table.weights)
        commonest = np.argsort(-totals, kind="stable")[: self.max_labels]
        kept = np.sort(commonest[totals[commonest] >= self.min_rows])
        if len(kept) >= len(totals) - 1:  # merging one label would only rename it
            return Merge(column=column.name, kept=column.labels, into=None)
        labels = tuple(column.labels[code] for code in kept)
        return Merge(column=column.name, kept=labels, into=self.name)

    def most_telling(self, rules: Sequence[Rule], table: Table) -> int:
        merging = [isinstance(rule, Merge) and rule.into is not None for rule in rules]
        return merging.index(True) if any(merging) else 0


class Merge(Rule):
    kind = "merged-labels"
    kept: tuple[str, ...]
    into: str | None

    def applied(self, column: Column) -> Column:
        if self.into is None:
            return column
        labels = tuple(dict.fromkeys((*self.kept, self.into)))
        return relabelled(column, labels, labels.index(self.into)).changed(ordered=False)

    def fact(self) -> Any:
        return list(self.kept)

    def working(self, column: Column, table: Table) -> Report:
        if self.into is None:
            return (
                Text("{name} has no two rare labels to merge.", name=self.column),
                Formula(Text("labels"), " = ", len(column.labels)),
            )
        kept = set(self.kept) - {self.into}
        codes = [code for code, label in enumerate(column.labels) if label not in kept]
        totals = label_weights(column, table.weights)[codes]
        return (
            Text(
                "In {name}, {count} labels become {into}: {labels}.",
                name=self.column,
                count=len(codes),
                into=self.into,
                labels=[column.labels[code] for code in codes],
            ),
            Formula(Text("rows"), " = ", *joined(" + ", totals.tolist()), " = ", totals.sum()),
        )
