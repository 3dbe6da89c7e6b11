"""Why a node was split as it was, or left a leaf. Its candidates are scored again on demand."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Protocol

import numpy as np

from algorithms.contract.steps import Step, finish
from algorithms.core.record import Floats
from algorithms.core.text import N_, Label, Text
from algorithms.methods.trees.engine import scoring
from algorithms.methods.trees.engine.nodes import child_seed, sorted_node, summarise
from algorithms.methods.trees.engine.policy import (
    BEST_BRANCH,
    DEEP,
    EVERY_BRANCH,
    PURE,
    SMALL,
    Policy,
    leaf_reason,
)
from algorithms.methods.trees.engine.scoring import ALLOWED, GAIN, PLACE, SCORE
from algorithms.methods.trees.engine.splits import (
    BRANCHES,
    HEADER,
    KEYS,
    MISSING,
    SPREAD,
    Split,
    midpoint,
    route,
    surrogates_of,
)
from algorithms.methods.trees.engine.training import Training
from algorithms.methods.trees.engine.tree import Tree
from algorithms.methods.trees.explain.conditions import Condition
from algorithms.methods.trees.explain.contest import Contest, ScannedContest
from algorithms.methods.trees.explain.cut_points import CutPoints
from algorithms.methods.trees.explain.wording import amount, branch_label
from algorithms.methods.trees.explain.working import sums_by
from algorithms.report.blocks import Beside, Block, Cell, Grid, Heading, Reply, Report
from algorithms.report.chart import Axis, Chart, Handle
from algorithms.report.hierarchy import Hierarchy
from algorithms.report.question import Choice, Number, Question

_TINT = 0.2


class Reasons(Protocol):
    """A method's account of the nodes of its grown tree."""

    def why(self, node: int) -> Report:
        """For the Explain pane: why the node has its split, or none."""

    def steps(self, node: int, picture: Picture) -> Iterator[Step]:
        """For the replay: how the split was chosen. Making the steps must cost nothing."""


class Picture(Protocol):
    def __call__(self) -> Hierarchy:
        """The tree so far."""


def plain_stop(training: Training, policy: Policy, tree: Tree, node: int) -> Text | None:
    """The reasons for a leaf that need no candidates."""
    rows, weights = tree.rows_at(training, node)
    if not len(rows):
        return Text("No training row comes this way, so the leaf answers as its parent does.")
    summary = summarise(training.data, rows, weights)
    reason = leaf_reason(policy, summary, training.data.classes, len(tree.line(node)) - 1)
    if reason == PURE:
        return Text("Growth stops because all the rows here have the same target.")
    if reason == SMALL:
        return Text(
            "Growth stops because a split needs at least {least} rows, and only {rows} are here.",
            least=policy.min_split,
            rows=amount(summary.weight),
        )
    if reason == DEEP:
        return Text("Growth stops at the greatest depth allowed, {depth}.", depth=policy.max_depth)
    return None


@dataclass(frozen=True, eq=False)
class GainReasons:
    """For the methods that rank splits by a fall in impurity."""

    training: Training
    policy: Policy
    tree: Tree
    seed: int = 0
    contests: type[Contest] = Contest
    _latest: dict[int, Contest] = field(default_factory=dict)

    def contest(self, node: int) -> Contest:
        if (known := self._latest.get(node)) is not None:
            return known
        self._latest.clear()
        line, seed = self.tree.line(node), self.seed
        for above, below in pairwise(line):
            seed = child_seed(seed, below - int(self.tree.first_child[above]))
        rows, weights = self.tree.rows_at(self.training, node)
        at = finish(sorted_node(self.training, rows, weights, self.policy.gap, len(line) - 1, seed))
        contest = self.contests.held(self.training, self.policy, at, self.tree.test(node))
        self._latest[node] = contest
        return contest

    def why(self, node: int, column: int | None = None, test: Floats | None = None) -> Report:
        """With the working for the winner, or for another column or threshold."""
        is_leaf = not self.tree.child_count[node]
        if is_leaf and (reason := self.stop(node)):
            return (reason,)
        contest = self.contest(node)
        column = contest.ranked[0] if column is None else column
        test = self._test(node, column) if test is None else test
        return (*self.verdict(node), self.ranking(node, column), *self.working(node, column, test))

    def stop(self, node: int) -> Text | None:
        """Why a leaf did not even try to split, if it did not."""
        return plain_stop(self.training, self.policy, self.tree, node)

    def verdict(self, node: int) -> Report:
        contest, policy = self.contest(node), self.policy
        if not self.tree.child_count[node]:
            if contest.scores[:, ALLOWED].any() or contest.scores[:, PLACE].any():
                return (Text("Growth stops because no split gains enough."),)
            return (
                Text(
                    "Growth stops because no column can part these rows into large enough branches."
                ),
            )
        name, scores = self.training.columns[contest.winner].name, contest.scores[contest.winner]
        named = {"name": name, "score": scores[SCORE], "gain": scores[GAIN]}
        if (policy.costs != 1).any():
            said = [Text("{name} wins with the best score for its cost, {score}.", **named)]
        elif policy.by_ratio:
            said = [Text("{name} wins with a gain ratio of {score:.3f}.", **named)]
        elif contest.measure.numeric:
            said = [Text("{name} wins: it lowers the variance most, by {gain}.", **named)]
        elif contest.charged:
            said = [Text("{name} wins with the highest net gain, {gain:.3f}.", **named)]
        elif contest.measure.entropy:
            said = [Text("{name} wins with the highest information gain, {gain:.3f}.", **named)]
        else:
            said = [Text("{name} wins: it lowers the Gini impurity most, by {gain:.3f}.", **named)]
        if policy.by_ratio and policy.cautious:
            average = scoring.average_gain(policy, contest.scores)
            rule = N_("Only columns with at least the average gain, {gain:.3f}, may win.")
            if contest.charged:
                rule = N_("Only columns with at least the average net gain, {gain:.3f}, may win.")
            said.append(Text(rule, gain=average))
        if len(contest.tried) < len(contest.scores):
            said.append(
                Text(
                    "This node drew {drawn} of the {count} columns at random.",
                    drawn=len(contest.tried),
                    count=len(contest.scores),
                )
            )
        return tuple(said)

    def ranking(self, node: int, shown: int | None = None) -> Grid:
        """The node's own split is in bold, and the column whose working is `shown` is tinted."""
        contest, policy = self.contest(node), self.policy
        ranked, scores = contest.ranked, contest.scores[contest.ranked]
        heads: list[Label] = [Text("Gain"), *[Text("Net gain")] * contest.charged]
        fields = [GAIN] * len(heads)
        if (costly := (policy.costs != 1).any()) or policy.by_ratio:
            heads.append(Text("Score") if costly else Text("Ratio"))
            fields.append(SCORE)
        names: list[Label] = []
        cells: list[list[Cell]] = []
        for column, row in zip(ranked, scores, strict=True):
            test = contest.test(column)
            names.append(contest.test_name(column, test))
            figures = row[fields]
            if test is not None and contest.charged:
                figures[0] += contest.charge(column, test) / contest.summary.weight
            cells.append([None] * len(fields) if test is None else figures.tolist())
        out = scores[:, ALLOWED] == 0
        if policy.by_ratio and policy.cautious:
            floor = scoring.average_gain(policy, contest.scores) - scoring.AVERAGE_SLACK
            out |= scores[:, GAIN] < floor
        won = (np.array(ranked) == contest.winner) & (self.tree.child_count[node] > 0)
        across = np.ones(len(fields), np.bool_)
        return Grid(
            Text("Candidates"),
            heads,
            cells,
            names,
            faded=np.outer(out, across),
            strong=np.outer(won, across),
            shade=np.outer([_TINT * (column == shown) for column in ranked], across),
            on_cell=lambda row, _: self.picked(node, ranked[row]),
            caption=self.caption(node),
        )

    def caption(self, node: int) -> Text:
        contest = self.contest(node)
        if len(contest.ranked) == len(contest.tried) and contest.charged:
            return Text(
                "The net gain is the gain less a charge for choosing a threshold or a grouping. "
                "Click a candidate for its working."
            )
        return listing_caption(len(contest.ranked), len(contest.tried))

    def picked(self, node: int, column: int) -> Reply:
        return Reply(explain=self.why(node, column))

    def working(self, node: int, column: int, test: Floats | None) -> Report:
        contest, name = self.contest(node), self.training.columns[column].name
        if test is None:
            return (Text("{name} cannot part these rows into large enough branches.", name=name),)
        heading = contest.test_name(column, test)
        blocks: list[Block] = [Heading(heading)] if heading != name else []
        blocks += [contest.counts(test), *contest.formulas(column, test)]
        if not self.policy.labels[column]:
            blocks += self.along(node, column, test)
        if self.tree.child_count[node] and column == contest.winner:
            blocks += self.missing_rows(node)
        return tuple(blocks)

    def along(self, node: int, column: int, test: Floats) -> Report:
        """The gain at each threshold, and for a few rows the table of all their cut points."""
        contest, drop = self.contest(node), partial(self._dropped, node, column)
        cuts, points = test[HEADER : HEADER + int(test[KEYS])], CutPoints.of(contest, column)
        marked = cuts[np.isfinite(cuts)] if points is None else points.cuts[points.places(cuts)]
        chart = Chart(
            Text("Gain at each threshold"),
            Axis.of(self.training.columns[column]),
            Axis(Text("Gain")),
            [
                *([contest.curve(column)] if points is None else points.layers()),
                *(Handle(cut, None, drop) for cut in marked.tolist()),
            ],
            caption=Text("Drag the line to try another threshold."),
        )
        if points is None:
            return (chart,)
        return chart, points.grid(cuts, lambda cut: drop(cut, 0.0), self.policy.cautious)

    def steps(self, node: int, picture: Picture) -> Iterator[Step]:
        candidates = partial(self._candidates, node, picture)
        ask = partial(self._questions, node, picture)
        yield Step(None, candidates, partial(self._each, node), ask=ask)
        yield Step(None, partial(self._winner, node, picture))

    def _test(self, node: int, column: int) -> Floats | None:
        """The node's own test, without its rules for missing values, or the column's best."""
        contest = self.contest(node)
        if (
            isinstance(contest, ScannedContest)
            or not self.tree.child_count[node]
            or column != contest.winner
        ):
            return contest.test(column)
        test = self.tree.test(node)
        test[MISSING] = SPREAD
        return test[: HEADER + 2 * int(test[KEYS])]

    def _dropped(self, node: int, column: int, x: float, _: float) -> Reply:
        values = self.contest(node).ordered_values(column)
        distinct = np.unique(values[~np.isnan(values)])
        place = int(np.clip(np.searchsorted(distinct, x, "right"), 1, len(distinct) - 1))
        cut = midpoint(distinct[place - 1], distinct[place])
        test = self.contest(node).cut_at(column, cut)
        return Reply(explain=(*self.working(node, column, test), self.ranking(node, column)))

    def missing_rows(self, node: int) -> Report:
        """Where the node sends a row that lacks the tested value."""
        test, contest = self.tree.test(node), self.contest(node)
        split = Split.of(test)
        column = self.training.columns[split.column]
        if self.policy.missing == EVERY_BRANCH:
            spread = Text(
                "A row that lacks {name} goes down every branch, its weight shared in proportion.",
                name=column.name,
            )
            return (spread,) if column.missing else ()
        last = branch_label(column, Condition.of(split, split.missing, column))
        if self.policy.missing == BEST_BRANCH or not (surrogates := surrogates_of(test)):
            return (
                Text(
                    "A row that lacks {name} takes the branch {branch}.",
                    name=column.name,
                    branch=last,
                ),
            )
        rows, weights, addresses = (
            contest.node.rows,
            contest.node.weights,
            self.training.data.addresses,
        )
        own = self._test(node, split.column)
        assert own is not None
        sides = route(own, addresses, rows)
        known = weights * (sides != SPREAD)
        names, cells = [], []
        for surrogate in surrogates:
            mimic = Split.of(surrogate)
            other = self.training.columns[mimic.column]
            names.append(Condition.of(mimic, 0, other).words(other))
            cells.append(
                [float(known @ (route(surrogate, addresses, rows) == sides) / known.sum())]
            )
        caption = Text(
            "A row that lacks {name} takes the first branch if it passes the first of these tests "
            "that it can answer. With no answer it takes {branch}.",
            name=column.name,
            branch=last,
        )
        return (Grid(Text("Surrogates"), [Text("Agreement")], cells, names, caption=caption),)

    def _candidates(self, node: int, picture: Picture) -> Report:
        contest = self.contest(node)
        whole = sums_by(self.training, contest.node.rows, contest.node.weights)[0]
        return (
            Text(
                "The marked node holds {rows} rows. Each candidate is scored by how much purer "
                "its branches would be.",
                rows=amount(contest.summary.weight),
            ),
            contest.measure.formula(whole),
            Beside([picture(), self.ranking(node)]),
        )

    def _questions(self, node: int, picture: Picture) -> list[Question]:
        contest = self.contest(node)
        whole = sums_by(self.training, contest.node.rows, contest.node.weights)
        columns, scores = sorted(contest.ranked), contest.scores[:, SCORE]
        tied = np.flatnonzero(np.isclose(scores[columns], scores[contest.winner])).tolist()
        names = [self.training.columns[column].name for column in columns]
        winner = Choice(names, columns.index(contest.winner), tied)
        questions = [
            Question(Text("Which column will split the marked node?"), winner, picture=(picture(),))
        ]
        if not contest.measure.numeric:
            prompt = Text(
                "The classes in the marked node have {counts} rows. What is its {measure}?",
                counts=[amount(count) for count in whole[whole > 0]],
                measure=contest.measure.name,
            )
            questions.insert(0, Question(prompt, Number(float(contest.measure.values(whole)[0]))))
        return questions

    def _winner(self, node: int, picture: Picture) -> Report:
        column = self.contest(node).winner
        return (*self.verdict(node), *self._shown(node, column, picture()))

    def _each(self, node: int) -> Iterator[Step]:
        for column in sorted(self.contest(node).ranked):
            if self._test(node, column) is not None:
                yield Step(None, partial(self._one, node, column))

    def _one(self, node: int, column: int) -> Report:
        name = self.contest(node).test_name(column, self._test(node, column))
        return (Text("Try splitting on {name}.", name=name), *self._shown(node, column, None))

    def _shown(self, node: int, column: int, tree: Hierarchy | None) -> Report:
        contest, test = self.contest(node), self._test(node, column)
        assert test is not None
        bars = (contest.division(test).bars(),)
        chart, *cuts = bars if self.policy.labels[column] else self.along(node, column, test)
        formulas, counts = contest.formulas(column, test), contest.counts(test)
        if tree is None:
            return (*formulas, Beside([chart, *cuts, counts]))
        return (*formulas, Beside([tree, chart]), *([counts] if test[BRANCHES] <= 4 else []))


def listing_caption(shown: int, count: int) -> Text:
    if shown < count:
        return Text(
            "The best {shown} of {count} columns. Click one for its working.",
            shown=shown,
            count=count,
        )
    return Text("Click a candidate for its working.")
