"""A user-by-item grid, as textbooks print it, turned into one row for each rating."""

from __future__ import annotations

import numpy as np

from algorithms.contract.methods import Filter, Objection, Scope
from algorithms.contract.models import Transform
from algorithms.contract.steps import Steps
from algorithms.core.record import setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Text
from algorithms.methods.recommend.columns import as_ratings, holds_ratings, lists_items, name_column
from algorithms.plots.before_after import Previewed, count_formula, first_rows
from algorithms.report.blocks import Report


class GridToRatings(Filter):
    kind = "grid-to-ratings"
    title = N_("Grid to ratings")
    about = N_(
        "Turns a grid with a row for each user and a column for each item into the three columns "
        "user, item and rating. Empty cells are left out."
    )
    order = 80

    names: str = setting(
        "",
        N_("Column of names"),
        editor="column",
        help=N_(
            "Left empty, it is the first column that holds no ratings, or else the row number."
        ),
    )
    items_in_rows: bool = setting(False, N_("Rows are items and columns are users"))
    zero_is_empty: bool = setting(False, N_("0 means not rated"))

    def scope(self) -> Scope:
        return "reshape"

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if self._rated(table):
            return ()
        return (Objection(Text("No column holds numbers that could be ratings.")),)

    def fit(self, table: Table) -> Steps[Transform]:
        self.check(table)
        result = Ungridded(
            names=self._names(table),
            rated=self._rated(table),
            items_in_rows=self.items_in_rows,
            zero_is_empty=self.zero_is_empty,
        )
        return (yield from result.shown(table))

    def _names(self, table: Table) -> str | None:
        guess = name_column(table)
        return self.names or (None if guess is None else guess.name)

    def _rated(self, table: Table) -> tuple[str, ...]:
        names = self._names(table)
        return tuple(
            c.name for c in table.columns if c.name != names and not c.aside and holds_ratings(c)
        )


def mend_for(grid: Table) -> GridToRatings:
    """The step with the settings that this grid seems to need."""
    names = name_column(grid)
    rated = [column for column in grid.columns[:100] if column is not names]
    gaps = any(column.missing or column.labelled for column in rated)
    return GridToRatings(
        items_in_rows=names is not None and lists_items(names),
        zero_is_empty=not gaps
        and min(column.span[0] for column in rated) == 0
        and max(column.span[1] for column in rated) > 1,
    )


class Ungridded(Previewed):
    kind = "ungridded"
    names: str | None
    rated: tuple[str, ...]
    items_in_rows: bool
    zero_is_empty: bool

    def apply(self, table: Table) -> Table:
        cells = np.column_stack([as_ratings(table[name]) for name in self.rated])
        rows, columns = np.nonzero(~np.isnan(cells) & ((cells != 0) | (not self.zero_is_empty)))
        if table.rows and not len(rows):
            raise Problem("The grid holds no rating.")
        named = (
            Column("", table.ids.astype(np.float64)) if self.names is None else table[self.names]
        )
        kind = "nominal" if named.labelled else named.kind
        down = Column("", named.values[rows], kind, named.labels)
        across = Column("", columns.astype(np.float64), "nominal", self.rated)
        user, item = (across, down) if self.items_in_rows else (down, across)
        rating = Column("rating", cells[rows, columns])
        result = [user.changed(name="user"), item.changed(name="item"), rating]
        return Table.of(result, "rating", table.weights[rows])

    def preview(self, table: Table) -> Report:
        cells, ratings = table.rows * len(self.rated), self.apply(table).rows
        return (
            Text("Each cell of the grid becomes a row, except the empty ones."),
            count_formula(Text("rows"), cells, ratings),
            *first_rows(self, table),
        )
