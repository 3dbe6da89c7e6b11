"""The columns' scores at one node, worked out again by the grower's own kernels."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from algorithms.contract.steps import finish
from algorithms.core.record import Floats, Ints
from algorithms.core.text import Text
from algorithms.methods.trees.engine import scoring
from algorithms.methods.trees.engine.grow import lowered, scored
from algorithms.methods.trees.engine.nodes import SLOT, Node, Summary, summarise
from algorithms.methods.trees.engine.policy import Policy
from algorithms.methods.trees.engine.scoring import (
    ALLOWED,
    CHARGE,
    CUT_COUNT,
    FIELDS,
    GAIN,
    PLACE,
    SCORE,
)
from algorithms.methods.trees.engine.splits import CUTS, FORM, HEADER, KEYS, Split, cut_test
from algorithms.methods.trees.engine.training import Training
from algorithms.methods.trees.explain.conditions import Condition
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
    strict: ClassVar[bool] = False

    @classmethod
    def held(cls, training: Training, policy: Policy, node: Node, own: Floats) -> Self:
        """`own` is the test that the node has, or empty for a leaf."""
        summary = summarise(training.data, node.rows, node.weights)
        tried, scores, winner = finish(scored(training.data, policy, node, summary, scoring.RANK))
        winner = Split.of(own).column if len(own) else winner
        return cls(training, policy, node, summary, tried, scores, winner)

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
        cuts = int(self.scores[column, CUT_COUNT]) if test[KEYS] == 1 and test[FORM] == CUTS else 0
        division, cost = self.division(test), float(self.policy.costs[column])
        charge = self.charge(column, test)
        return worked(division, self.measure, self.policy.by_ratio, charge, cuts, cost)

    def charge(self, column: int, test: Floats) -> float:
        """In bits. The scores leave out what each cut after a column's first has paid."""
        if test[FORM] != CUTS or test[KEYS] == 1:
            return float(self.scores[column, CHARGE])
        plain = self.division(test).gain(self.measure)
        return float((plain - self.scores[column, GAIN]) * self.summary.weight)

    @property
    def charged(self) -> bool:
        """Whether a GAIN in `scores` may be less than the plain gain."""
        return bool(self.scores[:, CHARGE].any() or self.policy.intervals > 2)

    def counts(self, test: Floats) -> Grid:
        division = self.division(test)
        title = Text("Branches of {name}", name=division.column.name)
        return division.grid(title, self.measure.name, self.measure.values(division.sums))

    def ordered_values(self, column: int) -> Floats:
        rows = self.node.rows[self.node.order[column] & SLOT]
        return np.asarray(self.training.columns[column].values[rows])

    def cut_at(self, column: int, cut: float) -> Floats:
        """The test of a threshold that the user has dragged."""
        return cut_test(column, np.array([cut]))

    def test_name(self, column: int, test: Floats | None) -> str:
        along = self.training.columns[column]
        if test is None or test[FORM] != CUTS or test[KEYS] != 1 or along.labelled:
            return along.name
        below = Condition.of(Split.of(test), 0, along, strict=self.strict)
        return f"{along.name} {below.outcome(along)}"

    def gains(self, column: int) -> Floats:
        """For each row in the column's order, the gain of a cut just before it, or NaN."""
        trace, scores = np.full(len(self.node.rows), np.nan), self.scores.copy()
        arguments = (self.training.data, self.policy, self.node, self.summary)
        scoring.score_columns(*arguments, np.array([column]), scores, trace, scoring.RANK)
        return np.asarray(trace / self.summary.weight)

    def curve(self, column: int) -> Line:
        """The gain at every admissible cut, before any charge."""
        trace = self.gains(column)
        places = np.flatnonzero(~np.isnan(trace))
        places = np.union1d(
            places[:: len(places) // _CURVE_POINTS + 1], [int(self.scores[column, PLACE])]
        )
        values = self.ordered_values(column)
        with np.errstate(invalid="ignore"):
            cuts = values[places - 1] / 2 + values[places] / 2
        if self.policy.cautious:
            cuts = lowered(self.training.columns[column], cuts)
        drawn = np.isfinite(cuts)
        gains = np.maximum(trace[places][drawn], 0.0)
        return Line(cuts[drawn], gains, markers=len(places) <= 40)


@dataclass(frozen=True, eq=False)
class ScannedContest(Contest):
    """For a method that scores columns by kernels of its own, which `scan` calls."""

    tests: dict[int, Floats] = field(default_factory=dict)

    def scan(self, column: int, trace: Floats) -> tuple[float, int, Floats] | None:
        """The gain, the place of the cut and the test; None if the column cannot split. A `trace`
        that is not empty gets the gain of every cut."""
        raise NotImplementedError

    @classmethod
    def held(cls, training: Training, policy: Policy, node: Node, own: Floats) -> Self:
        summary = summarise(training.data, node.rows, node.weights)
        columns, scores = np.arange(len(node.order)), np.zeros((len(node.order), FIELDS))
        contest = cls(training, policy, node, summary, columns, scores, -1)
        for column in columns.tolist():
            if found := contest.scan(column, np.empty(0)):
                gain, place, contest.tests[column] = found
                gain = gain if gain > 1e-12 * summary.error / summary.weight else 0.0
                scores[column, [ALLOWED, GAIN, SCORE, PLACE]] = 1, gain, gain, place
        if not len(own):
            return contest
        contest.tests[Split.of(own).column] = own
        return replace(contest, winner=Split.of(own).column)

    def test(self, column: int) -> Floats | None:
        return self.tests.get(column)

    def gains(self, column: int) -> Floats:
        trace = np.full(len(self.node.rows), np.nan)
        self.scan(column, trace)
        return trace
