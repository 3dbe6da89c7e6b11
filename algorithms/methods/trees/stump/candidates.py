"""Each column's best test for a stump, found for the method and again for its explanation."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from algorithms.core.record import Floats
from algorithms.methods.trees.engine import tables
from algorithms.methods.trees.engine.nodes import Node
from algorithms.methods.trees.engine.splits import CUTS, GROUPS, Split
from algorithms.methods.trees.engine.training import Data
from algorithms.methods.trees.stump.kernels import FAILS, HOLDS, LACKS, LINES, best_label, undivided


@dataclass(frozen=True, eq=False)
class Candidate:
    """`key` is a label's code, or a threshold at this `place` in the column's order. `table` has
    the lines HOLDS, FAILS and LACKS."""

    key: float
    place: int
    table: Floats
    impurity: float

    @staticmethod
    def of(data: Data, node: Node, column: int, labelled: bool, trace: Floats) -> Candidate | None:
        table = undivided(data, node, column)
        if labelled:
            codes, lines = tables.label_lines(data, node, column)
            if len(codes) + table[LACKS].any() < 2:
                return None
            key, place = codes[best_label(data, lines, table)], 0
        else:
            place, table = tables.best_cut(data, node, column, table, 0.0, trace)
            if not place:
                return None
            key = tables.threshold_at(data, node, column, place)
        return Candidate(float(key), place, table, tables.impurity(data, table))


def three_way_test(column: int, labelled: bool, key: float) -> Floats:
    form = GROUPS if labelled else CUTS
    return Split(column, form, LINES, LACKS, FAILS, np.array([key]), np.array([HOLDS])).packed()
