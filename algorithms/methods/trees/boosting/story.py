"""A boosted model beside its training rows: each tree's picture, and the working of its nodes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from algorithms.compute.random_numbers import spread_sample
from algorithms.contract.steps import finish
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Label, Text, format_number, without_residue
from algorithms.methods.trees.binning.features import Feature
from algorithms.methods.trees.binning.kernels import Bytes
from algorithms.methods.trees.boosting import losses
from algorithms.methods.trees.boosting.booster import training_bins
from algorithms.methods.trees.boosting.ensemble import Ensemble
from algorithms.methods.trees.engine.training import Training
from algorithms.methods.trees.explain.conditions import Condition
from algorithms.methods.trees.explain.wording import amount, branch_label
from algorithms.plots.weighted_sum import signed
from algorithms.report.blocks import Cell, Grid, Heading, Reply, Report
from algorithms.report.formula import Formula, Fraction, Part, Sup
from algorithms.report.hierarchy import Hierarchy

SHOWN_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Story:
    """The rows are binned again when a picture first needs them, so the model keeps none."""

    model: Ensemble
    given: Table

    @cached_property
    def table(self) -> Table:
        training = Training.of(self.given, self.model.names)
        columns = [*training.columns, training.table.y]
        return replace(training.table.with_columns(columns), weights=training.weights)

    @cached_property
    def bins(self) -> Bytes:
        features, bins = finish(training_bins(self.table, self.model.seed))
        if len(features) != len(self.model.features):
            raise ValueError("The trees were grown on another table.")
        return bins

    @cached_property
    def shown(self) -> Ints:
        """The places of the rows that charts draw."""
        return spread_sample(self.table.rows, SHOWN_ROWS)

    @cached_property
    def shown_bins(self) -> Bytes:
        return np.ascontiguousarray(self.bins[:, :, self.shown])

    @cached_property
    def outcomes(self) -> Floats:
        return losses.outcomes_of(self.table.y.values[self.shown], self.model.classes)


@dataclass(frozen=True, eq=False)
class Member:
    """One of the trees. Its nodes count from its own root."""

    story: Story
    number: int

    @property
    def model(self) -> Ensemble:
        return self.story.model

    @property
    def round(self) -> int:
        """From 0."""
        return self.number // len(self.model.start)

    @property
    def outcome(self) -> int:
        return self.number % len(self.model.start)

    @property
    def label(self) -> str:
        """The class whose score it adds to."""
        return self.model.schema_table.y.labels[self.outcome + (self.model.classes == 2)]

    @property
    def title(self) -> Text:
        if not self.model.classes:
            return Text("Round {round}", round=self.round + 1)
        return Text("Round {round}, for {label}", round=self.round + 1, label=self.label)

    @cached_property
    def nodes(self) -> slice:
        return self.model.trees.nodes(self.number)

    @property
    def child(self) -> Ints:
        return self.model.trees.child[self.nodes]

    @property
    def steps(self) -> Floats:
        return self.model.trees.step[self.nodes]

    @cached_property
    def splits(self) -> list[int]:
        """The nodes that split, in the order in which they did."""
        inner = np.flatnonzero(self.child)
        return [int(node) for node in inner[np.argsort(self.child[inner])]]

    def sums(self, node: int) -> tuple[float, float, float]:
        """A node's weight, residual R and curvature H."""
        trees, at = self.model.trees, self.nodes.start + node
        residual = without_residue(float(trees.residual[at]), self._largest_residual)
        return float(trees.weight[at]), residual, float(trees.curvature[at])

    @cached_property
    def means(self) -> Floats:
        """Each node's mean residual."""
        weights, residuals, _ = np.array([self.sums(node) for node in range(len(self.child))]).T
        return np.asarray(residuals / np.maximum(weights, 1e-300))

    @cached_property
    def _largest_residual(self) -> float:
        return float(np.abs(self.model.trees.residual[self.nodes]).max())

    def feature(self, node: int) -> Feature:
        return self.model.features[int(self.model.trees.feature[self.nodes.start + node])]

    def parent(self, node: int) -> int:
        return self.splits[(node - 1) // 2]

    def line(self, node: int) -> list[int]:
        """The nodes from the root down to this one."""
        return [*self.line(self.parent(node)), node] if node else [0]

    def reached(self, bins: Bytes, splits: int | None = None) -> Ints:
        """Each row's leaf, in the whole tree or after so many splits."""
        trees, layer = self.model.trees, bins[self.outcome % len(bins)]
        places = np.zeros(layer.shape[1], np.int64)
        for node in self.splits[:splits]:
            here, at = np.flatnonzero(places == node), self.nodes.start + node
            places[here] = self.child[node] + trees.goes_second(at)[layer[trees.feature[at], here]]
        return places

    def condition(self, node: int) -> Condition:
        """What a row must meet to come here from the parent. Missing values are named only in a
        column that has some."""
        parent, second = self.parent(node), node % 2 == 0
        feature = self.feature(parent)
        column = self.model.column(feature)
        admitted = self.model.trees.goes_second(self.nodes.start + parent) == second
        gaps = self.story.given[column.name].missing > 0
        if column.labelled:
            *labels, missing = admitted[feature.label_bins(column, self.outcome)].tolist()
            codes = frozenset(np.flatnonzero(labels).tolist())
            return Condition(labels=codes, missing=missing and gaps)
        lefts = int(np.count_nonzero(admitted[1:] != second))
        if lefts > len(feature.cuts):
            return Condition(labels=frozenset(), missing=True) if second else Condition()
        cut, missing = float(feature.cuts[lefts - 1]), bool(admitted[0]) and gaps
        return Condition(cut, missing=missing) if second else Condition(None, cut, missing=missing)

    def edge(self, node: int) -> Label:
        if not node:
            return ""
        column, condition = self.model.column(self.feature(self.parent(node))), self.condition(node)
        if condition == Condition():
            return Text("not missing")
        return branch_label(column, condition)

    def picture(self, splits: int | None = None, focus: int | None = None) -> Hierarchy:
        """The whole tree, or as it stood after so many splits."""
        size = len(self.child) if splits is None else 2 * splits + 1
        child, steps = self.child[:size], self.steps[:size]
        counts = 2 * ((child > 0) & (child < size))

        def label(node: int) -> str:
            if counts[node]:
                return self.model.column(self.feature(node)).name
            return "+" * bool(steps[node] > 0) + format_number(steps[node])

        edges = [self.edge(node) for node in range(size)]  # a long list of labels is slow to word
        return Hierarchy(
            self.title,
            child * (counts > 0),
            counts,
            self.model.trees.weight[self.nodes][:size],
            label,
            edges.__getitem__,
            on_node=self.reply,
            path=partial(self._path, splits),
            focus=focus,
            values=self.means[:size],
        )

    def reply(self, node: int) -> Reply:
        here = self.reached(self.story.bins, (node + 1) // 2) == node
        return Reply(explain=self.why(node), rows=self.story.table.ids[here])

    def why(self, node: int) -> Report:
        if self.child[node]:
            return Heading(Text("Why this split?")), *self.split_working(node)
        sentence = Text(
            "This leaf adds its step to the score of each of its rows. The step is the learning "
            "rate times R/(H + λ)."
        )
        return Heading(Text("Why this step?")), sentence, self.step_formula(node), self.legend()

    def split_working(self, node: int) -> Report:
        first, feature = int(self.child[node]), self.feature(node)
        name, three = self.model.column(feature).name, (first, first + 1, node)
        left, right, whole = (self._worth(each) for each in three)
        worth = [r * r / (h + self.model.penalty) for _, r, h in map(self.sums, three)]
        gain = worth[0] + worth[1] - worth[2]
        said = [
            Text(
                "Of the splits that were tried here, the one on {column} lowers the loss the most. "
                "Its gain is R²/(H + λ) in the two branches, less the same before the split.",
                column=name,
            )
        ]
        if feature.ranked:
            said.append(
                Text(
                    "The labels of {column} are ranked by their mean target. A training row is "
                    "ranked without its own target, so it may stand on the other side from its "
                    "label.",
                    column=name,
                )
            )
        cells: list[list[Cell]] = [[amount(w), r, h] for w, r, h in map(self.sums, three)]
        rows = [self.edge(first), self.edge(first + 1), Text("Together")]
        return (
            *said,
            Formula(Text("gain"), " = ", left, " + ", right, " − ", whole, " = ", gain),
            Grid(name, [Text("Rows"), "R", "H"], cells, rows),
            self.legend(),
        )

    def step_formula(self, node: int) -> Formula:
        _, residual, curvature = self.sums(node)
        newton = Fraction(residual, (curvature, " + ", self.model.penalty))
        return Formula(Text("step"), " = ", self.model.rate, " × ", newton, " = ", self.steps[node])

    def legend(self) -> Text:
        if not self.model.classes:
            return Text("R is the sum of the rows' residuals, and H is their number.")
        return Text(
            "R is the sum of the rows' residuals y − p, and H is the sum of p(1 − p). Here y is 1 "
            "in a row of {label} and otherwise 0, and p is its probability so far.",
            label=self.label,
        )

    def _worth(self, node: int) -> Part:
        _, residual, curvature = self.sums(node)
        return Fraction(Sup(signed(residual), "2"), (curvature, " + ", self.model.penalty))

    def _path(self, splits: int | None, row_id: int) -> list[int]:
        rows = np.flatnonzero(self.story.table.ids == row_id)[:1]
        leaves = self.reached(self.story.bins[:, :, rows], splits)
        return self.line(int(leaves[0])) if len(rows) else []
