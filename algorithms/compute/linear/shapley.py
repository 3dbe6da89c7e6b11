"""Shapley values of a weighted sum: each weight times its input's distance from the mean."""

from __future__ import annotations

import numpy as np

from algorithms.compute.linear.design import Design
from algorithms.contract.shapley import Places, Shapley, no_parts
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table

_CELLS_WITHOUT_PAUSE = 5_000_000


def linear_parts(
    design: Design, weights: Floats, table: Table, rows: Table, places: Places
) -> Steps[Floats]:
    """As `Shapley.parts`, for `weights` of scaled inputs, bias first, fitted on `table`."""
    encoder, parts = design.encoder, np.asfortranarray(no_parts(rows, places))
    slopes = np.zeros(encoder.width)
    slopes[design.kept] = weights[1:]
    slopes /= encoder.spread
    taught = table.weights * ~np.isnan(table.y.values)
    base, start, pause = weights[0], 0, 1 + _CELLS_WITHOUT_PAUSE // (rows.rows + 1)
    for number, (column, fill) in enumerate(zip(encoder.columns, encoder.fill, strict=True)):
        own = rows[column.name]
        if column.labelled:
            effects = slopes[start : start + len(column.labels)]
            effects = np.append(effects, effects[int(fill)])  # the code −1 is a missing label
            mean = np.average(effects[table[column.name].codes], weights=taught)
            part = effects[own.codes] - mean
        else:
            mean, values = slopes[start] * (fill - encoder.shift[start]), own.values
            part = np.where(np.isnan(values), 0.0, slopes[start] * (values - fill))
        parts[:, places[column.name]] += part
        base += mean
        start += len(column.labels) if column.labelled else 1
        if number % pause == 0:
            yield Step(number / len(encoder.columns))
    parts[:, 0] = base
    return parts


def class_shapley(
    design: Design, weights: Floats, classes: Ints, table: Table, *, odds: bool = False
) -> Shapley:
    """From a line of `weights` for each of the `classes` that training met. A class's score is its
    lead over the other of two, or over the mean of more. With `odds`, the former is log-odds."""
    leads = np.zeros((len(table.y.labels), weights.shape[1]))
    leads[classes] = (weights - weights.mean(axis=0)) * (2 if len(classes) == 2 else 1)
    return Shapley(
        "log-odds" if odds and len(classes) == 2 else "score",
        lambda rows, code, places: linear_parts(design, leads[code], table, rows, places),
    )
