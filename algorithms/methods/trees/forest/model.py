"""A forest: its trees, its out-of-bag error, and the importance of its columns."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute.machine.cells import addresses
from algorithms.contract.steps import WHOLE, Step, Steps
from algorithms.contract.views import Pick, View
from algorithms.core.record import Floats, seed_setting
from algorithms.core.table import Table
from algorithms.core.text import Label, Text
from algorithms.methods.trees.engine.nodes import child_seed
from algorithms.methods.trees.engine.training import Places, Training
from algorithms.methods.trees.engine.tree import Tree
from algorithms.methods.trees.explain import listings
from algorithms.methods.trees.explain.growth import Growth
from algorithms.methods.trees.explain.reasons import GainReasons
from algorithms.methods.trees.explain.replay import replay
from algorithms.methods.trees.explain.working import Measure
from algorithms.methods.trees.forest.histograms import HistogramReasons
from algorithms.methods.trees.method import (
    TreeMethod,
)
from algorithms.methods.trees.model import TreeModel
from algorithms.plots.batches import gathered
from algorithms.report.blocks import Beside, Report
from algorithms.report.chart import Axis, Chart, Line
from algorithms.report.formula import Formula, Fraction, Sup, joined

_PERMUTED_AT_MOST = 2_000


class Bootstrapped(TreeMethod):
    """A method whose samples can be drawn again from its seed, so that the model keeps none."""

    seed: int = seed_setting()

    def bag(self, training: Training, number: int, at_most: int | None = None) -> Training:
        """The rows of one tree: each weighs as many times as it was drawn. Rows that must stay
        together are drawn together, or the out-of-bag error would be measured on their twins."""
        table, random = training.table, np.random.default_rng([self.seed, number])
        count, units = table.rows, np.arange(table.rows)
        if table.units is not None and not table.units.in_order:
            found, units = np.unique(table.units.of_id[table.ids], return_inverse=True)
            count = len(found)
        draws = max(min(count, (at_most or table.rows) * count // table.rows), 1)
        times = np.bincount(random.integers(0, count, draws), minlength=count)
        return training.weighted(training.weights * times[units])


class Forest(TreeModel):
    """`errors` is the out-of-bag error rate, or RMSE, after each tree. They are NaN for rows that
    run in time, where a row left out lies between rows that were drawn.

    `binned` trees were grown from histograms, and split no node of less than `least_split` weight.
    Only in projects of format 1 were a tree's rows `drawn_at_most` 100,000."""

    kind = "forest"
    method: Bootstrapped
    errors: Floats
    binned: bool = False
    least_split: float = 0.0
    drawn_at_most: int | None = 100_000

    @model_validator(mode="after")
    def _an_error_for_each_tree(self) -> Self:
        if self.errors.shape != (len(self.members),):
            raise ValueError("errors")
        return self

    @property
    def scored(self) -> bool:
        return not np.isnan(self.errors).all()

    def growth(self, table: Table, member: int = 0) -> Growth:
        return self._growth(self.training(table), member)

    def facts(self) -> dict[str, Any]:
        return {
            "trees": len(self.members),
            "size": self.size(),
            "oob_error": self.errors[-1],
            "importance": dict(zip(self.names, self._impurity_shares().tolist(), strict=True)),
        }

    def explain_row(self, row: Table, table: Table) -> Report:
        return listings.row_votes(
            [self.words(n) for n in range(len(self.members))], row, self.predict(row)[0]
        )

    def views(self, table: Table) -> tuple[View, ...]:
        tree, *others = super().views(table)
        errors = View(
            "out-of-bag",
            Text("Out-of-bag error"),
            lambda: (self._curve(len(self.members)),),
            explain=self._about_bags,
        )
        return tree, others[-1], *[errors] * self.scored, *others[:-1]

    def importance_view(self, table: Table) -> View:
        ways = Pick("way", Text("Measure"), [Text("Fall in impurity"), Text("Permutation")])
        return View(
            "importance",
            Text("Importance"),
            partial(self._importance, table),
            [ways] if self.scored else [],
            explain=listings.about_importance,
        )

    def replay(self, training: Training) -> Iterator[Step]:
        def one(number: int) -> Iterator[Step]:
            explain = partial(self._explain_tree, training, number)
            yield Step(None, explain, lambda: replay(self._growth(training, number)))

        return gathered(range(len(self.members)), one, partial(self._explain_trees, training))

    def _growth(self, training: Training, number: int) -> Growth:
        title = Text("Tree {number} of {count}", number=number + 1, count=len(self.members))
        bag, member = self.method.bag(training, number, self.drawn_at_most), self.members[number]
        policy = self.method.policy(bag)
        policy = policy._replace(min_split=max(policy.min_split, self.least_split))
        account = HistogramReasons if self.binned else GainReasons
        reasons = account(bag, policy, member.grown, child_seed(self.method.seed, number))
        return self.method.growth(bag, member, title, reasons=reasons)

    def _impurity_shares(self) -> Floats:
        measure = Measure(False, not self.schema_table.y.labelled)
        return np.asarray(np.mean([listings.importance(m.tree, measure) for m in self.members], 0))

    def _importance(self, table: Table, way: int = 0) -> Steps[Report]:
        heads: list[Label] = [Text("Importance")]
        if way == 0:
            figures = self._impurity_shares()
            caption = Text(
                "Each column's share of the fall in impurity, averaged over the trees. "
                "It flatters columns with many different values."
            )
        else:
            training, figures = self.training(table), np.zeros(len(self.names))
            for number, member in enumerate(self.members):
                bag = self.method.bag(training, number, self.drawn_at_most)
                rises = _permuted(training, member.tree, bag, [self.method.seed, number])
                turn = WHOLE.part(number, len(self.members))
                figures += (yield from turn.run(rises)) / len(self.members)
            caption = Text(
                "How much a tree's error on its out-of-bag rows, at most {count} of them, rises "
                "when the column is shuffled.",
                count=_PERMUTED_AT_MOST,
            )
        title = Text("What each column contributes")
        return (
            Beside(
                listings.ranked_columns(
                    title, self.names, heads, figures[:, np.newaxis], caption, way == 0
                )
            ),
        )

    def _about_bags(self) -> Report:
        return (
            Text(
                "A tree draws its rows with replacement, and so misses about a third of them. "
                "Testing each row on the trees that missed it estimates the error on new rows."
            ),
            Formula(Sup(("(1 − ", Fraction(1, "n"), ")"), "n"), " ≈ ", math.exp(-1)),
            Formula(Text("error so far"), " = ", self.errors[-1]),
        )

    def _curve(self, count: int) -> Chart:
        classifies = self.schema_table.y.labelled
        return Chart(
            Text("Out-of-bag error"),
            Axis(Text("Trees"), limits=(0.5, max(count, 10) + 0.5), whole=True),
            Axis(Text("Error rate") if classifies else Text("RMSE")),
            [Line(np.arange(1.0, count + 1), self.errors[:count], markers=count <= 20)],
            caption=Text("Each row is judged only by the trees that did not draw it."),
        )

    def _explain_tree(self, training: Training, number: int) -> Report:
        growth, rows = self._growth(training, number), training.table.rows
        unseen = rows - len(growth.training.rows)
        if not self.scored:
            sentence = Text(
                "Tree {number} is grown on rows drawn with replacement, and has "
                "{leaves:leaf|leaves}.",
                number=number + 1,
                leaves=growth.final.leaves,
            )
            drawn = Formula(Text("rows"), " = ", rows, " − ", unseen, " = ", rows - unseen)
            return sentence, drawn, growth.picture()
        return (
            Text(
                "Tree {number} is grown on rows drawn with replacement, and has "
                "{leaves:leaf|leaves}. The {unseen} rows that it never saw can test it.",
                number=number + 1,
                leaves=growth.final.leaves,
                unseen=unseen,
            ),
            Formula(Text("out of bag"), " = ", Fraction(unseen, rows), " = ", unseen / rows),
            Formula(Text("error so far"), " = ", self.errors[number]),
            Beside([growth.picture(), self._curve(number + 1)]),
        )

    def _explain_trees(self, training: Training, numbers: range) -> Report:
        sentence = Text(
            "Trees {first} to {last} are grown in the same way. Open this step to see each.",
            first=numbers.start + 1,
            last=numbers.stop,
        )
        if self.scored:
            error = Formula(Text("error so far"), " = ", self.errors[numbers.stop - 1])
            return sentence, error, self._curve(numbers.stop)
        sizes = [self.members[number].tree.size for number in numbers]
        nodes = Formula(
            Text("nodes"), " = ", *joined(" + ", [*sizes], len(sizes)), " = ", sum(sizes)
        )
        return sentence, nodes, self._growth(training, numbers.stop - 1).picture()


def row_losses(training: Training, answers: Floats, rows: Places) -> Floats:
    """Whether each answer is wrong, or its squared error."""
    target = training.data.target[rows]
    if training.data.classes:
        return np.asarray(answers.argmax(axis=1) != target, np.float64)
    return (answers[:, 0] / training.scale - target) ** 2


def _permuted(training: Training, tree: Tree, bag: Training, seed: list[int]) -> Steps[Floats]:
    """The rise in a tree's out-of-bag error when each column in turn is shuffled."""
    random, rises = np.random.default_rng(seed), np.zeros(tree.width)
    out = random.permutation(np.flatnonzero(bag.weights == 0))[:_PERMUTED_AT_MOST].astype(np.int32)
    if not len(out):
        return rises
    tested = np.unique(tree.tested).tolist()
    columns = [
        training.columns[place].changed(values=training.columns[place].values[out])
        for place in tested
    ]
    places = training.data.addresses.copy()
    places[tested] = addresses(columns, len(out))

    def error(at: np.ndarray) -> float:
        answers = np.zeros((len(out), max(tree.class_count, 1)))
        tree.add_predictions(at, np.arange(len(out), dtype=np.int32), answers)
        return float(np.average(row_losses(training, answers, out), weights=training.weights[out]))

    unshuffled = error(places)
    for done, (place, column) in enumerate(zip(tested, columns, strict=True)):
        shuffled, at = column.changed(values=random.permutation(column.values)), places.copy()
        at[place] = addresses([shuffled], len(out))[0]
        rises[place] = error(at) - unshuffled
        yield Step(done / len(tested))
    return rises
