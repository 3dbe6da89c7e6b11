"""Row weights for the methods that read them as counts of rows."""

from __future__ import annotations

from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import Text


def counting_weights(table: Table) -> tuple[Floats, tuple[Text, ...]]:
    """A writable copy of the weights. Those that cannot be counts, such as shares of 1, are scaled
    to average 1, with a notice."""
    weights = table.weights.copy()
    if 0.1 <= (weights / table.rows).sum() <= 1e9:
        return weights, ()
    weights /= weights.max()
    weights /= weights.mean()
    return weights, (Text("Row weights are scaled so that they average 1."),)
