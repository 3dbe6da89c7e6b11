"""CHAID's account of a node: each column's merges, its test, and its adjusted p-value."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from algorithms.contract.steps import Step, finish
from algorithms.core.record import Floats
from algorithms.core.text import Label, Text
from algorithms.methods.trees.chaid.categories import Categories, categorise, merge_all, ranking
from algorithms.methods.trees.chaid.merging import (
    FORCED,
    GONE,
    INTO,
    PAIR_LOG_P,
    PAIR_STATISTIC,
    Merged,
    Rules,
)
from algorithms.methods.trees.engine.policy import Policy
from algorithms.methods.trees.engine.splits import COLUMN
from algorithms.methods.trees.engine.training import Places, Training
from algorithms.methods.trees.engine.tree import Tree
from algorithms.methods.trees.explain.contest import LISTED_AT_MOST
from algorithms.methods.trees.explain.reasons import Picture, listing_caption, plain_stop
from algorithms.methods.trees.explain.wording import amount
from algorithms.methods.trees.explain.working import Division
from algorithms.report.blocks import Beside, Block, Cell, Grid, Reply, Report
from algorithms.report.formula import Formula, Fraction, Part, Sup, exponential, joined

_CHEAP_CELLS = 100_000


@dataclass(frozen=True, eq=False)
class _Trial:
    rows: Places
    weights: Floats
    merged: list[Merged | None]
    ranked: list[int]

    def of(self, column: int) -> Merged:
        merged = self.merged[column]
        assert merged is not None
        return merged


@dataclass(frozen=True, eq=False)
class SignificanceReasons:
    training: Training
    policy: Policy
    rules: Rules
    alpha: float
    intervals: int
    tree: Tree
    _latest: dict[int, _Trial] = field(default_factory=dict)

    def why(self, node: int, column: int | None = None) -> Report:
        if not self.tree.child_count[node]:
            if reason := plain_stop(self.training, self.policy, self.tree, node):
                return (reason,)
            if not self._trial(node).ranked:
                return (
                    Text(
                        "Growth stops because no column can part these rows into large "
                        "enough branches."
                    ),
                )
        column = self._trial(node).ranked[0] if column is None else column
        division = self._division(node, column)
        blocks: list[Block] = [
            self._verdict(node),
            self._ranking(node),
        ]
        if len(self._trial(node).of(column).history):
            blocks.append(self._merges(node, column))
        return (*blocks, self._counts(division), *self._formulas(node, column))

    def steps(self, node: int, picture: Picture) -> Iterator[Step]:
        """The root's merges are steps of their own. Elsewhere they are inside a step, since
        counting them takes the merging itself, which every run would then pay for."""
        yield Step(None, partial(self._candidates, node, picture), partial(self._each, node))
        winner = int(self.tree.test(node)[COLUMN])
        if node or self.training.table.rows * self.tree.width > _CHEAP_CELLS:
            merging = partial(self._merging, node, winner)
            yield Step(None, partial(self._merged, node, winner), merging)
        else:
            yield from self._merging(node, winner)
        yield Step(None, partial(self._winner, node, picture))

    @cached_property
    def _columns(self) -> list[Categories]:
        return finish(categorise(self.training, self.intervals))

    @property
    def _symbol(self) -> str:
        return "F" if self.rules.numeric else "χ²"

    def _trial(self, node: int) -> _Trial:
        if (known := self._latest.get(node)) is not None:
            return known
        self._latest.clear()
        rows, weights = self.tree.rows_at(self.training, node)
        merged = finish(merge_all(self.training, self._columns, self.rules, rows, weights))
        trial = self._latest[node] = _Trial(rows, weights, merged, ranking(merged))
        return trial

    def _division(self, node: int, column: int, merges: int | None = None) -> Division:
        trial = self._trial(node)
        test = self._columns[column].test(column, trial.of(column), merges)
        return Division.of(self.training, test, trial.rows, trial.weights, names_missing=True)

    def _counts(self, division: Division) -> Grid:
        return division.grid(Text("Branches of {name}", name=division.column.name))

    def _verdict(self, node: int) -> Text:
        trial = self._trial(node)
        named = {
            "name": self.training.columns[trial.ranked[0]].name,
            "p": from_log(trial.of(trial.ranked[0]).adjusted),
            "alpha": self.alpha,
        }
        if self.tree.child_count[node]:
            return Text(
                "{name} wins with the smallest adjusted p, {p}, within the limit of {alpha}.",
                **named,
            )
        return Text(
            "Growth stops because the best column, {name}, has an adjusted p of {p}, "
            "above {alpha}.",
            **named,
        )

    def _ranking(self, node: int) -> Grid:
        trial = self._trial(node)
        ranked = trial.ranked[:LISTED_AT_MOST]
        merged = [trial.of(column) for column in ranked]
        across = np.ones(3, np.bool_)
        return Grid(
            Text("Candidates"),
            [self._symbol, Text("Adjusted p"), Text("Groups")],
            [[m.statistic, from_log(m.adjusted), m.count] for m in merged],
            [self.training.columns[column].name for column in ranked],
            faded=np.outer([m.adjusted > math.log(self.alpha) for m in merged], across),
            strong=np.outer(np.arange(len(ranked)) < min(self.tree.child_count[node], 1), across),
            on_cell=lambda row, _: Reply(explain=self.why(node, ranked[row])),
            caption=listing_caption(len(ranked), len(trial.ranked)),
        )

    def _pair(self, node: int, column: int, merge: int) -> tuple[Label, Label]:
        merged, names = self._trial(node).of(column), self._division(node, column, merge).names
        places = np.searchsorted(
            np.unique(merged.leaders(merge)), merged.history[merge, [INTO, GONE]]
        )
        return names[places[0]], names[places[1]]

    def _merges(self, node: int, column: int) -> Grid:
        history = self._trial(node).of(column).history
        cells: list[list[Cell]] = [
            [*self._pair(node, column, merge), from_log(history[merge, PAIR_LOG_P])]
            for merge in range(len(history))
        ]
        return Grid(Text("Merges, in order"), [Text("Group"), Text("With"), "p"], cells)

    def _formulas(self, node: int, column: int) -> Report:
        merged, sums = self._trial(node).of(column), self._division(node, column).sums
        first, second = merged.freedom
        if self.rules.numeric:
            means = sums[:, 1] - np.average(sums[:, 1], weights=sums[:, 0])
            between, within = float(sums[:, 0] @ means**2), float(sums[:, 0] @ sums[:, 2])
            ratio = Fraction((between, " / ", first), (within, " / ", second))
            statistic = Formula("F = ", ratio, " = ", merged.statistic)
            freedom: tuple[Part, ...] = (first, ", ", second)
        else:
            expected = np.outer(sums.sum(axis=1), sums.sum(axis=0)) / sums.sum()
            pairs = zip(sums[expected > 0].tolist(), expected[expected > 0].tolist(), strict=True)
            terms: list[Part] = [
                Fraction(Sup(("(", seen, " − ", due, ")"), "2"), due) for seen, due in pairs
            ]
            statistic = Formula("χ² = ", *joined(" + ", terms, 4), " = ", merged.statistic)
            freedom = (first,)
        formulas = [statistic, Formula(Text("degrees of freedom"), " = ", *freedom)]
        p, adjusted = exponential(merged.log_p, 3), exponential(merged.adjusted, 3)
        if not self.rules.bonferroni:
            return (*formulas, Formula("p = ", p))
        product: tuple[Part, ...] = (exponential(merged.log_multiplier, 3), " × ", p)
        if merged.log_p + merged.log_multiplier > 0:
            product = ("min(1, ", *product, ")")
        return (
            *formulas,
            Formula(Text("adjusted p"), " = ", *product, " = ", adjusted),
            Text(
                "Bonferroni's factor counts the ways in which {categories} categories could have "
                "become {groups} groups.",
                categories=len(merged.codes),
                groups=merged.count,
            ),
        )

    def _candidates(self, node: int, picture: Picture) -> Report:
        return (
            Text(
                "The marked node holds {rows} rows. Each column's like categories are merged, "
                "and its groups are tested against the target.",
                rows=amount(self.tree.weight[node]),
            ),
            Formula(Text("adjusted p"), " ≤ ", self.alpha),
            Beside([picture(), self._ranking(node)]),
        )

    def _each(self, node: int) -> Iterator[Step]:
        for column in sorted(self._trial(node).ranked[:LISTED_AT_MOST]):
            yield Step(
                None, partial(self._merged, node, column), partial(self._merging, node, column)
            )

    def _merged(self, node: int, column: int) -> Report:
        merged, division = self._trial(node).of(column), self._division(node, column)
        named = {
            "name": division.column.name,
            "categories": len(merged.codes),
            "groups": merged.count,
        }
        if not len(merged.history):
            sentence = Text("The {categories} categories of {name} stay apart.", **named)
            return sentence, self._formulas(node, column)[0], division.bars()
        return (
            Text(
                "The {categories} categories of {name} merge into {groups} groups. "
                "Open this step to see each merge.",
                **named,
            ),
            self._formulas(node, column)[0],
            Beside([division.bars(), self._merges(node, column)]),
        )

    def _merging(self, node: int, column: int) -> Iterator[Step]:
        yield Step(None, partial(self._unmerged, node, column))
        for merge in range(len(self._trial(node).of(column).history)):
            yield Step(None, partial(self._merge, node, column, merge))

    def _unmerged(self, node: int, column: int) -> Report:
        division = self._division(node, column, 0)
        return (
            Text(
                "Each category of {name} starts as a group of its own.", name=division.column.name
            ),
            Formula(Text("groups"), " = ", len(division.names)),
            Beside([division.bars(), self._counts(division)]),
        )

    def _merge(self, node: int, column: int, merge: int) -> Report:
        entry = self._trial(node).of(column).history[merge]
        first, second = self._pair(node, column, merge)
        if entry[FORCED]:
            sentence = Text(
                "{first} and {second} merge, because a branch needs at least {least} rows.",
                first=first,
                second=second,
                least=self.rules.min_leaf,
            )
        else:
            sentence = Text(
                "{first} and {second} are the most alike, so they merge.",
                first=first,
                second=second,
            )
        bound = () if entry[FORCED] or self.rules.exhaustive else (" > ", self.rules.alpha_merge)
        division = self._division(node, column, merge + 1)
        return (
            sentence,
            Formula(
                self._symbol,
                " = ",
                entry[PAIR_STATISTIC],
                ",  ",
                "p = ",
                from_log(entry[PAIR_LOG_P]),
                *bound,
            ),
            Beside([division.bars(), self._counts(division)]),
        )

    def _winner(self, node: int, picture: Picture) -> Report:
        column = self._trial(node).ranked[0]
        bars = self._division(node, column).bars()
        return (self._verdict(node), *self._formulas(node, column), Beside([picture(), bars]))


def from_log(logarithm: float) -> str:
    """A number from its natural logarithm, however far it lies outside the range of a float."""
    if -9 < logarithm < 13:
        return f"{math.exp(logarithm):.{3 if logarithm < 0 else 6}g}"
    exponent, fraction = divmod(logarithm / math.log(10), 1)
    return f"{min(10**fraction, 9.99):.2f}e{int(exponent)}"
