"""Biased matrix factorisation by stochastic gradient descent (Koren, Bell and Volinsky 2009).

Ratings are standardised, so that one learning rate suits any scale. Biases start from the baseline,
and the number of epochs is by default the one that does best on held-out training ratings.
"""

from __future__ import annotations

from functools import partial
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.compute import pool
from algorithms.contract.steps import Step, Steps, within
from algorithms.contract.views import View
from algorithms.core.record import Floats, Ints, seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem, Text
from algorithms.methods.recommend.factorization.kernels import Batch, Descent
from algorithms.methods.recommend.factorization.views import FactorViews, Narrator, explain_choice
from algorithms.methods.recommend.ratings import Baseline, Ratings
from algorithms.methods.recommend.recommender import RatingModel, Recommender
from algorithms.report.blocks import Report

MAX_FACTOR_CELLS = 100_000_000
_MOST_EPOCHS = 200
_PARTS = 10
_ENOUGH_HELD_OUT = 2000
_HEAVIEST = 5.0  # a heavier rating would overshoot


class MatrixFactorization(Recommender):
    kind = "matrix-factorization"
    title = N_("Matrix factorisation")
    about = N_(
        "Describes each user and each item by a few hidden factors. A rating is the baseline plus "
        "how well the user's factors match the item's."
    )
    source = "Koren, Bell and Volinsky (2009), Matrix factorization techniques"
    order = 62

    factors: int = setting(40, N_("Factors"), ge=1, le=500)
    epochs: int | None = setting(
        None,
        N_("Epochs"),
        help=N_("Automatic takes the number that best predicts held-out training ratings."),
        ge=1,
        le=10_000,
    )
    rate: float = setting(0.02, N_("Learning rate"), advanced=True, gt=0.0, le=1.0)
    regularization: float = setting(
        0.08,
        N_("Regularisation"),
        advanced=True,
        help=N_("Pulls the factors towards 0, which guards against overfitting."),
        ge=0.0,
        le=10.0,
    )
    seed: int = seed_setting()

    def learn(self, ratings: Ratings, table: Table) -> Steps[RatingFactors]:
        ids = len(ratings.users) + len(ratings.items)
        if ids * self.factors > MAX_FACTOR_CELLS:
            raise Problem(
                "{ids} users and items with {factors} factors each pass the limit of {limit} "
                "numbers. Sample the rows, or use fewer factors.",
                ids=ids,
                factors=self.factors,
                limit=MAX_FACTOR_CELLS,
            )
        mean, spread = ratings.mean, float(ratings.values.std()) or 1.0
        order = np.random.default_rng(self.seed).permutation(len(ratings))
        yield Step(0.0)
        values, weights = (ratings.values - mean) / spread, np.minimum(ratings.weights, _HEAVIEST)
        batch = Batch(ratings.users.of, ratings.items.of, values, weights).take(order)
        yield Step(0.0)
        epochs, held_out, begun = self.epochs or _MOST_EPOCHS // 2, np.empty(0), 0.0
        if self.epochs is None and len(ratings) >= 2 * _PARTS:
            errors = yield from within(self._trial(ratings, batch, order, spread), 0.0, 0.55)
            held_out, epochs, begun = errors * spread, int(errors.argmin()) + 1, 0.55
            yield Step(begun, partial(explain_choice, held_out))
        descent = yield from self._start(ratings, batch, spread)
        narrator = Narrator(ratings, table, batch, spread)
        history: list[float] = []
        for epoch in range(1, epochs + 1):
            before = narrator.opening(descent)
            squares = yield from descent.sweep(batch)
            history.append(spread * float(np.sqrt(squares / len(ratings))))
            progress = begun + (1 - begun) * epoch / epochs
            told = epoch <= 10 or epoch % 5 == 0 or epoch == epochs
            yield narrator.step(progress, before, descent, history) if told else Step(progress)
        yield from descent.sweep(batch, learn=False)  # refuses factors that the last sweep broke
        users, items = descent.users, descent.items
        return RatingFactors(
            method=self,
            ratings=ratings,
            baseline=Baseline(mean=mean, users=users[:, -1] * spread, items=items[:, -1] * spread),
            users=users[:, :-1] * np.sqrt(spread),
            items=items[:, :-1] * np.sqrt(spread),
            history=np.array(history),
            held_out=held_out,
        )

    def _start(self, ratings: Ratings, batch: Batch, spread: float) -> Steps[Descent]:
        baseline = yield from within(Baseline.fit(ratings), 0.0, 0.0)
        biases = baseline.users / spread, baseline.items / spread
        return Descent.start(biases, batch, self.factors, self.rate, self.regularization, self.seed)

    def _trial(self, ratings: Ratings, batch: Batch, order: Ints, spread: float) -> Steps[Floats]:
        """The error on held-out ratings after each epoch. A small table gives several tenths."""
        count, trials = len(ratings), []
        parts = np.arange(count) % _PARTS
        for part in range(min(-(-_ENOUGH_HELD_OUT * _PARTS // count), _PARTS)):
            kept = np.ones(count, np.bool_)
            kept[order[parts == part]] = False
            yield Step(0.0)
            taught, held = batch.take(parts != part), batch.take(parts == part)
            yield Step(0.0)
            trials.append(
                ((yield from self._start(ratings.only(kept), taught, spread)), taught, held)
            )
        tested = sum(len(held.values) for _, _, held in trials)
        # Factors start near 0, and on little data they take many epochs to begin to help.
        patience = max(1_500_000 // count, 10)
        errors: list[float] = []
        improved = 0
        for epoch in range(_MOST_EPOCHS):
            squares = 0.0
            for descent, taught, held in trials:
                yield from descent.sweep(taught)
                squares += yield from descent.sweep(held, learn=False)
            errors.append(float(np.sqrt(squares / tested)))
            if errors[-1] < errors[improved] * (1 - 3e-4):
                improved = epoch
            if epoch - improved >= patience:
                break
            yield Step((epoch + 1) / _MOST_EPOCHS)
        return np.array(errors)


class RatingFactors(RatingModel):
    """Factors are in the ratings' own units. `history` and `held_out` hold an error an epoch."""

    kind = "rating-factors"
    method: MatrixFactorization
    users: Floats
    items: Floats
    history: Floats
    held_out: Floats

    @model_validator(mode="after")
    def _factors_fit(self) -> Self:
        sizes = len(self.ratings.users), len(self.ratings.items)
        if (self.users.shape, self.items.shape) != tuple((n, self.method.factors) for n in sizes):
            raise ValueError("factors")
        return self

    def known_scores(self, users: Ints, items: Ints) -> Steps[Floats]:
        scores = self.baseline.of(users, items)
        for part in pool.chunks(len(users), 1 + 2_000_000 // self.method.factors):
            scores[part] += np.einsum("ij,ij->i", self.users[users[part]], self.items[items[part]])
            yield Step(part.stop / len(users))
        return scores

    def working(self, user: int, item: int, table: Table) -> Report:
        return FactorViews(self, table).working(user, item)

    def relearned(self, ratings: Ratings, table: Table) -> Steps[RatingModel]:
        return self.method.learn(ratings, table)

    def views(self, table: Table) -> tuple[View, ...]:
        return FactorViews(self, table).all()

    def size(self) -> int:
        return (len(self.users) + len(self.items)) * (self.method.factors + 1)

    def headline(self) -> Text:
        return Text("{count:epoch|epochs}", count=len(self.history))

    def facts(self) -> dict[str, Any]:
        return {**super().facts(), "epochs": len(self.history), "history": self.history}
