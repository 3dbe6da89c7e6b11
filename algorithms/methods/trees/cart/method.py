"""CART (Breiman, Friedman, Olshen and Stone, *Classification and Regression Trees*, 1984).

Complexity is rpart's cp: the share of the root's error that a split must remove. Departures: with
three or more classes and over 12 labels, groups of labels are sought along the orders of the four
largest classes; and a large table with no missing cell gets surrogates for its top levels only.
"""

from __future__ import annotations

from functools import partial
from typing import Literal

import numpy as np

from algorithms.compute import pool
from algorithms.contract.steps import WHOLE, Steps, aside, stages
from algorithms.core.record import Bools, Floats, seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Text
from algorithms.methods.trees.cart.curve import Curve
from algorithms.methods.trees.cart.model import LARGE_TABLE, CartModel, CostComplexity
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
    at_end,
    column_notices,
    depth_setting,
    least_sizes,
)
from algorithms.pipeline.folds import cross_folds, held_part

FOLDS = 10
FEWEST_TO_VALIDATE = 30
_TOP_LEVELS = 2

GROWING, VALIDATING = stages({N_("Growing the tree"): 3, N_("Choosing the size"): 7})


class CART(CostComplexity):
    kind = "cart"
    title = N_("CART")
    about = N_(
        "Grows a whole tree of two-way splits, for a class or a number, then cuts its weakest "
        "links back to the size that does best on rows it has not seen."
    )
    source = "Breiman, Friedman, Olshen and Stone, Classification and Regression Trees (1984)"
    suits = N_("A readable tree of yes-or-no questions, for a class or a number.")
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
        grown = yield from (GROWING if price is None else WHOLE).run(self.grow(training))
        log = PruningLog.of()
        if price != 0:
            links = Links.of(grown)
            if price is None:
                curve = yield from VALIDATING.quietly(self.curve(training, links))
                price = curve.price(curve.choice(self.one_se))
            cuts = links.cuts(price)
            figures = (grown.error, links.below, links.splits, links.complexity)
            log = PruningLog.of_leaves(cuts, WEAKEST, *(f[cuts] for f in figures), grown.error[0])
        member = yield from aside(Member.after(grown, log, training))
        growth = self.growth(training, member)
        yield from at_end(growing(growth))
        if curve is not None:
            yield WHOLE.step(partial(curve.explain, self.one_se))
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
        folds = yield from aside(self._folds(training.table, holdout))
        losses = yield from pool.together([self._losses(training, *f, between) for f in folds])
        tested = sum(float(training.weights[held].sum()) for _, held in folds) or 1.0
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

    def _folds(self, table: Table, holdout: bool) -> Steps[list[tuple[Bools, Bools]]]:
        """Which rows grow and which are tested, for each tree that validates."""
        if table.units is not None:
            if holdout:
                folds = [fold] if (fold := (yield from held_part(table, 3, self.seed))) else []
            else:
                folds = yield from cross_folds(table, FOLDS, self.seed)
            marks = partial(np.isin, np.arange(table.rows))
            return [(marks(f.train()), marks(f.test())) for f in folds if len(f.train())]
        order = np.random.default_rng(self.seed).permutation(table.rows)
        ranks = np.empty(table.rows, np.int64)
        ranks[order[np.argsort(table.y.values[order], kind="stable")]] = np.arange(table.rows)
        count = 3 if holdout else min(FOLDS, table.rows)
        tested = [ranks % count == fold for fold in range(1 if holdout else count)]
        return [(~held, held) for held in tested if table.rows > 1]

    def _losses(
        self, training: Training, growing: Bools, held: Bools, prices: Floats
    ) -> Steps[Floats]:
        tree = yield from self.grow(training.weighted(training.weights * growing))
        counting = counted(tree.shape, training.weighted(training.weights * held))
        unseen = yield from aside(counting)
        if tree.class_count:
            losses = unseen.weight - class_weight(unseen, tree.value)
        else:
            shift = unseen.value / training.scale - tree.value / training.scale
            losses = unseen.error + unseen.weight * shift**2
        return Links.of(tree).over_leaves(losses, prices)
