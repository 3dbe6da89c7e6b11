"""A fitted model tree."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute.machine.cells import addresses
from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.trees.engine.training import Training
from algorithms.methods.trees.engine.tree import Tree
from algorithms.methods.trees.explain.growth import Growth
from algorithms.methods.trees.m5 import views
from algorithms.methods.trees.m5.inputs import NumericInputs
from algorithms.methods.trees.m5.kernels import evaluate
from algorithms.methods.trees.m5.views import M5Wording
from algorithms.methods.trees.model import TreeModel
from algorithms.report.blocks import Report, Verbatim

SMOOTHING_ROWS = 15
"""A parent's equation counts for this many rows beside its child's."""


def smoothed(tree: Tree, equations: Floats, sizes: Ints) -> Floats:
    """Blend each node's equation with its parent's, then with its grandparent's, up to the root."""
    blends, below, parents = equations.copy(), np.arange(tree.size), tree.parents
    while (going := below > 0).any():
        rows, below = sizes[below[going], np.newaxis], parents[below]
        above = equations[below[going]]
        blends[going] = (rows * blends[going] + SMOOTHING_ROWS * above) / (rows + SMOOTHING_ROWS)
    return blends


class ModelTree(TreeModel):
    """`schema_table` has the columns that `inputs` makes. `fitted` (nodes × 1 + columns) holds each
    node's own equation, intercept first, and `equations` those that predict. `sizes` counts a
    node's rows, and `errors` is the RMSE of its own equation over the target's deviation."""

    kind = "model-tree"
    inputs: NumericInputs
    fitted: Floats
    equations: Floats
    sizes: Ints
    errors: Floats

    @model_validator(mode="after")
    def _an_equation_for_each_node(self) -> Self:
        tree = self.members[0].tree
        if {self.fitted.shape, self.equations.shape} != {(tree.size, 1 + tree.width)}:
            raise ValueError("equations")
        if {self.sizes.shape, self.errors.shape} != {(tree.size,)}:
            raise ValueError("nodes")
        return self

    def predict(self, table: Table) -> Floats:
        numbers, equations = (
            self.inputs.apply(table),
            np.array(self.equations, np.float64, order="C"),
        )
        places = addresses([numbers[name] for name in self.names], table.rows)
        return evaluate(self.members[0].tree.shape, equations, places, table.rows)[:, np.newaxis]

    def shapley(self, table: Table) -> None:
        """Its leaves hold equations, so the game of plain trees does not apply."""

    def training(self, table: Table, member: int = 0) -> Training:
        return Training.of(self.inputs.apply(table), self.names)

    def growth_on(self, training: Training) -> Growth:
        return replace(self.method.growth(training, self.members[0]), finished=self.words())

    def words(self, member: int = 0) -> M5Wording:
        return M5Wording(
            self.members[0].tree, self.schema_table, equations=self.equations, errors=self.errors
        )

    def facts(self) -> dict[str, Any]:
        words, terms = self.words(), ("(intercept)", *self.names)
        coefficients = [
            {name: value for name, value in zip(terms, self.equations[leaf], strict=True) if value}
            for leaf in words.numbers
        ]
        return {**super().facts(), "coefficients": coefficients}

    def explain_row(self, row: Table, table: Table) -> Report:
        return views.row_working(self.words(), self.inputs.apply(row))

    def views(self, table: Table) -> tuple[View, ...]:
        tree, *others = super().views(table)
        listing = partial(self._equations, table)
        return tree, View("equations", Text("Equations"), listing, explain=views.about), *others

    def text_report(self, member: int = 0) -> Report:
        tree, *rest = super().text_report(member)
        return tree, Verbatim(self.words().equations_text()), *rest

    def _equations(self, table: Table) -> Report:
        return (views.equations_grid(self.words(), partial(self.on_leaf, table, 0)),)
