"""Every cut point of a number at a node with few rows, laid out as a textbook lays them out."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from algorithms.core.record import Bools, Floats
from algorithms.core.table import Column
from algorithms.core.text import Text
from algorithms.methods.trees.engine.splits import midpoint
from algorithms.methods.trees.explain.contest import Contest
from algorithms.report.blocks import Cell, Grid, Reply
from algorithms.report.chart import Layer, Line, Points
from algorithms.report.thresholds import cut_words

ROWS_AT_MOST = 30


@dataclass(frozen=True, eq=False)
class CutPoints:
    """`cuts` lie midway between the distinct `values`, and have these plain `gains`. The method
    only tries those that are `admissible`. `answers` lists the targets of each value's rows."""

    column: Column
    target: str
    values: Floats
    answers: list[str]
    cuts: Floats
    gains: Floats
    admissible: Bools

    @staticmethod
    def of(contest: Contest, column: int) -> CutPoints | None:
        """None where the node has too many rows to list, or the column has no midpoints."""
        along, y = contest.training.columns[column], contest.training.table.y
        rows = contest.node.rows
        if len(rows) > ROWS_AT_MOST or along.labelled or np.isinf(along.values[rows]).any():
            return None
        ordered = contest.ordered_values(column)
        values, starts = np.unique(ordered[~np.isnan(ordered)], return_index=True)
        own = along.values[rows]
        answers = [", ".join(map(y.show, y.values[rows[own == value]])) for value in values]
        cuts = np.array([midpoint(low, high) for low, high in pairwise(values)])
        gains = [contest.division(contest.cut_at(column, c)).gain(contest.measure) for c in cuts]
        admissible = ~np.isnan(contest.gains(column)[starts[1:]])
        return CutPoints(along, y.name, values, answers, cuts, np.array(gains), admissible)

    def places(self, thresholds: Floats) -> list[int]:
        """The cut points that part the rows as these thresholds do."""
        found = np.searchsorted(self.values, thresholds, "right") - 1
        return list(np.clip(found, 0, len(self.cuts) - 1).tolist())

    def layers(self) -> list[Layer]:
        tried, others = self.admissible, ~self.admissible
        line = Line(self.cuts[tried], self.gains[tried], markers=True)
        rest = Points(self.cuts[others], self.gains[others], name=Text("not tried"), style="hollow")
        return [line, rest] if others.any() else [line]

    def grid(self, thresholds: Floats, chosen: Callable[[float], Reply], lowered: bool) -> Grid:
        """With `lowered`, the method moves a threshold down to a value that occurs."""
        pairs = zip(self.answers, self.cuts.tolist(), self.gains.tolist(), strict=False)
        cells: list[list[Cell]] = [
            [answer, cut_words(self.column, cut), gain] for answer, cut, gain in pairs
        ]
        about_cuts = np.array([False, True, True])
        shown = np.isin(np.arange(len(self.values)), self.places(thresholds))
        caption = Text(
            "A cut point lies midway to the next value. A faded one is not tried, because a branch "
            "would be too small."
        )
        if lowered:
            caption = Text(
                "A cut point lies midway to the next value, and the tree writes the largest value "
                "of the table that is not above it. A faded one is not tried, because a branch "
                "would be too small."
            )
        return Grid(
            Text("Sorted values of {name}", name=self.column.name),
            [self.target, Text("Cut point"), Text("Gain")],
            [*cells, [self.answers[-1], None, None]],
            [self.column.show(value) for value in self.values.tolist()],
            faded=np.outer(np.append(~self.admissible, False), about_cuts),
            strong=np.outer(shown, about_cuts),
            on_cell=lambda row, _: chosen(float(self.cuts[min(row, len(self.cuts) - 1)])),
            caption=caption,
        )
