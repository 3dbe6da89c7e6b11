"""What a method leaves behind: a frozen model, one kind for each role."""

from __future__ import annotations

import time
from typing import Any, ClassVar

import numpy as np

from algorithms.contract.parts import refuse_missing, required, unwritten
from algorithms.contract.shapley import Shapley
from algorithms.contract.steps import Step, Steps
from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints, Record
from algorithms.core.table import Column, Table
from algorithms.core.text import Text
from algorithms.report.blocks import Report


class Model(Record):
    """A frozen result. `table` below is always the table that it was fitted on.

    It needs a `kind` of its own, by which a project file names it. A class that has every part
    but is only a base of others says `base_only = True` instead.
    """

    base_only: ClassVar[bool] = True
    notices: tuple[Text, ...] = ()

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if "kind" in vars(cls):
            refuse_missing(cls, unwritten(cls))
        elif not unwritten(cls) and "base_only" not in vars(cls):
            refuse_missing(cls, ['kind = "an-id-of-its-own"  # or base_only = True, in a base'])

    def added_columns(self, table: Table, *, own: bool) -> Steps[tuple[Column, ...]]:
        """What it says of each row, if anything. The rows are its `own` if it was fitted on them.
        A predictor's columns come from the evaluation, which knows the threshold."""
        yield Step()
        return ()

    def views(self, table: Table) -> tuple[View, ...]:
        """Its pictures, the main one first."""
        return ()

    def facts(self) -> dict[str, Any]:
        """The `model` object of the command's JSON. Arrays and NaN are allowed."""
        return {}

    def headline(self) -> Text | None:
        """A few words for the run history."""
        return None

    def notices_for(self, rows: Table) -> tuple[Text, ...]:
        """What to say about other rows that it is applied to, such as users it has not met."""
        return ()

    def used(self, table: Table) -> tuple[str, ...]:
        """The names of the columns that it reads."""
        return tuple(column.name for column in table.inputs)


class Transform(Model):
    @required
    def apply(self, table: Table) -> Table:
        raise NotImplementedError

    def sources(self, name: str) -> tuple[str, ...]:
        """The incoming columns that an outgoing column is made from. Lineage follows these. It
        raises a `Problem` for a column that cannot be worked out for other rows."""
        return (name,)

    def reads_as_text(self) -> tuple[str, ...]:
        """The incoming columns in which a new file's unseen labels must be kept for it."""
        return ()

    def earlier_sources(self, name: str) -> tuple[str, ...]:
        """Those of `sources` that it reads in strictly earlier rows alone, as a lag does."""
        return ()

    def follows_time(self, name: str) -> bool:
        """Whether an outgoing column reads earlier rows at all, so that rows run in time."""
        return bool(self.earlier_sources(name))

    def ordered_by(self, name: str) -> str:
        """The key that says which rows are earlier; empty if they are taken as they stand."""
        return ""

    def keys(self, name: str) -> tuple[str, ...]:
        """The incoming columns that only arrange the rows for it, such as a lag's group."""
        return ()


class Predictor(Model):
    @required
    def predict(self, table: Table) -> Floats:
        """A row of class probabilities for each row, or one column for a numeric target.

        `table` has the training table's columns and labels. Its target must not be read.
        """
        raise NotImplementedError

    def predicting(self, table: Table) -> Steps[Floats]:
        """`predict` in slices of about 50 ms. A model of whole sequences overrides this."""
        parts: list[Floats] = []
        done, size = 0, 256
        while done < table.rows or not parts:
            began = time.perf_counter()
            parts.append(self.predict(table.take(slice(done, done + size))))
            done += size
            growth = 0.05 / max(time.perf_counter() - began, 1e-6)
            size = max(8, int(size * min(growth, 8.0)))
            yield Step(min(done / max(table.rows, 1), 1.0))
        return np.concatenate(parts)

    @required
    def explain_row(self, row: Table, table: Table) -> Report:
        """Why the one row in `row` gets its prediction."""
        raise NotImplementedError

    def shapley(self, table: Table) -> Shapley | None:
        """Exact contributions, if its form allows them. Without, they are found by sampling."""
        return None

    def testing(self, table: Table) -> Steps[Floats]:
        """`predicting` for rows that are being scored. It differs only to reproduce WEKA."""
        return self.predicting(table)

    def unsmoothed(self) -> Predictor:
        """The model without any smoothing that depends on the number of its training rows."""
        return self

    def size(self) -> int | None:
        """Nodes, rules or weights, for the comparison table."""
        return None


class Clustering(Model):
    """`assignments` holds each training row's cluster, from 0 to `count` - 1, or -1 for noise."""

    assignments: Ints
    count: int

    @required
    def assign(self, table: Table) -> Ints:
        """The clusters of new rows."""
        raise NotImplementedError

    def added_columns(self, table: Table, *, own: bool) -> Steps[tuple[Column, ...]]:
        yield Step()
        clusters = self.assignments if own else self.assign(table)
        return (self.column(clusters, noise=bool((clusters < 0).any())),)

    def column(self, assignments: Ints, *, noise: bool) -> Column:
        """Clusters as labels that count from 1. Without the label `noise`, noise is missing."""
        labels = (*(str(number) for number in range(1, self.count + 1)), *["noise"] * noise)
        codes = np.where(assignments < 0, self.count if noise else np.nan, assignments)
        return Column("cluster", codes, "nominal", labels)


class Embedding(Model):
    """Added by a step, its coordinates are named `axis` and a number."""

    places_new_rows: ClassVar[bool] = True
    axis: ClassVar[str] = "dim"

    @required
    def coordinates(self, table: Table) -> Floats:
        """One row of coordinates for each row. It may have no columns, as for `vif`."""
        raise NotImplementedError

    def added_columns(self, table: Table, *, own: bool) -> Steps[tuple[Column, ...]]:
        yield Step()
        coordinates = self.coordinates(table)
        return tuple(Column(f"dim{n}", values) for n, values in enumerate(coordinates.T, 1))
