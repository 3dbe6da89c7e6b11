"""A CART tree, with the complexity that chose its size."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from algorithms.contract.steps import Steps
from algorithms.contract.views import View
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.trees.cart.curve import Curve
from algorithms.methods.trees.engine.complexity import Links
from algorithms.methods.trees.engine.training import Training
from algorithms.methods.trees.method import (
    TreeMethod,
)
from algorithms.methods.trees.model import TreeModel
from algorithms.report.blocks import Report
from algorithms.report.formula import Formula

LARGE_TABLE = 20_000


class CostComplexity(TreeMethod):
    """What the model asks of its method."""

    def curve(self, training: Training, links: Links) -> Steps[Curve]:
        raise NotImplementedError


class CartModel(TreeModel):
    """`curve` is kept where it chose the tree; otherwise it is worked out when it is looked at."""

    kind = "cart-tree"
    method: CostComplexity
    price: float
    curve: Curve | None

    def facts(self) -> dict[str, Any]:
        links = Links.of(self.members[0].grown)
        prices = links.prices()
        prices = np.append(prices[prices > self.price], self.price)
        return {
            **super().facts(),
            "complexity": self.price,
            "cp": prices,
            "splits": links.over_leaves(np.ones(links.tree.size), prices).round().astype(int) - 1,
            "relative_error": links.over_leaves(links.tree.error, prices)
            / (links.tree.error[0] or 1.0),
        }

    def views(self, table: Table) -> tuple[View, ...]:
        tree, *others = super().views(table)
        slow = self.curve is None and table.rows > LARGE_TABLE
        build = partial(self._curve, table)
        return tree, View("complexity", Text("Complexity"), build, (), slow, self._cost), *others

    def _cost(self) -> Report:
        tree = self.members[0].tree
        error = float(tree.error[tree.child_count == 0].sum() / (tree.error[0] or 1.0))
        splits = len(tree.inner)
        terms = (error, " + ", self.price, " × ", splits)
        return (
            Text(
                "Each split has a price, the complexity, and the tree with the least cost is "
                "kept. More leaves always fit the training rows better, but past some size they "
                "do worse on rows that were held out."
            ),
            Formula(Text("cost"), " = ", Text("error"), " + cp × ", Text("splits")),
            Formula(Text("cost"), " = ", *terms, " = ", error + self.price * splits),
        )

    def _curve(self, table: Table) -> Steps[Report]:
        curve = self.curve
        if curve is None:
            curve = yield from self.method.curve(
                self.training(table), Links.of(self.members[0].grown)
            )
        return curve.report(int(np.count_nonzero(curve.prices > self.price)))
