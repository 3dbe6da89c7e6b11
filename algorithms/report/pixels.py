"""Tables whose rows are small square images, such as handwritten digits."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from algorithms.core.record import Floats
from algorithms.core.table import Table

_LEAST_SIDE = 8


def row_image(table: Table) -> Callable[[int], Floats] | None:
    """For `Points.image`, if the inputs look like pixels: a square number of numeric columns,
    none negative, most of which reach about the same brightest value."""
    columns = table.inputs
    side = math.isqrt(len(columns))
    if side < _LEAST_SIDE or side * side != len(columns) or any(c.labelled for c in columns):
        return None
    lows, highs = np.nan_to_num([column.span for column in columns]).T
    if lows.min() < 0 or np.median(highs) <= highs.max() / 2:
        return None
    return lambda row: np.nan_to_num([c.values[row] for c in columns]).reshape(side, side)
