"""A tree with reduced-error pruning (Quinlan, *Simplifying decision trees*, 1987), as WEKA's.

Departure: labels absent from a node share one branch if the column has more than 256.
"""

from __future__ import annotations

from collections import deque
from functools import partial

import numpy as np

from algorithms.compute import pool
from algorithms.contract import weka
from algorithms.contract.steps import WHOLE, Step, Steps, aside, finish, stages
from algorithms.core.record import Floats, seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.methods.trees.c45 import min_leaf_setting
from algorithms.methods.trees.engine.nodes import Node, column_pieces, sorted_node
from algorithms.methods.trees.engine.policy import ENTROPY, SQUARES, Policy
from algorithms.methods.trees.engine.pruning import HELD_OUT, PruningLog
from algorithms.methods.trees.engine.shape import level_shape
from algorithms.methods.trees.engine.tables import SUM, WEIGHT, Tabled, impurity, new_table
from algorithms.methods.trees.engine.training import Data, Places, Training
from algorithms.methods.trees.engine.tree import ROWS_A_CALL, Tree
from algorithms.methods.trees.explain.replay import replay
from algorithms.methods.trees.explain.wording import Wording
from algorithms.methods.trees.method import (
    SORTING,
    SPLITTING,
    Member,
    TreeMethod,
    at_end,
    column_notices,
    depth_setting,
    weka_count,
)
from algorithms.methods.trees.rep import kernels
from algorithms.methods.trees.rep.model import RepModel
from algorithms.methods.trees.rep.views import RepContest, RepReasons, explain_parts
from algorithms.pipeline.folds import held_part

LEAST_VARIANCE = 0.001
"""A node whose variance is below this share of the root's is not split."""

GROWING, PRUNING = stages({N_("Growing the tree"): 9, N_("Pruning the tree"): 1})


class RepTree(TreeMethod):
    kind = "rep-tree"
    title = N_("REP tree")
    about = N_(
        "Grows a tree on two thirds of the rows, by information gain or the fall in variance, "
        "then removes every split that does not lower the error on the other third."
    )
    suits = N_("A quick, small tree for a class or a number. It is the usual base of bagging.")
    source = "Quinlan, Simplifying decision trees (1987)"
    order = 16
    regresses = True
    schemes = (
        weka.Scheme(
            "weka.classifiers.trees.REPTree",
            weka.Value("M", "min_leaf", read=weka_count),
            weka.Fixed("V", "0.001"),
            weka.Value("N", "folds"),
            weka.Value("S", "seed"),
            weka.Flag("P", prune=False),
            weka.Value("L", "max_depth", {"-1": None}),
            weka.Fixed("I", "0.0"),
            seed=1,
        ),
    )

    prune: bool = setting(True, N_("Prune"))
    folds: int = setting(
        3,
        N_("Parts"),
        help=N_("The rows are dealt into this many parts, and one is held out for pruning."),
        ge=2,
        le=100,
    )
    min_leaf: int = min_leaf_setting()
    max_depth: int | None = depth_setting()
    seed: int = seed_setting()

    def fit(self, table: Table) -> Steps[RepModel]:
        training = Training.of(table)
        tabled = Tabled.of(training)
        growing, held = yield from aside(self._parts(training))
        grown, lines = yield from GROWING.run(self._grown(tabled, growing))
        held_lines, errors = yield from PRUNING.quietly(_sent_down(tabled, grown, lines, held))
        cut, below = kernels.reduce_errors(grown.shape, errors)
        judged = grown.inner[::-1] if len(held) else grown.inner[:0]
        squared = tabled.unit**2
        figures = errors * squared, below * squared, tabled.tree(grown.shape, held_lines).weight
        log = PruningLog.of_verdicts(judged, cut[judged], HELD_OUT, *(f[judged] for f in figures))
        pruned, kept = grown.cut_back(cut & (len(held) > 0))
        # Once they have done their work, the held-out rows are counted in the leaves too.
        final = tabled.tree(pruned.shape, lines[kept] + held_lines[kept], pruned.shares)
        notices = list(column_notices(training))
        if grown.size > final.size == 1:
            notices.append(
                Text("Pruning removed every split. Tick Unpruned to see what was grown.")
            )
        model = RepModel(
            method=self,
            schema_table=training.schema(),
            members=(Member(grown=grown, log=log, pruned=final),),
            tallies=_tallies(final, pruned, held_lines[kept], figures[0][kept]),
            notices=tuple(notices),
        )
        if len(held):
            yield WHOLE.step(partial(explain_parts, training, growing, held))
        reasons = self._reasons(training, grown, growing)
        yield from at_end(replay(self.growth(training, model.members[0], reasons=reasons)))
        return model

    def policy(self, training: Training) -> Policy:
        return Policy.plain(training.columns, self.max_depth)._replace(
            impurity=ENTROPY if training.data.classes else SQUARES,
            min_leaf=float(self.min_leaf),
            min_split=2.0 * self.min_leaf,
        )

    def reasons(self, training: Training, grown: Tree, seed: int) -> RepReasons:
        return self._reasons(training, grown, finish(self._parts(training))[0])

    def wording(self, tree: Tree, schema: Table) -> Wording:
        return Wording(tree, schema, strict=True)

    def _reasons(self, training: Training, grown: Tree, growing: Places) -> RepReasons:
        weights = training.weights * np.bincount(growing, minlength=training.table.rows)
        policy = self.policy(training)
        return RepReasons(training.weighted(weights), policy, grown, contests=RepContest)

    def _parts(self, training: Training) -> Steps[tuple[Places, Places]]:
        """The rows that grow the tree, in their order, and those held out to prune it."""
        growing, held = training.rows, training.rows[:0]
        if self.prune and (fold := (yield from held_part(training.table, self.folds, self.seed))):
            growing, held = fold.train().astype(np.int32), fold.test().astype(np.int32)
        return growing, held

    def _grown(self, tabled: Tabled, rows: Places) -> Steps[tuple[Tree, Floats]]:
        """The whole tree, and a line of a table for each of its nodes."""
        training, data, policy = tabled.training, tabled.data, self.policy(tabled.training)
        weights, whole = training.weights[rows], new_table(data, 1)
        one = np.ones(1)
        kernels.send_down(level_shape([None]), one, one, data, rows, weights, whole, np.zeros(1))
        least = LEAST_VARIANCE * impurity(data, whole) / weights.sum()
        limits = kernels.Limits(policy.labels, policy.min_leaf, least, policy.max_depth)
        splits: dict[int, tuple[int, Floats, Floats, Floats]] = {}
        size, stack, done = 1, [], 0.0
        if kernels.may_grow(data, limits, whole, 0):
            sorting = sorted_node(training, rows, weights, 0.0, weka_ties=True)
            stack.append((0, (yield from SORTING.quietly(sorting))))
        while stack:
            number, node = stack.pop()
            gains = yield from aside(_gains(data, limits, node))
            if node.order.size < kernels.CELLS_A_CALL:
                made, waiting = kernels.grow_from(data, limits, number, node, gains, size)
            else:
                made, waiting = yield from aside(_split(data, limits, number, node, gains, size))
            splits |= {split[0]: split[1:] for split in made}
            size += sum(len(split[-1]) for split in made)
            stack += waiting
            done += node.weights.sum() - sum(child.weights.sum() for _, child in waiting)
            yield SPLITTING.part(int(100 * done / weights.sum()), 101).step()

        tests: list[Floats | None] = []
        lines, shares, queue = [whole], [one], deque([0])
        while queue:
            if (split := splits.get(queue.popleft())) is None:
                tests.append(None)
                continue
            first, test, table, parts = split
            tests.append(test)
            lines.append(table)
            shares.append(parts)
            queue.extend(range(first, first + len(parts)))
        table = np.vstack(lines)
        return tabled.tree(level_shape(tests), table, np.concatenate(shares)), table


def _gains(data: Data, limits: kernels.Limits, node: Node) -> Steps[Floats]:
    gains = np.empty(len(node.order))
    yield from pool.stepping(
        lambda piece: kernels.score_columns(data, limits.labels, node, piece.start, gains[piece]),
        column_pieces(*node.order.shape),
    )
    return gains


def _split(
    data: Data, limits: kernels.Limits, number: int, node: Node, gains: Floats, size: int
) -> Steps[tuple[list[kernels.Made], list[kernels.Waiting]]]:
    """One turn of `grow_from` for a large node, with pauses and on every core."""
    test, table, shares = kernels.chosen_test(data, limits, node, gains)
    if not len(test):
        return [], []
    yield Step()
    below = kernels.dealt(data, node, test, shares)
    yield from pool.stepping(
        lambda piece: kernels.deal_columns(node, below, piece.start, piece.stop),
        column_pieces(*node.order.shape),
    )
    waiting = kernels.growing_children(data, limits, node, table, below, size)
    return [(number, size, test, table, shares)], waiting


def _sent_down(
    tabled: Tabled, grown: Tree, lines: Floats, held: Places
) -> Steps[tuple[Floats, Floats]]:
    """For each node, the line of the held-out rows that reach it, and their error there."""
    data, answers = tabled.data, grown.value
    if not data.classes:
        means = lines[:, SUM] / np.maximum(lines[:, WEIGHT], 1e-300)
        answers = np.where(grown.weight > 0, means, means[grown.parents])
    assert grown.shares is not None
    held_lines, errors = np.zeros_like(lines), np.zeros(grown.size)
    for part in pool.chunks(len(held), ROWS_A_CALL):
        rows = held[part]
        weights = tabled.training.weights[rows]
        kernels.send_down(
            grown.shape, grown.shares, answers, data, rows, weights, held_lines, errors
        )
        yield Step(part.stop / len(held))
    return held_lines, errors


def _tallies(final: Tree, growing: Tree, held_lines: Floats, held_errors: Floats) -> Floats:
    """Each node's growing weight and error, then its held-out weight and error."""
    if final.class_count:
        held = held_lines.sum(axis=1)
        held_errors = held - held_lines[np.arange(final.size), final.value.astype(np.int64)]
        errors = final.error - held_errors
    else:
        held = held_lines[:, WEIGHT]
        errors = growing.error / np.maximum(growing.weight, 1e-300)
        held_errors = held_errors / np.maximum(held, 1e-300)
    return np.maximum(np.column_stack([growing.weight, errors, held, held_errors]), 0.0)
