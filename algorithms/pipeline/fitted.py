"""An algorithm fitted behind its pipeline: the whole of what predicts on raw rows."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
import pandas as pd

from algorithms.contract.methods import Algorithm, Filter, Learner, Scope
from algorithms.contract.models import Model, Transform
from algorithms.contract.steps import Step, Steps, within
from algorithms.core.record import Record, setting
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Text
from algorithms.pipeline.chain import Chain, Pipeline

FEW_WHOLE_NUMBERS = 30
YEARS = range(1800, 2200)


class Fitted(Record):
    """`table` is the prepared table that `model` was fitted on."""

    kind: ClassVar[str] = "fitted"
    algorithm: Algorithm
    chain: Chain
    table: Table
    model: Model

    @property
    def used(self) -> tuple[str, ...]:
        return self.model.used(self.table)


def fit_behind(algorithm: Algorithm, pipeline: Pipeline, source: Table) -> Steps[Fitted]:
    chain, table = yield from within(pipeline.fit(source), 0.0, 0.02, quiet=True)
    algorithm.check(table)
    yield Step(0.02)
    chain = chain.changed(identifiers=algorithm.also_reads(table))
    model = yield from within(algorithm.fit(table), 0.02, 1.0)
    return Fitted(algorithm=algorithm, chain=chain, table=table, model=model)


def class_step(algorithm: Algorithm, table: Table) -> NumbersAsClasses | None:
    """A target of two numbers is a class for any method that can classify, and one of a few
    whole numbers or of years is a class for methods that only classify."""
    if not isinstance(algorithm, Learner) or not algorithm.classifies:
        return None
    step = target_as_classes(table)
    return None if step and algorithm.regresses and len(step.values) != 2 else step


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
        labels = tuple(table[self.column].show(value) for value in self.values)
        notice = Text(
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
        labels = tuple(numbers.show(value) for value in self.values)
        return table.put(Column(self.column, codes, "nominal", labels))
