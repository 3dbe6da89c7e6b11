"""A REP tree in words, the two parts of its rows, and why each split won."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from algorithms.core.record import Floats
from algorithms.core.table import Column
from algorithms.core.text import Text
from algorithms.methods.trees.engine.splits import BRANCHES, distribute
from algorithms.methods.trees.engine.tables import Tabled
from algorithms.methods.trees.engine.training import Places, Training
from algorithms.methods.trees.explain.conditions import Condition
from algorithms.methods.trees.explain.contest import ScannedContest
from algorithms.methods.trees.explain.reasons import GainReasons
from algorithms.methods.trees.explain.wording import Wording
from algorithms.methods.trees.explain.working import Division, sums_by
from algorithms.methods.trees.rep.kernels import divide, division_test, strict_cut
from algorithms.report.blocks import Report
from algorithms.report.formula import Formula
from algorithms.report.thresholds import short


@dataclass(frozen=True, eq=False)
class RepWording(Wording):
    """`tallies` are those of `RepModel`."""

    tallies: Floats = field(kw_only=True)

    def branch_text(self, column: Column, condition: Condition) -> str:
        return condition.words(column, partial(short, decimals=2))

    def leaf_text(self, node: int) -> str:
        grown, errors, held, misses = (short(None, figure, 2) for figure in self.tallies[node])
        answer = self.answer(node)
        if not self.tree.class_count:
            answer = short(self.schema.y, self.tree.value[node], 2)
        return f" : {answer} ({grown}/{errors}) [{held}/{misses}]"

    def legend(self) -> Text:
        return Text(
            "Each line is a branch, indented by its depth. A leaf adds its answer, its growing "
            "rows in round brackets and its held-out rows in square ones. After each slash come "
            "their errors, or for a number their mean squared error."
        )


@dataclass(frozen=True, eq=False)
class RepContest(ScannedContest):
    strict = True

    @cached_property
    def _tabled(self) -> Tabled:
        return Tabled.of(self.training)

    def scan(self, column: int, trace: Floats) -> tuple[float, int, Floats] | None:
        arguments = (self._tabled.data, self.policy.labels, self.node, column)
        division = divide(*arguments, trace)
        if division.gain == -np.inf:
            return None
        factor = self._tabled.unit**2 / self.summary.weight if self.measure.numeric else 1.0
        trace *= factor
        return division.gain * factor, division.place, division_test(*arguments, division)[0]

    def cut_at(self, column: int, cut: float) -> Floats:
        return strict_cut(column, cut)

    def division(self, test: Floats) -> Division:
        """The rows that lack the value are shared among the branches before they are scored."""
        training, rows, weights = self.training, self.node.rows, self.node.weights
        known = Division.of(training, test, rows, weights, strict=True)
        whole, count = sums_by(training, rows, weights)[0], int(test[BRANCHES])
        rows, weights, starts = distribute(
            test, training.data.addresses, rows.copy(), weights.copy()
        )
        branches = np.repeat(np.arange(count, dtype=np.int32), np.diff(starts))
        return replace(known, sums=sums_by(training, rows, weights, branches, count), whole=whole)


class RepReasons(GainReasons):
    def verdict(self, node: int) -> Report:
        contest = self.contest(node)
        if self.tree.child_count[node] or (test := contest.test(contest.ranked[0])) is None:
            return super().verdict(node)
        if np.count_nonzero(contest.division(test).sizes >= self.policy.min_leaf) > 1:
            return super().verdict(node)
        return (
            Text(
                "Growth stops because the best split does not have two branches of at least "
                "{least} rows. No other split is tried.",
                least=self.policy.min_leaf,
            ),
        )


def explain_parts(training: Training, growing: Places, held: Places) -> Report:
    """The first step of the replay."""
    rows = np.concatenate([growing, held])
    parts = np.repeat(np.arange(2, dtype=np.int32), [len(growing), len(held)])
    sums = sums_by(training, rows, training.weights[rows], parts, 2)
    whole, target = sums_by(training, rows, training.weights[rows])[0], training.table.y
    names = [Text("Growing rows"), Text("Held-out rows")]
    division = Division(target, target, list(names), sums, whole, float(training.weights.sum()))
    return (
        Text(
            "The rows are dealt into two parts. The tree will grow on {growing} of them, and the "
            "other {held} are held out to judge its splits.",
            growing=len(growing),
            held=len(held),
        ),
        Formula(Text("rows"), " = ", len(growing), " + ", len(held), " = ", len(rows)),
        division.grid(Text("The two parts")),
    )
