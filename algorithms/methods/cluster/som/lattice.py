"""The grid of a self-organising map. Its units are numbered along each line, from the top left."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from algorithms.core.record import Floats, Ints


class Lattice(NamedTuple):
    height: int
    width: int

    @property
    def size(self) -> int:
        return self.height * self.width

    @property
    def places(self) -> Floats:
        """Each unit's line and column, of shape (units, 2)."""
        return np.column_stack(np.divmod(np.arange(self.size), self.width)).astype(np.float64)

    @property
    def links(self) -> tuple[Ints, Ints]:
        """The two ends of each link between units that stand side by side."""
        units = np.arange(self.size).reshape(self)
        return np.append(units[:, :-1], units[:-1]), np.append(units[:, 1:], units[1:])

    def smoothed(self, values: Floats, radius: float) -> Floats:
        """For each unit, the sum of all units' `values`, of shape (units, …), each times its
        `closeness`. The bell curve is a product, so lines and columns are summed in turn."""
        down, across = (
            closeness(np.subtract.outer(np.arange(count), np.arange(count)), radius)
            for count in self
        )
        by_lines = down @ values.reshape(self.height, -1)
        return np.asarray(across @ by_lines.reshape(*self, -1)).reshape(values.shape)


def closeness(steps: Floats | Ints, radius: float) -> Floats:
    """How much a row counts for a unit that stands this far, on the grid, from its winner."""
    return np.asarray(np.exp(-np.square(steps) / (2 * radius**2)))
