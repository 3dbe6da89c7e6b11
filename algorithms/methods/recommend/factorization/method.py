"""Biased matrix factorisation by stochastic gradient descent (Koren, Bell and Volinsky 2009).

Ratings are standardised, so that one learning rate suits any scale. Biases start from the baseline,
and the number of epochs is by default the one that does best on held-out training ratings.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from algorithms.contract.steps import WHOLE, Step, Steps, aside, stages
from algorithms.core.record import Floats, Ints, seed_setting, setting
from algorithms.core.table import Table
from algorithms.core.text import N_, Problem
from algorithms.methods.recommend.factorization.kernels import Batch, Descent
from algorithms.methods.recommend.factorization.model import RatingFactors
from algorithms.methods.recommend.factorization.replay import Narrator, explain_choice
from algorithms.methods.recommend.ratings import Baseline, Ratings
from algorithms.methods.recommend.recommender import Recommender

MAX_FACTOR_CELLS = 100_000_000
_MOST_EPOCHS = 200
_PARTS = 10
_ENOUGH_HELD_OUT = 2000
_HEAVIEST = 5.0  # a heavier rating would overshoot

CHOOSING, DESCENDING = stages(
    {N_("Choosing the number of epochs"): 5, N_("Learning the factors"): 4}
)


class MatrixFactorization(Recommender):
    kind = "matrix-factorization"
    title = N_("Matrix factorisation")
    about = N_(
        "Describes each user and each item by a few hidden factors. A rating is the baseline plus "
        "how well the user's factors match the item's."
    )
    suits = N_("Large tables of ratings, when accuracy matters more than a plain reason.")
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
        yield Step()
        values, weights = (ratings.values - mean) / spread, np.minimum(ratings.weights, _HEAVIEST)
        batch = Batch(ratings.users.of, ratings.items.of, values, weights).take(order)
        yield Step()
        epochs, held_out, stage = self.epochs or _MOST_EPOCHS // 2, np.empty(0), WHOLE
        if self.epochs is None and len(ratings) >= 2 * _PARTS:
            errors = yield from CHOOSING.run(self._trial(ratings, batch, order, spread))
            held_out, epochs, stage = errors * spread, int(errors.argmin()) + 1, DESCENDING
            yield CHOOSING.step(partial(explain_choice, held_out))
        descent = yield from self._start(ratings, batch, spread)
        narrator = Narrator(ratings, table, batch, spread)
        history: list[float] = []
        for epoch, turn in enumerate(stage.split(epochs), 1):
            before = narrator.opening(descent)
            squares = yield from descent.sweep(batch)
            history.append(spread * float(np.sqrt(squares / len(ratings))))
            told = epoch <= 10 or epoch % 5 == 0 or epoch == epochs
            yield narrator.step(turn, before, descent, history) if told else turn.step()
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
        baseline = yield from aside(Baseline.fit(ratings))
        biases = baseline.users / spread, baseline.items / spread
        return Descent.start(biases, batch, self.factors, self.rate, self.regularization, self.seed)

    def _trial(self, ratings: Ratings, batch: Batch, order: Ints, spread: float) -> Steps[Floats]:
        """The error on held-out ratings after each epoch. A small table gives several tenths."""
        count, trials = len(ratings), []
        parts = np.arange(count) % _PARTS
        for part in range(min(-(-_ENOUGH_HELD_OUT * _PARTS // count), _PARTS)):
            kept = np.ones(count, np.bool_)
            kept[order[parts == part]] = False
            yield Step()
            taught, held = batch.take(parts != part), batch.take(parts == part)
            yield Step()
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
