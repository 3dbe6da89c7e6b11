"""What one machine learns: to part two classes, or to follow a number."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from algorithms.compute.linear.design import Design
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.svm.machine import Kernel
from algorithms.methods.svm.solver import Dual


@dataclass(frozen=True, eq=False)
class Task:
    """`table` holds the rows of every class. `pair` are the codes of the classes at −1 and +1, or
    None for a number, which is scaled from 0 to 1 over `span` and may be off by `epsilon`."""

    design: Design
    table: Table
    pair: tuple[int, int] | None
    span: tuple[float, float] = (0.0, 1.0)
    epsilon: float = 0.0

    @property
    def rows(self) -> Ints:
        """The places in `table` of the rows that this machine sees."""
        if self.pair is None:
            return np.arange(self.table.rows)
        values = self.table.y.values
        return np.flatnonzero((values == self.pair[0]) | (values == self.pair[1]))

    @property
    def labels(self) -> tuple[str, str]:
        assert self.pair is not None
        return self.table.y.labels[self.pair[0]], self.table.y.labels[self.pair[1]]

    @property
    def title(self) -> Text:
        if self.pair is None:
            return Text("The fit and its tube")
        return Text("{second} against {first}", first=self.labels[0], second=self.labels[1])

    def dual(self, x: Floats, kernel: Kernel, c: float) -> Dual:
        """`x` holds the scaled inputs of the whole table."""
        rows = self.rows
        values, bounds = self.table.y.values[rows], c * self.table.weights[rows]
        if self.pair is not None:
            return Dual(kernel, x[rows], np.where(values == self.pair[1], 1.0, -1.0), bounds)
        low, high = self.span
        return Dual(kernel, x, (values - low) / (high - low or 1.0), bounds, self.epsilon)


def restored(values: Floats, span: tuple[float, float]) -> Floats:
    """Values of f in the units of a numeric target."""
    with np.errstate(over="ignore"):
        return np.asarray(np.clip(span[0] + values * (span[1] - span[0]), -1e300, 1e300))
