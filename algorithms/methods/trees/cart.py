"""CART (Breiman, Friedman, Olshen and Stone, *Classification and Regression Trees*, 1984).

Complexity is rpart's cp: the share of the root's error that a split must remove. Departures: with
three or more classes and over 12 labels, groups of labels are sought along the orders of the four
largest classes; and a large table with no missing cell gets surrogates for its top levels only.
"""

from __future__ import annotations

from functools import partial
from typing import Any, Literal

import numpy as np

from algorithms.compute import pool
from algorithms.contract.steps import Step, Steps, within
from algorithms.contract.views import View
from algorithms.core.record import Bools, Floats, seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.methods.trees.cart_curve import Curve
from algorithms.methods.trees.engine.complexity import Links
from algorithms.methods.trees.engine.policy import (
    ENTROPY,
    SQUARES,
    SURROGATES,
    TWO_GROUPS,
    UNLIMITED,
    Policy,
)
from algorithms.methods.trees.engine.pruning import WEAKEST, PruningLog
from algorithms.methods.trees.engine.training import Training
from algorithms.methods.trees.engine.tree import counted
from algorithms.methods.trees.explain.listings import class_weight
from algorithms.methods.trees.explain.replay import finished, growing, pruning
from algorithms.methods.trees.method import (
    Member,
    TreeMethod,
    at_end,
    column_notices,
    depth_setting,
)
from algorithms.methods.trees.model import TreeModel
from algorithms.report.blocks import Report
from algorithms.report.formula import Formula

FOLDS = 10
FEWEST_TO_VALIDATE = 30
LARGE_TABLE = 20_000
_TOP_LEVELS = 2


class CART(TreeMethod):
    kind = "cart"
    title = N_("CART")
    about = N_(
        "Grows a whole tree of two-way splits, for a class or a number, then cuts its weakest "
        "links back to the size that does best on rows it has not seen."
    )
    source = "Breiman, Friedman, Olshen and Stone, Classification and Regression Trees (1984)"
    order = 12
    regresses = True

    complexity: float | None = setting(
        None,
        N_("Complexity"),
        help=N_(
            "The share of the root's error that a split must remove (rpart's cp). "
            "Automatic chooses it by validation, and 0 keeps the whole tree."
        ),
        ge=0.0,
        le=1.0,
    )
    criterion: Literal["gini", "entropy"] = setting(
        "gini",
        N_("Impurity"),
        choices={"gini": N_("Gini"), "entropy": N_("Entropy")},
        help=N_("A numeric target always uses the variance."),
    )
    min_split: int = setting(2, N_("Least rows to split"), ge=1, le=10**9)
    min_leaf: int = setting(1, N_("Least rows in a branch"), ge=1, le=10**9)
    max_depth: int | None = depth_setting()
    validation: Literal["auto", "cross-validation", "holdout"] = setting(
        "auto",
        N_("Choose the size by"),
        choices={
            "auto": N_("Automatic"),
            "cross-validation": N_("Cross-validation"),
            "holdout": N_("A held-out third"),
        },
        help=N_("Automatic cross-validates up to 20,000 rows, and holds out a third of more."),
        advanced=True,
    )
    one_se: bool = setting(
        False,
        N_("One-standard-error rule"),
        help=N_("Take the smallest tree within one standard error of the best."),
        advanced=True,
    )
    surrogates: bool = setting(
        True,
        N_("Surrogate splits"),
        help=N_("Place a row with a missing value by the columns that best mimic the split."),
        advanced=True,
    )
    seed: int = seed_setting()

    def fit(self, table: Table) -> Steps[CartModel]:
        training, price, curve = Training.of(table), self.complexity, None
        notices = []
        if price is None and training.table.rows < FEWEST_TO_VALIDATE:
            notices.append(
                Text(
                    "There are too few rows to choose a size by validation, so the whole "
                    "tree is kept."
                )
            )
            price = 0.0
        grown = yield from within(self.grow(training), 0.0, 0.3 if price is None else 0.97)
        log = PruningLog.of()
        if price != 0:
            links = Links.of(grown)
            if price is None:
                curve = yield from within(self.curve(training, links), 0.3, 0.97)
                price = curve.price(curve.choice(self.one_se))
            cuts = links.cuts(price)
            figures = (grown.error, links.below, links.splits, links.complexity)
            log = PruningLog.of_leaves(cuts, WEAKEST, *(f[cuts] for f in figures), grown.error[0])
        member = yield from Member.after(grown, log, training)
        growth = self.growth(training, member)
        yield from at_end(growing(growth))
        if curve is not None:
            yield Step(1.0, partial(curve.explain, self.one_se))
        yield from at_end([*pruning(growth), finished(growth)])
        if grown.size > member.tree.size == 1:
            notices.append(
                Text("Pruning removed every split. Click a larger tree on the Complexity curve.")
            )
        return CartModel(
            method=self,
            schema_table=training.schema(),
            members=(member,),
            price=price,
            curve=curve,
            notices=(*column_notices(training), *notices),
        )

    def policy(self, training: Training) -> Policy:
        cheap = training.table.rows <= LARGE_TABLE or any(c.missing for c in training.columns)
        entropy = self.criterion == "entropy" and training.data.classes
        return Policy.plain(training.columns, self.max_depth, order=True)._replace(
            impurity=ENTROPY if entropy else SQUARES,
            nominal=TWO_GROUPS,
            missing=SURROGATES,
            surrogate_depth=(UNLIMITED if cheap else _TOP_LEVELS) if self.surrogates else 0,
            **least_sizes(self.min_split, self.min_leaf),
        )

    def curve(self, training: Training, links: Links) -> Steps[Curve]:
        """Grow trees without some of the rows, and test each size of them on those rows."""
        prices, rows, root = links.prices(), training.table.rows, float(links.tree.error[0]) or 1.0
        between = np.append(1.0, np.sqrt(prices[1:] * prices[:-1]))
        holdout = self.validation == "holdout" or (self.validation == "auto" and rows > LARGE_TABLE)
        order = np.random.default_rng(self.seed).permutation(rows)
        ranks = np.empty(rows, np.int64)
        ranks[order[np.argsort(training.data.target[order], kind="stable")]] = np.arange(rows)
        count = 3 if holdout else min(FOLDS, rows)
        folds = (
            [ranks % count == fold for fold in range(1 if holdout else count)] if rows > 1 else []
        )
        losses = yield from pool.together([self._losses(training, held, between) for held in folds])
        tested = sum(float(training.weights[held].sum()) for held in folds) or 1.0
        loss = sum(losses, np.zeros(len(prices)))
        if training.data.classes:
            spread = np.sqrt(loss * np.maximum(1 - loss / tested, 0.0))
        else:
            spread = loss * np.sqrt(2 / tested)  # as for normal errors
        scale = links.tree.weight[0] / tested / root
        return Curve(
            prices=prices,
            leaves=links.over_leaves(np.ones(links.tree.size), prices).round(),
            training=links.over_leaves(links.tree.error, prices) / root,
            validation=loss * scale,
            spread=spread * scale,
            folds=len(folds),
        )

    def _losses(self, training: Training, held: Bools, prices: Floats) -> Steps[Floats]:
        tree = yield from self.grow(training.weighted(training.weights * ~held))
        counting = counted(tree.shape, training.weighted(training.weights * held))
        unseen = yield from within(counting, 1.0, 1.0)
        if tree.class_count:
            losses = unseen.weight - class_weight(unseen, tree.value)
        else:
            shift = unseen.value / training.scale - tree.value / training.scale
            losses = unseen.error + unseen.weight * shift**2
        return Links.of(tree).over_leaves(losses, prices)


def least_sizes(min_split: int, min_leaf: int) -> dict[str, Any]:
    """Sizes count weight, except that the smallest settings ask only for a row."""
    return {
        "min_split": float(min_split) if min_split > 2 else 0.0,
        "min_leaf": float(min_leaf) if min_leaf > 1 else 0.0,
    }


class CartModel(TreeModel):
    """`curve` is kept where it chose the tree; otherwise it is worked out when it is looked at."""

    kind = "cart-tree"
    method: CART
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
