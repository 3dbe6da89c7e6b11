"""The result of every filter that keeps, drops or repeats rows."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from algorithms.contract.views import Pick, View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Problem, Text
from algorithms.plots.before_after import Previewed, count_formula, histograms, preview_view
from algorithms.report.blocks import Report
from algorithms.report.chart import Layer


class RowChoice(Previewed):
    """`places` are positions in the table that it was fitted on, whose ids were `ids`. A repeated
    row keeps its id, so selecting it selects its copies. `focus` is the column to preview."""

    kind = "row-choice"
    ids: Ints
    places: Ints
    sentence: Text
    focus: str | None = None
    weights: Floats | None = None

    @classmethod
    def of(cls, table: Table, places: Ints, sentence: Text, **more: Any) -> RowChoice:
        if table.rows and not len(places):
            raise Problem("This step would leave no rows.")
        return cls(ids=table.ids, places=places, sentence=sentence, **more)

    def apply(self, table: Table) -> Table:
        if not np.array_equal(table.ids, self.ids):
            return table.take(np.isin(table.ids, self.ids[self.places]))
        if not np.array_equal(self.places, np.arange(table.rows)):
            table = table.take(self.places)
        return table if self.weights is None else replace(table, weights=self.weights)

    def working(self, table: Table, name: str) -> tuple[Report, tuple[Layer, ...]]:
        """The formula while column `name` is shown, and marks for its first histogram."""
        return (count_formula(Text("rows"), table.rows, len(self.places)),), ()

    def preview(self, table: Table, column: int | None = None) -> Report:
        name = table.names[self._opening(table) if column is None else column]
        shown = table.with_columns(c for c in table.columns if c.name in (name, table.target))
        after = self.apply(shown)
        working, marks = self.working(table, name)
        return (self.sentence, *working, histograms(shown[name], after[name], shown, after, marks))

    def views(self, table: Table) -> tuple[View, ...]:
        pick = Pick("column", Text("Column"), table.names, self._opening(table))
        return (preview_view(lambda column: self.preview(table, column), pick),)

    def facts(self) -> dict[str, Any]:
        return {"rows_before": len(self.ids), "rows_after": len(self.places)}

    def _opening(self, table: Table) -> int:
        name = self.focus or table.target or (table.inputs or table.columns)[0].name
        return table.names.index(name) if name in table else 0
