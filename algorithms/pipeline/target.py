"""Which column is the target when nobody has said, and when its numbers are classes."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from algorithms.contract.methods import Algorithm, Filter, Learner, Scope
from algorithms.contract.models import Transform
from algorithms.contract.steps import Step, Steps
from algorithms.core.meanings import names_a_target
from algorithms.core.record import setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Remark
from algorithms.pipeline.chain import Pipeline

FEW_WHOLE_NUMBERS = 30
YEARS = range(1800, 2200)
_BATTERY = 3


def last_usable(table: Table) -> str | None:
    """What a learner predicts when there is no target."""
    usable = table.with_target(None).inputs
    return usable[-1].name if usable else None


def guessed_target(table: Table) -> str | None:
    """The last usable column, if it looks like a class and not like one more of its neighbours."""
    usable = table.with_target(None).inputs
    if len(usable) < 2 or (values := _class_values(usable[-1])) is None:
        return None
    *neighbours, last = usable[-1 - _BATTERY :]
    if names_a_target(last.name):
        return last.name
    alike = [_same_scale(values, _class_values(column)) for column in neighbours]
    numbered = alike[-1] and _stem(neighbours[-1].name) == _stem(last.name)
    return None if numbered or (len(alike) > 1 and all(alike)) else last.name


def _class_values(column: Column) -> set[str | float] | None:
    if column.kind == "nominal":
        return set(column.labels)
    low, high = column.span
    between = (column.values > low) & (column.values < high)
    return {low, high} if column.kind == "numeric" and low < high and not between.any() else None


def _same_scale(own: set[str | float], other: set[str | float] | None) -> bool:
    """Items of one scale share their answers, though a rare one may be absent from either."""
    return other is not None and 2 * len(own & other) > len(own | other)


def _stem(name: str) -> str:
    return re.sub(r"\d+", "#", name)


def with_classes(pipeline: Pipeline, algorithm: Algorithm, prepared: Table) -> Pipeline:
    """With the step that makes classes of the target's numbers, if the algorithm needs one."""
    if (conversion := class_step(algorithm, prepared)) is None:
        return pipeline
    place = _earliest_place(pipeline.steps, prepared.y)
    return pipeline.changed(steps=(*pipeline.steps[:place], conversion, *pipeline.steps[place:]))


def _earliest_place(steps: Sequence[Filter], target: Column) -> int:
    """After the last edit, since edits may make or use the numbers; so supervised filters that
    follow see classes. A target that a learned step may have made is converted last."""
    edits = [n for n, step in enumerate(steps, 1) if step.scope() not in ("learned", "sampling")]
    name = target.name
    for step in reversed(steps):
        name = step.former_name(name)
    derived = target.lineage is not None and target.lineage.now != (name,)
    if derived and any(step.scope() == "learned" for step in steps):
        return len(steps)
    return max(edits, default=0)


def class_step(algorithm: Algorithm, table: Table) -> NumbersAsClasses | None:
    """A target of two numbers is a class for any method that can classify, and one of a few
    whole numbers or of years is a class for methods that only classify."""
    if not isinstance(algorithm, Learner) or not algorithm.predicts_classes:
        return None
    step = target_as_classes(table)
    return None if step and algorithm.predicts_numbers and len(step.values) != 2 else step


def target_as_classes(table: Table) -> NumbersAsClasses | None:
    """The step that makes classes of a target of two numbers, a few whole ones, or years."""
    if table.target is None or table.y.kind != "numeric":
        return None
    if len(pd.unique(table.y.values[:5000])) > len(YEARS) + 1:
        return None
    distinct = pd.unique(table.y.values)
    distinct = distinct[~np.isnan(distinct)]
    few = len(distinct) <= FEW_WHOLE_NUMBERS and (distinct == distinct.round()).all()
    if len(distinct) == 2 or (len(distinct) and (few or np.isin(distinct, YEARS).all())):
        return NumbersAsClasses(column=table.target, values=tuple(distinct.tolist()))
    return None


class NumbersAsClasses(Filter):
    kind = "numbers-as-classes"
    title = N_("Numbers as classes")
    about = N_("Treats each listed number of a column as a class.")
    listed = False

    column: str = setting("", N_("Column"), editor="numeric-column")
    values: tuple[float, ...] = setting((), N_("Values"))

    def scope(self) -> Scope:
        return "edit"

    def fit(self, table: Table) -> Steps[ClassCodes]:
        labels = tuple(table[self.column].label_of(value) for value in self.values)
        notice = Remark(
            "The numbers in {name} are treated as classes: {labels}.",
            name=self.column,
            labels=labels,
        )
        yield Step(1.0)
        return self.codes().changed(notices=(notice,))

    def codes(self) -> ClassCodes:
        return ClassCodes(column=self.column, values=self.values)


class ClassCodes(Transform):
    kind = "class-codes"
    column: str
    values: tuple[float, ...]

    def apply(self, table: Table) -> Table:
        numbers = table[self.column]
        codes = np.full(table.rows, np.nan)
        for code, value in enumerate(self.values):
            codes[numbers.values == value] = code
        # A test file may hold a class that training never met.
        unseen = np.isnan(codes) & ~np.isnan(numbers.values)
        places, others = pd.factorize(numbers.values[unseen])
        codes[unseen] = len(self.values) + places
        labels = tuple(numbers.label_of(value) for value in (*self.values, *others))
        return table.put(Column(self.column, codes, "nominal", labels))
