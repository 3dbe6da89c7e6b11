"""Gradient boosting (Friedman, 2001), with Newton steps in the leaves and trees from histograms."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from algorithms.contract.methods import Learner, Objection
from algorithms.contract.steps import WHOLE, Steps, aside, stages
from algorithms.core.record import seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Remark, Text
from algorithms.methods.trees.boosting.booster import Booster
from algorithms.methods.trees.boosting.ensemble import Stopping
from algorithms.methods.trees.boosting.kernels import Rules
from algorithms.methods.trees.boosting.model import BoostedModel
from algorithms.methods.trees.boosting.replay import replay
from algorithms.methods.trees.boosting.stopping import early_stopping
from algorithms.methods.trees.boosting.story import Story
from algorithms.methods.trees.boosting.trees import Grown, Trees
from algorithms.methods.trees.engine.training import Training
from algorithms.methods.trees.method import at_end

MOST_CLASSES = 200
MOST_SCORES = 50_000_000
_UNTESTED_ROUNDS = 100

STOPPING, BOOSTING = stages({N_("Finding the number of rounds"): 3, N_("Growing the trees"): 2})


class GradientBoosting(Learner):
    kind = "gradient-boosting"
    title = N_("Gradient boosting")
    about = N_(
        "Adds up many small trees, each fitted to the errors that the earlier ones left. It stops "
        "when rows that it holds back no longer gain."
    )
    source = "Friedman, Greedy function approximation: a gradient boosting machine (2001)"
    suits = N_("Often the most accurate single method on a table, from hundreds of rows upwards.")
    order = 18
    regresses = True
    grows_trees = True

    rounds: int | None = setting(
        None,
        N_("Rounds"),
        help=N_("Automatic holds some rows back, and stops when their loss stops falling."),
        ge=1,
        le=10_000,
    )
    rate: float | None = setting(
        None,
        N_("Learning rate"),
        help=N_(
            "The share of each tree's correction that is applied. Automatic takes 0.05, and more "
            "for a large table or for few rounds."
        ),
        ge=0.001,
        le=1.0,
    )
    leaves: int | None = setting(
        None,
        N_("Leaves in a tree"),
        help=N_("Automatic takes 16, or 31 from 10,000 rows upwards."),
        ge=2,
        le=256,
    )
    penalty: float = setting(
        2.0,
        N_("Penalty λ"),
        help=N_("It shrinks the steps of leaves that hold few rows."),
        advanced=True,
        ge=0.0,
        le=1e9,
    )
    column_share: float = setting(
        0.5,
        N_("Share of columns tried"),
        help=N_(
            "A node tries about this share of the columns, and in a small table only some of "
            "their cuts. At 1 it tries every split, as in a calculation by hand."
        ),
        advanced=True,
        gt=0.0,
        le=1.0,
    )
    seed: int = seed_setting()

    def fit(self, table: Table) -> Steps[BoostedModel]:
        training = Training.of(table)
        if training.scale != 1:
            raise Problem(
                "The numbers in {target} are too large or too small to square. Rescale them.",
                target=table.target,
            )
        rows = replace(training.table, weights=training.weights)
        rules, rounds, notices = self.rules(rows.rows), self.rounds, training.notices
        stopping: Stopping | None = None
        if rounds is None:
            stopping = yield from STOPPING.quietly(early_stopping(rows, rules, self.seed))
            rounds = stopping.rounds if stopping else _UNTESTED_ROUNDS
            notices += _stopping_notices(stopping)

        booster = yield from aside(Booster.of(rows, rules, self.seed))
        grown: list[Grown] = []
        for turn in (BOOSTING if stopping else WHOLE).split(rounds):
            grown += yield from aside(booster.round())
            yield turn.step()

        model = BoostedModel(
            schema_table=training.schema(),
            features=booster.features,
            start=booster.start,
            trees=Trees.of(grown),
            rate=rules.rate,
            penalty=rules.penalty,
            seed=self.seed,
            stopping=stopping,
            notices=notices,
        )
        yield from at_end(replay(Story(model, table)))
        return model

    def rules(self, rows: int) -> Rules:
        """The settings, with the automatic ones filled in for so many rows."""
        rate = max(0.05 * (rows / 5000) ** 0.4, 10 / (self.rounds or np.inf))
        return Rules(
            leaves=self.leaves or (16 if rows < 10_000 else 31),
            rate=self.rate or round(float(np.clip(rate, 0.05, 0.3)), 2),
            penalty=self.penalty,
            share=self.column_share,
            stride=int(np.clip(80_000 // rows, 1, 16)) if self.column_share < 1 else 1,
        )

    def objections(self, table: Table) -> tuple[Objection, ...]:
        if found := super().objections(table):
            return found
        limit = min(MOST_CLASSES, max(MOST_SCORES // table.rows, 2))
        if len(table.y.labels) <= limit:
            return ()
        reason = Text(
            "{target} has {count} classes. Boosting grows a tree for each in every round, and "
            "takes at most {limit} on this table. Merge rare labels or use a random forest.",
            target=table.target,
            count=len(table.y.labels),
            limit=limit,
        )
        return (Objection(reason),)


def _stopping_notices(stopping: Stopping | None) -> tuple[Text, ...]:
    if stopping is None:
        said = Remark(
            "There are too few rows to hold any back, so boosting runs {count} rounds.",
            count=_UNTESTED_ROUNDS,
        )
    elif stopping.best == len(stopping.losses) - 1:
        said = Remark(
            "The loss was still falling after {count} rounds. A higher learning rate or more "
            "leaves may do better.",
            count=stopping.best,
        )
    else:
        return ()
    return (said,)
