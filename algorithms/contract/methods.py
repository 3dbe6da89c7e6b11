"""An algorithm is its settings plus a loop that yields.

Running drains the loop, cancelling stops pulling, and the player pulls one step at a time.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self, TypeAlias

from algorithms.contract.models import Clustering, Embedding, Model, Predictor, Transform
from algorithms.contract.parts import refuse_missing, required, unwritten
from algorithms.contract.roles import ROLES
from algorithms.contract.steps import Steps
from algorithms.contract.weka import Scheme
from algorithms.core.record import Ints, Record, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text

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
    `textbook` pairs settings with the values at which it follows a hand calculation.
    """

    role: ClassVar[str]
    title: ClassVar[str]
    about: ClassVar[str]
    suits: ClassVar[str] = ""
    source: ClassVar[str] = ""
    order: ClassVar[int] = 50
    schemes: ClassVar[tuple[Scheme, ...]] = ()
    textbook: ClassVar[tuple[tuple[str, Any], ...]] = ()

    own_seed: int | None = setting(
        None,
        N_("Own seed"),
        help=N_("A seed for this method alone. Automatic takes the seed that drives the folds."),
        advanced=True,
        ge=0,
        lt=2**32,
    )

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if "kind" not in vars(cls) and "title" not in vars(cls):
            return
        examples = {"title": 'N_("Its name")', "about": 'N_("What it does.")'}
        missing = [f"{name} = {text}" for name, text in examples.items() if not hasattr(cls, name)]
        if "kind" not in vars(cls):
            missing.append('kind = "an-id-of-its-own"')
        if getattr(cls, "role", None) not in ROLES:
            missing.append(f"a base class with one of the roles {', '.join(ROLES)}")
        refuse_missing(cls, missing + unwritten(cls))

    @required
    def fit(self, table: Table) -> Steps[Model]:
        raise NotImplementedError

    def objections(self, table: Table) -> tuple[Objection, ...]:
        """Judged from kinds, labels and sizes alone, so that the window can ask at any time."""
        if not table.rows:
            return (Objection(Text("The table has no rows.")),)
        if not table.inputs:
            offers = (step.making_inputs(table) for step in Filter.__subclasses__())
            plain = Objection(Text("No column can serve as an input."))
            return (next(filter(None, offers), plain),)
        return ()

    def check(self, table: Table) -> None:
        for objection in self.objections(table):
            raise Problem(objection.reason)

    def also_reads(self, table: Table) -> tuple[str, ...]:
        """Columns that it reads even though they are text or set aside, such as a user id."""
        return ()

    def inner(self) -> dict[str, Algorithm]:
        """The methods that are its settings, by path: `base`, or `members.1` and so on."""
        found = {}
        for name, value in self.field_values().items():
            if isinstance(value, Algorithm):
                found[name] = value
            elif isinstance(value, tuple) and value and isinstance(value[0], Algorithm):
                found |= {f"{name}.{number}": each for number, each in enumerate(value, 1)}
        return found

    def walk(self, prefix: str = "") -> Iterator[tuple[str, Algorithm]]:
        """Itself and every method inside it, each with the prefix of its settings' paths."""
        yield prefix, self
        for path, method in self.inner().items():
            yield from method.walk(f"{prefix}{path}.")

    def setting_title(self, path: str) -> Text:
        """A setting's title, after the name of the inner method that it belongs to."""
        above, _, name = path.rpartition(".")
        owner: Algorithm = self.at(above) if above else self
        title = Text(type(owner).model_fields[name].title or name)
        if not above:
            return title
        method, number = Text(owner.title), above.rpartition(".")[2]
        if number.isdigit():
            method = Text("{number}. {method}", number=number, method=method)
        return Text("{method}: {setting}", method=method, setting=title)

    def textbook_changes(self) -> dict[str, Any]:
        """What `changed` needs to give it, and every method inside it, the textbook's settings."""
        return {
            prefix + name: value
            for prefix, method in self.walk()
            for name, value in method.textbook
            if getattr(method, name) != value
        }

    def seeded(self, seed: int, *, overrule: bool = False) -> Self:
        """With this seed in itself and in every method inside it. A method keeps its `own_seed`
        unless it is overruled, as an ensemble does to make its members differ."""
        seeds: dict[str, Any] = {
            f"{prefix}seed": seed if overrule or method.own_seed is None else method.own_seed
            for prefix, method in self.walk()
            if "seed" in type(method).model_fields
        }
        return self.changed(**seeds) if seeds else self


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

    role: ClassVar[str] = "filter"
    listed: ClassVar[bool] = True

    def scope(self) -> Scope:
        return "learned"

    @required
    def fit(self, table: Table) -> Steps[Transform]:
        raise NotImplementedError

    def objections(self, table: Table) -> tuple[Objection, ...]:
        return ()

    @classmethod
    def making_inputs(cls, table: Table) -> Objection | None:
        """Its offer to a table that has no input, if it can make some of what is there."""
        return None

    def caption(self) -> Text:
        """Its line in the list of steps."""
        return Text(self.title)

    def in_folds(self, fitted: Transform) -> Filter:
        """The step to refit in each fold, given its fit on all rows."""
        return self

    def for_learner(self, prepared: Table) -> Filter:
        """The step as it must be when a learner is tested behind it. `prepared` is the table
        that all the steps give."""
        return self

    def former_name(self, name: str) -> str:
        """What an outgoing column was called before this step."""
        return name


class Learner(Algorithm):
    """`fit` may meet rows without a target: it starts from `table.labelled_rows()`.

    `classifies` and `regresses` declare what the method can do. With other learners inside it,
    it may do less: ask `predicts_classes` and `predicts_numbers`. One that is `grown_by_hand` has
    settings that a person chose from the rows, so it is only ever shown a training part. One that
    is `kept_on_stop` leaves the model of its last `so_far`, untested, when a run is stopped.
    """

    role: ClassVar[str] = "learner"
    classifies: ClassVar[bool] = True
    regresses: ClassVar[bool] = False
    grows_trees: ClassVar[bool] = False
    grown_by_hand: ClassVar[bool] = False
    kept_on_stop: ClassVar[bool] = False

    @property
    def predicts_classes(self) -> bool:
        return all(each.classifies for _, each in self.walk() if isinstance(each, Learner))

    @property
    def predicts_numbers(self) -> bool:
        return all(each.regresses for _, each in self.walk() if isinstance(each, Learner))

    @required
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

    def own_target(self, table: Table) -> str | None:
        """The column that it would predict when nobody has chosen one, such as a rating."""
        return None

    def fold_groups(self, table: Table) -> Ints | None:
        """A number for each row; rows with the same number stay in one fold, in their order."""
        return None


class Clusterer(Algorithm):
    """One that `reads_later_rows` to place a row gives no column that a learner may read."""

    role: ClassVar[str] = "clusterer"
    reads_later_rows: ClassVar[bool] = False

    @required
    def fit(self, table: Table) -> Steps[Clustering]:
        raise NotImplementedError


class Reducer(Algorithm):
    role: ClassVar[str] = "reducer"

    @required
    def fit(self, table: Table) -> Steps[Embedding]:
        raise NotImplementedError

    def as_step(self) -> Filter | None:
        """The same method as a step that is refitted in each fold, if it can be one."""
        return None
