"""A partial C4.5 tree: only as much of it is grown as it takes to find one stable leaf."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from algorithms.compute.kernels import kernel
from algorithms.contract.steps import Steps
from algorithms.core.record import Floats
from algorithms.methods.trees.engine.grow import best_test, children
from algorithms.methods.trees.engine.nodes import Node
from algorithms.methods.trees.engine.pessimistic import LENIENCE, deviate, pessimistic_errors
from algorithms.methods.trees.engine.policy import Policy
from algorithms.methods.trees.engine.splits import BRANCHES, CUTS, EACH, Split
from algorithms.methods.trees.engine.training import EPSILON, Data, Places
from algorithms.rule_lists.kernels import ABOVE, AT_MOST, EQUAL, FIELDS


@dataclass(eq=False)
class Branch:
    """A node of the partial tree. `counts` weighs its classes, and `node` holds its rows until it
    is expanded. `onward` is the child through which its path goes on, to a leaf of weight `reach`;
    a leaf has none. A pruned branch keeps its `test` and `children`, for the replay."""

    counts: Floats
    weight: float
    entropy: float
    node: Node | None
    expanded: bool = False
    test: Floats | None = None
    children: list[Branch] = field(default_factory=list)
    onward: int | None = None
    reach: float = 0.0

    @staticmethod
    def of(data: Data, node: Node | None) -> Branch:
        if node is None:
            return Branch(np.zeros(data.classes), 0.0, 0.0, None)
        return Branch(*_counted(data, node.rows, node.weights), node)

    @property
    def answer(self) -> int:
        """The first of the heaviest classes."""
        return int(np.argmax(self.counts >= self.counts.max() - EPSILON))

    @property
    def errors(self) -> float:
        return max(self.weight - float(self.counts[self.answer]), 0.0)


class Event(NamedTuple):
    """A branch was split; or, with its pessimistic errors as a leaf and as it stands, judged."""

    branch: Branch
    estimates: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class PartialTree:
    root: Branch
    events: list[Event]

    @staticmethod
    def grown(data: Data, policy: Policy, confidence: float, node: Node) -> Steps[PartialTree]:
        """Expand the purest branch first, and its siblings only while each ends as a leaf."""
        tree = PartialTree(Branch.of(data, node), [])
        stack = [tree.root]
        while stack:
            branch = stack[-1]
            if not branch.expanded:
                yield from tree._expand(data, policy, branch)
            settled = all(child.onward is None for child in branch.children)
            if settled and (child := _purest(branch, policy.min_leaf)) is not None:
                stack.append(child)
                continue
            stack.pop()
            branch.reach = branch.weight
            if branch.children and not (settled and tree._pruned(branch, confidence)):
                _choose_path(branch)
        return tree

    def path(self) -> list[Branch]:
        """From the root to the heaviest leaf that has been expanded."""
        branches = [self.root]
        while (onward := branches[-1].onward) is not None:
            branches.append(branches[-1].children[onward])
        return branches

    def rule(self) -> Floats:
        """The tests along the path, as conditions × FIELDS."""
        conditions = []
        for branch in self.path()[:-1]:
            assert branch.test is not None and branch.onward is not None
            split, onward = Split.of(branch.test), branch.onward
            relation = EQUAL if split.form != CUTS else ABOVE if onward else AT_MOST
            value = (
                onward if split.form == EACH else split.keys[0 if split.form == CUTS else onward]
            )
            share = min(branch.children[onward].weight / branch.weight, 1.0)
            conditions.append([split.column, relation, value, share])
        return np.array(conditions, np.float64).reshape(-1, FIELDS)

    def _expand(self, data: Data, policy: Policy, branch: Branch) -> Steps[None]:
        node, branch.node, branch.expanded = branch.node, None, True
        assert node is not None
        branch.test = yield from best_test(data, policy, node)
        if branch.test is not None:
            below = yield from children(data, node, branch.test)
            branch.children = [
                Branch.of(data, below.get(b)) for b in range(int(branch.test[BRANCHES]))
            ]
            self.events.append(Event(branch))

    def _pruned(self, branch: Branch, confidence: float) -> bool:
        as_leaf, *leaves = (
            pessimistic_errors(one.weight, one.errors, confidence, deviate(confidence))
            for one in (branch, *branch.children)
        )
        self.events.append(Event(branch, (as_leaf, sum(leaves))))
        return as_leaf - (sum(leaves) + LENIENCE) < EPSILON


@kernel
def _counted(data: Data, rows: Places, weights: Floats) -> tuple[Floats, float, float]:
    """The classes' weights, their sum and their entropy."""
    counts, entropy = np.zeros(data.classes), 0.0
    for slot in range(len(rows)):
        counts[int(data.target[rows[slot]])] += weights[slot]
    weight = counts.sum()
    for count in counts:
        entropy -= count / weight * np.log2(count / weight) if count > 0 else 0.0
    return counts, weight, entropy


def _purest(branch: Branch, min_leaf: float) -> Branch | None:
    """Of the children that wait and are heavy enough, the first with the least entropy."""
    best = None
    for child in branch.children:
        if not child.expanded and min_leaf - child.weight < EPSILON:
            if child.entropy < EPSILON:
                return child
            if best is None or best.entropy - child.entropy > EPSILON:
                best = child
    return best


def _choose_path(branch: Branch) -> None:
    branch.reach = 0.0
    for number, child in enumerate(branch.children):
        if child.expanded and child.reach - branch.reach > EPSILON:
            branch.onward, branch.reach = number, child.reach
