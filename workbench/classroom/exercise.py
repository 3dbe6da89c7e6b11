"""An exercise: a small table made from a variant number, and the questions of a real run on it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from algorithms.core.table import Table
from algorithms.core.text import Problem, Text
from algorithms.report.blocks import Block, Report
from algorithms.report.formula import Part, joined
from algorithms.report.question import Answer, Number, Question, Slip, Subset
from workbench.classroom.dice import Dice, Unfit, require
from workbench.classroom.tables import MOST_ROWS, Needs, row_numbers, table_grid

LAST_VARIANT = 999_999_999
_DRAWS, _DRAWS_ON_OWN_TABLE = 5000, 40


@dataclass(frozen=True)
class Task:
    """A worksheet shows all prompts at once, so none may hold an earlier answer."""

    question: Question
    working: Report


@dataclass(frozen=True)
class Posed:
    """`given` has the numbers that the `statement` names, for programs. `table` is shown instead
    of the one that was drawn, if a cell of it is to be hidden."""

    statement: Report
    tasks: Sequence[Task]
    given: Mapping[str, Any] = field(default_factory=dict)
    table: Table | None = None


@dataclass(frozen=True)
class Kind:
    """`draw` and `pose` may raise `Unfit`. What they draw for a variant is part of the format of
    answer files: to change it, add a kind."""

    id: str
    title: str
    needs: Needs
    draw: Callable[[Dice], Table]
    pose: Callable[[Table, Dice], Posed]

    def exercise(self, variant: int, own: Table | None = None) -> Exercise:
        """On the teacher's `own` table, the variant chooses only the rows, weights or start."""
        if not 0 <= variant <= LAST_VARIANT:
            raise Problem("A variant is a number from 0 to {last}.", last=LAST_VARIANT)
        dice, cut = Dice(f"{self.id} {variant}"), None if own is None else self.needs.cut(own)
        for attempt in range(2 * _DRAWS_ON_OWN_TABLE if cut else _DRAWS):
            dice.choosy = cut is None or attempt < _DRAWS_ON_OWN_TABLE
            try:
                table = cut or self.draw(dice)
                with np.errstate(all="ignore"):
                    posed = self.pose(table, dice)
                answers = [task.question.answer for task in posed.tasks]
                require(*(np.isfinite(a.value) for a in answers if isinstance(a, Number)))
            except Unfit:
                continue
            shown = posed.table or table
            return Exercise(self, variant, shown, posed.statement, posed.tasks, posed.given)
        raise Unfit


@dataclass(frozen=True)
class Exercise:
    kind: Kind
    variant: int
    table: Table
    statement: Report
    tasks: Sequence[Task]
    given: Mapping[str, Any]

    @property
    def problem(self) -> Report:
        """All that the student is given: the opening sentence, the table, and the rest."""
        return self.statement[0], table_grid(self.table), *self.statement[1:]


def task(prompt: Text, answer: Answer, hint: Text, *working: Block) -> Task:
    return Task(Question(prompt, answer, hint), working)


def number(value: Any, decimals: int, *slips: tuple[Any, Text]) -> Number:
    """Ask for 2 decimals where the student goes on from earlier answers, rounded to 3."""
    return Number(float(value), decimals, [Slip(float(wrong), hint) for wrong, hint in slips])


def some_rows(table: Table, places: Iterable[Any]) -> Subset:
    return Subset(row_numbers(table), frozenset(map(int, places)))


def added(terms: Iterable[Part]) -> tuple[Part, ...]:
    """A sum with every term written out."""
    return joined(" + ", list(terms), MOST_ROWS) or (0,)
