"""An algorithm is its settings plus a loop that yields.

Running drains the loop, cancelling stops pulling, and the player pulls one step at a time.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, TypeAlias, TypeVar

import numpy as np

from algorithms.core.record import Floats, Ints, Record
from algorithms.core.report import Report, View
from algorithms.core.table import Table
from algorithms.core.text import Problem, Text

T = TypeVar("T")

Role: TypeAlias = Literal["filter", "learner", "clusterer", "reducer"]
Scope: TypeAlias = Literal["edit", "cells", "rows", "reshape", "learned", "sampling"]


@dataclass(frozen=True, slots=True)
class Step:
    """A pause in the loop. One with no `explain` only reports progress, and replays skip it.

    `explain` gives a sentence, a formula with the numbers in it, and a picture. It may be called
    long after, so bind its values with `partial` and never modify an array that it holds.
    `inside` reruns the step in finer parts. While a run goes on, the window draws `live` steps,
    and Stop keeps the model that `so_far` gives.
    """

    progress: float | None = None
    explain: Callable[[], Report] | None = None
    inside: Callable[[], Iterator[Step]] | None = None
    live: bool = False
    so_far: Callable[[], Model] | None = None


Steps: TypeAlias = Generator[Step, None, T]


def finish(steps: Steps[T]) -> T:
    """Run a loop to its end."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            result: T = end.value
            return result


def within(steps: Steps[T], start: float, end: float, *, quiet: bool = False) -> Steps[T]:
    """Run a loop as one stretch of a longer job. Replays skip the steps of a `quiet` one."""
    try:
        while True:
            try:
                step = next(steps)
            except StopIteration as stop:
                result: T = stop.value
                return result
            done = None if step.progress is None else start + (end - start) * step.progress
            yield Step(done) if quiet else replace(step, progress=done)
    finally:
        steps.close()


class Model(Record):
    """A frozen result. `table` below is always the table that it was fitted on."""

    notices: tuple[Text, ...] = ()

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
    def apply(self, table: Table) -> Table:
        raise NotImplementedError

    def sources(self, name: str) -> tuple[str, ...]:
        """The incoming columns that an outgoing column is made from."""
        return (name,)


class Predictor(Model):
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

    def explain_row(self, row: Table, table: Table) -> Report:
        """Why the one row in `row` gets its prediction."""
        raise NotImplementedError

    def size(self) -> int | None:
        """Nodes, rules or weights, for the comparison table."""
        return None


class Clustering(Model):
    """`assignments` holds each training row's cluster, from 0 to `count` - 1, or -1 for noise."""

    assignments: Ints
    count: int

    def assign(self, table: Table) -> Ints:
        """The clusters of new rows."""
        raise NotImplementedError


class Embedding(Model):
    places_new_rows: ClassVar[bool] = True

    def coordinates(self, table: Table) -> Floats:
        """One row of coordinates for each row. It may have no columns, as for `vif`."""
        raise NotImplementedError


@dataclass(frozen=True)
class Objection:
    """Why a method does not fit the data, and the step that would mend it."""

    reason: Text
    mend: Filter | None = None


class Algorithm(Record):
    """Frozen settings. The catalog finds every subclass that has a `kind`.

    `title` and `about` are marked with `N_`; `source` cites the method and is not translated.
    `order` places it in its tab's list, and the lowest is the tab's default.
    """

    role: ClassVar[Role]
    title: ClassVar[str]
    about: ClassVar[str]
    source: ClassVar[str] = ""
    order: ClassVar[int] = 50

    def fit(self, table: Table) -> Steps[Model]:
        raise NotImplementedError

    def objections(self, table: Table) -> tuple[Objection, ...]:
        """Judged from kinds, labels and sizes alone, so that the window can ask at any time."""
        if not table.rows:
            return (Objection(Text("The table has no rows.")),)
        if not table.inputs:
            return (Objection(Text("No column can serve as an input.")),)
        return ()

    def check(self, table: Table) -> None:
        for objection in self.objections(table):
            raise Problem(objection.reason)

    def also_reads(self, table: Table) -> tuple[str, ...]:
        """Columns that it reads even though they are text or set aside, such as a user id."""
        return ()


class Filter(Algorithm):
    """Its scope says what happens to held-out rows and to new files.

    | Scope    | Example                    | Held-out rows            | A new file |
    |----------|----------------------------|--------------------------|------------|
    | edit     | rename, computed column    | applied                  | applied    |
    | cells    | edit a cell                | applied, by row id       | skipped    |
    | rows     | drop rows, duplicates      | dropped before splitting | skipped    |
    | reshape  | a grid to ratings          | done before splitting    | comes so   |
    | learned  | impute, select the best    | fitted on training rows  | applied    |
    | sampling | balance, remove outliers   | skipped                  | skipped    |

    A filter that is not `listed` is made by clicks elsewhere, and has no place in the menu.
    """

    role: ClassVar[Role] = "filter"
    listed: ClassVar[bool] = True

    def scope(self) -> Scope:
        return "learned"

    def fit(self, table: Table) -> Steps[Transform]:
        raise NotImplementedError

    def objections(self, table: Table) -> tuple[Objection, ...]:
        return ()

    def caption(self) -> Text:
        """Its line in the list of steps."""
        return Text(self.title)

    def in_folds(self, fitted: Transform) -> Filter:
        """The step to refit in each fold, given its fit on all rows."""
        return self

    def former_name(self, name: str) -> str:
        """What an outgoing column was called before this step."""
        return name


class Learner(Algorithm):
    """`fit` may meet rows without a target: it starts from `table.labelled_rows()`."""

    role: ClassVar[Role] = "learner"
    classifies: ClassVar[bool] = True
    regresses: ClassVar[bool] = False
    grows_trees: ClassVar[bool] = False

    def fit(self, table: Table) -> Steps[Predictor]:
        raise NotImplementedError

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if table.target is None:
            return (Objection(Text("Choose a target column first.")),)
        named = {"method": Text(self.title), "target": table.target}
        if table.y.kind == "text":
            reason = Text("{target} is free text, so it cannot be the target.", **named)
        elif table.rows and table.y.missing == table.rows:
            reason = Text("No row has a value for the target {target}.", **named)
        elif table.y.labelled and not self.classifies:
            reason = Text("{method} predicts a number, but {target} holds categories.", **named)
        elif table.y.kind == "date" and not self.regresses:
            reason = Text(
                "{method} predicts a class, but {target} holds dates. Choose another target.",
                **named,
            )
        elif not table.y.labelled and not self.regresses:
            reason = Text(
                "{method} predicts a class, but {target} holds numbers. "
                "Discretise it or choose another target.",
                **named,
            )
        else:
            return () if table.rows and self.also_reads(table) else super().objections(table)
        return (Objection(reason),)

    def fold_groups(self, table: Table) -> Ints | None:
        """A number for each row; rows with the same number stay in one fold, in their order."""
        return None


class Clusterer(Algorithm):
    role: ClassVar[Role] = "clusterer"

    def fit(self, table: Table) -> Steps[Clustering]:
        raise NotImplementedError


class Reducer(Algorithm):
    role: ClassVar[Role] = "reducer"

    def fit(self, table: Table) -> Steps[Embedding]:
        raise NotImplementedError

    def as_step(self) -> Filter | None:
        """The same method as a step that is refitted in each fold, if it can be one."""
        return None
