"""Naive Bayes (John and Langley 1995), with WEKA's arithmetic.

Counts get `smoothing` added, which is one in WEKA.
A number is rounded to its column's precision, the mean gap between distinct
values, and its factor is the normal probability of that interval over the interval's width.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from algorithms.compute import pool
from algorithms.compute.sparse_columns import cell_owners, sparse_matrix
from algorithms.contract import weka
from algorithms.contract.methods import Learner
from algorithms.contract.steps import WHOLE, Step, Steps
from algorithms.core.record import Floats, Ints, setting
from algorithms.core.sparse import Matrix
from algorithms.core.table import Column, Table
from algorithms.core.text import N_, Problem
from algorithms.evaluation.baseline import learnable_rows
from algorithms.methods.bayes import replay
from algorithms.methods.bayes.estimates import line_count
from algorithms.methods.bayes.model import BayesModel

MAX_ESTIMATES = 100_000_000


class NaiveBayes(Learner):
    kind = "naive-bayes"
    title = N_("Naive Bayes")
    about = N_(
        "Multiplies each class's share by how typical each of a row's values is for that class, "
        "as if the columns were independent."
    )
    suits = N_("Few rows or many columns, when each column says something about the class alone.")
    source = "John and Langley (1995), Estimating continuous distributions in Bayesian classifiers"
    order = 20
    schemes = (weka.Scheme("weka.classifiers.bayes.NaiveBayes", weka.Flag("O")),)
    textbook = (("smoothing", 0.0),)

    smoothing: float = setting(
        1.0,
        N_("Smoothing"),
        help=N_(
            "This is added to every count, so that one unseen label cannot rule a class out. "
            "With 0 the counts are used as they are."
        ),
        ge=0.0,
        le=1e6,
    )

    def fit(self, table: Table) -> Steps[BayesModel]:
        table = learnable_rows(table)
        classes, codes = len(table.y.labels), table.y.codes
        if (count := classes * sum(map(line_count, table.inputs))) > MAX_ESTIMATES:
            raise Problem(
                "The model would have {count} estimates, past the limit of {limit}. "
                "Merge rare labels or set columns aside.",
                count=count,
                limit=MAX_ESTIMATES,
            )
        estimate = partial(_estimate, codes, table.weights, classes)
        dense = yield from pool.stepping(estimate, [c for c in table.inputs if c.block is None])
        sparse = yield from _sparse_estimates(table, [c for c in table.inputs if c.block])
        found = iter(dense), iter(sparse)
        parts = [next(found[column.block is not None]) for column in table.inputs]
        model = BayesModel(
            schema_table=table.with_columns([*table.inputs, table.y]).schema(),
            class_counts=np.bincount(codes, table.weights, classes).astype(np.float64),
            estimates=np.concatenate([lines for lines, _ in parts]),
            precisions=np.array([precision for _, precision in parts]),
            smoothing=self.smoothing,
        )
        yield WHOLE.step(partial(replay.explain_prior, model))
        for place in range(len(parts)):
            yield WHOLE.step(partial(replay.explain_column, model, table, place))
        example = table.take(slice(1))
        explain = partial(replay.explain_example, model, example)
        yield WHOLE.step(explain, partial(replay.factor_by_factor, model, example))
        return model


def _estimate(codes: Ints, weights: Floats, classes: int, column: Column) -> tuple[Floats, float]:
    """The column's lines of `Estimates.estimates`, and its precision."""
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


def _sparse_estimates(table: Table, columns: list[Column]) -> Steps[list[tuple[Floats, float]]]:
    """`_estimate` for sparse columns, many at a time and from their listed cells alone."""
    parts: list[tuple[Floats, float]] = []
    for some in pool.chunks(len(columns), 1 + 2000 // len(table.y.labels)):
        cells = sparse_matrix(columns[some], table.rows)
        precisions = _precisions(cells, columns[some])
        parts += zip(_bells(cells, precisions, table), precisions.tolist(), strict=True)
        yield Step()
    return parts


def _precisions(cells: Matrix, columns: list[Column]) -> Floats:
    with_zero = np.flatnonzero(np.diff(cells.indptr) < cells.shape[0])
    known = ~np.isnan(cells.data)
    owners = np.append(cell_owners(cells)[known], with_zero)
    values = np.append(cells.data[known], np.zeros(len(with_zero)))
    order = np.lexsort((values, owners))
    owners, values = owners[order], values[order]
    rises = (owners[1:] == owners[:-1]) & (values[1:] > values[:-1])
    gaps = np.bincount(owners[1:][rises], minlength=len(columns))
    low, high = np.array([column.span for column in columns]).T
    return np.where(gaps, (high - low) / np.maximum(gaps, 1), 0.01)


def _bells(cells: Matrix, precisions: Floats, table: Table) -> Floats:
    """Columns × 2 × classes: the means and deviations, in units of each column's precision."""
    classes, owners = len(table.y.labels), cell_owners(cells)
    codes, weights, gaps = table.y.codes, table.weights[cells.indices], np.isnan(cells.data)
    places = owners * classes + codes[cells.indices]
    steps = np.where(gaps, 0.0, np.rint(cells.data / precisions[owners]))

    def summed(amounts: Floats) -> Floats:
        sums = np.bincount(places, amounts, len(precisions) * classes)
        return sums.astype(np.float64).reshape(-1, classes)

    everyone = np.bincount(codes, table.weights, classes)
    totals = np.maximum(everyone - summed(weights * gaps), 1e-300)
    means = summed(weights * steps) / totals
    listed = summed(weights * ~gaps * (steps - means.ravel()[places]) ** 2)
    zeros = np.maximum(everyone - summed(weights), 0.0) * means**2
    return np.stack([means, np.maximum(np.sqrt((listed + zeros) / totals), 1 / 6)], axis=1)
