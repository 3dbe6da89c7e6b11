"""The replay of collinearity diagnostics: correlate, regress each column, then condition."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from algorithms.contract.steps import Step
from algorithms.core.text import Text
from algorithms.methods.reduce.correlations import Correlations
from algorithms.methods.reduce.vif.solution import Diagnostics
from algorithms.methods.reduce.vif.views import BARS, VifViews
from algorithms.report.blocks import Report
from algorithms.report.formula import Formula

_COLUMNS = 40


def steps(model: Diagnostics) -> Iterator[Step]:
    views = VifViews(model)
    yield Step(None, partial(_correlated, model.correlations))
    for column in range(min(len(model.vif), _COLUMNS)):
        yield Step(None, partial(_regressed, views, column))
    yield Step(None, lambda: (*views.condition(), *views.dimensions()))


def _correlated(correlations: Correlations) -> Report:
    matrix, names = correlations.matrix, correlations.names
    sizes = np.abs(matrix) - 2 * np.eye(len(matrix))
    first, second = np.unravel_index(sizes.argmax(), sizes.shape)
    return (
        Text(
            "Correlations show which pairs go together, but can miss a column that several "
            "others predict jointly. The strongest is:"
        ),
        Formula(f"r({names[first]}, {names[second]}) = ", matrix[first, second]),
        correlations.grid(),
    )


def _regressed(views: VifViews, column: int) -> Report:
    shown = np.arange(max(column + 1, min(BARS, len(views.names))))[-BARS:]
    return *views.working(column)[:2], views.bars(shown, shown <= column)
