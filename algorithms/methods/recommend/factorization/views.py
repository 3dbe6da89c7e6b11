"""The pictures and the replay of matrix factorisation."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from algorithms.contract.steps import Step, finish
from algorithms.contract.views import View
from algorithms.core.record import Floats
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.recommend.factorization.kernels import LARGEST_ERROR, Batch, Descent
from algorithms.methods.recommend.ratings import Ratings
from algorithms.methods.recommend.recommender import factor, signed
from algorithms.methods.recommend.views import Corner, RatingViews
from algorithms.report.blocks import Grid, Report
from algorithms.report.chart import Axis, Chart, Guide, Labels, Layer, Line, Points
from algorithms.report.formula import Formula, Fraction, Part, Root, Sub, joined

if TYPE_CHECKING:
    from algorithms.methods.recommend.factorization.method import RatingFactors

_REPLAYED_RATINGS = 100
_FACTORS_SHOWN = 6
_MAPPED = 60


class FactorViews(RatingViews):
    model: RatingFactors

    def all(self) -> tuple[View, ...]:
        about_map = Text(
            "The factors are turned so that the two strongest directions are the axes. Items that "
            "lie together are liked by the same users, and a user likes the items on their side."
        )
        about_curve = Text(
            "The training error keeps falling. The error on held-out ratings shows where learning "
            "turns into memorising."
        )
        return (
            self.ratings_view(),
            View("factors", Text("Factors"), self._map, explain=lambda: (about_map,)),
            View("learning", Text("Learning"), self._curves, explain=lambda: (about_curve,)),
            self.top_view(),
        )

    def working(self, user: int, item: int) -> Report:
        model = self.model
        mine, its = model.users[user], model.items[item]
        order = np.argsort(-np.abs(mine * its), kind="stable")
        terms: list[Part] = [(factor(mine[f]), " × ", factor(its[f])) for f in order]
        biases = (*signed(model.baseline.users[user]), *signed(model.baseline.items[item]))
        base = float(model.baseline.of(np.array([user]), np.array([item]))[0])
        match, names = float(mine @ its), model.names(user, item, self.table)
        shown = order[:_FACTORS_SHOWN]
        return (
            Text(
                "What {user} thinks of {item} is the mean, plus the bias of each, plus the sum of "
                "their factors' products.",
                **names,
            ),
            Formula(
                *(model.baseline.mean, *biases, " + ", *joined(" + ", terms, 4)),
                *(" = ", base, *signed(match), " = ", base + match),
            ),
            *model.cut_to_scale(base + match),
            Grid(
                Text("The factors that count most"),
                [Text("User"), Text("Item"), Text("Product")],
                np.column_stack([mine, its, mine * its])[shown],
                [str(f + 1) for f in shown],
            ),
        )

    def _map(self) -> Report:
        model, ratings = self.model, self.model.ratings
        axes = np.linalg.eigh(model.items.T @ model.items)[1][:, ::-1][:, :2]
        axes = np.pad(axes, ((0, 0), (0, 2 - axes.shape[1])))
        items, users = ratings.items.busiest(_MAPPED), ratings.users.busiest(_MAPPED)
        x, y = (model.items[items] @ axes).T.copy()
        across, up = (model.users[users] @ axes).T.copy()
        lift = 0.045 * np.ptp(np.append(y, up))
        layers: list[Layer] = [
            Points(across, up, groups=1, name=Text("Users"), style="hollow"),
            Points(x, y, name=Text("Items")),
            Labels(x, y + lift, ratings.items.names(self.table, items)),
        ]
        caption = None
        if len(users) + len(items) < len(model.users) + len(model.items):
            caption = Text(
                "Shown are the {users:user|users} and {items:item|items} with most ratings.",
                users=len(users),
                items=len(items),
            )
        else:
            layers.append(Labels(across, up + lift, ratings.users.names(self.table, users)))
        first, second = (Axis(Text("Direction {number}", number=n)) for n in (1, 2))
        return (Chart(Text("Users and items by their factors"), first, second, layers, caption),)

    def _curves(self) -> Report:
        return (_error_chart(self.model.history, self.model.held_out),)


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

    def step(self, progress: float, before: Descent, now: Descent, history: list[float]) -> Step:
        explain = partial(self._epoch, self.opening(now), np.array(history))
        return Step(progress, explain, partial(self._rating_by_rating, before))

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
            *(Sub("p", "1"), " ← ", f"{mine[0]:.4f}", " + ", before.rate * one.weights[0], " × ("),
            *((factor(error), " × ", factor(its[0])), " − "),
            *((before.penalty, " × ", factor(mine[0])), ") = ", f"{after.users[user, 0]:.4f}"),
        )
        shown = [*range(min(len(mine) - 1, _FACTORS_SHOWN)), -1]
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
        _error_chart(np.empty(0), held_out),
    )


def _error_chart(history: Floats, held_out: Floats) -> Chart:
    curves = (history, Text("Training")), (held_out, Text("Held out, in the trial"))
    layers: list[Layer] = [
        Line(
            np.arange(1, len(errors) + 1, dtype=float),
            errors,
            group,
            name,
            markers=len(errors) <= 30,
        )
        for group, (errors, name) in enumerate(curves)
        if len(errors)
    ]
    if len(held_out):
        layers.append(Guide("x", float(held_out.argmin() + 1), Text("chosen")))
    return Chart(
        Text("Error after each epoch"), Axis(Text("Epoch"), whole=True), Axis("RMSE"), layers
    )
