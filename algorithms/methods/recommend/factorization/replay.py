"""The epochs of matrix factorisation, and within one the nudge that each rating gives."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np

from algorithms.contract.steps import Stage, Step, finish
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.recommend.factorization.kernels import LARGEST_ERROR, Batch, Descent
from algorithms.methods.recommend.factorization.views import FACTORS_SHOWN, error_chart
from algorithms.methods.recommend.model import factor
from algorithms.methods.recommend.ratings import Ratings
from algorithms.methods.recommend.views import Corner
from algorithms.report.blocks import Grid, Report
from algorithms.report.formula import Formula, Fraction, Root, Rounded, Sub

_REPLAYED_RATINGS = 100


class Narrator:
    """Makes the steps of the epochs. Each holds only the few rows that it will draw."""

    def __init__(self, ratings: Ratings, table: Table, batch: Batch, spread: float) -> None:
        self.ratings, self.table, self.spread = ratings, table, spread
        self.first = batch.take(np.arange(min(len(ratings), _REPLAYED_RATINGS)))
        self.corner = Corner(ratings, table)
        self.users = np.union1d(self.corner.users, self.first.users)
        self.items = np.union1d(self.corner.items, self.first.items)

    def opening(self, descent: Descent) -> Descent:
        return descent.only(self.users, self.items)

    def step(self, turn: Stage, before: Descent, now: Descent, history: list[float]) -> Step:
        explain = partial(self._epoch, self.opening(now), np.array(history))
        return turn.step(explain, partial(self._rating_by_rating, before))

    @cached_property
    def _scaling(self) -> Text:
        return Text(
            "Ratings are standardised while learning: (rating − {mean}) / {spread}.",
            mean=self.ratings.mean,
            spread=self.spread,
        )

    def _filled(self, descent: Descent) -> Grid:
        corner, values = self.corner, self.ratings.values
        shown = descent.only(
            np.searchsorted(self.users, corner.users), np.searchsorted(self.items, corner.items)
        )
        estimates = self.ratings.mean + self.spread * shown.grid()
        title = Text("Ratings, with predictions filled in")
        return corner.filled(title, np.clip(estimates, values.min(), values.max()))

    def _epoch(self, descent: Descent, history: Floats) -> Report:
        count, error = len(self.ratings), history[-1]
        return (
            Text(
                "Epoch {number}: each rating in turn nudges its user's and its item's factors to "
                "shrink its own error.",
                number=len(history),
            ),
            Formula("RMSE = ", Root(Fraction(error * error * count, count)), " = ", error),
            self._filled(descent),
        )

    def _rating_by_rating(self, descent: Descent) -> Iterator[Step]:
        local = self.first._replace(
            users=np.searchsorted(self.users, self.first.users),
            items=np.searchsorted(self.items, self.first.items),
        )
        everything = np.arange(len(self.users)), np.arange(len(self.items))
        for place in range(len(local.values)):
            before, descent = descent, descent.only(*everything)
            one = local.take(slice(place, place + 1))
            finish(descent.sweep(one))
            yield Step(None, partial(self._nudge, one, before, descent))

    def _nudge(self, one: Batch, before: Descent, after: Descent) -> Report:
        user, item = int(one.users[0]), int(one.items[0])
        estimate = float(before.only(one.users, one.items).grid()[0, 0])
        error = float(np.clip(one.values[0] - estimate, -LARGEST_ERROR, LARGEST_ERROR))
        mine, its = before.users[user], before.items[item]
        sentence = Text(
            "{user} gave {item} a standardised {value}, and the estimate is {estimate}. Each of "
            "their factors moves like the user's first:",
            user=self.ratings.users.names(self.table, self.users[one.users])[0],
            item=self.ratings.items.names(self.table, self.items[one.items])[0],
            value=one.values[0],
            estimate=estimate,
        )
        formula = Formula(
            *(
                Sub("p", "1"),
                " ← ",
                Rounded(mine[0], 4),
                " + ",
                before.rate * one.weights[0],
                " × (",
            ),
            *((factor(error), " × ", factor(its[0])), " − "),
            *((before.penalty, " × ", factor(mine[0])), ") = ", Rounded(after.users[user, 0], 4)),
        )
        shown = [*range(min(len(mine) - 1, FACTORS_SHOWN)), -1]
        cells = np.array([mine, after.users[user], its, after.items[item]])[:, shown]
        grid = Grid(
            Text("Factors"),
            [*(str(f + 1) for f in shown[:-1]), Text("Bias")],
            cells,
            [Text("User before"), Text("User after"), Text("Item before"), Text("Item after")],
            digits=4,
            shade=cells / (np.abs(cells).max() or 1.0),
        )
        return sentence, formula, self._scaling, grid, self._filled(after)


def explain_choice(held_out: Floats) -> Report:
    best = int(held_out.argmin())
    return (
        Text(
            "A trial with some ratings held out predicts them best after {count:epoch|epochs}, so "
            "that many are now run on all ratings.",
            count=best + 1,
        ),
        Formula("min RMSE = ", Sub("RMSE", str(best + 1)), " = ", held_out[best]),
        error_chart(np.empty(0), held_out),
    )
