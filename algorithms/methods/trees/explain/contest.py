"""The columns' scores at one node, worked out again by the grower's own kernels."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from algorithms.core.record import Floats, Ints
from algorithms.core.text import Text
from algorithms.methods.trees.engine import scoring
from algorithms.methods.trees.engine.grow import lowered
from algorithms.methods.trees.engine.nodes import SLOT, Node, Summary
from algorithms.methods.trees.engine.policy import Policy
from algorithms.methods.trees.engine.scoring import ALLOWED, CHARGE, CUT_COUNT, PLACE, SCORE
from algorithms.methods.trees.engine.splits import CUTS, FORM, HEADER, KEYS
from algorithms.methods.trees.engine.training import Training
from algorithms.methods.trees.explain.working import Division, Measure, worked
from algorithms.report.blocks import Grid, Report
from algorithms.report.chart import Line

LISTED_AT_MOST = 25
_CURVE_POINTS = 1500


@dataclass(frozen=True, eq=False)
class Contest:
    """The columns' scores at one node. `tried` lists the columns that the node drew."""

    training: Training
    policy: Policy
    node: Node
    summary: Summary
    tried: Ints
    scores: Floats
    winner: int

    @cached_property
    def ranked(self) -> list[int]:
        """The winner, the other candidates by score, then the columns that could not stand."""
        tried, scores = self.tried, self.scores[self.tried]
        keys = (-scores[:, SCORE].round(12), -scores[:, ALLOWED], tried != self.winner)
        return list(tried[np.lexsort(keys)][:LISTED_AT_MOST].tolist())

    @property
    def measure(self) -> Measure:
        return Measure.of(self.policy, self.training)

    def test(self, column: int) -> Floats | None:
        if not self.policy.labels[column] and not self.scores[column, PLACE]:
            return None
        if self.policy.labels[column] and not self.scores[column, ALLOWED]:
            return None
        scores = self.scores.copy()
        arguments = (self.training.data, self.policy, self.node, self.summary, column, scores)
        test = scoring.winning_test(*arguments)
        if len(test) and test[FORM] == CUTS and self.policy.cautious:
            cuts = test[HEADER : HEADER + int(test[KEYS])]
            cuts[:] = lowered(self.training.columns[column], cuts)
        return test if len(test) else None

    def division(self, test: Floats) -> Division:
        return Division.of(self.training, test, self.node.rows, self.node.weights)

    def formulas(self, column: int, test: Floats) -> Report:
        scores, policy = self.scores[column], self.policy
        cuts = int(scores[CUT_COUNT]) if test[KEYS] == 1 and test[FORM] == CUTS else 0
        charge = float(np.log2(cuts)) if cuts and policy.cautious else scores[CHARGE]
        cost = float(policy.costs[column])
        return worked(self.division(test), self.measure, policy.by_ratio, charge, cuts, cost)

    def counts(self, test: Floats) -> Grid:
        division = self.division(test)
        title = Text("Branches of {name}", name=division.column.name)
        return division.grid(title, self.measure.name, self.measure.values(division.sums))

    def ordered_values(self, column: int) -> Floats:
        rows = self.node.rows[self.node.order[column] & SLOT]
        return np.asarray(self.training.columns[column].values[rows])

    def curve(self, column: int) -> Line:
        """The gain at every admissible cut, before any charge."""
        trace, scores = np.full(len(self.node.rows), np.nan), self.scores.copy()
        arguments = (self.training.data, self.policy, self.node, self.summary)
        scoring.score_columns(*arguments, np.array([column]), scores, trace, scoring.RANK)
        places = np.flatnonzero(~np.isnan(trace))
        places = np.union1d(
            places[:: len(places) // _CURVE_POINTS + 1], [int(scores[column, PLACE])]
        )
        values = self.ordered_values(column)
        with np.errstate(invalid="ignore"):
            cuts = values[places - 1] / 2 + values[places] / 2
        if self.policy.cautious:
            cuts = lowered(self.training.columns[column], cuts)
        drawn = np.isfinite(cuts)
        gains = np.maximum(trace[places][drawn], 0.0) / self.summary.weight
        return Line(cuts[drawn], gains, markers=len(places) <= 40)
