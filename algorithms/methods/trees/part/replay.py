"""PART's steps. A rule's partial tree is not kept, but grown again when someone looks at it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from algorithms.contract.steps import Step, finish
from algorithms.core.text import Label, Text
from algorithms.methods.trees.engine.grow import lower_cuts
from algorithms.methods.trees.engine.nodes import sorted_node
from algorithms.methods.trees.engine.policy import Policy
from algorithms.methods.trees.engine.pruning import KEPT, REPLACED, PruningLog
from algorithms.methods.trees.engine.shape import LEAF, level_shape
from algorithms.methods.trees.engine.training import Training
from algorithms.methods.trees.engine.tree import counted
from algorithms.methods.trees.explain.decisions import decision
from algorithms.methods.trees.explain.reasons import GainReasons
from algorithms.methods.trees.explain.wording import Wording, amount
from algorithms.methods.trees.explain.working import fixed
from algorithms.methods.trees.part.model import PartRules
from algorithms.methods.trees.part.partial_tree import Branch, PartialTree
from algorithms.plots.batches import gathered
from algorithms.report.blocks import Beside, Reply, Report
from algorithms.report.formula import Formula, Part, joined
from algorithms.report.hierarchy import Hierarchy
from algorithms.rule_lists.pictures import rule_words


@dataclass(frozen=True, eq=False)
class Search:
    """One rule's partial tree. `words` has all its splits, and numbers the nodes as `branches`."""

    tree: PartialTree
    branches: list[Branch]
    words: Wording
    reasons: GainReasons

    @staticmethod
    def of(training: Training, policy: Policy, confidence: float) -> Search:
        rows = training.rows
        node = finish(sorted_node(training, rows, training.weights[rows], policy.gap))
        tree = finish(PartialTree.grown(training.data, policy, confidence, node))
        branches = [tree.root]
        for branch in branches:
            branches += branch.children
        shape = level_shape([branch.test for branch in branches])
        finish(lower_cuts(shape, training.columns))
        whole = finish(counted(shape, training))
        reasons = GainReasons(training, policy, whole)
        return Search(tree, branches, Wording(whole, training.schema()), reasons)

    def picture(self, events: int, focus: Branch) -> Hierarchy:
        """The tree after so many events. Branches that wait to be expanded are ghosts."""
        past, done = self.tree.events[:events], events == len(self.tree.events)
        judged = {event.branch for event in past if event.estimates}
        split = {event.branch for event in past} - {b for b in judged if b.onward is None}
        tree, kept = self.words.tree.cut_back(np.array([b not in split for b in self.branches]))
        shown = [self.branches[node] for node in kept]
        settled = {child for branch in judged for child in branch.children} | judged | split
        waiting = np.array(
            [
                not (b in settled or b is focus or (b.expanded and (done or b.test is None)))
                for b in shown
            ]
        )
        picture = replace(self.words, tree=tree).hierarchy(Text("Partial tree"))

        def label(node: int) -> Label:
            return "?" if waiting[node] else picture.label(node)

        def why(node: int) -> Reply:
            if not shown[node].expanded:
                return Reply(
                    explain=(Text("This branch was not expanded: the rule did not need it."),)
                )
            return Reply(explain=self.reasons.why(int(kept[node])))

        return replace(picture, label=label, faded=waiting, focus=shown.index(focus), on_node=why)

    def steps(self) -> Iterator[Step]:
        for number, (branch, estimates) in enumerate(self.tree.events):
            if estimates is not None:
                yield Step(None, partial(self._judged, number))
                continue
            node = self.branches.index(branch)
            yield from self.reasons.steps(node, partial(self.picture, number, branch))
            yield Step(None, partial(self._split, number))

    def _split(self, number: int) -> Report:
        branch = self.tree.events[number].branch
        entropies: list[Part] = [fixed(child.entropy) for child in branch.children if child.weight]
        return (
            Text(
                "The branches of {name} are expanded from the lowest entropy up, for as long as "
                "each ends as a leaf.",
                name=self.words.column(self.branches.index(branch)).name,
            ),
            Formula(Text("entropy of each branch"), ": ", *joined(", ", entropies)),
            self.picture(number + 1, branch),
        )

    def _judged(self, number: int) -> Report:
        branch, estimates = self.tree.events[number]
        assert estimates is not None
        node = self.branches.index(branch)
        outcome = (LEAF, REPLACED) if branch.onward is None else (node, KEPT)
        entry = np.array([[node, *outcome, *estimates, -1, branch.weight, branch.errors]])
        *said, grid = decision(PruningLog.of(entry), 0, self.words)
        return (*said, Beside([self.picture(number + 1, branch), grid]))


@dataclass(frozen=True, eq=False)
class Replay:
    model: PartRules
    training: Training
    policy: Policy
    confidence: float
    _latest: dict[int, Search] = field(default_factory=dict)

    def steps(self) -> Iterator[Step]:
        def one(number: int) -> Iterator[Step]:
            if number + 1 < self.model.size():
                yield Step(None, partial(self._found, number), lambda: self._search(number).steps())
                yield Step(None, partial(self._removed, number))

        yield from gathered(range(self.model.size() - 1), one, self._many)
        yield Step(None, self._end)

    def _left(self, count: int) -> Training:
        training = self.training
        return training.weighted(self.model.left_by(training.table, training.weights, 0, count))

    def _search(self, number: int) -> Search:
        if (search := self._latest.get(number)) is None:
            search = Search.of(self._left(number), self.policy, self.confidence)
            self._latest.clear()
            self._latest[number] = search
        return search

    def _found(self, number: int) -> Report:
        search, model = self._search(number), self.model
        return (
            Text(
                "A partial tree is grown on the {rows} rows that are left. The path to its largest "
                "leaf becomes rule {number}: if {conditions}, then {label}. Open this step to see "
                "the tree grow and be pruned.",
                rows=amount(search.tree.root.weight),
                number=number + 1,
                conditions=rule_words(model.columns, model.rule(number)),
                label=model.label(number),
            ),
            *model.working(number)[1:],
            search.picture(len(search.tree.events), search.tree.path()[-1]),
        )

    def _removed(self, number: int) -> Report:
        table = self.training.table
        return (
            Text(
                "The rows that rule {number} covers are removed, and its tree is thrown away.",
                number=number + 1,
            ),
            self._rows_left(number, number + 1),
            Beside([self.model.chart(table, number), self.model.grid(table, number + 1)]),
        )

    def _rows_left(self, first: int, last: int) -> Formula:
        before, after = (float(self._left(count).weights.sum()) for count in (first, last))
        return Formula(Text("rows left"), " = ", before, " − ", before - after, " = ", after)

    def _many(self, numbers: range) -> Report:
        return (
            Text(
                "{count} more rules are made in the same way. Open this step to see each.",
                count=len(numbers),
            ),
            self._rows_left(numbers.start, numbers.stop),
            self.model.grid(self.training.table, numbers.stop),
        )

    def _end(self) -> Report:
        return (
            Text(
                "No split of the remaining rows is worth keeping, so one last rule takes them all."
            ),
            *self.model.working(self.model.size() - 1),
            self.model.grid(self.training.table),
        )
