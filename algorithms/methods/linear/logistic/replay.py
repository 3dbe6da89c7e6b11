"""The replay of a logistic regression: the loss falls, and the classes draw apart."""

from __future__ import annotations

import numpy as np

from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.linear.logistic.model import LogisticModel
from algorithms.methods.linear.logistic.views import learning
from algorithms.report.blocks import Beside, Report
from algorithms.report.formula import Formula


def explain_start(model: LogisticModel, table: Table) -> Report:
    return (
        Text(
            "With every weight at 0, each row gets the classes' overall shares. The loss adds up "
            "how unlikely each row finds its own class."
        ),
        Formula(Text("loss"), " = −Σ ln P(y) = ", float(model.history[0])),
        model.design.encoder.statement(),
        model.picture(Text("Before training"), table),
    )


def explain_step(
    start: LogisticModel, table: Table, weights: Floats, history: list[float], count: int
) -> Report:
    """`history` goes on growing, so the step reads only its first `count`."""
    before, after = history[count - 2 : count]
    rows = start.changed(weights=weights).picture(
        Text("Iteration {number}", number=count - 1), table
    )
    return (
        Text(
            "Iteration {number}: the weights move towards the lowest loss that its slope and "
            "curvature promise, and the loss falls to {loss}.",
            number=count - 1,
            loss=after,
        ),
        Formula(Text("loss"), " = −Σ ln P(y) = ", before, " − ", before - after, " = ", after),
        Beside((rows, *learning(np.array(history[:count])))),
    )
