"""What every model of ratings shares: the baseline, the scale, and its fallback for strangers."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from pydantic import model_validator

from algorithms.contract.models import Predictor
from algorithms.contract.steps import Steps, finish
from algorithms.core.record import Floats, Ints
from algorithms.core.table import Table
from algorithms.core.text import Text
from algorithms.methods.recommend.ratings import Baseline, Ratings
from algorithms.report.blocks import Notice, Report
from algorithms.report.formula import Formula, Part


class RatingModel(Predictor):
    """Users and items are given by their places in `ratings`, with -1 for a new one."""

    base_only = True
    ratings: Ratings
    baseline: Baseline

    @model_validator(mode="after")
    def _baseline_fits(self) -> Self:
        if not self.baseline.suits(self.ratings):
            raise ValueError("baseline")
        return self

    def known_scores(self, users: Ints, items: Ints) -> Steps[Floats]:
        raise NotImplementedError

    def working(self, user: int, item: int, table: Table) -> Report:
        """How a known user's rating of a known item is worked out."""
        raise NotImplementedError

    def relearned(self, ratings: Ratings, table: Table) -> Steps[RatingModel]:
        """The same method on other ratings."""
        raise NotImplementedError

    def scores(self, users: Ints, items: Ints) -> Steps[Floats]:
        """Predictions before they are cut to the scale, which still rank the best apart."""
        scores = self.baseline.of(users, items)
        known = (users >= 0) & (items >= 0)
        scores[known] = yield from self.known_scores(users[known], items[known])
        return scores

    def on_scale(self, scores: Floats) -> Floats:
        return np.clip(scores, self.ratings.values.min(), self.ratings.values.max())

    def predict(self, table: Table) -> Floats:
        return finish(self.predicting(table))

    def predicting(self, table: Table) -> Steps[Floats]:
        scores = yield from self.scores(*self._places(table))
        return self.on_scale(scores)[:, None]

    def explain_row(self, row: Table, table: Table) -> Report:
        user, item = (int(places[0]) for places in self._places(row))
        if min(user, item) >= 0:
            return self.working(user, item, table)
        sides = (self.ratings.users, user), (self.ratings.items, item)
        columns = [row[side.column] for side, place in sides if place < 0]
        notice = Text(
            "There is no rating for {names}, so the prediction falls back to the baseline.",
            names=[f"{column.name} {column.show(column.values[0])}" for column in columns],
        )
        return Notice(notice), *self.baseline_working(user, item)

    def baseline_working(self, user: int, item: int) -> Report:
        baseline = self.baseline
        biases = baseline.users[user] * (user >= 0), baseline.items[item] * (item >= 0)
        total = baseline.mean + sum(biases)
        return (
            Text("The baseline is the mean rating, plus the user's bias, plus the item's bias."),
            Formula(baseline.mean, *signed(biases[0]), *signed(biases[1]), " = ", total),
            *self.cut_to_scale(total),
        )

    def cut_to_scale(self, score: float) -> tuple[Text, ...]:
        cut = float(self.on_scale(np.array(score)))
        if cut == score:
            return ()
        return (Text("That lies beyond the scale, so the prediction is {cut}.", cut=cut),)

    def notices_for(self, table: Table) -> tuple[Text, ...]:
        count = np.count_nonzero(np.minimum(*self._places(table)) < 0)
        notice = Text(
            "The baseline is predicted where the user or the item is new: {count:row|rows}.",
            count=count,
        )
        return (notice,) if count else ()

    def used(self, table: Table) -> tuple[str, ...]:
        return self.ratings.users.column, self.ratings.items.column

    def facts(self) -> dict[str, Any]:
        ratings = self.ratings
        return {
            "user": ratings.users.column,
            "item": ratings.items.column,
            "users": len(ratings.users),
            "items": len(ratings.items),
            "ratings": len(ratings),
            "mean": self.baseline.mean,
        }

    def names(self, user: int, item: int, table: Table) -> dict[str, str]:
        """The values `user` and `item` of a sentence."""
        return {
            "user": self.ratings.users.names(table, np.array([user]))[0],
            "item": self.ratings.items.names(table, np.array([item]))[0],
        }

    def _places(self, table: Table) -> tuple[Ints, Ints]:
        return self.ratings.users.places(table), self.ratings.items.places(table)


def signed(value: float) -> tuple[Part, Part]:
    """The next term of a sum."""
    return " − " if value < 0 else " + ", abs(float(value))


def factor(value: float) -> Part:
    """A number to multiply by, in brackets if it is negative."""
    return ("(", float(value), ")") if value < 0 else float(value)
