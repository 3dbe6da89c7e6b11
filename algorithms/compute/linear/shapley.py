"""Shapley values of a weighted sum: each weight times its input's distance from the mean."""

from __future__ import annotations

import numpy as np

from algorithms.compute.linear.design import Design
from algorithms.contract.shapley import Places, no_parts
from algorithms.contract.steps import Step, Steps
from algorithms.core.record import Floats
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


def class_weights(weights: Floats, classes: np.ndarray, code: int) -> Floats:
    """One class's weights, from a line for each of the `classes` that training met. Of two they
    are its log-odds; of more, its lead over the mean. A class that was not met has none."""
    if code not in classes:
        return np.zeros(weights.shape[1])
    lead = weights[classes.tolist().index(code)] - weights.mean(axis=0)
    return np.asarray(2 * lead if len(classes) == 2 else lead)
