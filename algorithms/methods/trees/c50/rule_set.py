"""Rules drawn from a tree, in the manner of C4.5rules and C5.0 (Quinlan, 1993).

Each node's path is a rule. A rule drops the conditions that do not help it, and the set keeps the
rules that save more bits of errors than they take to state. Rules vote with their confidence.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute.kernels import checked_kernel
from algorithms.contract.steps import Step, Steps, stages
from algorithms.core.record import Bools, Floats, Ints, Record
from algorithms.core.text import N_
from algorithms.methods.trees.engine.shape import Shape
from algorithms.methods.trees.engine.splits import CUTS, EACH, Split, branch_of, route
from algorithms.methods.trees.engine.training import EPSILON, Training
from algorithms.methods.trees.engine.tree import Tree

# A rule is far cheaper than its literal description, since many others would do as well.
_THEORY_SHARE = 0.23
_PASSES_AT_MOST = 20

SIMPLIFYING, SELECTING = stages({N_("Simplifying the rules"): 7, N_("Selecting the rules"): 3})


class RuleSet(Record):
    """Rule n is nodes[starts[n]:starts[n + 1]]: a row must take the branch into each of those nodes
    of the tree, which a missing value does not. `leaves` names the node that it came from."""

    kind: ClassVar[str] = "rule-set"
    starts: Ints
    nodes: Ints
    leaves: Ints
    classes: Ints
    covered: Floats
    correct: Floats
    default: int
    default_confidence: float

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        count = self.classes.size
        whole = (self.starts, self.nodes, self.leaves, self.classes)
        if any(array.ndim != 1 or array.dtype != np.int64 or (array < 0).any() for array in whole):
            raise ValueError("indices")
        sized = (self.leaves, self.covered, self.correct, self.starts[1:])
        if any(array.shape != (count,) for array in sized) or self.default < 0:
            raise ValueError("shapes")
        return self

    def __len__(self) -> int:
        return len(self.classes)

    @property
    def confidence(self) -> Floats:
        return laplace(self.correct, self.covered)

    def conditions(self, rule: int) -> list[int]:
        return list(self.nodes[self.starts[rule] : self.starts[rule + 1]].tolist())

    def fires(self, tree: Tree, addresses: Ints, rows: int, rules: slice = slice(None)) -> Bools:
        """Whether each of the rules applies to each row."""
        parents = np.searchsorted(tree.first_child, self.nodes, "right") - 1
        if len(addresses) != tree.width or not ((self.nodes > 0) & (self.nodes < tree.size)).all():
            raise ValueError("The rules belong to another tree.")
        bounds = self.starts[:-1][rules].copy(), self.starts[1:][rules].copy()
        return _fires(tree.shape, *bounds, parents, self.nodes.copy(), addresses, rows)

    def predict(self, tree: Tree, addresses: Ints, rows: int) -> Floats:
        """The classes' shares of the votes, drawn towards even by the best rule's doubt."""
        votes, surest = np.zeros((rows, tree.class_count)), np.zeros(rows)
        applied, rules = np.nonzero(self.fires(tree, addresses, rows))
        np.add.at(votes, (applied, self.classes[rules]), self.confidence[rules])
        np.maximum.at(surest, applied, self.confidence[rules])
        votes[surest == 0, self.default] = 1.0
        surest[surest == 0] = self.default_confidence
        votes *= (surest / votes.sum(axis=1))[:, np.newaxis]
        return votes + ((1 - surest) / tree.class_count)[:, np.newaxis]


@dataclass(frozen=True, eq=False)
class _Rule:
    leaf: int
    nodes: tuple[int, ...]
    label: int
    rows: Ints
    covered: float
    correct: float
    bits: float

    @property
    def confidence(self) -> float:
        return (self.correct + 1) / (self.covered + 2)


def laplace(correct: Floats, covered: Floats) -> Floats:
    return (correct + 1) / (covered + 2)


def make_rules(tree: Tree, training: Training) -> Steps[RuleSet]:
    """Simplify the path to every node, then keep the rules that pay for their length."""
    candidates = yield from SIMPLIFYING.run(_simplified(tree, training))
    chosen, unruled = yield from SELECTING.run(_selected(candidates, tree, training))
    chosen.sort(key=lambda rule: (rule.label, -rule.confidence))
    target, weights = training.data.target.astype(np.int64), training.weights
    left = np.bincount(target[unruled], weights[unruled], tree.class_count)
    default = int(np.argmax((left + 1) / (left.sum() + 2) + tree.counts(0) / tree.weight[0]))
    return RuleSet(
        starts=np.cumsum([0, *(len(rule.nodes) for rule in chosen)]),
        nodes=np.array([node for rule in chosen for node in rule.nodes], np.int64),
        leaves=np.array([rule.leaf for rule in chosen], np.int64),
        classes=np.array([rule.label for rule in chosen], np.int64),
        covered=np.array([rule.covered for rule in chosen], np.float64),
        correct=np.array([rule.correct for rule in chosen], np.float64),
        default=default,
        default_confidence=float((left[default] + 1) / (left.sum() + 2)),
    )


def _simplified(tree: Tree, training: Training) -> Steps[list[_Rule]]:
    """Walk the tree depth first, keeping for each condition on the path the rows that fail it."""
    data, weights = training.data, training.weights
    everyone = np.arange(training.table.rows, dtype=np.int32)
    priors = tree.counts(0) / tree.weight[0]
    found: dict[tuple[int, ...], _Rule] = {}
    stack: list[tuple[int, list[tuple[int, Bools, float]]]] = [(0, [])]
    for done in range(tree.size):
        node, path = stack.pop()
        yield Step(done / tree.size)
        promising = not tree.child_count[node] or tree.error[node] <= tree.weight[node] / 2
        if path and promising and tree.weight[node] >= EPSILON:
            label = int(tree.value[node])
            fails = np.array([failing for _, failing, _ in path])
            kept, rows = _generalised(fails, weights, data.target == label)
            nodes = tuple(path[place][0] for place in kept)
            bits = sum(path[place][2] for place in kept) - math.lgamma(len(kept) + 1) / math.log(2)
            covered, correct = weights[rows].sum(), weights[rows] @ (data.target[rows] == label)
            rule = _Rule(node, nodes, label, rows, covered, correct, bits + math.log2(data.classes))
            if rule.confidence > 0.95 * priors[label]:
                found.setdefault((label, *nodes), rule)
        if tree.child_count[node]:
            branches = route(tree.test(node), data.addresses, everyone)
            bits = _condition_bits(Split.of(tree.test(node)), tree, node, training)
            for branch, child in enumerate(tree.children(node)):
                stack.append((child, [*path, (child, branches != branch, bits)]))
    return list(found.values())


def _generalised(fails: Bools, weights: Floats, right: Bools) -> tuple[list[int], Ints]:
    """Drop the condition whose loss leaves the highest confidence, while that is no lower than
    before. Gives the conditions kept and the rows covered."""
    failed, kept = (
        fails.sum(axis=0, dtype=np.min_scalar_type(len(fails))),
        np.ones(len(fails), np.bool_),
    )
    inside = np.flatnonzero(failed == 0)
    covered, correct = weights[inside].sum(), weights[inside] @ right[inside]
    while kept.sum() > 1:
        near = np.flatnonzero(failed == 1)
        barrier = fails[:, near].argmax(axis=0)
        more = np.bincount(barrier, weights[near], len(fails))
        more_correct = np.bincount(barrier, weights[near] * right[near], len(fails))
        without = laplace(correct + more_correct, covered + more) * kept
        needless = int(without.argmax())
        if without[needless] < (correct + 1) / (covered + 2) - 1e-3:
            break
        covered, correct = covered + more[needless], correct + more_correct[needless]
        failed -= fails[needless]
        fails[needless], kept[needless] = False, False
    return np.flatnonzero(kept).tolist(), np.flatnonzero(failed == 0)


def _condition_bits(split: Split, tree: Tree, node: int, training: Training) -> float:
    labels = len(training.columns[split.column].labels)
    if split.form == CUTS:
        outcome = 1 + math.log2(max(float(tree.weight[node]), 2.0)) / 2
    else:
        outcome = math.log2(labels) if split.form == EACH else min(float(len(split.keys)), 16.0)
    return math.log2(tree.width) + outcome


def _selected(
    rules: list[_Rule], tree: Tree, training: Training
) -> Steps[tuple[list[_Rule], Bools]]:
    """Take in or put out one rule at a time while that shortens the whole description. A row that
    no rule covers counts as an error. Also gives those rows."""
    target, weights = training.data.target.astype(np.int64), training.weights
    rate = (tree.error[tree.child_count == 0].sum() + 1) / (tree.weight[0] + 2)
    error_bits = math.log2((1 - min(rate, 0.45)) / min(rate, 0.45))
    # Whole numbers, so that taking a vote away leaves exactly nothing. The last column never gets
    # a vote, and is the leader, -1, of a row that no rule covers.
    votes = np.zeros((len(target), tree.class_count + 1), np.int32)
    leaders, taken, count = np.full(len(target), -1), np.zeros(len(rules), np.bool_), 0
    order = sorted(range(len(rules)), key=lambda r: (-rules[r].confidence, -rules[r].covered))
    for turn in range(_PASSES_AT_MOST):
        changed = False
        for place in order[:: -1 if turn % 2 else 1]:
            rule, sign = rules[place], -1 if taken[place] else 1
            rows, vote = rule.rows, sign * max(round(1000 * rule.confidence), 1)
            after = _leaders_after(votes, leaders[rows], rule, vote)
            errors = weights[rows] @ (
                (leaders[rows] == target[rows]) * 1.0 - (after == target[rows])
            )
            theory = max(rule.bits - math.log2(count + (sign > 0)), 1.0)
            if errors * error_bits + sign * _THEORY_SHARE * theory < 0:
                votes[rows, rule.label] += vote
                leaders[rows], taken[place], count, changed = after, sign > 0, count + sign, True
            yield Step(turn / (turn + 1))
        if not changed:
            break
    return [rules[place] for place in np.flatnonzero(taken)], leaders < 0


def _leaders_after(votes: np.ndarray, leaders: Ints, rule: _Rule, vote: int) -> Ints:
    """The class that would lead in each of a rule's rows with its vote added. Only where the
    leader loses votes must all the classes be looked at."""
    if vote > 0:
        lead = votes[rule.rows, rule.label] + vote - votes[rule.rows, leaders]
        return np.where((lead > 0) | ((lead == 0) & (rule.label < leaders)), rule.label, leaders)
    led = leaders == rule.label
    left = votes[rule.rows[led]]
    left[:, rule.label] += vote
    leaders[led] = np.where(left.any(axis=1), left.argmax(axis=1), -1)
    return leaders


@checked_kernel
def _fires(
    shape: Shape, starts: Ints, stops: Ints, parents: Ints, nodes: Ints, addresses: Ints, rows: int
) -> Bools:
    first_child, _, test_start, tests = shape
    fired = np.ones((rows, len(starts)), np.bool_)
    for row in range(rows):
        for rule in range(len(starts)):
            for at in range(starts[rule], stops[rule]):
                parent = parents[at]
                branch = branch_of(
                    tests, test_start[parent], test_start[parent + 1], addresses, row
                )
                if first_child[parent] + branch != nodes[at]:
                    fired[row, rule] = False
                    break
    return fired
