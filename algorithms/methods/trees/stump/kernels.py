"""The best test of one column, with a third branch for the rows that lack its value."""

from __future__ import annotations

import numpy as np

from algorithms.compute.kernels import kernel
from algorithms.compute.machine.cells import cell
from algorithms.core.record import Floats
from algorithms.methods.trees.engine.nodes import Node
from algorithms.methods.trees.engine.tables import add_row, impurity, new_table, summed
from algorithms.methods.trees.engine.training import Data

HOLDS, FAILS, LACKS, LINES = range(4)


@kernel
def undivided(data: Data, node: Node, column: int) -> Floats:
    """The table in which every known row fails the test."""
    table = new_table(data, LINES)
    for slot in range(len(node.rows)):
        row = node.rows[slot]
        line = LACKS if np.isnan(cell(data.addresses[column], row)) else FAILS
        add_row(data, table, line, row, node.weights[slot], 1.0)
    return table


@kernel
def best_label(data: Data, lines: Floats, table: Floats) -> int:
    """The first of the labels' `lines` that is purest against the rest. `table` comes with its
    missing rows counted, and is left as that label divides it."""
    known, least, best = summed(lines)[0], np.inf, 0
    for turn in range(len(lines) + 1):
        label = turn if turn < len(lines) else best
        for field in range(len(known)):
            table[HOLDS, field] = lines[label, field]
            table[FAILS, field] = known[field] - lines[label, field]
        mixed = impurity(data, table)
        if mixed < least:
            least, best = mixed, label
    return best
