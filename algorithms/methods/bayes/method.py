"""Naive Bayes (John and Langley 1995), with WEKA's arithmetic.

Counts get one added. A number is rounded to its column's precision, the mean gap between distinct
values, and its factor is the normal probability of that interval over the interval's width.
"""

from __future__ import annotations

import math
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute import pool
from algorithms.compute.kernels import checked_kernel, inline_kernel
from algorithms.compute.pacing import paced
from algorithms.contract.methods import Learner
from algorithms.contract.models import Predictor
from algorithms.contract.steps import Step, Steps, finish, within
from algorithms.contract.views import Pick, View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem, Text
from algorithms.evaluation.baseline import learnable_rows
from algorithms.methods.bayes import views as working
from algorithms.report.blocks import Report

MAX_ESTIMATES = 100_000_000


class NaiveBayes(Learner):
    kind = "naive-bayes"
    title = N_("Naive Bayes")
    about = N_(
        "Multiplies each class's share by how typical each of a row's values is for that class, "
        "as if the columns were independent."
    )
    source = "John and Langley (1995), Estimating continuous distributions in Bayesian classifiers"
    order = 20

    def fit(self, table: Table) -> Steps[BayesModel]:
        table = learnable_rows(table)
        classes, codes = len(table.y.labels), table.y.codes
        if (count := classes * sum(map(_lines, table.inputs))) > MAX_ESTIMATES:
            raise Problem(
                "The model would have {count} estimates, past the limit of {limit}. "
                "Merge rare labels or set columns aside.",
                count=count,
                limit=MAX_ESTIMATES,
            )
        estimate = partial(_estimate, codes, table.weights, classes)
        parts = yield from within(pool.stepping(estimate, table.inputs), 0.0, 1.0)
        model = BayesModel(
            schema_table=table.with_columns([*table.inputs, table.y]).schema(),
            class_counts=np.bincount(codes, table.weights, classes).astype(np.float64),
            estimates=np.concatenate([lines for lines, _ in parts]),
            precisions=np.array([precision for _, precision in parts]),
        )
        yield Step(1.0, partial(working.explain_prior, model))
        for place in range(len(parts)):
            yield Step(1.0, partial(working.explain_column, model, table, place))
        example = table.take(slice(1))
        explain = partial(working.explain_example, model, example)
        yield Step(1.0, explain, partial(working.factor_by_factor, model, example))
        return model


def _lines(column: Column) -> int:
    return len(column.labels) if column.labelled else 2


def _estimate(codes: Ints, weights: Floats, classes: int, column: Column) -> tuple[Floats, float]:
    """The column's lines of `BayesModel.estimates`, and its precision."""
    known = np.isfinite(column.values)
    values, codes, weights = column.values[known], codes[known], weights[known]
    if column.labelled:
        cells = values.astype(np.int64) * classes + codes
        counts = np.bincount(cells, weights, len(column.labels) * classes)
        return counts.reshape(-1, classes).astype(np.float64), 0.0
    if len(values) and not float(values.max()) - float(values.min()) < 1e300:
        raise Problem("{name} holds values too large to compute with.", name=column.name)
    gaps = np.diff(np.sort(values))
    distinct = np.count_nonzero(gaps)
    lone = max(0.01, 1e-12 * float(np.abs(values[:1]).sum()))  # a huge constant must not overflow
    precision = float(np.cumsum(gaps)[-1] / distinct) if distinct else lone
    steps = np.rint(values / precision)
    totals = np.maximum(np.bincount(codes, weights, classes), 1e-300)
    means = np.bincount(codes, weights * steps, classes) / totals
    variances = np.bincount(codes, weights * (steps - means[codes]) ** 2, classes) / totals
    return np.array([means, np.maximum(np.sqrt(variances), 1 / 6)]), precision


class BayesModel(Predictor):
    """`estimates` has a column for each class. A nominal input adds a line of counts for each
    label and has the precision 0; a numeric one adds its means and deviations, in units of its
    precision, which keeps huge and tiny numbers in range."""

    kind = "bayes-model"
    schema_table: Table
    class_counts: Floats
    estimates: Floats
    precisions: Floats

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        classes, inputs = len(self.schema_table.y.labels), self.schema_table.inputs
        if (
            self.class_counts.shape != (classes,)
            or self.estimates.shape != (sum(map(_lines, inputs)), classes)
            or [not precision for precision in self.precisions] != [c.labelled for c in inputs]
        ):
            raise ValueError("shapes")
        return self

    @property
    def prior(self) -> Floats:
        return np.asarray((self.class_counts + 1) / (self.class_counts + 1).sum())

    def lines(self, place: int) -> Floats:
        """An input's counts by label, or its means and deviations in original units."""
        lines = self.estimates[self._starts[place] : self._starts[place + 1]]
        return lines * (self.precisions[place] or 1.0)

    def predict(self, table: Table) -> Floats:
        return finish(self.predicting(table))

    def predicting(self, table: Table) -> Steps[Floats]:
        x = table.matrix([column.name for column in self.schema_table.inputs])
        yield Step(0.0)
        work = partial(_posteriors, self.prior, self._factor_table, self._starts, self._precisions)
        pieces = pool.chunks(table.rows, 1 + 200_000 // (x.shape[1] * len(self.prior) + 1))
        return np.concatenate((yield from paced(work, [x[rows] for rows in pieces] or [x])))

    def factors(self, row: Table) -> Floats:
        """For one row, each input's factor for each class; NaN where its cell is missing."""
        x = row.matrix([column.name for column in self.schema_table.inputs])[0]
        return _factors(self._factor_table, self._starts, self._precisions, x)

    def size(self) -> int:
        return self.estimates.size + len(self.class_counts)

    def facts(self) -> dict[str, Any]:
        return {"prior": self.prior, "text": working.listing(self)}

    def views(self, table: Table) -> tuple[View, ...]:
        names = [column.name for column in self.schema_table.inputs]
        build = partial(working.describe_column, self, table)
        pick = Pick("place", Text("Column"), names)
        return (View("model", Text("Model"), build, (pick,), explain=working.explain_model),)

    def explain_row(self, row: Table, table: Table) -> Report:
        return working.explain_product(self, row)

    @cached_property
    def _starts(self) -> Ints:
        return np.cumsum([0, *map(_lines, self.schema_table.inputs)])

    @cached_property
    def _precisions(self) -> Floats:
        return np.array(self.precisions, np.float64)

    @cached_property
    def _factor_table(self) -> Floats:
        """`estimates`, with counts turned into probabilities."""
        table = np.array(self.estimates, np.float64, order="C")
        for place in np.flatnonzero(self.precisions == 0):
            counts = table[self._starts[place] : self._starts[place + 1]]
            counts += 1
            counts /= counts.sum(axis=0)
        return table


@inline_kernel
def _factor(table: Floats, start: int, precision: float, value: float, code: int) -> float:
    if precision == 0:
        return float(table[start + int(value), code])
    gap, deviation = np.rint(value / precision) - table[start, code], table[start + 1, code]
    upper = math.erfc(-(gap + 0.5) / deviation / math.sqrt(2)) / 2
    lower = math.erfc(-(gap - 0.5) / deviation / math.sqrt(2)) / 2
    # A column's precision is common to all classes, so bounding an extreme one changes no odds.
    return max((upper - lower) / min(max(precision, 1e-100), 1e30), 1e-75)


@checked_kernel
def _posteriors(
    prior: Floats, table: Floats, starts: Ints, precisions: Floats, x: Floats
) -> Floats:
    result = np.empty((len(x), len(prior)))
    for row in range(len(x)):
        products = result[row]
        for code in range(len(prior)):
            products[code] = prior[code]
        for place in range(x.shape[1]):
            if not math.isfinite(x[row, place]):
                continue
            largest = 0.0
            for code in range(len(prior)):
                products[code] *= _factor(
                    table, starts[place], precisions[place], x[row, place], code
                )
                largest = max(largest, products[code])
            if not 1e-75 <= largest <= 1e150:
                for code in range(len(prior)):
                    products[code] *= 1e75 if largest < 1 else 1e-150
        total = 0.0
        for code in range(len(prior)):
            total += products[code]
        for code in range(len(prior)):
            products[code] /= total
    return result


@checked_kernel
def _factors(table: Floats, starts: Ints, precisions: Floats, x: Floats) -> Floats:
    result = np.empty((len(x), table.shape[1]))
    for place, value in enumerate(x):
        for code in range(table.shape[1]):
            known = math.isfinite(value)
            result[place, code] = (
                _factor(table, starts[place], precisions[place], value, code) if known else np.nan
            )
    return result
