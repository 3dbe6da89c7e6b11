"""A clusterer's or reducer's results as columns, refitted in each fold without the target."""

from __future__ import annotations

from typing import Self

import numpy as np
from pydantic import model_validator

from algorithms.catalog import method_setting
from algorithms.contract.methods import Clusterer, Filter, Objection, Reducer
from algorithms.contract.models import Clustering, Embedding, Transform
from algorithms.contract.steps import WHOLE, Steps
from algorithms.core.record import setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Text
from algorithms.filters.edits.steps import AddColumns
from algorithms.pipeline.lineage import descended
from algorithms.plots.before_after import Previewed, cells, count_formula
from algorithms.report.blocks import Report


class AddResults(Filter):
    kind = "add-results"
    title = N_("Add a method's results")
    about = N_(
        "Adds each row's cluster, or its components, as columns. The method never sees the "
        "target, is fitted again in each fold, and places new rows too."
    )
    source = "Kuhn and Johnson, Feature Engineering and Selection (2019)"
    order = 40

    method: Clusterer | Reducer = method_setting("k-means", N_("Method"))
    replace: bool = setting(False, N_("Replace the inputs"))
    ignore: tuple[str, ...] = setting(
        (), N_("Inputs to leave out"), editor="columns", advanced=True
    )

    def fit(self, table: Table) -> Steps[Transform]:
        self.check(table)
        seen = self._seen(table)
        model = yield from WHOLE.quietly(self.method.fit(seen))
        reads = tuple(dict.fromkeys((*model.used(seen), *self.method.also_reads(seen))))
        if isinstance(model, Clustering):
            made = [model.column(model.assignments, noise=bool((model.assignments < 0).any()))]
            places_rows = isinstance(self.method, Clusterer) and not self.method.reads_later_rows
        else:
            assert isinstance(model, Embedding)
            numbered = enumerate(model.coordinates(seen).T, 1)
            made = [Column(f"{model.axis}{number}", values) for number, values in numbered]
            places_rows = model.places_new_rows
        if not made:
            raise Problem("{method} gives no columns to add.", method=Text(self.method.title))
        lineage = descended(table, reads).changed(untraced=not places_rows)
        aside = not (places_rows or self.replace)
        result = ResultColumns(
            model=model if places_rows else None,
            fitted_on=table.with_columns(table[name] for name in reads),
            columns=tuple(
                c.changed(name=table.free_name(c.name), lineage=lineage, aside=aside) for c in made
            ),
            replace=self.replace,
            notices=(*model.notices, *([] if places_rows else [self._only_to_view()])),
        )
        return (yield from result.shown(table))

    def _seen(self, table: Table) -> Table:
        return table.put(
            *(table[name].changed(aside=True) for name in self.ignore if name in table)
        )

    def _only_to_view(self) -> Text:
        return Text(
            "{method} cannot place a row by itself, so its columns are for viewing and export. "
            "No learner reads them.",
            method=Text(self.method.title),
        )

    def in_folds(self, fitted: Transform) -> Filter:
        """Columns that no learner reads are not worth working out again."""
        if isinstance(fitted, ResultColumns) and fitted.model is None:
            return AddColumns(ids=fitted.fitted_on.ids, columns=fitted.columns, drop=fitted.dropped)
        return self

    def objections(self, table: Table) -> tuple[Objection, ...]:
        return self.method.objections(self._seen(table))

    def caption(self) -> Text:
        if self.replace:
            return Text("Replace the inputs by: {method}", method=Text(self.method.title))
        return Text("Add the results of: {method}", method=Text(self.method.title))


class ResultColumns(Previewed):
    """`columns` are those of the rows that it was `fitted_on`. Without a model, other rows get
    missing cells."""

    kind = "result-columns"
    model: Clustering | Embedding | None
    fitted_on: Table
    columns: tuple[Column, ...]
    replace: bool

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if any(len(column.values) != self.fitted_on.rows for column in self.columns):
            raise ValueError("shapes")
        return self

    @property
    def dropped(self) -> tuple[str, ...]:
        return self.fitted_on.names if self.replace else ()

    def apply(self, table: Table) -> Table:
        gone = set(self.dropped)
        made = self.columns if self._own_rows(table) else self._placed(table)
        return table.with_columns([*(c for c in table.columns if c.name not in gone), *made])

    def _own_rows(self, table: Table) -> bool:
        """By their values, since a new file numbers its rows from 1 too."""
        return table.rows == self.fitted_on.rows and all(
            own.name in table and np.array_equal(table[own.name].values, own.values, equal_nan=True)
            for own in self.fitted_on.columns
        )

    def _placed(self, table: Table) -> tuple[Column, ...]:
        if self.model is None or not table.rows:
            values = np.full((len(self.columns), table.rows), np.nan)
        elif isinstance(self.model, Clustering):
            noise = len(self.columns[0].labels) > self.model.count
            values = self.model.column(self.model.assign(table), noise=noise).values[None]
        else:
            values = self.model.coordinates(table).T
        return tuple(c.changed(values=v) for c, v in zip(self.columns, values, strict=True))

    def sources(self, name: str) -> tuple[str, ...]:
        if all(column.name != name for column in self.columns):
            return (name,)
        if self.model is None:
            raise Problem("{name} cannot be worked out for new rows.", name=name)
        return self.fitted_on.names

    def used(self, table: Table) -> tuple[str, ...]:
        return self.fitted_on.names

    def preview(self, table: Table) -> Report:
        after, names = self.apply(table), [column.name for column in self.columns]
        return (
            Text("These columns are added: {columns}.", columns=names),
            count_formula(Text("columns"), len(table.columns), len(after.columns)),
            cells(Text("After"), after, [after[name] for name in names]),
        )
