"""An algorithm is its settings plus a loop that yields.

Running drains the loop, cancelling stops pulling, and the player pulls one step at a time.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, Literal, TypeAlias

from algorithms.contract.models import Clustering, Embedding, Model, Predictor, Transform
from algorithms.contract.steps import Steps
from algorithms.contract.weka import Scheme
from algorithms.core.record import Ints, Record
from algorithms.core.table import Table
from algorithms.core.text import Problem, Text

Role: TypeAlias = Literal["filter", "learner", "clusterer", "reducer"]
Scope: TypeAlias = Literal["edit", "cells", "rows", "reshape", "learned", "sampling"]


@dataclass(frozen=True)
class Objection:
    """Why a method does not fit the data, and the step that would mend it."""

    reason: Text
    mend: Filter | None = None


class Algorithm(Record):
    """Frozen settings. The catalog finds every subclass that has a `kind`.

    `title`, `about` and `suits`, a line on the data and questions that it is good for, are marked
    with `N_`. `source` cites the method and is not translated.
    `order` places it in its tab's list, and the lowest is the tab's default.
    `schemes` say how WEKA writes it; a subclass does not inherit them.
    """

    role: ClassVar[Role]
    title: ClassVar[str]
    about: ClassVar[str]
    suits: ClassVar[str] = ""
    source: ClassVar[str] = ""
    order: ClassVar[int] = 50
    schemes: ClassVar[tuple[Scheme, ...]] = ()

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
